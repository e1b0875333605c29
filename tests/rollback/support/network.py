"""Peers that share nothing but packets, over a link that mistreats them."""

from collections import Counter, defaultdict

from rollback.support.games import Skirmish
from roster.support.lcg import Lcg

from tiptap_actors.rollback import Timeline


class Link:
    """Loses a quarter of packets, repeats another, and delays each by 0 to 6 frames."""

    def __init__(self, seed):
        self.lcg = Lcg(seed)
        self.due = defaultdict(list)  # packets, by the frame in which they arrive
        self.frame = 0

    def send(self, packet):
        for _ in range(self.lcg.pick([0, 1, 1, 2])):
            self.due[self.frame + self.lcg.below(7)].append(packet)

    def deliver(self):
        """End the frame, and return the packets that arrive in it, in random order."""
        self.frame += 1
        return sorted(self.due.pop(self.frame - 1, []), key=lambda _: self.lcg.below(100))


class Peer:
    """One player's game and timeline. It checks each report against the steps that it saw run."""

    def __init__(self, player, inputs, window, delay):
        self.player = player
        self.inputs = inputs
        self.window = window
        self.delay = delay
        self.game = Skirmish(len(inputs[0]))
        self.timeline = Timeline(self.game.state, self.step, len(inputs[0]), window, keep=3)
        self.acknowledged = dict.fromkeys(set(range(len(inputs[0]))) - {player}, 0)
        self.unsettled = Counter()  # the events that are new, and not yet cancelled or confirmed
        self.confirmed = []
        self.totals = Counter()
        self.latest_run = {}  # the events of each tick, when it last ran

    def step(self, inputs):
        """Run the game's step, and work out from it what the frame's report must say."""
        tick = self.game.actors.elapsed
        events = self.game.step(inputs)
        now = Counter((tick, event) for event in events)
        before = self.latest_run.get(tick, Counter())
        self.resimulated += tick in self.latest_run
        self.gained += now - before
        self.lost += before - now
        self.latest_run[tick] = now
        return events

    def frame(self, link):
        """Add this player's inputs, send those that the others lack, and advance."""
        timeline = self.timeline
        known = min(timeline.tick + self.delay + 1, len(self.inputs))
        for tick in range(timeline.tick, known):
            timeline.add_input(self.player, tick, self.inputs[tick][self.player])
        for other, start in self.acknowledged.items():
            # A packet covers only some of what is owed, so inputs arrive with gaps.
            owed = [tick for tick in range(start, known) if link.lcg.below(4)]
            values = [(tick, self.inputs[tick][self.player]) for tick in owed]
            link.send((other, self.player, timeline.confirmed_tick, values))
        self.resimulated = 0
        self.gained, self.lost = Counter(), Counter()
        self.note(timeline.advance() if timeline.tick < len(self.inputs) else timeline.settle())
        assert 0 <= timeline.tick - timeline.confirmed_tick <= self.window

    def receive(self, sender, acknowledged, values):
        self.acknowledged[sender] = max(self.acknowledged[sender], acknowledged)
        for tick, value in values:
            self.timeline.add_input(sender, tick, value)

    def note(self, report):
        """Assert that a report is as `step` has worked out, and keep its events."""
        for events in (report.new, report.cancelled, report.confirmed):
            assert events == sorted(events, key=lambda pair: pair[0])
        assert report.resimulated == self.resimulated
        assert (Counter(report.new), Counter(report.cancelled)) == (self.gained, self.lost)
        self.unsettled.update(report.new)
        self.unsettled.subtract(report.cancelled + report.confirmed)
        assert min(self.unsettled.values(), default=0) >= 0, "settled twice, or never new"
        self.unsettled = +self.unsettled
        self.confirmed += report.confirmed
        self.totals.update(cancelled=len(report.cancelled), resimulated=report.resimulated)


def play(inputs, window, delay, seed, leaves_at=None):
    """Play a match, and return the peers that finish it and the inputs that they agreed on.

    The last player leaves at the tick `leaves_at`, and the others drop that player.
    """
    link = Link(seed)
    agreed = list(inputs)
    peers = [Peer(player, inputs, window, delay) for player in range(len(inputs[0]))]
    while any(peer.timeline.confirmed_tick < len(inputs) for peer in peers):
        assert link.frame < 50 * len(inputs), "the match has stalled"
        if leaves_at is not None and peers[-1].timeline.tick >= leaves_at:
            leaves_at = None
            gone = peers.pop().player
            cut = max(peer.timeline.confirmed_tick for peer in peers)
            agreed[cut:] = [(*row[:-1], 1) for row in inputs[cut:]]
            for peer in peers:
                peer.timeline.drop(gone, cut, value=1)
                peer.receive(gone, 0, [(tick, inputs[tick][gone]) for tick in range(cut)])
                peer.acknowledged[gone] = len(inputs)
        for peer in peers:
            if link.lcg.below(8):  # machines miss frames
                peer.frame(link)
        for receiver, *packet in link.deliver():
            if receiver < len(peers):
                peers[receiver].receive(*packet)
    return peers, agreed
