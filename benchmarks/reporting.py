"""Results as Markdown tables and as a plot."""

import numpy as np

from benchmarks.frames import LIBRARY

FRAME_SECONDS = 1 / 60


def amount(value, unit="s"):
    if unit == "s":
        units = (1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")
        scale, unit = next((each for each in units if value >= each[0]), units[-1])
        value /= scale
    return f"{_rounded(value, 3)} {unit}"


def _rounded(value, digits):
    return f"{float(f'{value:.{digits}g}'):,.10g}"


def _table(headings, lines):
    for cells in (headings, ["---"] * len(headings)):
        print(f"| {' | '.join(cells)} |")
    for cells in lines:
        print(f"| {' | '.join(cells)} |", flush=True)


def _comparison(row):
    verdict = {True: ", met", False: ", **missed**", None: ""}[row.met()]
    if row.theirs is None:
        return "", "", "", f"under {amount(row.target, row.unit)}{verdict}" if row.target else ""
    ratio = f"{_rounded(row.theirs / row.ours, 3)}x"
    return row.peer, amount(row.theirs), ratio, f"{row.target}x{verdict}" if row.target else ""


def print_comparisons(rows):
    _table(
        ["Work", "Library", "Against", "Its time", "Ratio", "Target"],
        ([row.work, amount(row.ours, row.unit), *_comparison(row)] for row in rows),
    )


def print_slowdowns(rows):
    _table(
        ["Work", "Uncompiled", "Slower by"],
        ([work, amount(seconds), f"{_rounded(ratio, 2)}x"] for work, seconds, ratio in rows),
    )


def print_growth(rows):
    _table(
        ["Work", "Time per", "Small N", "Time", "Large N", "Time"],
        (
            [work, item, f"{small:,}", amount(at_small), f"{large:,}", amount(at_large)]
            for work, item, (small, large), (at_small, at_large) in rows
        ),
    )


def print_actors_in_a_frame(curves):
    """Where each curve crosses the 60 Hz line, on the plot's logarithmic axes."""

    def crossing(curve):
        actors, seconds = np.log(list(curve.items())).T
        return np.exp(np.interp(np.log(FRAME_SECONDS), seconds, actors))

    _table(
        ["Code", "Actors in a 60 Hz frame"],
        ([name, _rounded(crossing(curve), 2)] for name, curve in curves.items()),
    )


def plot(curves, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="Actors", ylabel="Frame time, ms")
    for name, curve in curves.items():
        style = {"color": "black", "linewidth": 2.2} if name == LIBRARY else {"linewidth": 1.2}
        axes.plot(list(curve), np.array(list(curve.values())) * 1e3, ".-", label=name, **style)
    axes.axhline(FRAME_SECONDS * 1e3, color="grey", linestyle="--", linewidth=1)
    axes.text(min(curves[LIBRARY]), FRAME_SECONDS * 1.2e3, "60 Hz", color="dimgrey")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_title("One frame with 8 ticks of rollback (lower is faster)")
    axes.grid(alpha=0.2)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)
