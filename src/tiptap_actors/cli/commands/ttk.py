"""The `ttk` subcommand shows the time to kill: how long each kind lasts under steady fire.

This module checks the options and gathers them into a `Scenario`. `ttk_simulation` plays that out
for each pair of a kind and a damage type. The outcomes become the data, and the text is made from
the data.
"""

import argparse
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

from tiptap_actors import WORLD, Roster, Rules
from tiptap_actors.cli.commands import ttk_simulation
from tiptap_actors.cli.commands.ttk_simulation import Case, Outcome, Scenario
from tiptap_actors.cli.shared import options
from tiptap_actors.cli.shared.answer import Answer, CommandError
from tiptap_actors.cli.shared.text import format_count, format_table
from tiptap_actors.rules.model import Resource
from tiptap_actors.rules.rules import model_of, rules_of

SUMMARY = "show hits and time to kill, by kind and damage type"

_DEFAULT_TICK_RATE = 60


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
        type=options.whole_number_parser(1, options.MAX_INT32),
        required=True,
        metavar="N",
        help="the damage of one hit, before the rules apply",
    )
    parser.add_argument(
        "--fire-rate",
        type=options.parse_positive_fraction,
        default="1",
        metavar="N",
        help="hits a second, like 8, 2.5 or 20/3 (default: %(default)s)",
    )
    parser.add_argument(
        "--tick-rate",
        type=options.parse_positive_fraction,
        metavar="N",
        help=f"ticks a second (default: as in the rule file, or else {_DEFAULT_TICK_RATE})",
    )
    parser.add_argument(
        "--timeout",
        type=options.parse_positive_fraction,
        default="30",
        metavar="N",
        help="seconds of computing before giving up (default: %(default)s)",
    )
    _add_target_arguments(parser)


def _add_target_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that set the target up before the first hit."""
    parser.add_argument(
        "--start",
        type=options.assignment_parser("armor=50 or armor=max", lowest=0, word_for_none="max"),
        action="append",
        default=[],
        metavar="RESOURCE=LEVEL",
        help='start at this level, or at "max", not as spawned; may be repeated',
    )
    parser.add_argument(
        "--maximum",
        type=options.assignment_parser("health=5000", lowest=1),
        action="append",
        default=[],
        metavar="RESOURCE=N",
        help="give the target this maximum; may be repeated",
    )
    parser.add_argument(
        "--stat",
        type=options.assignment_parser("armor=50", lowest=options.MIN_INT32),
        action="append",
        default=[],
        metavar="STAT=N",
        help="give the target this base of a stat; may be repeated",
    )
    parser.add_argument(
        "--effect",
        action="append",
        default=[],
        metavar="EFFECT[=AMOUNT]",
        help="keep this effect on the target; may be repeated",
    )


def run(arguments: argparse.Namespace) -> Answer:
    """Find the time to kill in each case. The answer carries an error if time ran out for any."""
    rules = Rules.load(arguments.rules)
    kinds = options.select_names(arguments.kind, rules.kinds, "--kind")
    damage_types = options.select_names(arguments.damage_type, rules.damage_types, "--damage-type")
    cases = [Case(kind, damage_type) for kind in kinds for damage_type in damage_types]

    _check_within_limit(arguments.amount, "--amount", rules)
    start_levels = _check_start_levels(arguments.start, rules)
    maximums = _check_names(arguments.maximum, rules.resources, "the resource in --maximum")
    stats = _check_names(arguments.stat, rules.stats, "the stat in --stat")
    effects = [_parse_effect(text, rules) for text in arguments.effect]
    for name, level in start_levels.items():
        if level is not None:
            _check_within_limit(level, f"--start {name}", rules)
    for name, maximum in maximums.items():
        _check_within_limit(maximum, f"--maximum {name}", rules)

    tick_rate = arguments.tick_rate or Fraction(rules.ticks_per_second or _DEFAULT_TICK_RATE)
    scenario = Scenario(
        rules=_override_maximums(rules, maximums),
        amount=arguments.amount,
        ticks_per_hit=tick_rate / arguments.fire_rate,
        start_levels=start_levels,
        stats=stats,
        effects=effects,
    )
    timeout_seconds = float(arguments.timeout)
    outcomes = ttk_simulation.find_outcomes(scenario, cases, timeout_seconds)

    data = {
        "amount": arguments.amount,
        "fire_rate": float(arguments.fire_rate),
        "tick_rate": float(tick_rate),
        "start": {name: "max" if level is None else level for name, level in start_levels.items()},
    }
    if maximums:
        data["maximums"] = maximums
    if stats:
        data["stats"] = stats
    if effects:
        data["effects"] = arguments.effect
    data["cases"] = [
        _case_data(case, outcome, tick_rate) for case, outcome in zip(cases, outcomes, strict=True)
    ]
    return Answer(data, _text_lines(data), error=_timeout_message(outcomes, timeout_seconds))


# Checking the options against the rules


def _check_names(
    assignments: list[tuple[str, Any]], known_names: tuple[str, ...], option: str
) -> dict[str, Any]:
    """Return an option's `NAME=NUMBER` pairs by name. Raise CommandError for an unknown name."""
    return {
        options.require_known_name(name, known_names, option): number
        for name, number in assignments
    }


