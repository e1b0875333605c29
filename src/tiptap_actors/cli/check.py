"""`check`: whether a rule file is valid, and what it means for each kind."""

import argparse
from collections.abc import Iterator
from typing import Any

from tiptap_actors import Rules, RulesError
from tiptap_actors.cli import options
from tiptap_actors.cli.output import NO, Answer, CommandError, counted, table

SUMMARY = "validate a rule file, and show each kind's resolved rules"

_RELATIONS = ("enemy", "self", "ally")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rules_arguments(parser)


def run(arguments: argparse.Namespace) -> Answer:
    try:
        rules = Rules.load(arguments.rules)
    except RulesError as error:
        raise CommandError(str(error), NO) from None
    kinds = options.chosen(arguments.kind, rules.kinds, "--kind")
    data = {
        "file": arguments.rules,
        "fingerprint": f"{rules.fingerprint:016x}",
        "kinds": {kind: rules.resolved(kind) for kind in kinds},
    }
    return Answer(data, _lines(data))


def _lines(data: dict[str, Any]) -> Iterator[str]:
    yield f"{data['file']} is valid. Fingerprint: {data['fingerprint']}"
    for kind, rules in data["kinds"].items():
        yield ""
        yield f"Kind {kind}: {_respawn(rules['respawn'])}"
        yield ""
        yield from table(
            ("resource", "max", "spawn", "regen", "decay", "notes"),
            (_resource(name, rule, rules["life"]) for name, rule in rules["resources"].items()),
        )
        yield ""
        yield from table(
            ("damage", "absorb", "flat", *_RELATIONS),
            (_damage(name, rule) for name, rule in rules["damage"].items()),
        )


def _respawn(rule: dict[str, Any]) -> str:
    ticks, protection = rule["ticks"], rule["protection_ticks"]
    text = "manual respawn" if ticks == "manual" else f"respawn after {counted(ticks, 'tick')}"
    return f"{text}, protected for {counted(protection, 'tick')}" if protection else text


def _resource(name: str, rule: dict[str, Any], life: str) -> tuple[object, ...]:
    notes = ["life"] if name == life else []
    notes += [flag for flag in ("keep", "per_actor_max") if rule[flag]]
    drifts = _drift(rule["regen"]), _drift(rule["decay"])
    return name, rule["max"], rule.get("spawn", rule["max"]), *drifts, ", ".join(notes) or "-"


def _drift(rule: Any) -> str:
    if not rule:
        return "-"
    every = "tick" if rule["every_ticks"] == 1 else f"{rule['every_ticks']} ticks"
    text = f"{rule['amount']} per {every}"
    if rule.get("delay_ticks"):
        text += f", {rule['delay_ticks']} after {rule['delay_after']}"
    return text


def _damage(name: str, rule: dict[str, Any]) -> tuple[object, ...]:
    layers = [f"{each['resource']} {_ratio(each, 'share', 'leak')}" for each in rule["absorb"]]
    relations = [
        "blocked" if rule[relation] == "blocked" else _ratio(rule[relation], "scale", "min")
        for relation in _RELATIONS
    ]
    return name, ", then ".join(layers) or "-", rule["flat"], *relations


def _ratio(rule: dict[str, Any], ratio: str, bound: str) -> str:
    """Such as `x1/2 down min 1`. A whole number has no rounding to show."""
    text = f"x{rule[ratio]}"
    if "/" in text:
        text += f" {rule['round']}"
    return f"{text} {bound} {rule[bound]}" if rule[bound] else text
