"""The command line."""

import argparse
import os
import secrets
from collections.abc import Callable, Sequence
from typing import NoReturn

from tiptap_actors.examples import RULE_FILES

from . import RULE_FILE, Mistake
from .links import Address
from .settings import Settings

_SETTINGS = "players", "teams", "seed", "ticks"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Mistake(f"{message} (see --help)")


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """The flags by name, and `settings` made from them. Raises Mistake."""
    options = _parser().parse_args(arguments)
    if options.join:
        _refuse(options, _SETTINGS, "--join: the host chooses it")
    if options.replay is not None:
        _refuse(options, (*_SETTINGS, "latency_ms", "loss", "record"), "--replay")
    if options.join and options.join.port == 0:
        raise Mistake("--join needs the port that the host printed, not 0")
    chosen = {name: value for name in _SETTINGS if (value := getattr(options, name)) is not None}
    if not options.headless:
        chosen.setdefault("seed", secrets.randbelow(1_000_000))
    linked = options.headless or options.host or options.join or options.latency_ms or options.loss
    options.latency_ms, options.loss = options.latency_ms or 0, options.loss or 0
    if not os.path.isfile(options.rules):
        options.rules = RULE_FILES.get(options.rules, options.rules)
    try:
        options.settings = Settings(**chosen, seats=2 if linked else 1)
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
    examples = ", ".join(RULE_FILES)
    add("--rules", default=RULE_FILE, metavar="FILE", help=f"a rule file, or one of: {examples}")
    add("--players", type=int, metavar="N", help=f"2 to 8, with bots ({Settings.players})")
    add("--teams", type=int, metavar="N", help="2 to 4, or 0 for a free-for-all (2)")
    add("--ticks", type=int, metavar="N", help=f"time limit, 60 a second ({Settings.ticks})")
    add("--seed", type=int, metavar="N", help="for bots and spawns (1 if headless, or random)")

    modes = parser.add_argument_group("other ways to play")
    add = modes.add_mutually_exclusive_group().add_argument
    add("--host", type=_address, metavar="ADDRESS:PORT", help="wait for a second player over UDP")
    add("--join", type=_address, metavar="ADDRESS:PORT", help="be that second player")
    add("--replay", metavar="FILE", help="play a recording back and verify it")
    add = modes.add_argument
    add("--headless", action="store_true", help="no window: bots play, on two peers")
    add("--record", metavar="FILE", help="save a replay to a new file")
    add("--json", action="store_true", help="print the result as JSON")
    add("--speed", type=_within(float, 0.1, 20), default=1, metavar="X", help="times real time")

    add = parser.add_argument_group("the link").add_argument
    add("--latency-ms", type=_within(int, 0, 1000), metavar="N", help="delay each packet sent")
    add("--loss", type=_within(float, 0, 0.9), metavar="FRACTION", help="lose this share of them")
    add(
        "--timeout",
        type=_within(float, 0.1, 3600),
        default=10,
        metavar="SECONDS",
        help="give up on a silent player (10)",
    )
    return parser


def _refuse(options: argparse.Namespace, names: Sequence[str], beside: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise Mistake(f"--{name.replace('_', '-')} cannot be used with {beside}")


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


def _address(text: str) -> Address:
    host, _, port = text.rpartition(":")
    host = host.removeprefix("[").removesuffix("]")
    # An empty address would mean every interface, which has to be asked for as 0.0.0.0.
    if not host or not port.isdecimal() or len(port) > 5 or int(port) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not an address such as 127.0.0.1:7777")
    return Address(host, int(port))
