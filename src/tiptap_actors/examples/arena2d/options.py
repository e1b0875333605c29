"""The command line: its flags, which of them go together, and their defaults.

A flag that only some ways to play accept has no default in the parser. It is None unless it was
given, which lets `_check_combinations` refuse it. Its default is filled in after that check.
"""

import argparse
import os
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from tiptap_actors.net import Servers

from . import OTHER_RULE_FILES, RETIRED_RULE_FILES, RULE_FILE, StartError
from .settings import MAX_PLAYERS, Settings

TIMEOUT_SECONDS = 10
RECONNECT_SECONDS = 60
_RANDOM_SEED_LIMIT = 1_000_000  # so that a seed is short enough to type again
_MAX_PORT = 65535
_SETTINGS_FLAGS = "players", "teams", "seed", "ticks", "seats"  # each sets a field of `Settings`


class Address(NamedTuple):
    """A UDP address, which prints as it is typed."""

    host: str
    port: int

    def __str__(self) -> str:
        is_ipv6 = ":" in self.host
        return f"[{self.host}]:{self.port}" if is_ipv6 else f"{self.host}:{self.port}"


class _Parser(argparse.ArgumentParser):
    """A parser that raises StartError, where argparse would print its usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise StartError(f"{message} (see --help)")


def parse_options(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Parse and check the command line. Raises StartError if anything is wrong with it.

    The result has each flag by its name, and these attributes besides:

        is_guest        Whether there is --join or --code.
        is_online       Whether there is either of those, --host or --invite.
        local_players   How many people are at this keyboard.
        latency         --latency-ms, in seconds.
        rule_files      The rules to play by, and then any others that a host or a replay may name.
        settings        The `Settings` for a match that is made here.
    """
    options = _make_parser().parse_args(arguments)
    options.is_guest = bool(options.join or options.code)
    options.is_online = bool(options.is_guest or options.host or options.invite)
    options.local_players = 2 if options.pair else 1
    _check_combinations(options)

    _fill_link_defaults(options)
    if not os.path.isfile(options.rules):  # a file wins over bundled rules of the same name
        options.rules = OTHER_RULE_FILES.get(options.rules, options.rules)
    options.rule_files = _list_rule_files(options)
    options.settings = _make_settings(options)
    return options


def _check_combinations(options: argparse.Namespace) -> None:
    """Raise StartError for a flag that makes no sense with the others."""
    if options.is_guest:
        flag = "--join" if options.join else "--code"
        _refuse_flags(options, _SETTINGS_FLAGS, f"with {flag}: the host chooses it")
    else:
        _refuse_flags(options, ["ticket", "reconnect"], "without --join or --code")

    if options.invite or options.code:
        _refuse_flags(options, ["latency_ms", "loss"], "with an invitation")
        if options.servers is None:
            raise StartError("an invitation needs --servers")
    else:
        _refuse_flags(options, ["servers"], "without --invite or --code")

    if not options.is_online:
        _refuse_flags(options, ["password", "spectate"], "without --host or --join")
    if options.replay is not None:
        live_match_flags = [*_SETTINGS_FLAGS, "latency_ms", "loss", "record", "pair"]
        _refuse_flags(options, live_match_flags, "with --replay")
    if options.spectate:
        _refuse_flags(options, ["pair"], "with --spectate")
    if options.join and options.join.port == 0:
        raise StartError("--join needs the port that the host printed, not 0")


def _refuse_flags(options: argparse.Namespace, names: Sequence[str], situation: str) -> None:
    """Raise StartError if any of the named flags was given. `situation` ends the message."""
    for name in names:
        if getattr(options, name) is not None:
            raise StartError(f"--{name.replace('_', '-')} cannot be used {situation}")


def _fill_link_defaults(options: argparse.Namespace) -> None:
    """Give the link's flags that were left out their defaults, and set `latency`."""
    if options.timeout is None and not options.is_guest:  # a guest's None means the host's timeout
        options.timeout = TIMEOUT_SECONDS
    if options.reconnect is None:
        options.reconnect = RECONNECT_SECONDS
    options.latency = (options.latency_ms or 0) / 1000
    options.loss = options.loss or 0


def _list_rule_files(options: argparse.Namespace) -> list[str | Path]:
    """Return the file of `--rules`, and for a guest or a replay all the bundled files too.

    A host and a replay name their rules by fingerprint, so the right file has to be searched for.
    """
    if options.is_guest or options.replay is not None:
        return [options.rules, RULE_FILE, *OTHER_RULE_FILES.values(), *RETIRED_RULE_FILES]
    return [options.rules]


def _make_settings(options: argparse.Namespace) -> Settings:
    """Return the settings that the flags ask for. Raises StartError for impossible ones."""
    fields = {
        name: getattr(options, name)
        for name in _SETTINGS_FLAGS
        if getattr(options, name) is not None
    }
    if not options.headless:  # a headless match keeps the default seed, so that it repeats
        fields.setdefault("seed", secrets.randbelow(_RANDOM_SEED_LIMIT))

    # These ways to play have one guest by default. Offline it is a bot on a simulated network.
    has_guest = options.is_online or options.headless or options.latency_ms or options.loss
    guest_seats = 1 if has_guest else 0
    fields.setdefault("seats", options.local_players + guest_seats)
    fields.setdefault("players", max(Settings.players, fields["seats"]))

    try:
        return Settings(**fields)
    except ValueError as error:  # its message begins with the field's name, which is the flag's
        raise StartError(f"--{error}") from None


