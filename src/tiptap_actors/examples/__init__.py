"""Example rule files, games and recipes, all of which use the public API alone.

A *recipe* is a short program to read, copy and change. Run one with
`python -m tiptap_actors.examples.NAME`. docs/recipes.md says what each needs installed.

- `esper_components` uses the counters, with no roster, in an entity-component system.
- `catacombs` is a turn-based game for the terminal. `catacombs_campaign` checks its game data.
- `sqlite_world` stores characters in a database, and carries them through a patch of the rules.
- `balance_sweep` plays many matches in parallel, to compare variants of the rules.
- `horde` (pygame) and `coin_race` (Arcade) are online games with rollback, each in one file.
- `websocket_link` carries an online match over WebSockets.
- `pettingzoo_battle` and `gymnasium_matches` are environments for reinforcement learning.
  `numba_matches` is the second of those with its inner loops in Numba.
- `arena2d/` is a larger, complete game.
- `rules/` has the rule files that `tiptap-actors init` writes. A change to one changes its
  fingerprint, which `tests/roster/test_determinism.py` pins and arena2d's recordings rely on.

To add a rule file, put it in `rules/`, where `init` and the packaging find it by themselves. Pin
its fingerprint in that test, and list it in docs/rules.md. arena2d offers each of these files by
name, and its tests require bots to deal damage under each.
"""

from pathlib import Path

_RULES_FOLDER = Path(__file__).parent / "rules"

RULE_FILES = {path.stem: path for path in sorted(_RULES_FOLDER.glob("*.toml"))}
"""The example rule files by name: `Rules.load(RULE_FILES["quake3"])`."""
