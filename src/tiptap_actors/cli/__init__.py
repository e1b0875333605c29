"""This package is the `tiptap-actors` command.

Each subcommand is a module with the functions `add_arguments` and `run`.
"""

import argparse
import errno
import io
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NoReturn

from tiptap_actors import COMPILED, RulesError, SnapshotError
from tiptap_actors.cli import check, diff, init, inspect, ttk
from tiptap_actors.cli.output import TROUBLE, CommandError, as_json, as_text, displayable

_PROGRAM = "tiptap-actors"
_COMMANDS = {"init": init, "check": check, "ttk": ttk, "inspect": inspect, "diff": diff}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    if sys.stdout is None:  # closed by the shell, or run under pythonw
        sys.stdout = io.StringIO()
    try:
        try:
            return _run(_parser().parse_args(argv))
        finally:
            _print([])  # what --help or --version left in the buffer
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except CommandError as error:
        return _complain(str(error), error.status)
    except (RulesError, SnapshotError) as error:
        return _complain(str(error))
    except OSError as error:
        place = "" if error.filename is None else f"{error.filename}: "
        return _complain(f"{place}{error.strerror or error}")
    except MemoryError:
        return _complain("out of memory")


def _run(arguments: argparse.Namespace) -> int:
    answer = _COMMANDS[arguments.command].run(arguments)
    _print(chain(as_json(answer.data), "\n") if arguments.json else as_text(answer.lines))
    if answer.complaint:
        raise CommandError(answer.complaint)
    return int(answer.status)


def _print(pieces: Iterable[str]) -> None:
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, and would report the same failure with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EINVAL:  # how Windows tells of a closed pipe
            raise BrokenPipeError from error
        raise


def _complain(message: str, status: int = TROUBLE) -> int:
    print(displayable(f"{_PROGRAM}: {message}"), file=sys.stderr)
    return status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}; see {self.prog} --help")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(_PROGRAM, description="Work with rule files, snapshots and replays.")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata  # slow to import, and no command needs it

        try:
            number = metadata.version(_PROGRAM)
        except metadata.PackageNotFoundError:
            number = "from source"
        print(f"{_PROGRAM} {number} ({'compiled' if COMPILED else 'uncompiled'})")
        parser.exit()
