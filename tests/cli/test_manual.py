"""Runs the sessions in docs/cli.md, after its Python blocks, and compares their output."""

import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def test_the_sessions_show_real_output(cli):
    exec("".join(blocks("python")), {})
    commands = re.split(r"^\$ tiptap-actors ", "".join(blocks("console")), flags=re.MULTILINE)[1:]
    assert len(commands) == PAGE.count("\n$ ") > 0
    for command in commands:
        line, _, shown = command.partition("\n")
        _, out, err = cli(*shlex.split(line))
        assert out + err == shown, line
