"""Runs part of the suite on Windows under Wine and on the other processor under qemu, on both
builds, and then freezes games."""

import argparse
import ast
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from platforms.emulation import pythons
from platforms.emulation.folder import CHECKOUT, FOLDER, run

PLATFORMS = {"windows": pythons.windows, "linux": pythons.linux}
JOBS = [f"{name}-{build}" for name in PLATFORMS for build in ("compiled", "uncompiled")]
JOBS += ["frozen", "pyodide"]
PYTEST = "-m", "pytest", "-q", "--tb=short", "--disable-plugin-autoload", "-p", "no:cacheprovider"
PORTABLE = [f"tests/platforms/test_portable_{each}.py" for each in ("scalars", "vectors")]
TESTS = [*PORTABLE, "tests/arena/test_udp.py", "tests/cli/test_manual.py", "tests/net/test_udp.py"]
DEMO = "-m", "tiptap_actors.examples.arena2d", "--headless", "--json", "--seed", "1"
DEMO += "--ticks", "600", "--latency-ms", "80", "--loss", "0.05"
COMMAND = "-m", "tiptap_actors", "inspect", "tests/golden/roster_v2.bin", "--json"


def output(*command, **variables):
    """What it prints. A failure ends the job."""
    return run(*command, cwd=CHECKOUT, **variables)


def golden_tests():
    """Those with "golden" in their file's name or in their own text, less the fuzzers."""
    for path in sorted(CHECKOUT.glob("tests/**/test_*.py")):
        file = path.relative_to(CHECKOUT)
        if "golden" in file.name:
            yield str(file)
        elif "fuzz" not in file.parts:
            for node in ast.parse(path.read_bytes()).body:
                is_test = getattr(node, "name", "").startswith("test_")
                if is_test and "golden" in ast.unparse(node).lower():
                    yield f"{file}::{node.name}"


def same(what, ours, theirs):
    if ours != theirs:
        raise SystemExit(f"{what} gives {theirs}\nwhere this machine gives {ours}")
    return "the same as here"


def checksum(python):
    return re.search(r'"checksum": (\S+)', output(python, *DEMO))[1]


def last_line(*command, **variables):
    return output(*command, **variables).splitlines()[-1]


def steps(job, golden):
    """Runs each in turn, and gives its name and result."""
    here = sys.executable
    if job == "frozen":
        checks = sorted(CHECKOUT.glob("tests/platforms/frozen/check_*.py"))
        yield "PyInstaller and Nuitka", last_line(here, *PYTEST, *checks)
        return
    if job == "pyodide":
        tests = *golden, *PORTABLE, "-p", "platforms.emulation.no_processes"
        yield "tests", last_line(pythons.pyodide(), *PYTEST, *tests)
        return
    name, build = job.split("-")
    python = PLATFORMS[name](build)
    is_compiled = last_line(python, "-c", "import tiptap_actors as t; print(t.COMPILED)")
    if is_compiled != str(build == "compiled"):
        raise SystemExit(f"COMPILED is {is_compiled}")
    yield "set-up", "done"
    yield "the command", same("it", output(here, *COMMAND), output(python, *COMMAND))
    yield "the demo's checksum", same("it", checksum(here), checksum(python))
    yield "tests", last_line(python, *PYTEST, *golden, *TESTS)
    match = "tests/platforms/test_dogfight.py", "-k", "agree"
    yield (
        "a match with a guest here",
        last_line(here, *PYTEST, *match, TIPTAP_ACTORS_HOSTS_PYTHON=python),
    )


def passes(job, golden):
    began = time.monotonic()
    try:
        for step, result in steps(job, golden):
            print(f"{job}, {time.monotonic() - began:.0f} s: {step}: {result}", flush=True)
    except SystemExit as failure:
        print(f"{job} FAILED\n{failure}", flush=True)
        return False
    return True


def main():
    parser = argparse.ArgumentParser(prog="make test-platforms", description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; by default all")
    jobs = parser.parse_args().jobs or JOBS
    if unknown := set(jobs) - set(JOBS):
        parser.error(f"no job {min(unknown)!r}; choose from {', '.join(JOBS)}")
    FOLDER.mkdir(parents=True, exist_ok=True)
    golden = list(golden_tests())
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        results = list(threads.map(lambda job: passes(job, golden), jobs))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
