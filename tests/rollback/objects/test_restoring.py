"""Snapshots of objects open in another game, and in a patched one."""

import colorsys
import dataclasses
import functools
import random
import re
import sys

import msgspec
import numpy as np
import pytest
from rollback.support import formats
from rollback.support.lag import roll_back

from tiptap_actors import EVERY_ROW, WORLD, Resources, Respawn, Roster, Rules, SnapshotError
from tiptap_actors.rollback import Objects, State, Timeline, diff

RULES = Rules.loads("""
[resources.health]
max = 100
[effects.poison]
ticks = 1
pulse = { every_ticks = 1, hit = 4 }
""")


class Thing:
    def __init__(self, **attributes):
        vars(self).update(attributes)

    def chase(self): ...

    def timer(self, ticks):
        return [lambda: ticks, lambda more=1: ticks + more]


class Bullet:
    PATTERNS = (re.compile("a"), re.compile("b"))  # assets, as images would be

    def __init__(self):
        raise AssertionError("restoring must not run this")


@dataclasses.dataclass(frozen=True)
class Weapon:
    damage: int


GOBLIN, ORC, SWORD = Thing(health=5), Thing(health=50), Weapon(3)


def saved(**attributes):
    return State(game=Thing(**attributes)).snapshot()


def assert_refused(state, data, message, **options):
    before = state.snapshot()
    with pytest.raises(SnapshotError, match=message):
        state.restore(data, **options)
    assert state.snapshot() == before


def test_originals_keep_their_identity_wherever_they_are_and_others_do_not():
    def new_game():
        game = Thing(mobs=[Thing(x=0), Thing(x=1)], grid=np.zeros(2))
        return game, State(game=game)

    (source, theirs), (game, ours) = new_game(), new_game()
    source.mobs[:] = Thing(x=5), source.mobs[0]
    source.mobs[1].x, source.grid[:] = 9, 1
    mobs, (first, second), grid = game.mobs, game.mobs, game.grid
    ours.restore(theirs.snapshot())
    assert game.mobs is mobs and mobs[1] is first and mobs[0] is not second and game.grid is grid
    assert ([each.x for each in mobs], second.x, grid.tolist()) == ([5, 9], 1, [1, 1])


def test_links_between_parts_survive():
    def new_state(target):
        players = [Thing(x=1), Thing(x=2)]
        mobs = [Thing(target=players[target])]
        return State(players=players, inner=State(mobs=mobs)), players, mobs

    state, players, mobs = new_state(1)
    state.restore(new_state(0)[0].snapshot())
    assert mobs[0].target is players[0] and [each.x for each in players] == [1, 2]
    assert repr(state) == "<State of inner.mobs, players>"


def test_a_constant_is_found_again_and_not_written_over():
    game = Thing(breed=GOBLIN, weapon=Weapon(1), others=[])
    State(game=game).restore(saved(breed=ORC, weapon=SWORD, others=[GOBLIN]))
    assert (game.breed, game.others) == (ORC, [GOBLIN]) and game.weapon is SWORD
    State(game=game).restore(saved(breed=Thing(health=0), weapon=SWORD, others=[]))
    assert (GOBLIN.health, ORC.health, game.breed.health) == (5, 50, 0)


breeds = {"imp": {"health": 1}, "ogre": {"health": 90}}


def test_a_global_in_small_letters_is_not_written_over_either():
    game = Thing(breed=breeds["imp"])
    State(game=game).restore(saved(breed=breeds["ogre"]))
    assert game.breed is breeds["ogre"] and breeds["imp"] == {"health": 1}


def test_a_variable_that_holds_another_games_state_is_no_constant(monkeypatch):
    theirs, ours = Thing(mobs=[Thing(x=1)]), Thing(mobs=[])
    monkeypatch.setitem(globals(), "other_game", theirs)
    monkeypatch.setitem(globals(), "mob", theirs.mobs[0])
    state, theirs.mobs[0].x = State(game=theirs), 2
    State(game=ours).restore(state.snapshot())
    assert ours.mobs[0].x == 2 and ours.mobs[0] is not theirs.mobs[0]


def test_looking_through_globals_runs_none_of_their_code(monkeypatch):
    def refuse(*arguments):
        raise RuntimeError("as pygame's key states do")

    for base in (tuple, dict, object):
        odd = type("Odd", (base,), dict.fromkeys(["__iter__", "items", "__getattribute__"], refuse))
        monkeypatch.setitem(globals(), f"odd_{base.__name__}", odd())
    assert diff(saved(x=1), saved(x=1)) == []


