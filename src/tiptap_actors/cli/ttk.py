"""The `ttk` command shows how long each kind lasts under an enemy's steady fire."""

import argparse
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from tiptap_actors import Rules
from tiptap_actors.cli import options, time_to_kill
from tiptap_actors.cli.output import Answer, CommandError, counted, table
from tiptap_actors.cli.time_to_kill import Case, Outcome, Trial

SUMMARY = "show hits and time to kill, by kind and damage type"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rules_arguments(parser)
    parser.add_argument(
        "--damage-type", action="append", metavar="TYPE", help="only this type; may be repeated"
    )
    parser.add_argument(
        "--amount",
        type=options.whole_number(1, options.MAX_LEVEL),
        required=True,
        metavar="N",
        help="the damage of one hit, before the rules apply",
    )
    for flag, default, meaning in (
        ("--fire-rate", "1", "hits a second, like 8, 2.5 or 20/3"),
        ("--tick-rate", None, "ticks a second"),
        ("--timeout", "30", "seconds of computing before giving up"),
    ):
        text = f"{meaning} (default: {default or 'as in the rule file, or else 60'})"
        parser.add_argument(flag, type=options.positive, default=default, metavar="N", help=text)
    parser.add_argument(
        "--start",
        type=options.starting_level,
        action="append",
        default=[],
        metavar="RESOURCE=LEVEL",
        help='start at this level, or at "max", not as spawned; may be repeated',
    )


def run(arguments: argparse.Namespace) -> Answer:
    rules = Rules.load(arguments.rules)
    kinds = options.chosen(arguments.kind, rules.kinds, "--kind")
    damage_types = options.chosen(arguments.damage_type, rules.damage_types, "--damage-type")
    start = _starting_levels(arguments.start, rules)
    cases = [Case(kind, damage_type) for kind in kinds for damage_type in damage_types]
    tick_rate = arguments.tick_rate or Fraction(rules.ticks_per_second or 60)
    trial = Trial(rules, arguments.amount, tick_rate / arguments.fire_rate, start)
    outcomes = time_to_kill.outcomes(trial, cases, float(arguments.timeout))
    data = {
        "amount": arguments.amount,
        "fire_rate": float(arguments.fire_rate),
        "tick_rate": float(tick_rate),
        "start": {name: "max" if level is None else level for name, level in start.items()},
        "cases": [
            case._asdict() | outcome._asdict() | {"seconds": _seconds(outcome, tick_rate)}
            for case, outcome in zip(cases, outcomes, strict=True)
        ],
    }
    complaint = ""
    if unknown := outcomes.count(Outcome("unknown")):
        complaint = (
            f"{counted(unknown, 'case')} still unknown at the limit of "
            f"{float(arguments.timeout):g} s; raise --timeout, or give rates as short fractions "
            "(20/3, not 6.666667)"
        )
    return Answer(data, _lines(data), complaint=complaint)


def _starting_levels(given: list[tuple[str, int | None]], rules: Rules) -> dict[str, int | None]:
    start = {
        options.known_name(name, rules.resources, "the resource in --start"): level
        for name, level in given
    }
    if start.get(life := rules.resources[0]) == 0:
        raise CommandError(f"--start {life}=0 leaves nothing to kill; life must be at least 1")
    return start


def _seconds(outcome: Outcome, tick_rate: Fraction) -> float | None:
    return None if outcome.ticks is None else float(outcome.ticks / tick_rate)


def _lines(data: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Hits of {data['amount']}, {data['fire_rate']:.10g} a second. "
        f"Ticks: {data['tick_rate']:.10g} a second."
    )
    if data["start"]:
        yield "Start: " + ", ".join(f"{name}={level}" for name, level in data["start"].items())
    yield ""
    header = ("kind", "damage", "hits", "ticks", "seconds")
    yield from table(header, map(_row, data["cases"]), keys=2)


def _row(case: dict[str, Any]) -> tuple[object, ...]:
    if case["result"] != "kill":
        return case["kind"], case["damage_type"], case["result"], "-", "-"
    seconds = Decimal(f"{case['seconds']:.3f}")  # a number that keeps its trailing zeros
    return case["kind"], case["damage_type"], case["hits"], case["ticks"], seconds
