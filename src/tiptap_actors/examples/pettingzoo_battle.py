"""A PettingZoo parallel environment on `roster.batch`, which clones itself for tree search.

Each agent is one actor in a roster, with red in the first rows and blue in the rest. PettingZoo
speaks in dictionaries by agent, and the roster in arrays by row, so `step` converts between them.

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
REST = 0  # Action n + 1 fires at enemy n.
SHOT_ENERGY = 25
LEAST_DAMAGE = 15
MOST_DAMAGE = 35
KILL_REWARD = 100

Observations: TypeAlias = dict[str, NDArray[np.float32]]
Infos: TypeAlias = dict[str, dict[str, Any]]


class Battle(ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types
    """Two teams fire at once until one is wiped out, or for `max_cycles` steps.

    An agent sees everyone's levels as fractions of the maximum: its own, its allies', then its
    enemies'. Its reward is the damage it dealt, and KILL_REWARD for a kill. Action 0 rests, and
    `n + 1` fires at enemy `n` if the agent has the energy.

    `agents` has those who are still playing, and `rows` each agent's row. For each row, `ids` has
    the actor's id, `enemies` the rows of its enemies, and `seen_rows` the rows that it observes.
    """

    metadata: ClassVar = {"name": "tiptap_battle_v0", "render_modes": ["ansi", "human"]}

    def __init__(
        self, team_size: int = 3, max_cycles: int = 100, render_mode: str | None = None
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode is {render_mode!r}, not None, 'ansi' or 'human'")
        self.render_mode = render_mode
        self.team_size = team_size
        self.max_cycles = max_cycles
        self.rng = np.random.default_rng()

        self.possible_agents = [f"{side}_{n}" for side in ("red", "blue") for n in range(team_size)]
        self.agents: list[str] = []
        self.rows = {agent: row for row, agent in enumerate(self.possible_agents)}

        shape = (2 * team_size, len(RULES.resources))
        self.observation_spaces = {agent: spaces.Box(0, 1, shape) for agent in self.rows}
        self.action_spaces = {agent: spaces.Discrete(team_size + 1) for agent in self.rows}

        red_rows = list(range(team_size))
        blue_rows = list(range(team_size, 2 * team_size))
        self.enemies = np.array([blue_rows] * team_size + [red_rows] * team_size)
        # Each actor sees its own team's rows rotated, so that its own row comes first.
        own_team_rows = [
            team[position:] + team[:position]
            for team in (red_rows, blue_rows)
            for position in range(team_size)
        ]
        self.seen_rows = np.hstack([own_team_rows, self.enemies])

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observations, Infos]:
        """Begin a new battle, in a new roster."""
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.roster = Roster(RULES, len(self.agents))
        teams = np.repeat([1, 2], self.team_size)
        self.ids = self.roster.batch.spawn(len(self.agents), team=teams)
        return self._observations(), {agent: {} for agent in self.agents}

    def step(
        self, actions: dict[str, int]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play one step. An agent is terminated when it dies, or when either team is wiped out."""
        reward_by_row = self._fire(actions)
        self.roster.tick()

        alive = self.roster.batch.is_alive(self.ids)
        red_alive, blue_alive = alive.reshape(2, self.team_size)
        is_wiped_out = not red_alive.any() or not blue_alive.any()
        is_out_of_time = self.roster.elapsed >= self.max_cycles

        # Everyone who acted gets a result, even those who leave `agents` in this step.
        acted = self.agents
        observations = self._observations()
        rewards = {agent: float(reward_by_row[self.rows[agent]]) for agent in acted}
        terminated = {agent: is_wiped_out or not alive[self.rows[agent]] for agent in acted}
        truncated = {agent: is_out_of_time and not terminated[agent] for agent in acted}
        infos: Infos = {agent: {} for agent in acted}
        self.agents = [agent for agent in acted if not (terminated[agent] or truncated[agent])]

        if self.render_mode == "human":
            self.render()
        return observations, rewards, terminated, truncated, infos

    def render(self) -> str | None:
        """Show everyone's health on one line, which the mode "ansi" returns and "human" prints."""
        healths = self.roster.batch.level(self.ids, "health")
        line = "  ".join(f"{agent} {healths[row]:3}" for agent, row in self.rows.items())
        if self.render_mode == "human":
            print(line)
        return line if self.render_mode == "ansi" else None

    def clone(self) -> Self:
        """Return an exact, independent copy of the battle, including its random generator.

        The spaces and the tables of rows are shared, since a step never changes them.
        """
        copied = copy.copy(self)
        copied.roster = copy.copy(self.roster)
        copied.rng = copy.deepcopy(self.rng)
        copied.agents = list(self.agents)
        copied.render_mode = None  # Otherwise a search would print every future that it tries.
        return copied

    def _fire(self, actions: dict[str, int]) -> NDArray[np.int64]:
        """Resolve everyone's shot in one batch, and return each row's reward."""
        batch = self.roster.batch
        action_by_row = np.full(len(self.ids), REST)
        for agent in self.agents:
            action = actions[agent]
            if action not in range(self.team_size + 1):  # Unlike a comparison, this refuses 1.7.
                raise ValueError(f"{agent} chose {action}, not an integer 0 to {self.team_size}")
            action_by_row[self.rows[agent]] = action

        # A kill goes to the hit that lands first, so shuffle, or one agent would always be first.
        aiming_rows = self.rng.permutation(np.flatnonzero(action_by_row != REST))
        has_paid = batch.spend(self.ids[aiming_rows], "energy", SHOT_ENERGY)
        shooter_rows = aiming_rows[has_paid]
        enemy_numbers = action_by_row[shooter_rows] - 1
        target_rows = self.enemies[shooter_rows, enemy_numbers]
        amounts = self.rng.integers(LEAST_DAMAGE, MOST_DAMAGE, len(shooter_rows), endpoint=True)
        hits = batch.hit(self.ids[shooter_rows], self.ids[target_rows], amounts)

        reward_by_row = np.zeros(len(self.ids), np.int64)
        reward_by_row[shooter_rows] = hits.dealt + np.where(hits.killed, KILL_REWARD, 0)
        return reward_by_row

    def _observations(self) -> Observations:
        """Return what each playing agent sees: a fraction for each actor and each resource."""
        batch = self.roster.batch
        fractions_by_resource = [
            batch.level(self.ids, name) / batch.maximum(self.ids, name) for name in RULES.resources
        ]
        fractions_by_row = np.column_stack(fractions_by_resource).astype(np.float32)
        observation_by_row = fractions_by_row[self.seen_rows]
        return {agent: observation_by_row[self.rows[agent]] for agent in self.agents}