def test_a_class_that_no_module_holds_is_made_only_if_the_game_has_had_it():
    arrow = type("Arrow", (Bullet,), {})
    data, game = saved(x=1, shots=[object.__new__(arrow)]), Thing(x=0, shots=[])
    assert_refused(
        State(game=game),
        data,
        r"game.shots\[0\].*unknown class or function 'Arrow' of .*; list each in types=",
    )
    State(game=Objects(game, types=[arrow])).restore(data)
    assert type(game.shots[0]) is arrow


def test_nothing_that_a_snapshot_names_is_imported(monkeypatch):
    data = saved(call=colorsys.rgb_to_hsv)
    monkeypatch.delitem(sys.modules, "colorsys")
    assert_refused(State(game=Thing(call=None)), data, "unknown class or function 'rgb_to_hsv'")
    assert "colorsys" not in sys.modules


def test_methods_and_closures_are_made_again():
    source, game = Thing(), Thing()
    source.mode, source.timers = source.chase, source.timer(7)
    State(game=game).restore(State(game=source).snapshot())
    assert game.mode == game.chase and [timer() for timer in game.timers] == [7, 8]


def test_a_librarys_method_must_be_harmless_or_known():
    game, items, grid = Thing(), [], np.zeros(1)
    State(game=game).restore(saved(add=items.append, roll=random.Random(1).randint))
    assert game.add(5) is None and game.roll(3, 3) == 3
    data = saved(done=grid.tofile)
    assert_refused(
        State(game=(game := Thing())), data, "unknown class or function 'ndarray.tofile'"
    )
    State(game=Objects(game, types=[np.ndarray.tofile])).restore(data)
    assert game.done.__name__ == "tofile"


def test_a_method_cannot_be_replaced_by_a_call_with_the_snapshots_arguments():
    source = Thing()
    source.chase = functools.partial(Thing.timer, source, 5)
    assert_refused(State(game=Thing()), State(game=source).snapshot(), "'chase' is a method")


def test_assets_are_found_by_name_and_left_out_of_checksums():
    def new_game(shown):
        given, held = re.compile(f"given {shown}"), re.compile(f"held {shown}")
        game = Thing(held=held, looks=[None] * 3)
        state = State(game=Objects(game, assets={"skins": [given]}, types=[Bullet]))
        return game, state, [given, held, Bullet.PATTERNS[1]]

    source, state, looks = new_game("there")
    checksum = state.checksum()
    roll_back(state, lambda: source.looks.insert(0, looks[0]))
    assert source.looks == [None] * 3
    source.looks[:] = looks
    assert state.checksum() == checksum
    game, ours, our_looks = new_game("here")
    assert_refused(ours, state.snapshot(), "game.held.*or use migrate=True if it has been replaced")
    ours.restore(state.snapshot(), migrate=True)
    assert game.looks == our_looks
    lacking = r"no asset 'skins\[0\]'; give it in assets="
    assert_refused(State(game=game), state.snapshot(), lacking, migrate=True)


def test_an_asset_without_a_name_is_one_with_its_content_and_never_the_one_at_its_path():
    source, game = Thing(label=re.compile("score 1")), Thing(label=None)
    theirs, ours = State(game=source), State(game=game)
    game.label = re.compile("score 2")
    with pytest.raises(SnapshotError, match="game.label.*no name.*assets="):
        ours.restore(theirs.snapshot())
    label = game.spare = re.compile("score 1")
    ours.restore(theirs.snapshot())
    assert game.label is label


def test_a_key_that_hashes_by_its_attributes_is_found_again():
    class Tile(Thing):
        def __hash__(self):
            return hash(self.at)

    tile, game = Tile(at=(1, (2, 3))), Thing()
    data = saved(by_tile={tile: 1}, walls=frozenset([tile]))
    State(game=Objects(game, types=[Tile])).restore(data)
    (made,) = game.walls
    assert made is not tile and game.by_tile[made] == 1 and made in game.walls


def test_a_failure_halfway_changes_nothing():
    class Key(Thing):
        pass

    data, game = saved(x=1, keys={Key(): 1}), Thing(x=0, keys={})
    Key.__hash__ = None
    assert_refused(State(game=Objects(game, types=[Key])), data, "game.keys.*unhashable")


