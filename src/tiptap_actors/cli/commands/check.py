"""The `check` subcommand says whether a rule file is valid, and what it means for each kind.

Both forms of the answer start from the *resolved* rules that `rules/writing.py` gives: dictionaries
shaped like the rule file, with the defaults and whatever a kind inherits filled in. The JSON is
those dictionaries as they are, so a new key of the rules appears there by itself.

The text is a summary, and shows only the keys that this module names. It has three sections:

1. The settings that all kinds share, and a table of the effects.
2. The kind `default`: a line of facts, and tables of its resources, stats and damage types.
3. A line for each other kind, with the facts and cells in which it differs from `default`. With
   `--full` or `--kind`, each kind is instead shown whole.

Each table has a `_Titles` constant below, and a function such as `_resource_row` that returns one
row's cells in the order of those titles. To show a new key, add it to the row's notes, or give it a
title and a cell.
"""

import argparse
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from tiptap_actors import Rules, RulesError
from tiptap_actors.cli.shared import options
from tiptap_actors.cli.shared.answer import EXIT_NO, Answer, CommandError
from tiptap_actors.cli.shared.json_stream import EncodedJson
from tiptap_actors.cli.shared.text import format_count, format_table
from tiptap_actors.rules import writing
from tiptap_actors.rules.model import MAX_STAT, MIN_STAT, Model
from tiptap_actors.rules.rules import model_of

SUMMARY = "validate a rule file, and show each kind's resolved rules"

_Resolved: TypeAlias = dict[str, Any]  # The resolved rules, or any one dictionary within them.
_Row: TypeAlias = tuple[object, ...]

_DEFAULT_KIND = 0  # The number of the kind named "default".
_UNSET = "-"  # The cell for a rule that is not in use.
_RELATIONS = ("enemy", "self", "ally")


class _Titles(NamedTuple):
    """The titles of a table's columns. An `optional` column is shown only if some row uses it."""

    always: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def in_order(self) -> tuple[str, ...]:
        return self.always + self.optional


_RESOURCE_TITLES = _Titles(always=("resource", "max", "spawn", "regen", "decay", "notes"))
_STAT_TITLES = _Titles(always=("stat", "base"), optional=("min", "max"))
_DAMAGE_TITLES = _Titles(
    always=("damage", "absorb", "flat", *_RELATIONS), optional=("resist", "notes")
)
_EFFECT_TITLES = _Titles(
    always=("effect", "ticks", "again"),
    optional=("clock", "pulse", "dealt", "taken", "max", "stats", "notes"),
)


class _Table(NamedTuple):
    """A table of the summary. Each row has a cell for every title, and starts with its name."""

    titles: _Titles
    rows: list[_Row]


class _KindSummary(NamedTuple):
    """What the text says of one kind: phrases such as "manual respawn", and its three tables."""

    facts: list[str]
    tables: list[_Table]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_rules_arguments(parser)
    parser.add_argument(
        "--full",
        action="store_true",
        help="show all of each kind, not only how it differs from default",
    )


def run(arguments: argparse.Namespace) -> Answer:
    """Load and describe the rule file. Raise CommandError, with `EXIT_NO`, if it is invalid."""
    try:
        rules = Rules.load(arguments.rules)
    except RulesError as error:
        raise CommandError(str(error), EXIT_NO) from None
    model = model_of(rules)

    selected = options.select_names(arguments.kind, rules.kinds, "--kind")
    all_numbers = {name: number for number, name in enumerate(model.kind_names)}
    kind_numbers = {name: all_numbers[name] for name in selected}

    data = {
        "file": arguments.rules,
        "fingerprint": f"{rules.fingerprint:016x}",
        "kinds": _resolve_for_json(model, kind_numbers) if arguments.json else {},
    }
    show_whole_kinds = arguments.full or arguments.kind is not None
    return Answer(data, _summary_lines(data, model, kind_numbers, show_whole_kinds))


def _resolve_for_json(model: Model, kind_numbers: dict[str, int]) -> dict[str, _Resolved]:
    """Return what `Rules.resolved` gives for each of the kinds, ready to be printed as JSON.

    Every kind lists every effect, so each effect is resolved and encoded once for them all.
    """
    effects = {name: EncodedJson(rule) for name, rule in writing.write_all_effects(model).items()}
    return {
        name: writing.write_kind_with_effects(model, number, effects)
        for name, number in kind_numbers.items()
    }


