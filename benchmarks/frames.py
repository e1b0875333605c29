"""The rollback frame: load the state of 7 ticks ago, run and save 8 ticks, take one checksum."""

from benchmarks.battle import HIT_BATCHES, WARM_UP_TICKS, Battle, as_lists, levels
from benchmarks.measuring import LIBRARY, Row, against_fastest, check_equal, medians, timed
from benchmarks.peers import Mixed, Numba, NumPy, Objects, Vectorised
from benchmarks.reporting import actors_in_a_frame, plot_frames
from tiptap_actors.rollback import State, Timeline

LATE = 7
# By actors. From 100,000 up, memory sets the floor, and table-driven C does not reach 2x either.
TARGETS = {100: 2, 1_000: 2, 10_000: 2, 100_000: 1.5, 300_000: None, 1_000_000: 1.25}


class ByTimeline:
    """Player 0's input is the tick. Player 1's is late and alternates: every guess is wrong."""

    def __init__(self, battle, single_calls):
        self.roster, self.hit_batches = battle.for_library()
        if single_calls:
            self.hit_batches = as_lists(self.hit_batches)
        step = self.step_singly if single_calls else self.step
        self.timeline = Timeline(State(actors=self.roster), step)
        for tick in range(WARM_UP_TICKS):
            self.timeline.add_input(0, tick, tick)
            if tick < WARM_UP_TICKS - LATE:
                self.timeline.add_input(1, tick, 0)
            self.timeline.advance()

    def step(self, inputs):
        batch = self.roster.batch
        hits = batch.hit(*self.hit_batches[(inputs[0] + inputs[1]) % HIT_BATCHES])
        self.results = hits.dealt, hits.killed, batch.tick().returned  # what the peers make

    def step_singly(self, inputs):
        roster = self.roster
        self.results = list(
            map(roster.hit, *self.hit_batches[(inputs[0] + inputs[1]) % HIT_BATCHES])
        )
        roster.tick()

    def frame(self):
        timeline = self.timeline
        tick = timeline.tick
        timeline.add_input(0, tick, tick)
        timeline.add_input(1, tick - LATE, 1 + (tick & 1))
        self.report = timeline.advance()
        return timeline.checksum(timeline.confirmed_tick)


class ByHand:
    def __init__(self, battle, style):
        self.peer, self.hit_batches = battle.for_peer(style)
        for tick in range(WARM_UP_TICKS):
            self.peer.hits(*self.hit_batches[tick % HIT_BATCHES])
            self.peer.tick()
            self.peer.save()

    def frame(self):
        peer, hit_batches = self.peer, self.hit_batches
        now = peer.elapsed
        late_input = 1 + (now & 1)
        peer.load(now - LATE)
        for tick in range(now - LATE, now + 1):
            peer.hits(*hit_batches[(tick + late_input) % HIT_BATCHES])
            peer.tick()
            peer.save()
        return peer.checksum()


def frame_times(actors, styles, single_calls=False):
    battle = Battle(actors)
    ours = ByTimeline(battle, single_calls)
    others = {style.name: ByHand(battle, style) for style in styles}
    repeats = max(2, min(100_000 // actors, 200))
    rivals = {LIBRARY: ours} | others
    # An untimed frame first, so that nobody pays for what the rival before did to the caches.
    times = medians({name: timed(r.frame, r.frame, repeats) for name, r in rivals.items()}, 21)
    ends = {name: other.peer.levels() for name, other in others.items()}
    check_equal(f"levels of {actors} actors", {LIBRARY: levels(ours.roster)} | ends)
    check_equal("steps rolled back", {LIBRARY: ours.report.resimulated, "the peers": LATE})
    return times


def rows(sizes=(8, *TARGETS), plot=None):
    curves = {}
    for actors in sizes:
        work = f"frame, {actors:,} actors"
        if actors < min(TARGETS):
            times = frame_times(actors, [Objects], single_calls=True)
            yield against_fastest(f"{work}, single calls", times, [Objects.name], 1.5)
            continue
        styles = [NumPy, Numba, Mixed] + [Objects] * (actors <= 100_000)
        times = frame_times(actors, [*styles, Vectorised])
        yield against_fastest(work, times, [style.name for style in styles], TARGETS.get(actors))
        yield against_fastest(work, times, [Vectorised.name], 1)
        if 10_000 <= actors <= 100_000:
            yield against_fastest(work, times, [Objects.name], 100)
        for name, seconds in times.items():
            curves.setdefault(name, {})[actors] = seconds
    if set(sizes) >= set(TARGETS):
        for name, curve in curves.items():
            yield Row(f"a 60 Hz frame holds, with {name}", actors_in_a_frame(curve), unit="actors")
    if plot:
        plot_frames(curves, plot)
