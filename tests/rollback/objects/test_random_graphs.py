"""Any graph of objects rolls back exactly, survives its bytes, and shows any change."""

from fuzz.support import cases
from rollback.support.graphs import RULES, TYPES, Plain, World, likeness, picture

from tiptap_actors import Roster
from tiptap_actors.rollback import Objects, State, Timeline, diff


def state_of(root):
    return State(game=Objects(root, types=TYPES))


def test_fuzz_a_rollback_brings_back_the_same_objects_in_the_same_order():
    def case(lcg):
        world = World(lcg)
        state, seen = state_of(world.root), []

        def step(inputs):
            seen.append((picture(world.root), state.checksum()))
            for _ in range(12 if len(seen) <= 3 else 0):
                world.shuffle()

        timeline = Timeline(state, step, players=1)
        for _ in range(3):
            timeline.advance()
        timeline.add_input(0, 1, 5)
        assert timeline.settle().resimulated == 2
        ((_, first), checksum), ((_, again), same) = seen[1], seen[3]
        assert (first, checksum) == (again, same)
        return "changed" if seen[2][0][1] != first else "unchanged"

    assert cases.run(25, case)["changed"] > 20 * cases.SCALE


def test_fuzz_bytes_open_in_an_empty_game_and_in_a_changed_one():
    def case(lcg):
        world = World(lcg)
        state, expected = state_of(world.root), likeness(world.root)
        data, checksum = state.snapshot(), state.checksum()
        for _ in range(30):
            world.shuffle()
        empty = Plain()
        empty.spare, empty.things = Roster(RULES, 2), []
        for root, into in ((world.root, state), (empty, state_of(empty))):
            into.restore(data)
            assert likeness(root) == expected
            assert (into.checksum(), diff(into.snapshot(), data)) == (checksum, [])

    cases.run(25, case)


def test_fuzz_any_one_change_alters_the_checksum_and_is_named():
    def case(lcg):
        world = World(lcg)
        state = state_of(world.root)
        for _ in range(3):
            before, checksum = state.snapshot(), state.checksum()
            word = world.mark(lcg.pick(list(picture(world.root)[0].values())))
            found = diff(before, state.snapshot())
            assert state.checksum() != checksum
            assert any(word in str(each) for each in found), found
            assert all(each.part == "game" for each in found)
            assert len(found) <= 4, "\n".join(map(str, found))

    cases.run(20, case)