# The sections of the text


def _summary_lines(
    data: dict[str, Any], model: Model, kind_numbers: dict[str, int], show_whole_kinds: bool
) -> Iterator[str]:
    """Yield all the text. Unless `show_whole_kinds` is set, only `default` is shown whole."""
    yield f"{data['file']} is valid. Fingerprint: {data['fingerprint']}"
    yield from _shared_setting_lines(writing.write_resolved(model, _DEFAULT_KIND))

    default_summary = _summarise_kind(model, _DEFAULT_KIND)
    for name, number in kind_numbers.items():
        summary = _summarise_kind(model, number)
        if show_whole_kinds or number == _DEFAULT_KIND:
            yield from _whole_kind_lines(name, summary)
            continue

        is_first_after_default = number == _DEFAULT_KIND + 1
        if is_first_after_default:
            yield ""
            yield "The other kinds, where they differ from default:"
        yield f"Kind {name}: {_describe_differences(summary, default_summary)}"


def _shared_setting_lines(resolved: _Resolved) -> Iterator[str]:
    """Yield the settings that are the same for every kind, and the table of effects."""
    if "bits" in resolved:
        yield f"Levels, amounts and times: {resolved['bits']} bits"
    if "ticks_per_second" in resolved:
        yield f"Ticks: {resolved['ticks_per_second']} a second"
    if "clocks" in resolved:
        yield f"Clocks: {', '.join(resolved['clocks'])}"
    if attackers := resolved.get("attackers"):
        duration = format_count(attackers["ticks"], "tick")
        yield f"Attackers: the latest {attackers['count']}, for {duration}"
    if "teams" in resolved:
        pairs = ", ".join(f"{team} and {ally}" for team, ally in resolved["teams"]["allied"])
        yield f"Allied teams: {pairs or 'none at the start'}"
    if "game" in resolved:
        yield f"The game's own keys: {', '.join(resolved['game'])}"

    # The rule is False for an effect to which the kind is immune.
    effect_rows = [_effect_row(name, rule) for name, rule in resolved["effects"].items() if rule]
    yield from _table_lines(_Table(_EFFECT_TITLES, effect_rows))


def _whole_kind_lines(name: str, summary: _KindSummary) -> Iterator[str]:
    yield ""
    yield f"Kind {name}: {'; '.join(summary.facts)}"
    for table in summary.tables:
        yield from _table_lines(table)


def _table_lines(table: _Table) -> Iterator[str]:
    """Yield a blank line and the table without its unused columns, or nothing if it has no rows."""
    if not table.rows:
        return

    header = []
    shown_columns = []
    columns = zip(*table.rows, strict=True)
    for title, cells in zip(table.titles.in_order(), columns, strict=True):
        is_used = any(cell != _UNSET for cell in cells)
        if is_used or title in table.titles.always:
            header.append(title)
            shown_columns.append(cells)

    yield ""
    yield from format_table(header, zip(*shown_columns, strict=True))


def _describe_differences(summary: _KindSummary, default_summary: _KindSummary) -> str:
    """Return how a kind differs from `default`, such as `health max 300; manual respawn`."""
    phrases: list[str] = []
    for table, default_table in zip(summary.tables, default_summary.tables, strict=True):
        phrases += _describe_changed_rows(table, default_table)
    phrases += [fact for fact in summary.facts if fact not in default_summary.facts]
    return "; ".join(phrases) or _UNSET


def _describe_changed_rows(table: _Table, default_table: _Table) -> list[str]:
    """Return a phrase, such as `health max 300, spawn 300`, for each row that is not the default's.

    Rows that differ in the same way share a phrase, such as `fire, ice flat 2`.
    """
    titles = table.titles.in_order()
    names_by_change: dict[str, list[str]] = {}
    for row, default_row in zip(table.rows, default_table.rows, strict=True):
        changed_cells = [
            f"{title} {cell}"
            for title, cell, default_cell in zip(titles, row, default_row, strict=True)
            if cell != default_cell
        ]
        if changed_cells:
            change = ", ".join(changed_cells)
            row_name = str(row[0])
            names_by_change.setdefault(change, []).append(row_name)
    return [f"{', '.join(names)} {change}" for change, names in names_by_change.items()]


# A kind's facts, and the rows of the tables


