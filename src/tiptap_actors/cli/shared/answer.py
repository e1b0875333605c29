"""How a subcommand ends: it returns an `Answer` or raises a `CommandError`.

Scripts depend on the exit statuses, which docs/cli.md lists.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

EXIT_OK = 0
EXIT_NO = 1  # The command worked and the answer is no: the rules are invalid, or the files differ.
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130  # A shell reports this for SIGINT.
EXIT_PIPE_CLOSED = 141  # A shell reports this for SIGPIPE.


class Answer(NamedTuple):
    """A subcommand's result, in both of the forms in which it can be printed."""

    data: dict[str, Any]
    """What is printed, as JSON, with `--json`."""
    lines: Iterable[str]
    """What is printed without `--json`. The lines have no endings and are not yet escaped."""
    status: int = EXIT_OK
    error: str = ""
    """For an incomplete result, a message that follows it on stderr and forces `EXIT_ERROR`."""


class CommandError(Exception):
    """An error that ends the command with one line on stderr, and with the exit status `status`."""

    def __init__(self, message: str, status: int = EXIT_ERROR) -> None:
        super().__init__(message)
        self.status = status
