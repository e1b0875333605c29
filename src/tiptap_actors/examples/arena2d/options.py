"""The command line."""

import argparse
import os
import secrets
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from tiptap_actors.net import Servers

from . import OTHER_RULE_FILES, RETIRED_RULE_FILES, RULE_FILE, Mistake
from .settings import Settings

TIMEOUT_SECONDS = 10
RECONNECT_SECONDS = 60
_SETTINGS = "players", "teams", "seed", "ticks", "seats"


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Mistake(f"{message} (see --help)")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """The flags by name, with `settings`, `local_players`, `latency` in seconds and `rule_files`.

    `is_online` and `is_guest` sum up the flags that choose a role. Raises Mistake.
    """
    options = _parser().parse_args(arguments)
    options.is_guest = bool(options.join or options.code)
    options.is_online = bool(options.is_guest or options.host or options.invite)
    if options.is_guest:
        flag = "--join" if options.join else "--code"
        _refuse(options, _SETTINGS, f"with {flag}: the host chooses it")
    else:
        _refuse(options, ["ticket", "reconnect"], "without --join or --code")
    if options.invite or options.code:
        _refuse(options, ["latency_ms", "loss"], "with an invitation")
        if options.servers is None:
            raise Mistake("an invitation needs --servers")
    else:
        _refuse(options, ["servers"], "without --invite or --code")
    if not options.is_online:
        _refuse(options, ["password", "spectate"], "without --host or --join")
    if options.replay is not None:
        _refuse(options, (*_SETTINGS, "latency_ms", "loss", "record", "pair"), "with --replay")
    if options.spectate:
        _refuse(options, ["pair"], "with --spectate")
    if options.timeout is None and not options.is_guest:
        options.timeout = TIMEOUT_SECONDS
    if options.reconnect is None:
        options.reconnect = RECONNECT_SECONDS
    options.local_players = 2 if options.pair else 1
    if options.join and options.join.port == 0:
        raise Mistake("--join needs the port that the host printed, not 0")
    chosen = {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    if not options.headless:
        chosen.setdefault("seed", secrets.randbelow(1_000_000))
    linked = options.headless or options.is_online or options.latency_ms or options.loss
    chosen.setdefault("seats", options.local_players + bool(linked))
    chosen.setdefault("players", max(Settings.players, chosen["seats"]))
    options.latency, options.loss = (options.latency_ms or 0) / 1000, options.loss or 0
    if not os.path.isfile(options.rules):
        options.rules = OTHER_RULE_FILES.get(options.rules, options.rules)
    options.rule_files = [options.rules]
    if options.is_guest or options.replay is not None:  # which name their rules by fingerprint
        options.rule_files += RULE_FILE, *OTHER_RULE_FILES.values(), *RETIRED_RULE_FILES
    try:
        options.settings = Settings(**chosen)
    except ValueError as error:
        raise Mistake(f"--{error}") from None
    return options


def _parser() -> _Parser:
    parser = _Parser(
        prog="python -m tiptap_actors.examples.arena2d",
        description="A top-down shooter. With no flags, it opens a window against bots.",
        epilog="Defaults are in parentheses.",
    )
    add = parser.add_argument_group("the match").add_argument
    examples = ", ".join(OTHER_RULE_FILES)
    add("--rules", default=RULE_FILE, metavar="FILE", help=f"a rule file, or one of: {examples}")
    add("--players", type=int, metavar="N", help=f"2 to 8, with bots ({Settings.players})")
    add("--teams", type=int, metavar="N", help="2 to 4, or 0 for a free-for-all (2)")
    add("--ticks", type=int, metavar="N", help=f"time limit, 60 a second ({Settings.ticks})")
    add("--seed", type=int, metavar="N", help="for bots and spawns (1 if headless, or random)")

    modes = parser.add_argument_group("other ways to play")
    add = modes.add_mutually_exclusive_group().add_argument
    add("--invite", action="store_true", help="get a code for each other player, and wait")
    add("--code", metavar="CODE", help="join with such a code")
    add("--host", type=_address, metavar="ADDRESS:PORT", help="wait for other players over UDP")
    add("--join", type=_address, metavar="ADDRESS:PORT", help="join such a host")
    add("--replay", metavar="FILE", help="play a recording back and verify it")
    add = modes.add_argument
    add(
        "--seats",
        type=_within(int, 2, 8),
        metavar="N",
        help="how many people play (2, or 3 with --pair)",
    )
    add("--pair", action="store_true", default=None, help="two people play at this keyboard")
    add("--spectate", action="store_true", default=None, help="join or host, but do not play")
    add("--password", metavar="TEXT", help="the same for the host and its guests")
    add("--ticket", metavar="TEXT", help="get your seat back; joining prints it")
    add("--headless", action="store_true", help="no window: a bot plays in each seat")
    add("--record", metavar="FILE", help="save a replay to a new file")
    add("--json", action="store_true", help="print the result as JSON")
    add("--speed", type=_within(float, 0.1, 20), default=1, metavar="X", help="times real time")

    add = parser.add_argument_group("the link").add_argument
    add("--servers", type=_servers, metavar="URLS", help="the mailbox and the relay, for a code")
    add("--latency-ms", type=_within(int, 0, 1000), metavar="N", help="delay each packet sent")
    add("--loss", type=_within(float, 0, 0.9), metavar="FRACTION", help="lose this share of them")
    add(
        "--timeout",
        type=_within(float, 0.1, 3600),
        metavar="SECONDS",
        help=f"give up on a silent player ({TIMEOUT_SECONDS}, or for a guest the host's)",
    )
    add(
        "--reconnect",
        type=_within(float, 0, 3600),
        metavar="SECONDS",
        help=f"try to get back in after a timeout ({RECONNECT_SECONDS})",
    )
    return parser


def _refuse(options: argparse.Namespace, names: Sequence[str], when: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise Mistake(f"--{name.replace('_', '-')} cannot be used {when}")


def _within(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if least <= kind(text) <= most:
                return kind(text)
        except ValueError:
            pass
        what = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{text!r} is not {what} from {least} to {most}")

    return convert


def _servers(text: str) -> Servers:
    try:
        return Servers.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _address(text: str) -> Address:
    host, _, port = text.rpartition(":")
    host = host.removeprefix("[").removesuffix("]")
    # An empty address would mean every interface, which has to be asked for as 0.0.0.0.
    if not host or not port.isdecimal() or len(port) > 5 or int(port) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not an address such as 127.0.0.1:7777")
    return Address(host, int(port))