def _summarise_kind(model: Model, kind_number: int) -> _KindSummary:
    resolved = writing.write_kind(model, kind_number)
    life = resolved["life"]
    resources = [_resource_row(name, rule, life) for name, rule in resolved["resources"].items()]
    stats = [_stat_row(name, rule) for name, rule in resolved.get("stats", {}).items()]
    damage_types = [_damage_row(name, rule) for name, rule in resolved["damage"].items()]
    return _KindSummary(
        facts=_kind_facts(model, kind_number, resolved),
        tables=[
            _Table(_RESOURCE_TITLES, resources),
            _Table(_STAT_TITLES, stats),
            _Table(_DAMAGE_TITLES, damage_types),
        ],
    )


def _kind_facts(model: Model, kind_number: int, resolved: _Resolved) -> list[str]:
    """Return a phrase for each of a kind's rules that belongs in no table."""
    kind = model.kinds[kind_number]
    facts = [_describe_respawn(resolved["respawn"])]
    if kind.immune:
        facts.append(f"immune to {', '.join(kind.immune)}")

    # If `default` has factors and this kind has none, "takes x1" is a difference worth showing.
    if kind.taken or kind.group or model.kinds[_DEFAULT_KIND].taken:
        factors = _describe_factors(resolved["taken"]) if kind.taken else "x1"
        group = f" in group {kind.group}" if kind.group else ""
        facts.append(f"takes {factors}{group}")

    if kind.game != "{}":  # This is JSON of how its `game` table differs from the top level's.
        facts.append(f"game {kind.game}")
    return facts


def _resource_row(name: str, rule: _Resolved, life_resource: str) -> _Row:
    """Return a resource's cells. A rule with no "spawn" is for a resource that spawns full."""
    notes = ["life"] if name == life_resource else []
    notes += _true_flags(rule, "keep", "per_actor_max")
    return (
        name,
        rule["max"],
        rule.get("spawn", rule["max"]),
        _describe_regen_or_decay(rule["regen"]),
        _describe_regen_or_decay(rule["decay"]),
        _join_or_unset(notes),
    )


def _stat_row(name: str, rule: dict[str, int]) -> _Row:
    no_limit = (MIN_STAT, MAX_STAT)
    minimum = _UNSET if rule["min"] in no_limit else rule["min"]
    maximum = _UNSET if rule["max"] in no_limit else rule["max"]
    return name, rule["base"], minimum, maximum


def _damage_row(name: str, rule: _Resolved) -> _Row:
    notes = [f"floor {rule['floor']}"] if rule["floor"] else []
    notes += _true_flags(rule, "ignores_protection", "needs_living_source")
    return (
        name,
        _describe_absorb(rule["absorb"]),
        _describe_flat(rule["flat"]),
        *(_describe_relation(rule[relation]) for relation in _RELATIONS),
        _describe_resist(rule["resist"]),
        _join_or_unset(notes),
    )


def _effect_row(name: str, rule: _Resolved) -> _Row:
    return (
        name,
        rule["ticks"],
        rule.get("again", _UNSET),
        rule.get("clock", _UNSET),
        _describe_pulse(rule["pulse"]),
        _describe_factors(rule["dealt"]),
        _describe_factors(rule["taken"]),
        _describe_modifiers(rule["max"]),
        _describe_modifiers(rule.get("stats", {})),
        _join_or_unset(_effect_notes(rule)),
    )


def _effect_notes(rule: _Resolved) -> Iterator[str]:
    """Yield a phrase for each of an effect's keys that is in use and has no column of its own.

    The resolved rule lacks each key of `writing._EFFECT_KEYS_IF_USED` that has its default. So a
    key such as "instances" is in use whenever it is present.
    """
    if rule["max_stacks"] > 1:
        yield f"{rule['max_stacks']} stacks"
    if "instances" in rule:
        yield f"{rule['instances']} instances by {rule.get('per', 'source')}"
    yield from _true_flags(rule, "keep", "hostile", "max_per_stack")
    if rule["fill"] == "share":
        yield "fill share"
    elif rule["fill"]:
        yield "fill"
    if "healed" in rule:
        yield f"healed {_describe_factors(rule['healed'])}"
    for key in ("expires", "group", "ends_with"):
        if key in rule:
            yield f"{key} {rule[key]}"
    for key in ("cures", "replaces"):
        for other_effect in rule.get(key, ()):
            yield f"{key} {other_effect}"


