"""The `tiptap-actors` command, which works with rule files, snapshots and replays.

A subcommand is a module in `commands/` that has three things:

- `SUMMARY` is its line in `--help`.
- `add_arguments(parser)` declares its options. Every subcommand gets `--json` as well.
- `run(arguments)` does the work and returns an `Answer`. It prints nothing.

An `Answer` holds the result in two forms. Its `data` is a dictionary, which `main` prints as JSON
if `--json` was given. Its `lines` are the text that `main` prints otherwise. Most subcommands build
the dictionary first, and make the lines from it in a generator that runs only if text is wanted.
So to show one more fact, add a key to the data and then a line or a column that reads that key.
`check` is the exception: its text is a summary, which it makes from the rules themselves.

To fail, a subcommand raises `CommandError`, or lets a `RulesError`, `SnapshotError` or `OSError`
pass. `main` turns each of those into one line on stderr and an exit status.

To add a subcommand, write its module, and list it in `_COMMANDS` below. Describe it in the
docstring of `commands/__init__.py` and in docs/cli.md. `commands/init.py` is the shortest one to
copy.

In reading order, the package holds:

- This module, which parses the command line, runs the subcommand, prints and reports errors.
- `commands/`, which has the subcommands, and the modules that serve only one of them.
- `shared/`, which has what several subcommands use: options, tables, JSON and the opening of files.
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
from tiptap_actors.cli.commands import check, diff, init, inspect, ttk
from tiptap_actors.cli.shared.answer import (
    EXIT_ERROR,
    EXIT_INTERRUPTED,
    EXIT_PIPE_CLOSED,
    Answer,
    CommandError,
)
from tiptap_actors.cli.shared.json_stream import stream_json
from tiptap_actors.cli.shared.text import escape_for_terminal, stream_text

_PROGRAM = "tiptap-actors"
_COMMANDS = {"init": init, "check": check, "ttk": ttk, "inspect": inspect, "diff": diff}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    if sys.stdout is None:  # The shell closed it, or the program runs under pythonw.
        sys.stdout = io.StringIO()

    try:
        try:
            arguments = _build_parser().parse_args(argv)
            return _run_subcommand(arguments)
        finally:
            # --help and --version raise SystemExit with their text still in the buffer. Flush it
            # here, where a closed pipe is handled.
            _write_and_flush([])
    except BrokenPipeError:
        return EXIT_PIPE_CLOSED
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except CommandError as error:
        return _report_error(str(error), error.status)
    except (RulesError, SnapshotError) as error:
        return _report_error(str(error))
    except OSError as error:
        prefix = "" if error.filename is None else f"{error.filename}: "
        return _report_error(f"{prefix}{error.strerror or error}")
    except MemoryError:
        return _report_error("out of memory")


def _run_subcommand(arguments: argparse.Namespace) -> int:
    """Run the chosen subcommand, print its answer as JSON or text, and return its exit status."""
    answer: Answer = _COMMANDS[arguments.command].run(arguments)

    if arguments.json:
        _write_and_flush(chain(stream_json(answer.data), ["\n"]))
    else:
        _write_and_flush(stream_text(answer.lines))

    if answer.error:
        raise CommandError(answer.error)
    return answer.status


def _write_and_flush(pieces: Iterable[str]) -> None:
    """Write text to stdout. Raise BrokenPipeError, on every platform, if the reader has gone."""
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, and would report the same failure with a traceback.
        # Pointing stdout at the null device lets that last flush succeed.
        null_device = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null_device, sys.stdout.fileno())
        if error.errno == errno.EINVAL:  # This is how Windows reports a closed pipe.
            raise BrokenPipeError from error
        raise


def _report_error(message: str, status: int = EXIT_ERROR) -> int:
    """Print the message as one line on stderr, and return the status to exit with."""
    print(escape_for_terminal(f"{_PROGRAM}: {message}"), file=sys.stderr)
    return status


def _build_parser() -> argparse.ArgumentParser:
    parser = _Parser(_PROGRAM, description="Work with rule files, snapshots and replays.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")

    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        subparser = subparsers.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(subparser)
        subparser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


class _Parser(argparse.ArgumentParser):
    """A parser that reports a bad option in one line, like any other error, without the usage."""

    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}; see {self.prog} --help")


class _ShowVersion(argparse.Action):
    """The action of `--version`. Unlike argparse's own, it looks the version up only if asked."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib import metadata  # This is slow to import, and no subcommand needs it.

        try:
            version = metadata.version(_PROGRAM)
        except metadata.PackageNotFoundError:
            version = "from source"
        build = "compiled" if COMPILED else "uncompiled"
        print(f"{_PROGRAM} {version} ({build})")
        parser.exit()
