"""A card battle under the guide's rules, beside one that counts every status by hand."""

import random
import re
from dataclasses import astuple, dataclass
from pathlib import Path

import pytest

from tiptap_actors import Roster, Rules

GUIDE = (Path(__file__).parents[2] / "docs/turns.md").read_text("utf-8")
RULES = Rules.loads(re.search(r"# cards\.toml\n(.*?)```", GUIDE, re.DOTALL)[1])
CARDS = ("strike", "strike", "block", "block", "strength", "vulnerable", "poison")


@dataclass
class ByHand:
    health: int = 50
    block: int = 0
    energy: int = 3
    strength: int = 0
    vulnerable: int = 0
    poison: int = 0

    def start_turn(self):
        self.block = 0
        self.health = max(self.health - self.poison, 0)
        self.poison = max(self.poison - 1, 0)

    def play(self, card, number, foe):
        self.energy -= 1
        if card == "strike":
            damage = (number + self.strength) * (3 if foe.vulnerable else 2) // 2
            blocked = min(damage, foe.block)
            foe.block -= blocked
            foe.health = max(foe.health - (damage - blocked), 0)
        else:
            holder = self if card in ("block", "strength") else foe
            setattr(holder, card, getattr(holder, card) + number)

    def end_turn(self):
        self.energy = 3
        self.vulnerable = max(self.vulnerable - 1, 0)


def play(roster, actor, card, number, foe):
    assert roster.spend(actor, "energy", 1)
    if card == "strike":
        roster.hit(actor, foe, number + roster.stat(actor, "strength"))
    elif card == "vulnerable":
        roster.apply(actor, foe, card, ticks=number)
    elif card == "poison":
        roster.apply(actor, foe, card, stacks=number)
    else:
        roster.apply(actor, actor, card, amount=number)


def status(roster, actor):
    levels = [roster.level(actor, name) for name in ("health", "block", "energy")]
    counts = roster.remaining(actor, "vulnerable"), roster.stacks(actor, "poison")
    return *levels, roster.stat(actor, "strength"), *counts


@pytest.mark.parametrize("seed", range(40))
def test_every_status_as_an_effect_matches_counting_by_hand(seed):
    dice = random.Random(seed)
    roster = Roster(RULES, 2)
    actor, foe = roster.batch.spawn(2, [1, 2])
    by_hand = {actor: ByHand(), foe: ByHand()}
    while roster.is_alive(actor) and roster.is_alive(foe):
        assert [status(roster, each) for each in by_hand] == list(map(astuple, by_hand.values()))
        roster.tick(actor, clock="turn_start")
        by_hand[actor].start_turn()
        for _ in range(dice.randint(1, 3) if roster.is_alive(actor) else 0):
            card = dice.choice(CARDS)
            number = dice.randint(1, 5)
            play(roster, actor, card, number, foe)
            by_hand[actor].play(card, number, by_hand[foe])
        roster.tick(actor)
        by_hand[actor].end_turn()
        actor, foe = foe, actor
    assert roster.column("health").tolist() == [each.health for each in by_hand.values()]
