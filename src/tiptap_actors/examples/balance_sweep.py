"""How much health makes one tank a match for two scouts? Many duels, on any executor.

Each *variant* is the same rules with another health for the tank. `play` fights one match, and
`sweep` hands batches of matches to a process pool or a Dask cluster and counts who won. `Rules` can
be pickled, so a task needs nothing but a variant and some seeds.

Run it with `python -m tiptap_actors.examples.balance_sweep`.
"""

import argparse
import random
import signal
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor

from rich.console import Console
from rich.progress import track

from tiptap_actors import Roster, Rules
from tiptap_actors.examples import RULE_FILES

TANK_HEALTHS = (200, 250, 300, 350, 400)
OUTCOMES = ("tank", "scouts", "draw")
TICKS_PER_VOLLEY = 10
MAX_VOLLEYS = 200
ACCURACY = 0.6
SHOT_DAMAGE = 25
MATCHES_PER_TASK = 25  # One match is too little work to be worth sending to another process.
EXIT_INTERRUPTED = 130  # A shell reports this for Ctrl-C.


def with_tank_health(health: int) -> Rules:
    """Return the example rules "shields", with this maximum health for the tank."""
    tables = tomllib.loads(RULE_FILES["shields"].read_text("utf-8"))
    tables["kinds"]["tank"]["resources"]["health"]["max"] = health
    return Rules.from_dict(tables)


def play(rules: Rules, seed: int) -> str:
    """Play one match, and return one of OUTCOMES.

    The result depends on the arguments alone, so it is the same wherever the match runs.
    """
    rng = random.Random(seed)
    roster = Roster(rules, capacity=3)
    tank = roster.spawn(team=1, kind="tank")
    scouts = [roster.spawn(team=2, kind="scout") for _ in range(2)]

    for _ in range(MAX_VOLLEYS):
        shots = [(tank, scouts[0])] + [(scout, tank) for scout in scouts]
        for source, target in shots:
            if rng.random() < ACCURACY:
                roster.hit(source, target, SHOT_DAMAGE)

        # A scout that has died stays out of the match, even if the rules respawn it.
        scouts = [scout for scout in scouts if roster.is_alive(scout)]
        if not roster.is_alive(tank):
            return "scouts" if scouts else "draw"
        if not scouts:
            return "tank"

        for _ in range(TICKS_PER_VOLLEY):
            roster.tick()
    return "draw"


def play_all(rules: Rules, seeds: range) -> list[str]:
    return [play(rules, seed) for seed in seeds]


def sweep(
    variants: Sequence[Rules], matches: int, executor: Executor | None = None
) -> list[Counter[str]]:
    """Play `matches` matches under each variant, and return each variant's count of outcomes.

    Every variant plays the same seeds, so that luck does not pass for a difference in balance. With
    no executor, the matches run in this process.
    """
    all_seeds = range(matches)
    task_variant_numbers = []
    task_seeds = []
    for variant_number in range(len(variants)):
        for start in range(0, matches, MATCHES_PER_TASK):
            task_variant_numbers.append(variant_number)
            task_seeds.append(all_seeds[start : start + MATCHES_PER_TASK])

    task_rules = [variants[number] for number in task_variant_numbers]
    map_tasks = map if executor is None else executor.map
    results = show_progress(map_tasks(play_all, task_rules, task_seeds), len(task_seeds))

    tallies: list[Counter[str]] = [Counter() for _ in variants]
    for variant_number, outcomes in zip(task_variant_numbers, results, strict=True):
        tallies[variant_number].update(outcomes)
    return tallies


def show_progress(results: Iterable[list[str]], total: int) -> Iterable[list[str]]:
    """Pass the results on as they come, with a progress bar if stderr is a terminal."""
    console = Console(stderr=True)
    is_quiet = not console.is_terminal
    return track(results, "Playing", total, console=console, transient=True, disable=is_quiet)


def print_table(tallies: Sequence[Counter[str]], matches: int) -> None:
    print("tank health", *(f"{outcome:>7}" for outcome in OUTCOMES))
    for health, tally in zip(TANK_HEALTHS, tallies, strict=True):
        shares = [f"{tally[outcome] / matches:7.1%}" for outcome in OUTCOMES]
        print(f"{health:11}", *shares)


def ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--matches", type=int, default=1000, help="for each variant")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster, not a pool")
    arguments = parser.parse_args(argv)
    if arguments.matches < 1:
        parser.error("--matches must be at least 1")

    variants = [with_tank_health(health) for health in TANK_HEALTHS]
    if arguments.scheduler:
        from distributed import Client

        with Client(arguments.scheduler) as client:  # type: ignore[no-untyped-call]
            tallies = sweep(variants, arguments.matches, client.get_executor())
    else:
        # Ctrl-C reaches the workers too, and one that dies holding a queue's lock hangs the rest.
        pool = ProcessPoolExecutor(initializer=ignore_ctrl_c)
        try:
            tallies = sweep(variants, arguments.matches, pool)
        finally:
            pool.shutdown(cancel_futures=True)
    print_table(tallies, arguments.matches)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
