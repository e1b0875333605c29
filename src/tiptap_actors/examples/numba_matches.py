"""The Gymnasium recipe with its attacks and observations in Numba, as plain loops over one roster.

Needs `pip install gymnasium numba`. Run it with `python -m tiptap_actors.examples.numba_matches`.
"""

import time

import numba
import numpy as np

from tiptap_actors import Roster
from tiptap_actors.examples.gymnasium_matches import (
    DAMAGE,
    FULL_CHARGE,
    SIDE,
    WAIT,
    Array,
    Info,
    Matches,
)


@numba.njit(nogil=True, cache=True)
def attack(roster: Roster, ids: Array, kinds: Array, actions: Array, ended: Array) -> Array:
    """Everyone strikes at once, so two can kill each other. Gives what each one dealt."""
    dealt, strikes = np.zeros(actions.shape, np.int32), np.empty(2 * SIDE, np.bool_)
    for match in np.flatnonzero(~ended):
        for seat in range(2 * SIDE):  # all pay before any is hit, since the dead cannot
            acts = actions[match, seat] != WAIT
            strikes[seat] = acts and roster.spend(ids[match, seat], "charge", FULL_CHARGE)
        for seat in range(2 * SIDE):
            if strikes[seat]:
                enemy = (SIDE if seat < SIDE else 0) + actions[match, seat] - 1
                amount = DAMAGE[kinds[match, seat], kinds[match, enemy]]
                dealt[match, seat] = roster.hit(ids[match, seat], ids[match, enemy], amount).dealt
    return dealt


@numba.njit(nogil=True, cache=True)
def observe(roster: Roster, kinds: Array) -> tuple[Array, Array]:
    """The observations and the action mask. The actors were spawned in order, so rows are seats."""
    health = roster.column("health").reshape(kinds.shape)
    shield = roster.column("shield").reshape(kinds.shape)
    charge = roster.column("charge").reshape(kinds.shape)
    seen = np.empty((len(kinds), 2 * SIDE, 4), np.float32)
    mask = np.empty((len(kinds), SIDE, SIDE + 1), np.int8)
    for match in range(len(kinds)):
        for seat in range(2 * SIDE):
            ready = (health[match, seat] > 0) & (charge[match, seat] >= FULL_CHARGE)
            seen[match, seat, 0], seen[match, seat, 1] = health[match, seat], shield[match, seat]
            seen[match, seat, 2], seen[match, seat, 3] = ready, kinds[match, seat]
            if seat < SIDE:
                mask[match, seat, WAIT] = 1
                for enemy in range(SIDE):
                    mask[match, seat, enemy + 1] = ready & (health[match, SIDE + enemy] > 0)
    return seen, mask


class NumbaMatches(Matches):
    """Plays exactly as `Matches` does."""

    def observe(self) -> tuple[Array, Info]:
        seen, mask = observe(self.roster, self.kinds)
        return seen, {"action_mask": mask, "_action_mask": np.ones(self.num_envs, bool)}

    def _attack(self, actions: Array) -> Array:
        dealt: Array = attack(
            self.roster, self.ids, self.kinds, actions.astype(np.int64), self.ended
        )
        return dealt


def main(num_envs: int = 4096, steps: int = 100) -> None:
    for style in (Matches, NumbaMatches):
        env, total = style(num_envs), 0.0
        env.reset(seed=1)
        env.action_space.seed(1)
        script = [env.action_space.sample() for _ in range(steps)]
        env.step(script[0])  # Numba compiles here
        start = time.perf_counter()
        for actions in script:
            total += env.step(actions)[1].sum()
        rate = num_envs * steps / (time.perf_counter() - start)
        print(f"{style.__name__}: reward {total:.2f}, {rate:,.0f} steps of a match a second")


if __name__ == "__main__":
    main()
