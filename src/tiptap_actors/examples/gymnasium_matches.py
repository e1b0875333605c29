"""A Gymnasium `VectorEnv` that steps thousands of matches in one roster, and clones one to search.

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
FULL_CHARGE, SIDE = 6, 8
WAIT = 0  # action n + 1 attacks enemy n
TEAMS = np.repeat([[1, 2]], SIDE, axis=1)
FIRST_ENEMY = np.repeat([SIDE, 0], SIDE)

Array: TypeAlias = NDArray[Any]
Info: TypeAlias = dict[str, Any]


class Matches(VectorEnv[Array, Array, Array]):
    """The agent commands the red eight of each match. The blue eight act at random.

    For each of them, action 0 waits and `n + 1` attacks enemy `n`. A match is terminated when a
    side is wiped out, and truncated after `max_steps`.

    The agent sees everyone's health, shield, readiness and kind, red first. Its reward is the
    damage that red dealt less what it took, in hundreds. A match that has ended resets in the next
    step, which ignores its actions and gives a reward of 0.
    """

    def __init__(self, num_envs: int = 4096, max_steps: int = 120) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs, self.max_steps = num_envs, max_steps
        highest = np.tile(np.array([125, 80, 1, len(RULES.kinds) - 1], np.float32), (2 * SIDE, 1))
        self.single_observation_space = spaces.Box(0, highest)
        self.single_action_space = spaces.MultiDiscrete([SIDE + 1] * SIDE)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.roster = Roster(RULES, num_envs * 2 * SIDE)
        self.ids = self.roster.batch.spawn(self.roster.capacity).reshape(num_envs, 2 * SIDE)
        self.kinds = np.zeros_like(self.ids)
        self.steps = np.zeros(num_envs, np.int64)
        self.ended = np.ones(num_envs, bool)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        """Restarts every match, or those in `options["reset_mask"]`."""
        mask = (options or {}).get("reset_mask", np.ones(self.num_envs, bool))
        if np.asarray(mask).dtype != bool:  # integers would be taken as the matches' numbers
            raise TypeError(f"reset_mask must hold bools, not {np.asarray(mask).dtype}")
        if np.shape(mask) != (self.num_envs,):
            raise ValueError(f"reset_mask must be shaped ({self.num_envs},), not {np.shape(mask)}")
        super().reset(seed=seed)
        self._restart(np.asarray(mask))
        return self.observe()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        """An action that the mask rules out does no damage."""
        red = np.asarray(actions)
        if red not in self.action_space:
            raise ValueError(f"actions must be integers 0 to {SIDE}, shaped ({self.num_envs}, 8)")
        blue = self.np_random.integers(0, SIDE + 1, red.shape)
        dealt = self._attack(np.hstack([red, blue]))
        self.roster.batch.tick()
        self.steps += 1
        self._restart(self.ended)
        sides_standing: Array = self._alive().view(np.uint64) != 0  # 8 bools make one word
        terminated = ~(sides_standing[:, 0] & sides_standing[:, 1])
        truncated = self.steps >= self.max_steps
        self.ended = terminated | truncated
        rewards = (dealt[:, :SIDE] - dealt[:, SIDE:]).sum(axis=1) / 100
        observations, info = self.observe()
        return observations, rewards, terminated, truncated, info

    def observe(self) -> tuple[Array, Info]:
        """The observations, and an info with `action_mask`: by match, red actor and action."""
        seen = np.empty((4, *self.ids.shape), np.float32)
        self.roster.batch.level(EVERY_ROW, "health", out=seen[0].reshape(-1))
        self.roster.batch.level(EVERY_ROW, "shield", out=seen[1].reshape(-1))
        seen[2] = ready = self._ready()
        seen[3] = self.kinds
        mask = np.ones((self.num_envs, SIDE, SIDE + 1), np.int8)
        mask[:, :, 1:] = ready[:, :SIDE, None] & self._alive()[:, None, SIDE:]
        info = {"action_mask": mask, "_action_mask": np.ones(self.num_envs, bool)}
        return np.stack(list(seen), axis=-1), info

    def clone(self, match: int, copies: int = 1, seed: int | None = None) -> Self:
        """A new environment, each of whose matches is a copy of this one's `match`.

        It has its own dice, so that a search cannot foresee what blue will really do.
        """
        copied = type(self)(copies, self.max_steps)
        copied.np_random = np.random.default_rng(seed)
        saved = self.roster.take(self.ids[match])
        for actors in copied.ids:
            copied.roster.put(actors, saved)
        copied.kinds[:], copied.steps[:] = self.kinds[match], self.steps[match]
        copied.ended[:] = self.ended[match]
        return copied

    def _restart(self, matches: Array) -> None:
        ids = self.ids[matches]
        self.kinds[matches] = kinds = self.np_random.integers(0, len(RULES.kinds), ids.shape)
        self.roster.batch.reset(ids, TEAMS, kinds)
        self.steps[matches] = 0
        self.ended[matches] = False

    def _alive(self) -> Array:
        return self.roster.batch.is_alive(EVERY_ROW).reshape(self.ids.shape)

    def _ready(self) -> Array:
        charge = self.roster.batch.level(EVERY_ROW, "charge").reshape(self.ids.shape)
        return self._alive() & (charge >= FULL_CHARGE)

    def _attack(self, actions: Array) -> Array:
        """Everyone strikes at once, so two can kill each other. Gives what each one dealt."""
        ids, kinds = self.ids.ravel(), self.kinds.ravel()
        rows = np.flatnonzero((actions != WAIT) & self._ready() & ~self.ended[:, None])
        seats = rows % (2 * SIDE)
        targets = rows - seats + FIRST_ENEMY[seats] + actions.ravel()[rows] - 1
        self.roster.batch.spend(ids[rows], "charge", FULL_CHARGE)
        hits = self.roster.batch.hit(ids[rows], ids[targets], DAMAGE[kinds[rows], kinds[targets]])
        dealt = np.zeros(actions.shape, np.int32)
        dealt.ravel()[rows] = hits.dealt
        return dealt


def best_focus(env: Matches, match: int, seed: int, rollouts: int = 4, depth: int = 3) -> int:
    """The attack that earns most if all of red repeat it. The rollouts run side by side."""
    focus = np.repeat(np.arange(1, SIDE + 1), rollouts)
    futures, worth = env.clone(match, len(focus), seed), np.zeros(len(focus))
    playing = ~futures.ended
    for _ in range(depth):
        worth += playing * futures.step(np.repeat(focus[:, None], SIDE, axis=1))[1]
        playing &= ~futures.ended
    return int(worth.reshape(SIDE, rollouts).sum(axis=1).argmax()) + 1


def main(max_steps: int = 120) -> None:
    env, total = Matches(1, max_steps), 0.0
    env.reset(seed=1)
    while not env.ended[0]:
        focus = best_focus(env, match=0, seed=int(env.steps[0]))
        total += env.step(np.full((1, SIDE), focus))[1][0]
    red, blue = env.roster.batch.is_alive(env.ids.reshape(2, SIDE)).sum(axis=1)
    print(f"After {env.steps[0]} steps, {red} red and {blue} blue stand. Reward: {total:.2f}")


if __name__ == "__main__":
    main()
