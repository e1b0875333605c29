"""Times the library beside hand-written code, and prints every row with its target."""

import argparse
import importlib
import inspect
import platform
from importlib.metadata import version

import tiptap_actors
from benchmarks import reporting

# Each is a module here, whose `rows()` yields `measuring.Row`s and may take `sizes` and `plot`.
SECTIONS = [
    "frames",
    "timelines",
    "objects",
    "particles",
    "scenery",
    "saves",
    "sync_tests",
    "effects",
    "matches",
    "numba_matches",
    "numba_steps",
    "numba_calls",
    "calls",
    "roster_calls",
    "rpg",
    "characters",
    "batches",
    "reads",
    "ticks",
    "pulses",
    "turns",
    "floats",
    "network",
    "invitations",
    "joining",
    "tower_defence",
    "saving",
    "cliffs",
    "checking",
    "uncompiled",
]


def parse_options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--sizes", nargs="+", type=int, help="in place of a section's own sizes")
    parser.add_argument("--plot", metavar="FILE", help="where to save the plot of frame times")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}")
    return options


def run(section, options):
    module = importlib.import_module(f"benchmarks.{section}")
    accepted = inspect.signature(module.rows).parameters
    given = {name: value for name, value in vars(options).items() if value and name in accepted}
    print(f"\n## {section}\n\n{module.__doc__.strip()}\n")
    return reporting.print_table(module.rows(**given))


def main():
    options = parse_options()
    if not tiptap_actors.COMPILED:
        raise SystemExit("the benchmarks need the compiled build")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba"))
    print(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}", end="")
    print(f", {libraries}")
    sections = options.sections or SECTIONS
    rows = [row for section in sections for row in run(section, options)]
    if len(sections) > 1:
        reporting.print_misses(rows)


main()
