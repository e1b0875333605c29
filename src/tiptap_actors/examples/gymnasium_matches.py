"""A Gymnasium `VectorEnv` that steps thousands of matches in one roster, and clones one to search.

A match has 16 *seats*: 0 to 7 are red, and 8 to 15 are blue. The actor in a seat is in row
`match * 16 + seat` of the roster. So an array with a value for every row can be reshaped to be
indexed by match and seat, and one call of `roster.batch` does the work of all the matches.

Needs `pip install gymnasium`. Run it with `python -m tiptap_actors.examples.gymnasium_matches`.
"""

from typing import Any, Self, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from tiptap_actors import EVERY_ROW, Roster, Rules

# An attack spends all 6 of `charge`, so its regen sets the cooldown.
RULES = Rules.loads("""
[resources]
health.max = 100
shield = { max = 50, regen = { amount = 1, delay_ticks = 20 } }
charge = { max = 6, regen = { amount = 3 } }

[damage.default]
absorb = [{ resource = "shield" }]
flat = 1

[kinds.lancer]
resources = { health.max = 80, shield.max = 80, charge.regen.amount = 2 }

[kinds.runner]
resources = { health.max = 45, shield.max = 0, charge.regen.amount = 6 }
damage.default.flat = 0

[kinds.tank]
resources = { health.max = 125, shield.max = 0 }
""")
# By the attacker's kind and then the target's, in the order of RULES.kinds.
DAMAGE = np.array([[12, 10, 16, 8], [14, 12, 20, 10], [6, 7, 9, 6], [18, 15, 20, 13]])
FULL_CHARGE = 6
SIDE = 8  # The number of actors on each side of a match.
SEATS = 2 * SIDE
WAIT = 0  # Action n + 1 attacks enemy n.
DAMAGE_PER_REWARD = 100

# These give, for each seat, its team and the seat of its enemy 0.
TEAMS = np.repeat([[1, 2]], SIDE, axis=1)
FIRST_ENEMY = np.repeat([SIDE, 0], SIDE)

# The features that the agent sees of each actor, and the highest value of each.
HEALTH, SHIELD, READY, KIND = range(4)
HIGHEST_FEATURES = (125, 80, 1, len(RULES.kinds) - 1)
FEATURES = len(HIGHEST_FEATURES)

Array: TypeAlias = NDArray[Any]
Info: TypeAlias = dict[str, Any]


