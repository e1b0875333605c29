"""The `check` command says whether a rule file is valid, and what it means for each kind."""

import argparse
from collections.abc import Iterable, Iterator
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
    return Answer(data, _lines(data, rules.resolved()))


def _lines(data: dict[str, Any], shared: dict[str, Any]) -> Iterator[str]:
    yield f"{data['file']} is valid. Fingerprint: {data['fingerprint']}"
    yield from _shared(shared)
    for kind, rules in data["kinds"].items():
        immune = ", ".join(name for name, rule in rules["effects"].items() if not rule)
        yield ""
        yield f"Kind {kind}: {_respawn(rules['respawn'])}" + (immune and f"; immune to {immune}")
        yield ""
        yield from table(
            ("resource", "max", "spawn", "regen", "decay", "notes"),
            (_resource(name, rule, rules["life"]) for name, rule in rules["resources"].items()),
        )
        yield ""
        yield from _table_of_what_is_set(
            ("damage", "absorb", "flat", *_RELATIONS),
            ("resist", "notes"),
            [_damage(name, rule) for name, rule in rules["damage"].items()],
        )


def _shared(rules: dict[str, Any]) -> Iterator[str]:
    """What is the same for every kind."""
    if "ticks_per_second" in rules:
        yield f"Ticks: {rules['ticks_per_second']} a second"
    if attackers := rules.get("attackers"):
        memory = counted(attackers["ticks"], "tick")
        yield f"Attackers: the latest {attackers['count']}, for {memory}"
    if "teams" in rules:
        pairs = ", ".join(f"{a} and {b}" for a, b in rules["teams"]["allied"])
        yield f"Allied teams: {pairs or 'none at the start'}"
    if "game" in rules:
        yield f"The game's own keys: {', '.join(rules['game'])}"
    if effects := [_effect(name, rule) for name, rule in rules["effects"].items() if rule]:
        yield ""
        optional = ("pulse", "dealt", "taken", "max", "notes")
        yield from _table_of_what_is_set(("effect", "ticks", "again"), optional, effects)


def _table_of_what_is_set(
    always: tuple[str, ...], optional: tuple[str, ...], rows: list[tuple[object, ...]]
) -> Iterator[str]:
    """Leaves out each optional column that no row uses."""
    columns = [
        (title, *cells)
        for title, *cells in zip(always + optional, *rows, strict=True)
        if title in always or set(cells) != {"-"}
    ]
    header, *kept = zip(*columns, strict=True)
    return table(header, kept)


def _respawn(rule: dict[str, Any]) -> str:
    ticks, protection = rule["ticks"], rule["protection_ticks"]
    text = "manual respawn" if ticks == "manual" else f"respawn after {counted(ticks, 'tick')}"
    return f"{text}, protected for {counted(protection, 'tick')}" if protection else text


def _resource(name: str, rule: dict[str, Any], life: str) -> tuple[object, ...]:
    notes = ["life"] if name == life else []
    notes += _flags(rule, "keep", "per_actor_max")
    drifts = _drift(rule["regen"]), _drift(rule["decay"])
    return name, rule["max"], rule.get("spawn", rule["max"]), *drifts, _listed(notes)


def _flags(rule: dict[str, Any], *keys: str) -> list[str]:
    return [key for key in keys if rule[key]]


def _listed(parts: Iterable[str]) -> str:
    return ", ".join(parts) or "-"


def _every(ticks: int) -> str:
    return "per tick" if ticks == 1 else f"per {ticks} ticks"


def _drift(rule: Any) -> str:
    if not rule:
        return "-"
    text = f"{rule.get('rate', rule.get('amount'))} {_every(rule.get('every_ticks', 1))}"
    if rule.get("delay_ticks"):
        text += f", {rule['delay_ticks']} after {rule['delay_after']}"
    return text


def _damage(name: str, rule: dict[str, Any]) -> tuple[object, ...]:
    layers = [f"{each['resource']} {_ratio(each, 'share', 'leak')}" for each in rule["absorb"]]
    relations = [
        "blocked" if rule[relation] == "blocked" else _ratio(rule[relation], "scale", "min")
        for relation in _RELATIONS
    ]
    flat = rule["flat"]
    if isinstance(flat, dict):
        flat = f"{flat['amount']} leak {flat['leak']}"
    resist = "half at {half_at} {resource}".format_map(rule["resist"]) if rule["resist"] else "-"
    notes = [f"floor {rule['floor']}"] if rule["floor"] else []
    notes += _flags(rule, "ignores_protection", "needs_living_source")
    return name, ", then ".join(layers) or "-", flat, *relations, resist, _listed(notes)


def _effect(name: str, rule: dict[str, Any]) -> tuple[object, ...]:
    additions = _listed(f"{resource} {added:+}" for resource, added in rule["max"].items())
    notes = [f"{rule['max_stacks']} stacks"] if rule["max_stacks"] > 1 else []
    notes += _flags(rule, "keep", "hostile", "fill")
    notes += [f"cures {cured}" for cured in rule["cures"]]
    payload = _pulse(rule["pulse"]), _factors(rule["dealt"]), _factors(rule["taken"]), additions
    return name, rule["ticks"], rule["again"], *payload, _listed(notes)


def _pulse(rule: Any) -> str:
    if not rule:
        return "-"
    action = next(key for key in ("hit", "refill", "drain") if key in rule)
    what = rule["damage_type" if action == "hit" else "resource"]
    return f"{action} {rule[action]} {what} {_every(rule['every_ticks'])}"


def _factors(rule: Any) -> str:
    """Such as `blocked, poison x1`: the default, then the damage types that differ."""
    if rule == 1:
        return "-"
    by_type = rule if isinstance(rule, dict) else {"default": rule}
    return _listed(
        ("" if name == "default" else f"{name} ") + (each if each == "blocked" else f"x{each}")
        for name, each in by_type.items()
    )


def _ratio(rule: dict[str, Any], ratio: str, bound: str) -> str:
    """Such as `x1/2 down min 1`. A whole number has no rounding to show."""
    text = f"x{rule[ratio]}"
    if "/" in text:
        text += f" {rule['round']}"
    return f"{text} {bound} {rule[bound]}" if rule[bound] else text
