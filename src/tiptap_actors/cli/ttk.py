"""The `ttk` command shows how long each kind lasts under an enemy's steady fire."""

import argparse
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.cli import options, time_to_kill
from tiptap_actors.cli.output import Answer, CommandError, counted, table
from tiptap_actors.cli.time_to_kill import Case, Outcome, Trial
from tiptap_actors.rules.model import Resource
from tiptap_actors.rules.rules import model_of, rules_of

SUMMARY = "show hits and time to kill, by kind and damage type"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Hit n, counting from 0, lands at tick floor(n * tick rate / fire rate), and the time runs "
        "from the first hit to the last, or to a pulse that kills. Regen and decay run, and the "
        "shooter has no effects. Repeat --effect for stacks. Write a rate as 20/3 and not as "
        '6.666667, whose rhythm is so long that the answer may be "unknown".'
    )
    options.add_rules_arguments(parser)
    parser.add_argument(
        "--damage-type", action="append", metavar="TYPE", help="only this type; may be repeated"
    )
    parser.add_argument(
        "--amount",
        type=options.whole_number(1, options.LARGEST),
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
    for flag, reader, metavar, meaning in (
        (
            "--start",
            options.setting("armor=50 or armor=max", 0, "max"),
            "RESOURCE=LEVEL",
            'start at this level, or at "max", not as spawned',
        ),
        (
            "--maximum",
            options.setting("health=5000", 1),
            "RESOURCE=N",
            "give the target this maximum",
        ),
        (
            "--stat",
            options.setting("armor=50", -options.LARGEST - 1),
            "STAT=N",
            "give the target this base of a stat",
        ),
        ("--effect", str, "EFFECT[=AMOUNT]", "keep this effect on the target"),
    ):
        text = f"{meaning}; may be repeated"
        parser.add_argument(
            flag, type=reader, action="append", default=[], metavar=metavar, help=text
        )


def run(arguments: argparse.Namespace) -> Answer:
    rules = Rules.load(arguments.rules)
    kinds = options.chosen(arguments.kind, rules.kinds, "--kind")
    damage_types = options.chosen(arguments.damage_type, rules.damage_types, "--damage-type")
    _check_size(arguments.amount, "--amount", rules)
    start = _starting_levels(arguments.start, rules)
    maximums = _by_name(arguments.maximum, rules.resources, "the resource in --maximum")
    stats = _by_name(arguments.stat, rules.stats, "the stat in --stat")
    effects = [_effect(text, rules) for text in arguments.effect]
    for flag, numbers in (("--start", start), ("--maximum", maximums)):
        for name, number in numbers.items():
            _check_size(number or 0, f"{flag} {name}", rules)
    cases = [Case(kind, damage_type) for kind in kinds for damage_type in damage_types]
    tick_rate = arguments.tick_rate or Fraction(rules.ticks_per_second or 60)
    trial = Trial(
        _with_maximums(rules, maximums),
        arguments.amount,
        tick_rate / arguments.fire_rate,
        start,
        stats,
        effects,
    )
    outcomes = time_to_kill.outcomes(trial, cases, float(arguments.timeout))
    data = {
        "amount": arguments.amount,
        "fire_rate": float(arguments.fire_rate),
        "tick_rate": float(tick_rate),
        "start": {name: "max" if level is None else level for name, level in start.items()},
        **{
            key: given
            for key, given in (
                ("maximums", maximums),
                ("stats", stats),
                ("effects", arguments.effect),
            )
            if given
        },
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


def _by_name(given: list[tuple[str, Any]], known: tuple[str, ...], what: str) -> dict[str, Any]:
    return {options.known_name(name, known, what): number for name, number in given}


def _check_size(number: int, what: str, rules: Rules) -> None:
    if number > rules.limit:
        raise CommandError(f"{what} is {number}; without bits = 32, the limit is {rules.limit}")


def _effect(text: str, rules: Rules) -> tuple[str, int | None]:
    """Its name and amount, checked by applying it."""
    name, _, digits = text.rpartition("=")
    has_amount = bool(name) and digits.isascii() and digits.isdigit() and len(digits) < 19
    name = options.known_name(name if has_amount else text, rules.effects, "--effect")
    amount = int(digits) if has_amount else None
    try:
        Roster(rules, 1).apply(WORLD, WORLD, name, amount=amount)
    except ValueError as error:
        raise CommandError(f"--effect {text}: {error}") from None
    return name, amount


def _with_maximums(rules: Rules, maximums: dict[str, int]) -> Rules:
    """Rules in which every kind has these. A roster can set only those with `per_actor_max`."""

    def changed(name: str, rule: Resource) -> Resource:
        spawn = None if rule.spawn == rule.max else rule.spawn
        return rule._replace(max=maximums[name], spawn=spawn) if name in maximums else rule

    model = model_of(rules)
    kinds = (
        kind._replace(resources=tuple(map(changed, rules.resources, kind.resources)))
        for kind in model.kinds
    )
    return rules_of(model._replace(kinds=tuple(kinds))) if maximums else rules


def _starting_levels(given: list[tuple[str, int | None]], rules: Rules) -> dict[str, int | None]:
    start = _by_name(given, rules.resources, "the resource in --start")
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
    for key in ("start", "maximums", "stats"):
        if data.get(key):
            yield f"{key.capitalize()}: " + ", ".join(
                f"{name}={n}" for name, n in data[key].items()
            )
    if "effects" in data:
        yield f"Effects: {', '.join(data['effects'])}"
    yield ""
    header = ("kind", "damage", "hits", "ticks", "seconds")
    yield from table(header, map(_row, data["cases"]), keys=2)


def _row(case: dict[str, Any]) -> tuple[object, ...]:
    if case["result"] != "kill":
        return case["kind"], case["damage_type"], case["result"], "-", "-"
    seconds = Decimal(f"{case['seconds']:.3f}")  # a number that keeps its trailing zeros
    return case["kind"], case["damage_type"], case["hits"], case["ticks"], seconds
