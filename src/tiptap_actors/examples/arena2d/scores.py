"""The standings and the result of a match, and the summary that the terminal shows after it."""

import json
from typing import Any, NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from .matches import Match
from .settings import NAMES
from .world import DRAW, Fighter, World

TEAM_NAMES = "Blue", "Red", "Green", "Gold"


class Score(NamedTuple):
    """One fighter's line in the standings. The fields' names are the summary's columns and keys."""

    name: str
    team: str | None  # None in a free-for-all
    kills: int
    assists: int | None  # None where the rules have no attackers
    deaths: int
    dealt: int
    lives: int | None  # None where the rules have no lives


def side_name(world: World, side: int) -> str:
    """Return the name of a team, or in a free-for-all the name of the side's only fighter."""
    names = TEAM_NAMES if world.settings.teams else NAMES
    return names[side - 1]


def standings(world: World) -> list[Score]:
    """Return every fighter's score, with the most kills first. Damage dealt breaks a tie."""
    scores = [_score_of(world, fighter) for fighter in world.fighters]
    return sorted(scores, key=lambda score: (-score.kills, -score.dealt))


def _score_of(world: World, fighter: Fighter) -> Score:
    features = world.features
    return Score(
        name=NAMES[fighter.row],
        team=side_name(world, fighter.side) if world.settings.teams else None,
        kills=fighter.kills,
        assists=int(world.assists[fighter.row]) if features.has_assists else None,
        deaths=fighter.deaths,
        dealt=fighter.dealt,
        lives=world.roster.level(fighter.actor, features.lives) if features.lives else None,
    )


def describe_result(world: World) -> str:
    """Return "Unfinished", "Draw", or a text such as "Blue wins"."""
    if not world.over:
        return "Unfinished"
    winner = world.result.winner
    return "Draw" if winner == DRAW else f"{side_name(world, winner)} wins"


def summarise(match: Match) -> dict[str, Any]:
    """Return the summary of a match, as `--json` prints it."""
    world = match.world
    return {
        "result": describe_result(world),
        "seed": world.settings.seed,
        "ticks": world.tick,
        "kills": sum(fighter.kills for fighter in world.fighters),
        "deaths": sum(fighter.deaths for fighter in world.fighters),
        "rollbacks": match.rollbacks,
        "resimulated": match.resimulated,
        "desyncs": match.desyncs,
        "checksum": f"{world.state.checksum():016x}",  # text, as JSON readers round 64-bit numbers
        "players": [score._asdict() for score in standings(world)],
    }


def print_summary(match: Match, as_json: bool) -> None:
    """Print the summary of a match to stdout, as JSON or as a table for people."""
    summary = summarise(match)
    if as_json:
        print(json.dumps(summary, indent=2), flush=True)
        return

    heading = f"{summary['result']} after {summary['ticks']} ticks (seed {summary['seed']})"
    total_names = "kills", "rollbacks", "resimulated", "desyncs", "checksum"
    totals = "  ".join(f"{name} {summary[name]}" for name in total_names)

    console = Console(markup=False, highlight=False)
    console.print(heading, style="bold")
    console.print(_make_score_table(summary["players"]))
    console.print(totals, soft_wrap=True)


def _make_score_table(players: list[dict[str, Any]]) -> Table:
    """Return a table of the players' scores, without the columns that this match does not use."""
    columns = [column for column in Score._fields if players[0][column] is not None]
    table = Table(box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(column, justify="left" if column in ("name", "team") else "right")
    for player in players:
        cells = [str(player[column]) for column in columns]
        table.add_row(*cells)
    return table
