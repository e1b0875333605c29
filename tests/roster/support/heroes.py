"""A roster under `every_rpg_key.toml`, with an actor who has something in every column."""

from roster.support.games import GOLDEN

from tiptap_actors import Roster, Rules

TEXT = (GOLDEN / "every_rpg_key.toml").read_text("utf-8")
RULES = Rules.loads(TEXT)


def patch(*replacements):
    """Return the rules with each `(old, new)` replaced in their text."""
    text = TEXT
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return Rules.loads(text)


PATCHED = patch(("ticks_per_second = 20", "ticks_per_second = 7"), ("instances = 3, ", ""))


def veteran():
    """Return a roster, its actor who has something in every column, and that actor's enemy."""
    roster = Roster(RULES, 4)
    hero, enemy = roster.spawn(1, "vampire"), roster.spawn(2)
    roster.batch.unprotect([hero, enemy])
    roster.set_maximum(hero, "health", 900_000)
    roster.set_stat(hero, "armor", -25)
    roster.refill(hero, "gold", 1_234_567_890)
    roster.refill(hero, "health", 400_000)
    roster.apply(hero, hero, "vigor", stacks=2)
    roster.apply(hero, hero, "shell", amount=80_000)
    roster.apply(enemy, hero, "slow", amount=30)
    roster.apply(enemy, hero, "bleed", stacks=2)
    roster.apply(hero, hero, "bleed", ticks="9s", amount=5)
    roster.tick()
    roster.hit(enemy, hero, 1_000)
    roster.protect(hero, 11)
    return roster, hero, enemy