def test_a_key_that_would_overflow_the_stack_to_hash_is_refused():
    key = (Weapon(1),)
    for _ in range(1000):
        key = (key,)
    with pytest.raises(SnapshotError, match="a key holds more than 1000 values"):
        State(game={key: 1}).snapshot()


def patched(base, **namespace):
    return type("Mob", (base,), namespace)


@pytest.mark.parametrize(
    "declare",
    [
        lambda **body: dataclasses.dataclass(patched(object, **body)),
        lambda **body: dataclasses.dataclass(patched(object, **body), slots=True),
        lambda **body: type(msgspec.Struct)("Mob", (msgspec.Struct,), body),
    ],
    ids=["dataclass", "slots", "msgspec"],
)
def test_a_patch_may_add_fields(declare):
    old = declare(__annotations__={"x": int})
    new = declare(__annotations__={"x": int, "armor": int}, armor=3)
    data, game = saved(mobs=[old(1), old(2)]), Thing(mobs=[new(0, 9)])
    assert_refused(State(game=game), data, r"game.mobs\[0\].*lacks 'armor'; use migrate=True")
    State(game=game).restore(data, migrate=True)
    assert game.mobs == [new(1, 3), new(2, 3)]


def test_a_patch_may_add_parts_attributes_and_fields_of_arrays():
    def bodies(rows, *fields):
        return np.full(rows, 7, [(name, "i2") for name in fields])

    old = Thing(x=1, roster=Roster(RULES, 2), by_row=bodies(2, "x"), trail=np.ones(1))
    data = State(game=old, bodies=np.ones(2, [("x", "i2")])).snapshot()
    game = Thing(
        x=0, combo=5, roster=Roster(RULES, 3), by_row=bodies(3, "x", "y"), trail=np.ones(4)
    )
    extra, added = bodies(2, "x", "y"), [4]
    state = State(game=game, bodies=extra, added=added, grid=np.ones(1))
    assert_refused(state, data, "the snapshot has the parts")
    assert_refused(State(game=game, bodies=bodies(2, "x")), data, "lacks 'combo'; use migrate")
    state.restore(data, migrate=True)
    assert (game.x, game.combo, added, extra.tolist()) == (1, 5, [4], [(1, 7), (1, 7)])
    assert (game.by_row.tolist(), game.trail.tolist()) == ([(7, 7), (7, 7), (0, 7)], [1])


def test_an_added_attribute_needs_a_default_and_takes_none_from_another_object():
    mob = patched(Thing)
    data, game = (
        saved(mobs=[mob(x=1), mob(x=2)]),
        Thing(mobs=[(new := patched(Thing))(x=0, armor=9)]),
    )
    assert_refused(
        State(game=game), data, r"mobs\[0\].*'armor'; give the class a default", migrate=True
    )
    new.armor = 3
    State(game=game).restore(data, migrate=True)
    assert [(each.x, each.armor) for each in game.mobs] == [(1, 3), (2, 3)]


def gold_rules(name):
    return Rules.loads(
        f"life = 'health'\n[resources]\nhealth.max = 9\n{name} = {{max = 60000, spawn = 12}}"
    )


class Wallets(Roster):
    def restore(self, data, migrate=False, **options):
        self.options = options
        super().restore(data, migrate, **options)


@pytest.mark.parametrize("holder", [lambda r: r, lambda r: Thing(roster=r)], ids=["part", "within"])
@pytest.mark.parametrize("kind", [Roster, Wallets])
def test_renamed_reaches_every_roster(kind, holder):
    old, new = kind(gold_rules("gold"), 1), kind(gold_rules("coins"), 1)
    actor = old.spawn()
    old.drain(actor, "gold", 5)
    data, state = State(game=holder(old)).snapshot(), State(game=holder(new))
    with pytest.raises(SnapshotError, match="renamed"):
        state.restore(data, migrate=True)
    state.restore(data, migrate=True, renamed={"gold": "coins"})
    assert new.level(actor, "coins") == 7


