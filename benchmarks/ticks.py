"""`tick` alone, in mid-battle."""

import itertools

from benchmarks.battle import HIT_BATCHES, Battle, levels
from benchmarks.measuring import LIBRARY, against_fastest, check_equal, medians, timed
from benchmarks.peers import Mixed, Numba, NumPy, Objects, Vectorised


def two_ticks(hits, tick, hit_batches):
    """Regen is due on every other tick, so a sample is the mean of two. The hits are not timed."""
    turns = itertools.count()
    rival = timed(tick, lambda: hits(*hit_batches[next(turns) % HIT_BATCHES]))
    return lambda: (rival() + rival()) / 2


def rows(sizes=(1_000, 10_000, 100_000, 1_000_000)):
    for actors in sizes:
        battle = Battle(actors)
        roster, hit_batches = battle.warm_library()
        styles = {NumPy.name: Mixed, Numba.name: Numba, Vectorised.name: Vectorised}
        if actors <= 10_000:
            styles[Objects.name] = Objects
        peers = {name: battle.warm_peer(style) for name, style in styles.items()}
        rivals = {LIBRARY: two_ticks(roster.batch.hit, roster.tick, hit_batches)}
        for name, (peer, their_batches) in peers.items():
            rivals[name] = two_ticks(peer.hits, peer.tick, their_batches)
        times = medians(rivals, 41)
        ends = {name: peer.levels() for name, (peer, _) in peers.items()}
        check_equal("levels after ticks", {LIBRARY: levels(roster)} | ends)
        work, ordinary = f"tick, {actors:,} actors", set(peers) - {Vectorised.name}
        yield against_fastest(work, times, ordinary, 2 if actors > 1_000 else None)
        yield against_fastest(work, times, [Vectorised.name])
