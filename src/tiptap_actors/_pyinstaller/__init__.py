"""PyInstaller finds the hooks in this folder through an entry point, with no option given."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