class Matches(VectorEnv[Array, Array, Array]):
    """The agent commands the red eight of each match. The blue eight act at random.

    For each of them, action 0 waits and `n + 1` attacks enemy `n`. A match is terminated when a
    side is wiped out, and truncated after `max_steps`.

    The agent sees everyone's health, shield, readiness and kind, red first. Its reward is the
    damage that red dealt less what it took, in hundreds. A match that has ended resets in the next
    step, which ignores its actions and gives a reward of 0.

    `ids` and `kinds` hold each actor's id and kind number, by match and seat. `steps` and `ended`
    hold, for each match, how many steps it has had and whether it is waiting to be reset.
    """

    def __init__(self, num_envs: int = 4096, max_steps: int = 120) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = num_envs
        self.max_steps = max_steps

        highest = np.tile(np.array(HIGHEST_FEATURES, np.float32), (SEATS, 1))
        self.single_observation_space = spaces.Box(0, highest)
        self.single_action_space = spaces.MultiDiscrete([SIDE + 1] * SIDE)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self.roster = Roster(RULES, num_envs * SEATS)
        self.ids = self.roster.batch.spawn(self.roster.capacity).reshape(num_envs, SEATS)
        self.kinds = np.zeros_like(self.ids)
        self.steps = np.zeros(num_envs, np.int64)
        self.ended = np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Restart every match, or those in `options["reset_mask"]`."""
        every_match = np.ones(self.num_envs, bool)
        mask = np.asarray((options or {}).get("reset_mask", every_match))
        if mask.dtype != bool:  # NumPy would take integers as the numbers of matches.
            raise TypeError(f"reset_mask must hold bools, not {mask.dtype}")
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be shaped ({self.num_envs},), not {mask.shape}")

        super().reset(seed=seed)
        self._restart(mask)
        return self.observe()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        """Play one step of every match. An action that the action mask rules out does no damage."""
        red_actions = np.asarray(actions)
        if red_actions not in self.action_space:
            raise ValueError(f"actions must be integers 0 to {SIDE}, shaped ({self.num_envs}, 8)")
        blue_actions = self.np_random.integers(0, SIDE + 1, red_actions.shape)

        dealt = self._attack(np.hstack([red_actions, blue_actions]))
        self.roster.batch.tick()
        self.steps += 1
        self._restart(self.ended)  # These matches ended in the step before this one.

        # A side's 8 bools are read as one 64-bit word, which is not 0 if any of the side lives.
        has_survivors: Array = self._alive().view(np.uint64) != 0
        red_survives, blue_survives = has_survivors.T
        terminated = ~(red_survives & blue_survives)
        truncated = self.steps >= self.max_steps
        self.ended = terminated | truncated

        rewards = (dealt[:, :SIDE] - dealt[:, SIDE:]).sum(axis=1) / DAMAGE_PER_REWARD
        observations, info = self.observe()
        return observations, rewards, terminated, truncated, info

    def observe(self) -> tuple[Array, Info]:
        """Return the observations, by match, seat and feature, and an info.

        The info's `action_mask`, by match, red seat and action, is 1 for waiting and for each
        attack by a ready actor on a living enemy.
        """
        ready = self._ready()
        features = np.empty((FEATURES, self.num_envs, SEATS), np.float32)
        self.roster.batch.level(EVERY_ROW, "health", out=features[HEALTH].reshape(-1))
        self.roster.batch.level(EVERY_ROW, "shield", out=features[SHIELD].reshape(-1))
        features[READY] = ready
        features[KIND] = self.kinds
        observations = np.stack(list(features), axis=-1)

        red_is_ready = ready[:, :SIDE, np.newaxis]
        blue_is_alive = self._alive()[:, np.newaxis, SIDE:]
        action_mask = np.ones((self.num_envs, SIDE, SIDE + 1), np.int8)
        action_mask[:, :, 1:] = red_is_ready & blue_is_alive
        # In Gymnasium, the key with an underscore says which of the matches have the other key.
        info = {"action_mask": action_mask, "_action_mask": np.ones(self.num_envs, bool)}
        return observations, info

    def clone(self, match: int, copies: int = 1, seed: int | None = None) -> Self:
        """Return a new environment, each of whose matches is a copy of this one's `match`.

        It has its own random generator, so that a search cannot foresee what blue will really do.
        """
        copied = type(self)(copies, self.max_steps)
        copied.np_random = np.random.default_rng(seed)

        saved_actors = self.roster.take(self.ids[match])
        for match_ids in copied.ids:
            copied.roster.put(match_ids, saved_actors)
        copied.kinds[:] = self.kinds[match]
        copied.steps[:] = self.steps[match]
        copied.ended[:] = self.ended[match]
        return copied

    def _restart(self, match_mask: Array) -> None:
        """Begin each match that the mask picks afresh, with a random kind in every seat."""
        ids = self.ids[match_mask]
        kinds = self.np_random.integers(0, len(RULES.kinds), ids.shape)
        self.roster.batch.reset(ids, TEAMS, kinds)
        self.kinds[match_mask] = kinds
        self.steps[match_mask] = 0
        self.ended[match_mask] = False  # This is last, since the mask may be `self.ended` itself.

    def _alive(self) -> Array:
        """Return whether each actor is alive, by match and seat."""
        return self.roster.batch.is_alive(EVERY_ROW).reshape(self.ids.shape)

    def _ready(self) -> Array:
        """Return whether each actor is alive and has the charge to attack, by match and seat."""
        charge = self.roster.batch.level(EVERY_ROW, "charge").reshape(self.ids.shape)
        return self._alive() & (charge >= FULL_CHARGE)

    def _attack(self, actions: Array) -> Array:
        """Carry out the actions, and return the damage that each actor dealt, by match and seat.

        Everyone strikes at once, so two actors can kill each other.
        """
        is_attacking = (actions != WAIT) & self._ready() & ~self.ended[:, np.newaxis]
        attacker_rows = np.flatnonzero(is_attacking)
        seats = attacker_rows % SEATS
        match_first_rows = attacker_rows - seats
        enemy_numbers = actions.ravel()[attacker_rows] - 1
        target_rows = match_first_rows + FIRST_ENEMY[seats] + enemy_numbers

        ids = self.ids.ravel()
        kinds = self.kinds.ravel()
        attackers = ids[attacker_rows]
        amounts = DAMAGE[kinds[attacker_rows], kinds[target_rows]]
        self.roster.batch.spend(attackers, "charge", FULL_CHARGE)
        hits = self.roster.batch.hit(attackers, ids[target_rows], amounts)

        dealt = np.zeros(actions.shape, np.int32)
        dealt.ravel()[attacker_rows] = hits.dealt
        return dealt


def best_focus(env: Matches, match: int, seed: int, rollouts: int = 4, depth: int = 3) -> int:
    """Return the attack that earns most if all of red repeat it for `depth` steps.

    Each attack is tried `rollouts` times. All the tries run side by side, as matches of one clone.
    """
    attacks = np.arange(1, SIDE + 1)
    attack_by_try = np.repeat(attacks, rollouts)
    actions = np.repeat(attack_by_try[:, np.newaxis], SIDE, axis=1)
    tries = env.clone(match, len(attack_by_try), seed)

    reward_by_try = np.zeros(len(attack_by_try))
    is_playing = ~tries.ended
    for _ in range(depth):
        _, rewards, *_ = tries.step(actions)
        # A match restarts after it ends, and what it earns from then on must not count.
        reward_by_try[is_playing] += rewards[is_playing]
        is_playing &= ~tries.ended

    reward_by_attack = reward_by_try.reshape(SIDE, rollouts).sum(axis=1)
    return int(attacks[reward_by_attack.argmax()])


def main(max_steps: int = 120) -> None:
    """Play one match, in which red choose each step's target by searching."""
    env = Matches(1, max_steps)
    env.reset(seed=1)
    total = 0.0
    while not env.ended[0]:
        focus = best_focus(env, match=0, seed=int(env.steps[0]))
        _, rewards, *_ = env.step(np.full((1, SIDE), focus))
        total += rewards[0]

    red, blue = env.roster.batch.is_alive(env.ids.reshape(2, SIDE)).sum(axis=1)
    print(f"After {env.steps[0]} steps, {red} red and {blue} blue stand. Reward: {total:.2f}")


if __name__ == "__main__":
    main()
