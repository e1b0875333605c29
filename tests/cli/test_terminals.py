"""What reaches a terminal or a pipe."""

import contextlib
import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from roster.support.games import GOLDEN, HEALTH

import tiptap_actors
from tiptap_actors import COMPILED
from tiptap_actors.cli.commands import ttk_simulation
from tiptap_actors.rollback import State

EVERY_KEY = GOLDEN / "every_key.toml"
SOURCE = str(Path(tiptap_actors.__file__).resolve().parents[1])
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and file names")


def process(*arguments, stdout=subprocess.PIPE, **environment):
    return subprocess.run(
        [sys.executable, "-m", "tiptap_actors", *arguments],
        env=os.environ | {"PYTHONPATH": SOURCE} | environment,
        stdout=stdout,
        stderr=subprocess.PIPE,
    )


@pytest.mark.parametrize("line", ["check shields.toml", "inspect state", "inspect replay"])
def test_a_narrow_terminal_gets_every_value_within_its_width(cli, saved, monkeypatch, line):
    def widest_row(text):
        return max(len(row) for row in text.splitlines() if "  " in row)

    cli("init", "shields")
    monkeypatch.setenv("COLUMNS", "44")
    piped = cli(*line.split()).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = cli(*line.split()).out
    assert set(narrow.split()) == set(piped.split())
    assert widest_row(narrow) <= 44 < widest_row(piped)


def test_names_are_shown_as_typed_and_wide_letters_line_up(cli):
    names = "[bold]x[/bold]", "{kind} %s", ":smile:", "戦車"
    Path("{a}.toml").write_text(HEALTH + "".join(f'[kinds."{n}"]\n' for n in names), "utf-8")
    assert cli("ttk", "{a}.toml", "--amount", 100).out.splitlines()[-4:] == [
        ":smile:         default     1      0    0.000",
        "[bold]x[/bold]  default     1      0    0.000",
        "{kind} %s       default     1      0    0.000",
        "戦車            default     1      0    0.000",
    ]
    assert cli("check", "{a}.toml").out.startswith("{a}.toml is valid")


@posix_only
def test_nothing_from_a_user_can_steer_the_terminal(cli):
    name, escaped = "a\x1b[2J\n\u202e", r"a\x1b[2J\n\u202e"
    Path("plain").write_bytes(State(text=np.zeros(1, [("x", "U9")])).snapshot())
    Path(name).write_bytes(State(text=np.array([(name,)], [(name, "U9")])).snapshot())
    for arguments in [
        ("inspect", name),
        ("diff", "plain", name),
        ("check", name),
        ("check", name + "missing"),
        ("init", "doom", "-o", name + "new"),
        ("init", "doom", name),
    ]:
        _, out, err = cli(*arguments)
        assert escaped in out + err
        assert (out + err).replace("\n", "").isprintable()
    assert cli.json("inspect", name)["file"] == name


def test_a_terminal_without_a_letter_gets_its_escape():
    result = process("check", EVERY_KEY, PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stderr) == (0, b"")
    assert rb"\xe9nergie   40" in result.stdout
    assert b"shield       70" in result.stdout


@posix_only
def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = process("check", EVERY_KEY, stdout=pipe)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize("arguments", [("check", EVERY_KEY), ("--version",)])
def test_so_does_the_error_that_windows_gives_for_a_closed_pipe(cli, arguments):
    class WindowsPipe(io.FileIO):
        errors_left = 1

        def write(self, data):
            if self.errors_left:
                self.errors_left -= 1
                raise OSError(errno.EINVAL, "Invalid argument")
            return super().write(data)

    pipe = io.TextIOWrapper(io.BufferedWriter(WindowsPipe("pipe", "w")), "utf-8")
    with pipe, contextlib.redirect_stdout(pipe):
        assert cli(*arguments) == (141, "", "")


@posix_only
def test_an_init_that_cannot_write_leaves_no_file_to_block_the_retry(cli):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        refusal = cli.refusal("init", "doom")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (refusal, os.listdir()) == ("tiptap-actors: doom.toml: File too large\n", [])
    assert cli("init", "doom").status == 0


def test_a_closed_stdout_still_gives_the_exit_status(cli):
    with contextlib.redirect_stdout(None):
        assert cli("check", EVERY_KEY) == (0, "", "")


def test_an_interrupt_ends_the_command_quietly(cli, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(ttk_simulation, "find_outcomes", interrupted)
    assert cli("ttk", EVERY_KEY, "--amount", 1) == (130, "", "")


@pytest.mark.parametrize("command", ["init", "check", "ttk", "inspect", "diff"])
def test_each_command_has_help(cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert capsys.readouterr().out.startswith(f"usage: tiptap-actors {command} ")


def test_version_names_the_build(cli, capsys):
    with pytest.raises(SystemExit) as stopped:
        cli("--version")
    out, build = capsys.readouterr().out, "compiled" if COMPILED else "uncompiled"
    assert stopped.value.code == 0
    assert out.startswith("tiptap-actors ") and out.endswith(f" ({build})\n")
