"""The `init` subcommand writes an example rule file to start from."""

import argparse

from tiptap_actors import _files
from tiptap_actors.cli.shared import options
from tiptap_actors.cli.shared.answer import Answer, CommandError
from tiptap_actors.examples import RULE_FILES

SUMMARY = "write an example rule file, never overwriting"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help=f"one of {', '.join(RULE_FILES)}")
    parser.add_argument("-o", "--output", metavar="FILE", help="where (default: NAME.toml)")


def run(arguments: argparse.Namespace) -> Answer:
    """Copy the named example to a new file. Raise CommandError if that file exists."""
    given_name = arguments.name.removesuffix(".toml")
    name = options.require_known_name(given_name, list(RULE_FILES), "NAME")
    path = f"{name}.toml" if arguments.output is None else arguments.output

    try:
        _files.create(path, RULE_FILES[name].read_bytes())
    except FileExistsError:
        raise CommandError(f"{path} already exists; name another file with --output") from None
    return Answer(data={"name": name, "file": path}, lines=[f"Wrote {path}"])