def _check_within_limit(number: int, option: str, rules: Rules) -> None:
    """Raise CommandError if a level or an amount is too large for the rules' number of bits."""
    if number > rules.limit:
        raise CommandError(f"{option} is {number}; without bits = 32, the limit is {rules.limit}")


def _check_start_levels(
    assignments: list[tuple[str, int | None]], rules: Rules
) -> dict[str, int | None]:
    """Return the levels of `--start` by resource, with None for "max".

    Raise CommandError for an unknown resource, or if the target would start dead.
    """
    levels = _check_names(assignments, rules.resources, "the resource in --start")
    life = rules.resources[0]
    if levels.get(life) == 0:
        raise CommandError(f"--start {life}=0 leaves nothing to kill; life must be at least 1")
    return levels


def _parse_effect(text: str, rules: Rules) -> tuple[str, int | None]:
    """Return the name and the amount in `EFFECT[=AMOUNT]`, or raise CommandError.

    An effect's name may itself contain "=", so only digits after the last one are an amount. They
    are not one if the whole text is an effect's name, and the text before them is not.
    """
    prefix, _, suffix = text.rpartition("=")
    is_number = suffix.isascii() and suffix.isdigit() and len(suffix) <= options.MAX_DIGITS
    is_only_a_name = text in rules.effects and prefix not in rules.effects
    if prefix and is_number and not is_only_a_name:
        name = prefix
        amount = int(suffix)
    else:
        name = text
        amount = None
    name = options.require_known_name(name, rules.effects, "--effect")

    # `apply` knows whether the effect takes an amount, so try it on a roster with no actors.
    try:
        Roster(rules, 1).apply(WORLD, WORLD, name, amount=amount)
    except ValueError as error:
        raise CommandError(f"--effect {text}: {error}") from None
    return name, amount


def _override_maximums(rules: Rules, maximums: dict[str, int]) -> Rules:
    """Return rules in which every kind has these maximums.

    The rules are changed because `Roster.set_maximum` works only on resources with `per_actor_max`.
    """
    if not maximums:
        return rules

    def override(name: str, resource: Resource) -> Resource:
        if name not in maximums:
            return resource
        # A resource that spawned full must still do so. A `spawn` of None means the maximum.
        spawn = None if resource.spawn == resource.max else resource.spawn
        return resource._replace(max=maximums[name], spawn=spawn)

    model = model_of(rules)
    kinds = []
    for kind in model.kinds:
        resources = tuple(map(override, rules.resources, kind.resources))
        kinds.append(kind._replace(resources=resources))
    return rules_of(model._replace(kinds=tuple(kinds)))


# The answer


def _case_data(case: Case, outcome: Outcome, tick_rate: Fraction) -> dict[str, Any]:
    seconds = None if outcome.ticks is None else float(outcome.ticks / tick_rate)
    return {
        "kind": case.kind,
        "damage_type": case.damage_type,
        "result": outcome.result,
        "hits": outcome.hits,
        "ticks": outcome.ticks,
        "seconds": seconds,
    }


def _timeout_message(outcomes: list[Outcome], timeout_seconds: float) -> str:
    """Return the error for cases that were not decided in time, or "" if all were."""
    unknown_count = outcomes.count(Outcome("unknown"))
    if not unknown_count:
        return ""
    return (
        f"{format_count(unknown_count, 'case')} still unknown at the limit of "
        f"{timeout_seconds:g} s; raise --timeout, or give rates as short fractions "
        "(20/3, not 6.666667)"
    )


def _text_lines(data: dict[str, Any]) -> Iterator[str]:
    yield (
        f"Hits of {data['amount']}, {data['fire_rate']:.10g} a second. "
        f"Ticks: {data['tick_rate']:.10g} a second."
    )
    for key in ("start", "maximums", "stats"):
        if data.get(key):
            assignments = ", ".join(f"{name}={number}" for name, number in data[key].items())
            yield f"{key.capitalize()}: {assignments}"
    if "effects" in data:
        yield f"Effects: {', '.join(data['effects'])}"

    yield ""
    header = ("kind", "damage", "hits", "ticks", "seconds")
    yield from format_table(header, map(_case_row, data["cases"]), key_columns=2)


def _case_row(case: dict[str, Any]) -> tuple[object, ...]:
    if case["result"] != "kill":
        return case["kind"], case["damage_type"], case["result"], "-", "-"
    # A Decimal keeps its trailing zeros, and unlike a string it is aligned on the right.
    seconds = Decimal(f"{case['seconds']:.3f}")
    return case["kind"], case["damage_type"], case["hits"], case["ticks"], seconds
