"""Rule files, a reference game and short recipes. All of them use the public API alone."""

from pathlib import Path

RULE_FILES = {path.stem: path for path in sorted((Path(__file__).parent / "rules").glob("*.toml"))}
"""The example rule files by name: `Rules.load(RULE_FILES["quake3"])`."""
