"""The `check` command says whether a rule file is valid, and what it means for each kind."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tiptap_actors import Rules, RulesError
from tiptap_actors.cli import options
from tiptap_actors.cli.output import NO, Answer, CommandError, Encoded, counted, table
from tiptap_actors.rules import writing
from tiptap_actors.rules.model import MAX_STAT, MIN_STAT, Model
from tiptap_actors.rules.rules import model_of

SUMMARY = "validate a rule file, and show each kind's resolved rules"

_RELATIONS = ("enemy", "self", "ally")
# For each of a kind's tables: the columns that it always has, and those that it may
_TITLES = (
    (("resource", "max", "spawn", "regen", "decay", "notes"), ()),
    (("stat", "base"), ("min", "max")),
    (("damage", "absorb", "flat", *_RELATIONS), ("resist", "notes")),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rules_arguments(parser)
    parser.add_argument(
        "--full",
        action="store_true",
        help="show all of each kind, not only how it differs from default",
    )


def run(arguments: argparse.Namespace) -> Answer:
    try:
        rules = Rules.load(arguments.rules)
    except RulesError as error:
        raise CommandError(str(error), NO) from None
    kinds = options.chosen(arguments.kind, rules.kinds, "--kind")
    data = {
        "file": arguments.rules,
        "fingerprint": f"{rules.fingerprint:016x}",
        "kinds": _resolved(model_of(rules), kinds) if arguments.json else {},
    }
    is_full = arguments.full or arguments.kind is not None
    return Answer(data, _lines(data, model_of(rules), kinds, is_full))


def _resolved(model: Model, kinds: list[str]) -> dict[str, Any]:
    """Return what `Rules.resolved` gives for each kind, to be printed as JSON.

    Every kind lists every effect, so each effect is resolved and encoded once for them all.
    """
    effects = {name: Encoded(rule) for name, rule in writing.all_effects(model).items()}
    numbers = {name: number for number, name in enumerate(model.kind_names)}
    return {kind: writing.with_effects(model, numbers[kind], effects) for kind in kinds}


def _lines(data: dict[str, Any], model: Model, kinds: list[str], is_full: bool) -> Iterator[str]:
    yield f"{data['file']} is valid. Fingerprint: {data['fingerprint']}"
    yield from _shared(writing.tables(model, 0))
    numbers = {name: number for number, name in enumerate(model.kind_names)}
    default = _summary(model, 0)
    for kind in kinds:
        facts, *tables = _summary(model, numbers[kind])
        if kind == "default" or is_full:
            yield from ("", f"Kind {kind}: {'; '.join(facts)}")
            for (always, optional), rows in zip(_TITLES, tables, strict=True):
                if rows:
                    yield from ("", *_table_of_what_is_set(always, optional, rows))
        else:
            if kind == kinds[1]:
                yield from ("", "The other kinds, where they differ from default:")
            facts = [fact for fact in facts if fact not in default[0]]
            yield f"Kind {kind}: {'; '.join([*_differences(tables, default[1:]), *facts]) or '-'}"


def _differences(tables: Sequence[list[Any]], usual: Sequence[list[Any]]) -> Iterator[str]:
    """Such as `health max 300, spawn 300`. Rows that differ in the same way go together."""
    for (always, optional), rows, usual_rows in zip(_TITLES, tables, usual, strict=True):
        names_by_change: dict[str, list[str]] = {}
        for row, was in zip(rows, usual_rows, strict=True):
            cells = zip(always + optional, row, was, strict=True)
            if change := ", ".join(f"{title} {cell}" for title, cell, old in cells if cell != old):
                names_by_change.setdefault(change, []).append(row[0])
        yield from (f"{', '.join(names)} {change}" for change, names in names_by_change.items())


def _summary(model: Model, number: int) -> tuple[list[Any], ...]:
    """A kind's facts, and the rows of each of its tables."""
    rules, kind, default = writing.of_kind(model, number), model.kinds[number], model.kinds[0]
    facts = [_respawn(rules["respawn"])]
    if kind.immune:
        facts.append(f"immune to {', '.join(kind.immune)}")
    if kind.taken or default.taken or kind.group:
        group = f" in group {kind.group}" if kind.group else ""
        facts.append(f"takes {_factors(rules['taken']) if kind.taken else 'x1'}{group}")
    if kind.game != "{}":
        facts.append(f"game {kind.game}")
    return (
        facts,
        [_resource(name, rule, rules["life"]) for name, rule in rules["resources"].items()],
        [_stat(name, rule) for name, rule in rules.get("stats", {}).items()],
        [_damage(name, rule) for name, rule in rules["damage"].items()],
    )


def _shared(rules: dict[str, Any]) -> Iterator[str]:
    """What is the same for every kind."""
    if "bits" in rules:
        yield f"Levels, amounts and times: {rules['bits']} bits"
    if "ticks_per_second" in rules:
        yield f"Ticks: {rules['ticks_per_second']} a second"
    if "clocks" in rules:
        yield f"Clocks: {', '.join(rules['clocks'])}"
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
        optional = ("clock", "pulse", "dealt", "taken", "max", "stats", "notes")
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


def _stat(name: str, rule: dict[str, int]) -> tuple[object, ...]:
    limits = ("-" if rule[key] in (MIN_STAT, MAX_STAT) else rule[key] for key in ("min", "max"))
    return name, rule["base"], *limits


def _flags(rule: dict[str, Any], *keys: str) -> list[str]:
    return [key for key in keys if rule.get(key)]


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
        leak = f" leak {flat['leak']}" if flat["leak"] else ""
        flat = f"{flat.get('stat', flat.get('amount'))}{leak}"
    resist = rule["resist"] or "-"
    if isinstance(resist, dict):
        resist = f"half at {resist['half_at']} {resist.get('stat', resist.get('resource'))}"
    notes = [f"floor {rule['floor']}"] if rule["floor"] else []
    notes += _flags(rule, "ignores_protection", "needs_living_source")
    return name, ", then ".join(layers) or "-", flat, *relations, resist, _listed(notes)


def _effect(name: str, rule: dict[str, Any]) -> tuple[object, ...]:
    notes = [f"{rule['max_stacks']} stacks"] if rule["max_stacks"] > 1 else []
    if "instances" in rule:
        notes.append(f"{rule['instances']} instances by {rule.get('per', 'source')}")
    notes += _flags(rule, "keep", "hostile", "max_per_stack")
    notes += {False: [], True: ["fill"], "share": ["fill share"]}[rule["fill"]]
    notes += [f"healed {_factors(rule['healed'])}"] if "healed" in rule else []
    notes += [f"{key} {rule[key]}" for key in ("expires", "group", "ends_with") if key in rule]
    notes += [f"{key} {other}" for key in ("cures", "replaces") for other in rule.get(key, ())]
    factors = _factors(rule["dealt"]), _factors(rule["taken"])
    modifiers = _modifiers(rule["max"]), _modifiers(rule.get("stats", {}))
    again = rule.get("again", "-")
    timing = rule["ticks"], again, rule.get("clock", "-")
    return name, *timing, _pulse(rule["pulse"]), *factors, *modifiers, _listed(notes)


def _modifiers(by_name: dict[str, int | str]) -> str:
    return _listed(
        f"{name} {n:+}" if isinstance(n, int) else f"{name} {n}" for name, n in by_name.items()
    )


def _pulse(rule: Any) -> str:
    if not rule:
        return "-"
    action = next((key for key in ("hit", "refill", "drain") if key in rule), None)
    if action is None:
        return f"report {_every(rule['every_ticks'])}"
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
