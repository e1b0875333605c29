"""Stats, inheritance, 32 bits and `explain`, by example. The reference covers their mixtures."""

import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from roster.support.games import HEALTH, duel, refused, unchanged
from roster.support.heroes import RULES, veteran

from tiptap_actors import WORLD, Hit, Roster, Rules, RulesError
from tiptap_actors._kernel import constants

TOP = "resources.health.max = 100\nstats.luck = 0\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("bits = 24", "bits is 24; it must be 16 or 32"),
        ("respawn.ticks = 70000", "respawn.ticks is 70000; .*bits = 32"),
        ('ticks_per_second = 60\nrespawn.ticks = "1h"', "216000 ticks.*bits = 32"),
        ("bits = 32\nrespawn.ticks = 2147483648", r"0 to 2147483647, or .manual.$"),
        (
            'kinds = { a.extends = "b", b.extends = "a" }',
            "kinds.a.extends is 'b', which leads back",
        ),
        ('kinds.a.extends = "b"', "kinds.a.extends is 'b'; it must be one of"),
        ('damage = { a.like = "a" }', "damage.a.like is 'a', which leads back"),
        ('damage = { a = {}, default.like = "a" }', "leads back"),
        ('kinds.a.damage.default.like = "a"', "a kind cannot change it"),
        ("kinds.a.stats.wit = 1", "a kind cannot add 'wit'"),
        ("stats.wit = { min = 1 }", "stats.wit.base is missing"),
        ("stats.wit = { base = 1, min = 3, max = 2 }", "stats.wit.min is 3"),
        ("".join(f"stats.s{n} = 0\n" for n in range(64)), "stats has 65 names; the limit is 64"),
        ('effects.x = { ticks = 1, stats.luck = "130%" }', "with its sign"),
        ('effects.x = { ticks = 1, stats.luck = "+1.5%" }', "a whole number"),
        ("effects.x = { ticks = 1, stats.lcuk = 1 }", "Did you mean 'luck'"),
        ("effects.x = { ticks = 1, instances = 17 }", "1 to 16"),
        ('effects.x = { ticks = 1, per = "source" }', "needs instances"),
        (
            'effects.x = { ticks = 1, instances = 2, per = "application", again = "extend" }',
            "again",
        ),
        ('effects.x = { ticks = 1, instances = 2, max.health = "amount" }', "instances = 1"),
        ('effects.x = { ticks = 1, replaces = ["x"] }', "cannot replace itself"),
        ('effects.x = { ticks = 1, ends_with = "mana" }', "effects.x.ends_with is 'mana'"),
        ('effects.x = { ticks = 1, fill = "half" }', 'true, false or "share"'),
        ('damage.default.flat = { stat = "luck", amount = 1 }', "give either stat, or amount"),
        ('damage.default.resist = { stat = "wit", half_at = 1 }', "resist.stat is 'wit'"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(RulesError, match=message):
        Rules.loads(TOP + text)


def test_a_kind_inherits_and_undoes():
    vampire = RULES.resolved("vampire")
    assert (bool(vampire["effects"]["bleed"]), vampire["effects"]["curse"]) == (True, False)
    assert vampire["taken"] == {"default": 1, "fire": 2, "hellfire": 2}
    assert vampire["stats"]["speed"] == {"base": 140, "min": 20, "max": 300}
    assert RULES.game_of("vampire")["loot"] == {"gems": 3, "gold": 1}
    assert RULES.game_of("undead") == RULES.game and RULES.limit == 2**31 - 1
    assert Rules.from_dict(vampire).resolved() == vampire


def test_a_table_over_false_starts_afresh_in_every_descendant():
    rules = Rules.loads(
        TOP
        + 'damage.default.enemy = { scale = 3, min = 9 }\nkinds.a.damage.default.enemy = "blocked"'
        '\nkinds.b = { extends = "a", damage.default.enemy.scale = 2 }'
    )
    assert rules.resolved("b")["damage"]["default"]["enemy"]["min"] == 0


def test_expired_buffs_leave_a_stat_as_it_was():
    roster, a, _ = duel("[stats]\narmor = 100\n[effects.x]\nticks = 1\nstats.armor = 50")
    with unchanged(roster):
        for _ in range(3):
            assert roster.apply(a, a, "x") and roster.stat(a, "armor") == 150
            roster.remove(a, "x")
    with refused(roster, ValueError, "base"):
        roster.batch.set_stat(a, "armor", np.array([2**64 - 1], np.uint64))


def test_calls_say_what_they_lack():
    roster, a, b = duel("[effects.x]\nticks = 1")
    with refused(roster, ValueError, "70000; it must be 0 to 65535; .*bits = 32"):
        roster.refill(a, "health", 70000)
    for remove in (roster.remove, roster.batch.remove):
        with refused(roster, ValueError, "source is given, but 'x' has none"):
            remove(a, "x", source=b)
    with refused(roster, ValueError, "ticks_per_second"):
        roster.apply(a, b, "x", "800ms")
    roster, hero, _ = veteran()
    assert roster.apply(hero, hero, "ward", "800ms") and roster.remaining(hero, "ward") == 16


def test_an_explanation_reads_as_a_line_of_a_log():
    roster = Roster(
        Rules.loads("""
        resources = { health.max = 100, barrier.max = 10 }
        damage = { default.absorb = [{ resource = "barrier" }], fire = {}, cold = {} }
        kinds.troll.taken = { fire = "1/2", cold = "blocked" }
        effects.rage = { ticks = 9, dealt = "3/2" }
        """),
        2,
    )
    hero, troll = roster.spawn(), roster.spawn(kind="troll")
    roster.apply(hero, hero, "rage")
    with unchanged(roster):
        told, blocked = (roster.explain(hero, troll, 40, each) for each in ("fire", "cold"))
    assert str(told) == "40 fire x 1/2 (troll) x 3/2 (rage) = 30; barrier took 10; health lost 20"
    assert (told.hit, told.absorbed_by) == (Hit(30, 10, 0, False), (("barrier", 10),))
    assert (blocked.stopped_by, blocked.factors[0]) == ("kind", ("troll", Fraction(0)))
    assert str(roster.explain(hero, WORLD, 5)) == "5; the target is gone"


def test_large_results_survive_a_pickle():
    roster, hero, enemy = veteran()
    hits = roster.batch.hit(hero, enemy, [2**31 - 1])
    assert pickle.loads(pickle.dumps(hits)).overkill.tolist() == [2**31 - 1 - 100_000]


def test_a_batch_under_more_plans_than_its_stages_can_number():
    kinds = {f"k{n}": {"respawn": {"ticks": n + 1}} for n in range(1400)}
    damage = {f"t{n}": {"flat": n} for n in range(64)} | {"default": {"ally": {}}}
    assert 3 * len(kinds) * 64 > constants.STAGED_PLANS
    file = {"resources": {"health": {"max": 100}}, "kinds": kinds, "damage": damage}
    roster = Roster(Rules.from_dict(file), 1)
    actor = roster.spawn(kind="k999")
    assert roster.batch.hit(WORLD, actor, [50, 500], "t9").dealt.tolist() == [41, 59]
    assert roster.countdown(actor) == 1000


def test_kinds_that_each_change_every_type_are_refused_past_a_limit():
    kinds = {f"k{n}": {"damage": {"default": {"flat": n}}} for n in range(4095)}
    damage = {f"t{n}": {"floor": n} for n in range(255)}
    with pytest.raises(RulesError, match=r"kinds\.k\d+\.damage\.\w+ is past the limit of 131072"):
        Rules.from_dict({"resources": {"health": {"max": 9}}, "kinds": kinds, "damage": damage})


def test_memory_grows_with_the_file_and_not_with_kinds_times_types_times_effects():
    lines = [f"damage.t{n}.flat = {n}" for n in range(30)]
    lines += [f'effects.e{n} = {{ ticks = 9, taken.t{n % 30} = "1/2" }}' for n in range(1024)]
    lines += [
        f'kinds.k{n} = {{ extends = "k{n + 1}", taken.t{n % 30} = {n % 3} }}' for n in range(999)
    ]
    tracemalloc.start()
    try:
        Roster(Rules.loads("\n".join([*lines, "kinds.k999 = {}", HEALTH])), 1)
        assert tracemalloc.get_traced_memory()[1] < 1000 * 30 * 1024
    finally:
        tracemalloc.stop()
