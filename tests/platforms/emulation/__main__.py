"""Runs part of the suite on Windows under Wine and on the other processor under qemu, on both
builds. It also installs the package where there is no compiler, and freezes games."""

import argparse
import ast
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from platforms.emulation import pythons
from platforms.emulation.folder import CHECKOUT, FOLDER, run

HERE = sys.executable
PLATFORMS = {"windows": pythons.windows, "linux": pythons.linux, "native": pythons.native}
JOBS = ["windows-compiled", "windows-uncompiled", "linux-compiled", "linux-uncompiled"]
JOBS += ["native-zig", "frozen", "pyodide"]
PYTEST = "-m", "pytest", "-q", "--tb=short", "--disable-plugin-autoload", "-p", "no:cacheprovider"
PORTABLE = [f"tests/portable/test_portable_{each}.py" for each in ("scalars", "vectors")]
TESTS = [
    *PORTABLE,
    "tests/examples/arena2d/test_udp.py",
    "tests/cli/test_manual.py",
    "tests/net/transport/test_udp.py",
]
MATCH = "tests/platforms/test_dogfight.py::test_a_host_and_a_guest_agree_on_every_tick"
DEMO = "-m", "tiptap_actors.examples.arena2d", "--headless", "--json", "--seed", "1"
DEMO += "--ticks", "300", "--latency-ms", "80", "--loss", "0.05"
COMMAND = "-m", "tiptap_actors", "inspect", "tests/golden/roster_v2.bin", "--json"


def golden_tests():
    """Files with "golden" or "platforms" in their name, and tests with "golden" in their text."""
    for path in sorted(CHECKOUT.glob("tests/**/test_*.py")):
        file = path.relative_to(CHECKOUT)
        if "golden" in file.name or "platforms" in file.name:
            yield file, file.name
        elif "fuzz" not in file.parts:
            for node in ast.parse(path.read_bytes()).body:
                is_test = getattr(node, "name", "").startswith("test_")
                if is_test and "golden" in ast.unparse(node).lower():
                    yield file, node.name


def golden_tests_and(files):
    """As pytest's arguments. An id in a file that skips itself would be an error, so it uses -k."""
    chosen = [*golden_tests(), *((Path(each), Path(each).name) for each in files)]
    paths, names = (list(dict.fromkeys(each)) for each in zip(*chosen, strict=True))
    return [*paths, "-k", " or ".join(names), "--continue-on-collection-errors"]


def output(*command, **variables):
    return run(*command, cwd=CHECKOUT, **variables)


def pytest(python, *arguments, **variables):
    return output(python, *PYTEST, *arguments, **variables).splitlines()[-1]


def same_as_here(python, command, pattern):
    """What the pattern matches in the command's output."""
    ours, theirs = (re.search(pattern, output(each, *command))[0] for each in (HERE, python))
    if ours != theirs:
        raise SystemExit(f"it gives {theirs}\nwhere this machine gives {ours}")
    return "the same as here"


def checks(job):
    """Sets the job up, and gives its checks by name. Each returns its result, or exits."""
    if job == "frozen":
        files = sorted(CHECKOUT.glob("tests/platforms/frozen/check_*.py"))
        return {"PyInstaller and Nuitka": partial(pytest, HERE, *files)}
    if job == "pyodide":
        tests = *golden_tests_and(PORTABLE), "-p", "platforms.emulation.no_processes"
        return {"tests": partial(pytest, pythons.pyodide(), *tests)}
    name, build = job.split("-")
    python = PLATFORMS[name](build)
    is_compiled = build != "uncompiled"
    output(python, "-c", f"import tiptap_actors as t; assert t.COMPILED is {is_compiled}")
    return {
        "a match with a guest here": partial(pytest, HERE, MATCH, TIPTAP_ACTORS_HOST=python),
        "tests": partial(pytest, python, *golden_tests_and(TESTS)),
        "the command": partial(same_as_here, python, COMMAND, r"(?s).+"),
        "the demo's checksum": partial(same_as_here, python, DEMO, r'"checksum": \S+'),
    }


def passes(job):
    """A failed check does not stop the others."""
    began, failed = time.monotonic(), []

    def attempt(name, action):
        try:
            return action()
        except SystemExit as failure:
            failed.append(name)
            print(f"{job}: {name} FAILED\n{failure}", flush=True)

    for name, check in (attempt("the set-up", partial(checks, job)) or {}).items():
        if result := attempt(name, check):
            print(f"{job}, {time.monotonic() - began:.0f} s: {name}: {result}", flush=True)
    return not failed


def main():
    parser = argparse.ArgumentParser(prog="make test-platforms", description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default all")
    jobs = parser.parse_args().jobs or JOBS
    if unknown := set(jobs) - set(JOBS):
        parser.error(f"no job {min(unknown)!r}; choose from {', '.join(JOBS)}")
    FOLDER.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        results = list(threads.map(passes, jobs))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