def orders(battle: Battle, red_action: int, rng: np.random.Generator) -> dict[str, int]:
    """Return the actions for one step: `red_action` for all of red, and random ones for blue."""
    return {
        agent: red_action if agent.startswith("red") else int(rng.integers(battle.team_size + 1))
        for agent in battle.agents
    }


def best_red_action(battle: Battle, rng: np.random.Generator, depth: int = 3) -> int:
    """Try each action for `depth` steps on a clone, and return the one that earns red most."""

    def try_action(action: int) -> float:
        future = battle.clone()
        future.rng = rng  # With the battle's own generator, the search would foresee its luck.
        red_reward = 0.0
        for _ in range(depth):
            if not future.agents:
                break
            _, rewards, *_ = future.step(orders(future, action, rng))
            red_reward += sum(rewards[agent] for agent in rewards if agent.startswith("red"))
        return red_reward

    return max(range(battle.team_size + 1), key=try_action)


def main() -> None:
    """Play one battle, in which red choose each step's action by searching."""
    battle = Battle()
    battle.reset(seed=1)
    rng = np.random.default_rng(1)
    while battle.agents:
        red_action = best_red_action(battle, rng)
        battle.step(orders(battle, red_action, rng))

    alive = battle.roster.batch.is_alive(battle.ids)
    survivors = [agent for agent, row in battle.rows.items() if alive[row]]
    print(f"Standing after {battle.roster.elapsed} steps: {', '.join(survivors) or 'nobody'}")


if __name__ == "__main__":
    main()
