"""Read and check the `[game]` table of the catacombs' rule file.

The library hands that table to the game unchecked. So the game checks it before play begins, and a
typing mistake in the rule file cannot end a run halfway through.
"""

from collections.abc import Container, Iterable
from typing import Annotated, Literal

import msgspec

from tiptap_actors import Rules

Amount = Annotated[int, msgspec.Meta(ge=0, le=10_000)]
Names = Annotated[list[str], msgspec.Meta(min_length=1, max_length=32)]


class Move(msgspec.Struct, forbid_unknown_fields=True):
    """One thing that an actor can do on its turn.

    `damage` is a percentage of the actor's power, and `heal` an amount of health. `effect` goes on
    the target, with `stacks` stacks. `cooldown` is an effect that goes on the actor, who cannot use
    the move again until it ends.
    """

    aim: Literal["enemy", "ally", "self"]
    damage: Amount = 0
    heal: Amount = 0
    effect: str | None = None
    stacks: Annotated[int, msgspec.Meta(ge=1, le=255)] = 1
    cooldown: str | None = None


class Campaign(msgspec.Struct):
    """The whole `[game]` table.

    `party` has the kinds of the heroes, and `floors` the kinds of each floor's monsters. `rest` is
    the health that each living hero regains between floors.
    """

    party: Names
    floors: Annotated[list[Names], msgspec.Meta(min_length=1)]
    rest: Amount
    moves: dict[str, Move]


class Fighter(msgspec.Struct):
    """A kind's own `game` table, which names the moves that it knows."""

    knows: Names


def load_campaign(rules: Rules) -> Campaign:
    """Return the party, the floors and the moves, or raise ValueError if they cannot be played."""
    # `rules.game` is a read-only mapping, and msgspec looks for unknown keys only in a real dict.
    table = msgspec.to_builtins(rules.game, enc_hook=dict)
    try:
        campaign = msgspec.convert(table, Campaign)
    except msgspec.ValidationError as error:
        raise ValueError(f"[game]: {error}") from None

    for name, move in campaign.moves.items():
        effects = [effect for effect in (move.effect, move.cooldown) if effect]
        _require_known(effects, rules.effects, f"the move {name!r} has an unknown effect")

    for kinds in [campaign.party, *campaign.floors]:
        _require_known(kinds, rules.kinds, "the party or a floor has an unknown kind")
        for kind in kinds:
            moves = moves_of(rules, kind)
            _require_known(moves, campaign.moves, f"the kind {kind!r} knows an unknown move")
            if all(campaign.moves[move].cooldown for move in moves):
                raise ValueError(f"the kind {kind!r} needs a move that has no cooldown")
    return campaign


def moves_of(rules: Rules, kind: str) -> list[str]:
    """Return the names of the moves that a kind knows."""
    try:
        return msgspec.convert(rules.game_of(kind), Fighter).knows
    except msgspec.ValidationError as error:
        raise ValueError(f"the game table of the kind {kind!r}: {error}") from None


def _require_known(names: Iterable[str], known: Container[str], problem: str) -> None:
    """Raise ValueError, with `problem` and the name, for the first name that is not known."""
    for name in names:
        if name not in known:
            raise ValueError(f"{problem}, {name!r}")
