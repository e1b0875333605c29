"""The folder that holds every download and build, and keeps them for the next run."""

import os
import shlex
import shutil
import subprocess
import threading
from collections import defaultdict
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
FOLDER = Path(os.environ.get("TIPTAP_ACTORS_PLATFORMS") or CHECKOUT / ".platforms").resolve()
MINUTES = 30  # a command that takes longer has hung, as an emulated program sometimes does
_locks = defaultdict(threading.Lock)  # jobs run side by side, and share subfolders


def kept(name, make, *arguments):
    """A subfolder filled by `make(path, *arguments)`, anew only if the arguments have changed."""
    path, record = FOLDER / name, FOLDER / f"{name}.made"
    with _locks[name]:
        if not (path.exists() and record.exists() and record.read_text() == repr(arguments)):
            print(f"setting up {name}", flush=True)
            record.unlink(missing_ok=True)
            shutil.rmtree(path, ignore_errors=True)
            path.mkdir(parents=True)
            make(path, *arguments)
            record.write_text(repr(arguments))
    return path


def run(*command, cwd=None, **variables):
    """Give the command's output, which is shown only if it fails or runs out of time."""
    shown = shlex.join(map(str, command))
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60 * MINUTES,
        )
    except subprocess.TimeoutExpired as expired:
        so_far = (expired.stdout or b"") + (expired.stderr or b"")  # bytes, in spite of `text`
        raise SystemExit(
            f"{so_far.decode(errors='replace')}\nstopped after {MINUTES} minutes: {shown}"
        ) from None
    if done.returncode:
        raise SystemExit(f"{done.stdout}{done.stderr}\nfailed: {shown}")
    return done.stdout


def script(path, *command, **variables):
    """Writes a program that runs the command, followed by its own arguments."""
    exports = "".join(f"export {k}={shlex.quote(str(v))}\n" for k, v in variables.items())
    path.write_text(f'#!/bin/sh\n{exports}exec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o755)
    return path