def test_a_subclasss_restore_hears_of_renamed_only_when_it_is_given():
    state = State(wallets=(wallets := Wallets(RULES, 1)))
    state.restore(state.snapshot(), migrate=True)
    assert wallets.options == {}
    state.restore(state.snapshot(), migrate=True, renamed={})
    assert wallets.options == {"renamed": {}}
    with pytest.raises(ValueError, match="renamed needs migrate=True"):
        state.restore(state.snapshot(), renamed={})


def results(roster, hits):
    actor = roster.spawn()
    kept = Thing(roster=roster, batch=roster.batch, hurt=roster.hit, read=roster.batch.level)
    kept.hit, kept.hits = roster.hit(WORLD, actor, hits), roster.batch.hit(WORLD, [actor] * hits, 1)
    roster.apply(WORLD, actor, "poison") if hits > 1 else None
    kept.tick = roster.tick()
    roster.apply(WORLD, actor, "poison") if hits > 1 else None
    kept.batch_tick, kept.rows, kept.level = roster.batch.tick(), EVERY_ROW, kept.hits.dealt[0]
    kept.pulses, kept.pulse = kept.batch_tick.pulses, kept.tick.pulses[:1]
    return kept


@pytest.mark.parametrize("is_empty", [False, True])
def test_what_a_roster_gives_can_be_kept(is_empty):
    source = results(Roster(RULES, 2), 3)
    game = Thing(roster=Roster(RULES, 2)) if is_empty else results(Roster(RULES, 2), 1)
    theirs, ours = State(game=source), State(game=game)
    checksum = theirs.checksum()
    assert source.hits.killed.tolist() == [False] * 3 and theirs.checksum() == checksum
    ours.restore(theirs.snapshot())
    assert ours.checksum() == checksum
    assert game.read(game.rows, "health")[0] == game.batch.level(EVERY_ROW, "health")[0] == 86
    assert game.hurt.__self__ is game.roster and game.hit == source.hit
    assert game.tick.pulses == game.pulse == source.tick.pulses != []
    assert game.tick.ended == source.tick.ended != []
    assert repr((game.hits, game.batch_tick, game.pulses, game.level)) == repr(
        (source.hits, source.batch_tick, source.pulses, source.level)
    )


def test_what_take_gave_rolls_back_and_is_kept_by_a_restore():
    roster = Roster(RULES, 2)
    actor = roster.spawn()
    start = roster.take([actor])
    game = Thing(roster=roster, start=start)
    state = State(game=game)
    data = state.snapshot()

    def change():
        roster.hit(WORLD, actor, 5)
        game.start = roster.take([actor])

    roll_back(state, change)
    state.restore(data)
    assert game.start is start


class Scored(Roster):
    def __init__(self):
        super().__init__(RULES, 2)
        self.kills = 0


class Purse(Resources):
    __slots__ = ("kills",)


class Timer(Respawn):
    pass


@pytest.mark.parametrize(
    ("new", "base"), [(Scored, lambda: Roster(RULES, 2)), (Purse, Resources), (Timer, Respawn)]
)
def test_a_subclasss_attributes_roll_back_and_earlier_saves_open(new, base):
    def step(inputs):
        live.kills = getattr(live, "kills", 0) + inputs[0]

    def recorded(part):
        timeline = Timeline(State(actors=part), step, players=1)
        timeline.advance()
        timeline.add_input(0, 0, 2)
        timeline.settle()
        return timeline

    timeline = recorded(live := new())
    assert live.kills == 2
    assert diff(timeline.snapshot(0), timeline.snapshot(1))[0].part == "actors"
    state = State(actors=(live := new()))
    timeline.replay().verify(state, step)
    state.restore(timeline.snapshot(0))
    assert getattr(live, "kills", 0) == 0

    earlier = recorded(base())  # as the first release recorded it, with no attributes
    earlier.replay().verify(State(actors=(live := new())), step)


def test_a_subclass_with_no_attributes_keeps_its_bytes_and_checksum():
    ours, base = State(a=Timer(5)), State(a=Respawn(5))
    assert (ours.snapshot(), ours.checksum()) == (base.snapshot(), base.checksum())
    assert [part["name"] for part in formats.opened(ours.snapshot())[0]] == ["a"]


def test_a_subclass_may_hold_its_own_timeline():
    timer = Timer(5)
    timer.timeline = Timeline(state := State(a=timer), lambda inputs: None, players=1)
    assert timer.timeline.advance().stepped
    assert state.snapshot() == State(a=Respawn(5)).snapshot()