# The wording of single cells and facts


def _describe_respawn(rule: _Resolved) -> str:
    if rule["ticks"] == "manual":
        text = "manual respawn"
    else:
        text = f"respawn after {format_count(rule['ticks'], 'tick')}"
    if rule["protection_ticks"]:
        text += f", protected for {format_count(rule['protection_ticks'], 'tick')}"
    return text


def _describe_regen_or_decay(rule: _Resolved | Literal[False]) -> str:
    """Return text such as `2 per 5 ticks`, followed by any delay and what starts that delay."""
    if not rule:
        return _UNSET
    amount = rule.get("rate", rule.get("amount"))
    text = f"{amount} {_describe_interval(rule.get('every_ticks', 1))}"
    if rule.get("delay_ticks"):
        text += f", {rule['delay_ticks']} after {rule['delay_after']}"
    return text


def _describe_absorb(layers: list[_Resolved]) -> str:
    """Return the layers that absorb a hit, in order, such as `shield x1, then armor x2/3 up`."""
    phrases = [f"{layer['resource']} {_describe_ratio(layer, 'share', 'leak')}" for layer in layers]
    return ", then ".join(phrases) or _UNSET


def _describe_flat(rule: _Resolved | int) -> str | int:
    """Return a flat reduction's amount or stat, with any leak. A bare number stays a number."""
    if not isinstance(rule, dict):
        return rule
    reduction = rule.get("stat", rule.get("amount"))
    leak = f" leak {rule['leak']}" if rule["leak"] else ""
    return f"{reduction}{leak}"


def _describe_relation(rule: _Resolved | Literal["blocked"]) -> str:
    """Return how a hit is scaled for one of `_RELATIONS`."""
    if rule == "blocked":
        return "blocked"
    return _describe_ratio(rule, "scale", "min")


def _describe_resist(rule: _Resolved | Literal[False]) -> str:
    if not rule:
        return _UNSET
    stat_or_resource = rule.get("stat", rule.get("resource"))
    return f"half at {rule['half_at']} {stat_or_resource}"


def _describe_pulse(rule: _Resolved | Literal[False]) -> str:
    """Return what a pulse does and how often, such as `hit 3 poison per 30 ticks`."""
    if not rule:
        return _UNSET
    interval = _describe_interval(rule["every_ticks"])
    if "hit" in rule:
        return f"hit {rule['hit']} {rule['damage_type']} {interval}"
    if "refill" in rule:
        return f"refill {rule['refill']} {rule['resource']} {interval}"
    if "drain" in rule:
        return f"drain {rule['drain']} {rule['resource']} {interval}"
    return f"report {interval}"


def _describe_modifiers(modifiers: dict[str, int | str]) -> str:
    """Return what an effect does to maximums or stats, such as `health +50, shield +20%`."""
    return _join_or_unset(
        f"{name} {change:+}" if isinstance(change, int) else f"{name} {change}"
        for name, change in modifiers.items()
    )


def _describe_factors(rule: _Resolved | int | str) -> str:
    """Return text such as `blocked, poison x1`: the default factor, then the types that differ."""
    if rule == 1:
        return _UNSET
    factors = rule if isinstance(rule, dict) else {"default": rule}

    phrases = []
    for name, factor in factors.items():
        text = "blocked" if factor == "blocked" else f"x{factor}"
        phrases.append(text if name == "default" else f"{name} {text}")
    return _join_or_unset(phrases)


def _describe_ratio(rule: _Resolved, ratio_key: str, bound_key: str) -> str:
    """Return a ratio with its rounding and its bound, such as `x1/2 down min 1`.

    A whole number has no rounding to show, and a bound of 0 is left out.
    """
    text = f"x{rule[ratio_key]}"
    if "/" in text:
        text += f" {rule['round']}"
    if rule[bound_key]:
        text += f" {bound_key} {rule[bound_key]}"
    return text


def _describe_interval(ticks: int) -> str:
    return "per tick" if ticks == 1 else f"per {ticks} ticks"


def _true_flags(rule: _Resolved, *keys: str) -> list[str]:
    """Return those of the keys that the rule sets to true."""
    return [key for key in keys if rule.get(key)]


def _join_or_unset(phrases: Iterable[str]) -> str:
    return ", ".join(phrases) or _UNSET