def _make_parser() -> _Parser:
    parser = _Parser(
        prog="python -m tiptap_actors.examples.arena2d",
        description="A top-down shooter. With no flags, it opens a window against bots.",
        epilog="Defaults are in parentheses.",
    )
    _add_match_flags(parser)
    _add_mode_flags(parser)
    _add_link_flags(parser)
    return parser


def _add_match_flags(parser: _Parser) -> None:
    add = parser.add_argument_group("the match").add_argument
    examples = ", ".join(OTHER_RULE_FILES)
    add("--rules", default=RULE_FILE, metavar="FILE", help=f"a rule file, or one of: {examples}")
    add("--players", type=int, metavar="N", help=f"2 to 8, with bots ({Settings.players})")
    add("--teams", type=int, metavar="N", help="2 to 4, or 0 for a free-for-all (2)")
    add("--ticks", type=int, metavar="N", help=f"time limit, 60 a second ({Settings.ticks})")
    add("--seed", type=int, metavar="N", help="for bots and spawns (1 if headless, or random)")


def _add_mode_flags(parser: _Parser) -> None:
    group = parser.add_argument_group("other ways to play")

    add_mode = group.add_mutually_exclusive_group().add_argument
    address = "ADDRESS:PORT"
    add_mode("--invite", action="store_true", help="get a code for each other player, and wait")
    add_mode("--code", metavar="CODE", help="join with such a code")
    add_mode("--host", type=_parse_address, metavar=address, help="wait for other players over UDP")
    add_mode("--join", type=_parse_address, metavar=address, help="join such a host")
    add_mode("--replay", metavar="FILE", help="play a recording back and verify it")

    add = group.add_argument
    add(
        "--seats",
        type=_make_number_parser(int, 2, MAX_PLAYERS),
        metavar="N",
        help="how many people play (those at this keyboard, and one more if there is a network)",
    )
    add("--pair", action="store_true", default=None, help="two people play at this keyboard")
    add("--spectate", action="store_true", default=None, help="join or host, but do not play")
    add("--password", metavar="TEXT", help="the same for the host and its guests")
    add("--ticket", metavar="TEXT", help="get your seat back; joining prints it")
    add("--headless", action="store_true", help="no window: a bot plays in each seat")
    add("--record", metavar="FILE", help="save a replay to a new file")
    add("--json", action="store_true", help="print the result as JSON")
    add(
        "--speed",
        type=_make_number_parser(float, 0.1, 20),
        default=1,
        metavar="X",
        help="times real time",
    )


def _add_link_flags(parser: _Parser) -> None:
    add = parser.add_argument_group("the link").add_argument
    add(
        "--servers",
        type=_parse_servers,
        metavar="URLS",
        help="the mailbox and the relay, for a code",
    )
    add(
        "--latency-ms",
        type=_make_number_parser(int, 0, 1000),
        metavar="N",
        help="delay each packet sent",
    )
    add(
        "--loss",
        type=_make_number_parser(float, 0, 0.9),
        metavar="FRACTION",
        help="lose this share of them",
    )
    add(
        "--timeout",
        type=_make_number_parser(float, 0.1, 3600),
        metavar="SECONDS",
        help=f"give up on a silent player ({TIMEOUT_SECONDS}, or for a guest the host's)",
    )
    add(
        "--reconnect",
        type=_make_number_parser(float, 0, 3600),
        metavar="SECONDS",
        help=f"try to get back in after a timeout ({RECONNECT_SECONDS})",
    )


def _make_number_parser(
    number_type: type[int] | type[float], least: float, most: float
) -> Callable[[str], float]:
    """Return an argparse `type` that accepts only numbers from `least` to `most`."""
    noun = "a whole number" if number_type is int else "a number"

    def parse_number(text: str) -> float:
        refusal = argparse.ArgumentTypeError(f"{text!r} is not {noun} from {least} to {most}")
        try:
            number = number_type(text)
        except ValueError:
            raise refusal from None
        if not least <= number <= most:
            raise refusal
        return number

    return parse_number


def _parse_servers(text: str) -> Servers:
    try:
        return Servers.parse(text)
    except ValueError as error:  # argparse would replace a ValueError's message with its own
        raise argparse.ArgumentTypeError(str(error)) from None


def _parse_address(text: str) -> Address:
    """Parse an address such as `127.0.0.1:7777` or `[::1]:7777`."""
    host, _, port = text.rpartition(":")
    host = host.removeprefix("[").removesuffix("]")
    # The length is checked first, because `int` raises for thousands of digits.
    is_port = port.isdecimal() and len(port) <= len(str(_MAX_PORT)) and int(port) <= _MAX_PORT
    # An empty host would mean every interface, which has to be asked for as 0.0.0.0.
    if not host or not is_port:
        raise argparse.ArgumentTypeError(f"{text!r} is not an address such as 127.0.0.1:7777")
    return Address(host, int(port))
