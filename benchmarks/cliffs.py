"""Awkward workloads, each at two sizes ten times apart. The cost of one item should hold."""

import itertools
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.battle import Battle
from benchmarks.measuring import Row, medians, timed
from benchmarks.peers import RULES
from tiptap_actors import Roster, Rules
from tiptap_actors.rollback import Replay, State, Timeline, diff

# Each workload takes a size, and gives a rival and how many items one call of it handles.


def churn(rows):
    roster = Roster(RULES, rows)
    ids = roster.batch.spawn(rows).tolist()
    victims = np.random.default_rng(1).integers(0, rows, 2_000).tolist()

    def replace():
        for row in victims:
            roster.despawn(ids[row])
            ids[row] = roster.spawn()

    return timed(replace), len(victims)


def one_target(hits):
    # `flat` cancels each hit at the last step, so the target lasts and every hit goes all the way.
    rules = Rules.loads("""
        resources = { health.max = 65535, armor.max = 65535 }
        damage.default = { absorb = [{ resource = "armor", share = "1/2" }], flat = 1 }
    """)
    roster = Roster(rules, 2)
    source, target = roster.spawn(), roster.spawn()
    amounts = np.ones(hits, np.int64)
    return timed(lambda: roster.batch.hit(source, target, amounts)), hits


def elaborate_rules(kinds):
    names = ["health", *(f"meter{n}" for n in range(15))]
    lines = ["respawn.ticks = 40"]
    for n, name in enumerate(names):
        regen = f"{{ amount = 1, every_ticks = {1 + n % 4}, delay_ticks = {10 * (n % 2)} }}"
        lines.append(f"resources.{name} = {{ max = 100, regen = {regen} }}")
    for n in range(16):
        layers = (f'{{ resource = "{name}", share = "1/3" }}' for name in names[1 : 1 + n % 4])
        lines.append(f"damage.type{n}.absorb = [{', '.join(layers)}]")
    for n in range(kinds):
        lines.append(f"kinds.kind{n}.resources.{names[n % 16]}.max = {101 + n}")
        lines.append(f'kinds.kind{n}.damage.type{n % 16}.enemy.scale = "{50 + n}%"')
    return "\n".join(lines)


def _elaborate_battle(actors):
    rng = np.random.default_rng(2)
    roster = Roster(Rules.loads(elaborate_rules(64)), actors)
    ids = roster.batch.spawn(actors, rng.integers(0, 5, actors), rng.integers(0, 65, actors))
    hit_batches = itertools.cycle(
        (ids[sources], ids[targets], amounts, rng.integers(0, 17, len(amounts)))
        for sources, targets, amounts in Battle(actors).hit_batches
    )
    for _ in range(64):
        roster.batch.hit(*next(hit_batches))
        roster.tick()
    return roster, lambda: roster.batch.hit(*next(hit_batches))


def elaborate_hits(actors):
    roster, hit_batch = _elaborate_battle(actors)
    return timed(hit_batch, roster.tick), actors // 10


def elaborate_ticks(actors):
    roster, hit_batch = _elaborate_battle(actors)
    return timed(roster.tick, hit_batch, repeats=12), actors


def hits_given_as(convert):
    def workload(hits):
        roster, hit_batches = Battle(10_000, hits).warm_library()
        hit_batch, saved = convert(*hit_batches[0]), roster.snapshot()
        return timed(lambda: roster.batch.hit(*hit_batch), lambda: roster.restore(saved)), hits

    return workload


def nearly_empty(rows):
    roster = Roster(RULES, rows)
    roster.batch.despawn(np.delete(roster.batch.spawn(rows), np.s_[:: rows // 100]))
    return timed(roster.tick, repeats=10), len(roster)


def all_different(rows):
    first, second = Roster(RULES, rows), Roster(RULES, rows)
    first.batch.spawn(rows)
    second.batch.drain(second.batch.spawn(rows), "health", 1)
    snapshots = first.snapshot(), second.snapshot()
    return timed(lambda: diff(*snapshots)), rows


def loading(kinds):
    text = elaborate_rules(kinds)
    return timed(lambda: Rules.loads(text)), kinds


def verifying(ticks):
    roster = Roster(RULES, 8)
    ids = roster.batch.spawn(8).tolist()

    def step(inputs):
        for player, pressed in enumerate(inputs):
            roster.hit(ids[player], ids[pressed % 8], pressed % 60)
        roster.tick()

    state = State(actors=roster)
    timeline = Timeline(state, step)
    for tick, pressed in enumerate(np.random.default_rng(3).integers(0, 480, (ticks, 2)).tolist()):
        timeline.add_input(0, tick, pressed[0])
        timeline.add_input(1, tick, pressed[1])
        timeline.advance()
    folder = tempfile.TemporaryDirectory()
    timeline.replay().save(Path(folder.name, "match"))
    return timed(lambda: Replay.load(Path(folder.name, "match")).verify(state, step)), ticks


as_int64 = hits_given_as(lambda *columns: columns)
as_lists = hits_given_as(lambda *columns: [column.tolist() for column in columns])
as_narrow = hits_given_as(lambda s, t, amounts: (s, t, np.uint8(amounts)))
as_strided = hits_given_as(lambda *columns: np.stack(columns, axis=1).T)

WORKLOADS = [
    ("despawn + spawn in a full roster of N", "pair", churn, 100_000),
    ("N hits on one target", "hit", one_target, 10_000),
    ("hits: N actors, 16 resources, 65 kinds, 17 types", "hit", elaborate_hits, 10_000),
    ("tick: the same", "actor", elaborate_ticks, 10_000),
    ("N hits as int64 arrays", "hit", as_int64, 1_000),
    ("N hits as lists", "hit", as_lists, 1_000),
    ("N hits with uint8 amounts", "hit", as_narrow, 1_000),
    ("N hits as strided arrays", "hit", as_strided, 1_000),
    ("tick: 100 actors spread over N rows", "actor", nearly_empty, 1_600_000),
    ("diff with N differences", "difference", all_different, 10_000),
    ("loading rules with N kinds", "kind", loading, 25),
    ("loading and verifying a replay of N ticks", "tick", verifying, 21_600),
]


def rows():
    for work, item, workload, size in WORKLOADS:
        sizes = size, 255 if workload is loading else 10 * size
        seconds = []
        for each in sizes:
            rival, items = workload(each)
            seconds.append(medians({work: rival}, 7)[work] / items)
        small, large = (f"N = {each:,}" for each in sizes)
        yield Row(f"{work}, {large}, per {item}", seconds[1], small, seconds[0])
