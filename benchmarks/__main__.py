"""Runs the benchmarks and prints the tables of docs/speed.md."""

import argparse
import itertools
import platform
from importlib.metadata import version

import tiptap_actors
from benchmarks import batches, calls, cliffs, frames, reporting, saving, uncompiled

COMPARISONS = {
    "calls": calls.rows,
    "batches": lambda: itertools.chain(batches.twin_rows(), batches.tick_rows()),
    "saving": saving.rows,
}
SECTIONS = ["frames", *COMPARISONS, "cliffs", "uncompiled"]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--plot", metavar="FILE", help="where to save the plot of frame times")
    options = parser.parse_args()
    if not tiptap_actors.COMPILED:
        raise SystemExit("the benchmarks need the compiled build, and so a C compiler")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba"))
    print(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}", end="")
    print(f", {libraries}")
    for section in options.only:
        print(f"\n## {section}\n")
        if section == "frames":
            curves = {}
            reporting.print_comparisons(frames.rows(curves))
            print()
            reporting.print_actors_in_a_frame(curves)
            if options.plot:
                reporting.plot(curves, options.plot)
        elif section == "cliffs":
            reporting.print_growth(cliffs.rows())
        elif section == "uncompiled":
            reporting.print_slowdowns(uncompiled.rows())
        else:
            reporting.print_comparisons(COMPARISONS[section]())


main()
