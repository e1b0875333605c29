"""The Gymnasium recipe with its attacks and observations in Numba, as plain loops over one roster.

Read `gymnasium_matches` first. A Numba function takes a roster as an argument, and calls methods
such as `spend` and `hit` on it just as Python does.

Needs `pip install gymnasium numba`. Run it with `python -m tiptap_actors.examples.numba_matches`.
"""

import time

import numba
import numpy as np

from tiptap_actors import Roster
from tiptap_actors.examples.gymnasium_matches import (
    DAMAGE,
    FEATURES,
    FULL_CHARGE,
    HEALTH,
    KIND,
    READY,
    SEATS,
    SHIELD,
    SIDE,
    WAIT,
    Array,
    Info,
    Matches,
)


@numba.njit(nogil=True, cache=True)
def attack(roster: Roster, ids: Array, kinds: Array, actions: Array, ended: Array) -> Array:
    """Carry out the actions, and return the damage that each actor dealt, by match and seat.

    Everyone strikes at once, so two actors can kill each other.
    """
    dealt = np.zeros(actions.shape, np.int32)
    has_paid = np.empty(SEATS, np.bool_)
    for match in np.flatnonzero(~ended):
        # Everyone pays before anyone is hit, since the dead cannot spend.
        for seat in range(SEATS):
            is_attacking = actions[match, seat] != WAIT
            has_paid[seat] = is_attacking and roster.spend(ids[match, seat], "charge", FULL_CHARGE)

        for seat in range(SEATS):
            if has_paid[seat]:
                first_enemy_seat = SIDE if seat < SIDE else 0
                target_seat = first_enemy_seat + actions[match, seat] - 1
                amount = DAMAGE[kinds[match, seat], kinds[match, target_seat]]
                hit = roster.hit(ids[match, seat], ids[match, target_seat], amount)
                dealt[match, seat] = hit.dealt
    return dealt


@numba.njit(nogil=True, cache=True)
def observe(roster: Roster, kinds: Array) -> tuple[Array, Array]:
    """Return the observations and the action mask, as `Matches.observe` describes them."""
    # The actors were spawned in order, so a column of the roster reshapes to matches and seats.
    health = roster.column("health").reshape(kinds.shape)
    shield = roster.column("shield").reshape(kinds.shape)
    charge = roster.column("charge").reshape(kinds.shape)

    observations = np.empty((len(kinds), SEATS, FEATURES), np.float32)
    action_mask = np.empty((len(kinds), SIDE, SIDE + 1), np.int8)
    for match in range(len(kinds)):
        for seat in range(SEATS):
            is_ready = (health[match, seat] > 0) & (charge[match, seat] >= FULL_CHARGE)
            observations[match, seat, HEALTH] = health[match, seat]
            observations[match, seat, SHIELD] = shield[match, seat]
            observations[match, seat, READY] = is_ready
            observations[match, seat, KIND] = kinds[match, seat]

            if seat < SIDE:  # Only red has an action mask.
                action_mask[match, seat, WAIT] = 1
                for enemy in range(SIDE):
                    enemy_is_alive = health[match, SIDE + enemy] > 0
                    action_mask[match, seat, enemy + 1] = is_ready & enemy_is_alive
    return observations, action_mask


class NumbaMatches(Matches):
    """An environment that plays exactly as `Matches` does, by calling the two functions above."""

    def observe(self) -> tuple[Array, Info]:
        observations, action_mask = observe(self.roster, self.kinds)
        info = {"action_mask": action_mask, "_action_mask": np.ones(self.num_envs, bool)}
        return observations, info

    def _attack(self, actions: Array) -> Array:
        dealt: Array = attack(
            self.roster, self.ids, self.kinds, actions.astype(np.int64), self.ended
        )
        return dealt


def main(num_envs: int = 4096, steps: int = 100) -> None:
    """Play the same random actions in both environments, and print how fast each one ran.

    The two total rewards are equal, which shows that both played the same matches.
    """
    for env_class in (Matches, NumbaMatches):
        env = env_class(num_envs)
        env.reset(seed=1)
        env.action_space.seed(1)
        actions_by_step = [env.action_space.sample() for _ in range(steps)]
        env.step(actions_by_step[0])  # Numba compiles here, before the timing starts.

        total = 0.0
        start = time.perf_counter()
        for actions in actions_by_step:
            _, rewards, *_ = env.step(actions)
            total += rewards.sum()
        rate = num_envs * steps / (time.perf_counter() - start)
        print(f"{env_class.__name__}: reward {total:.2f}, {rate:,.0f} steps of a match a second")


if __name__ == "__main__":
    main()
