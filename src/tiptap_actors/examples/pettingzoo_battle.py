"""A PettingZoo parallel environment on `roster.batch`, which clones itself for tree search.

Needs `pip install pettingzoo`. Run it with `python -m tiptap_actors.examples.pettingzoo_battle`.
"""

import copy
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from tiptap_actors import Roster, Rules

RULES = Rules.loads("""
[resources]
health.max = 100
shield = { max = 40, regen = { amount = 10, delay_ticks = 2 } }
energy = { max = 100, regen = { amount = 10 } }

[damage.default]
absorb = [{ resource = "shield", share = "3/4" }]
""")
REST = 0  # action n + 1 fires at enemy n
SHOT_ENERGY, LEAST_DAMAGE, MOST_DAMAGE = 25, 15, 35
KILL_REWARD = 100

Observations: TypeAlias = dict[str, NDArray[np.float32]]
Infos: TypeAlias = dict[str, dict[str, Any]]


class Battle(ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """Two teams fire at once until one is wiped out, or for `max_cycles` steps.

    An agent sees everyone's levels as fractions of the maximum: its own, its allies', then its
    enemies'. Its reward is the damage it dealt, and KILL_REWARD for a kill. Action 0 rests, and
    `n + 1` fires at enemy `n` if the agent has the energy.
    """

    metadata: ClassVar = {"name": "tiptap_battle_v0", "render_modes": ["ansi", "human"]}

    def __init__(
        self, team_size: int = 3, max_cycles: int = 100, render_mode: str | None = None
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode is {render_mode!r}, not None, 'ansi' or 'human'")
        self.render_mode = render_mode
        self.team_size, self.max_cycles = team_size, max_cycles
        self.possible_agents = [f"{side}_{n}" for side in ("red", "blue") for n in range(team_size)]
        self.agents: list[str] = []
        self.rows = {agent: row for row, agent in enumerate(self.possible_agents)}
        shape = 2 * team_size, len(RULES.resources)
        self.observation_spaces = {agent: spaces.Box(0, 1, shape) for agent in self.rows}
        self.action_spaces = {agent: spaces.Discrete(team_size + 1) for agent in self.rows}
        red, blue = np.arange(2 * team_size).reshape(2, team_size).tolist()
        self.enemies = np.array([blue] * team_size + [red] * team_size)
        squads = [[*side[n:], *side[:n]] for side in (red, blue) for n in range(team_size)]
        self.seen_rows = np.hstack([squads, self.enemies])
        self.rng = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observations, Infos]:
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.roster = Roster(RULES, len(self.agents))
        self.ids = self.roster.batch.spawn(len(self.agents), team=np.repeat([1, 2], self.team_size))
        return self._observations(), {agent: {} for agent in self.agents}

    def step(
        self, actions: dict[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        earned = self._fire(actions)
        self.roster.tick()
        alive = self.roster.batch.is_alive(self.ids)
        wiped_out = not alive.reshape(2, -1).any(axis=1).all()
        out_of_time = self.roster.elapsed >= self.max_cycles
        observations = self._observations()
        rewards = {agent: float(earned[self.rows[agent]]) for agent in self.agents}
        ended = {agent: wiped_out or not alive[self.rows[agent]] for agent in self.agents}
        truncated = {agent: out_of_time and not ended[agent] for agent in self.agents}
        self.agents = [agent for agent in self.agents if not (ended[agent] or truncated[agent])]
        if self.render_mode == "human":
            self.render()
        return observations, rewards, ended, truncated, {agent: {} for agent in ended}

    def render(self) -> str | None:
        """Everyone's health on one line, which "ansi" returns and "human" prints."""
        healths = zip(
            self.possible_agents, self.roster.batch.level(self.ids, "health"), strict=True
        )
        line = "  ".join(f"{agent} {health:3}" for agent, health in healths)
        if self.render_mode == "human":
            print(line)
        return line if self.render_mode == "ansi" else None

    def clone(self) -> Self:
        """An exact, independent copy of the battle, dice included. The spaces are shared."""
        copied = copy.copy(self)
        copied.roster, copied.rng = copy.copy(self.roster), copy.deepcopy(self.rng)
        copied.agents = list(self.agents)
        copied.render_mode = None  # or a search would print every future that it tries
        return copied

    def _fire(self, actions: dict[str, int]) -> NDArray[np.int64]:
        """Resolves everyone's shot in one batch, and gives each row's reward."""
        batch = self.roster.batch
        chosen = np.full(len(self.ids), REST)
        for agent in self.agents:
            action = actions[agent]
            if action not in range(self.team_size + 1):  # which 1.7 is not
                raise ValueError(f"{agent} chose {action}, not an integer 0 to {self.team_size}")
            chosen[self.rows[agent]] = action
        # A kill goes to the hit that lands first, so nobody may always be first.
        rows = self.rng.permutation(np.flatnonzero(chosen != REST))
        rows = rows[batch.spend(self.ids[rows], "energy", SHOT_ENERGY)]
        targets = self.ids[self.enemies[rows, chosen[rows] - 1]]
        amounts = self.rng.integers(LEAST_DAMAGE, MOST_DAMAGE, len(rows), endpoint=True)
        hits = batch.hit(self.ids[rows], targets, amounts)
        earned = np.zeros(len(self.ids), np.int64)
        earned[rows] = hits.dealt + KILL_REWARD * hits.killed
        return earned

    def _observations(self) -> Observations:
        batch, ids = self.roster.batch, self.ids
        fractions = [batch.level(ids, name) / batch.maximum(ids, name) for name in RULES.resources]
        seen = np.column_stack(fractions).astype(np.float32)[self.seen_rows]
        return {agent: seen[self.rows[agent]] for agent in self.agents}


def orders(battle: Battle, red_action: int, rng: np.random.Generator) -> dict[str, int]:
    """All of red take one action. Blue act at random."""
    return {
        agent: red_action if agent.startswith("red") else int(rng.integers(battle.team_size + 1))
        for agent in battle.agents
    }


def best_red_action(battle: Battle, rng: np.random.Generator, depth: int = 3) -> int:
    """Tries each action for a few steps on a clone, and picks the one that earns red most."""

    def worth(action: int) -> float:
        future, total = battle.clone(), 0.0
        future.rng = rng  # with the battle's own dice, the search would know its luck in advance
        for _ in range(depth):
            if future.agents:
                _, rewards, *_ = future.step(orders(future, action, rng))
                total += sum(rewards[agent] for agent in rewards if agent.startswith("red"))
        return total

    return max(range(battle.team_size + 1), key=worth)


def main() -> None:
    battle, rng = Battle(), np.random.default_rng(1)
    battle.reset(seed=1)
    while battle.agents:
        battle.step(orders(battle, best_red_action(battle, rng), rng))
    standing = np.array(battle.possible_agents)[battle.roster.batch.is_alive(battle.ids)]
    print(f"Standing after {battle.roster.elapsed} steps: {', '.join(standing) or 'nobody'}")


if __name__ == "__main__":
    main()
