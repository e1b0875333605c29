"""Each function here unpacks packages into a folder, and installs nothing on the machine."""

import shutil
import sys
import tempfile
from pathlib import Path

from platforms.emulation.folder import FOLDER, kept, run

RELEASE = "trixie"  # its qemu is linked statically, so it runs on any other release
KEYS = "/usr/share/keyrings/debian-archive-keyring.gpg"


def _apt(index, architecture, *arguments, cwd=None):
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "Dir::Cache": index,
        "Dir::Etc::SourceList": index / "sources.list",
        "Dir::Etc::SourceParts": "/dev/null",
        "Dir::State::Lists": index / "lists",
        "Dir::State::Status": "/dev/null",
    }
    run("apt-get", *(f"-o{key}={value}" for key, value in settings.items()), *arguments, cwd=cwd)


def _debian_index(path, architecture):
    """Reads it from the first mirror that this machine's own apt uses."""
    sources = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)")
    mirror = next(each for each in sources.split() if each.endswith("/debian/"))
    (path / "sources.list").write_text(f"deb [signed-by={KEYS}] {mirror} {RELEASE} main\n")
    (path / "lists").mkdir()
    _apt(path, architecture, "update", "--error-on=any")


def debian_packages(path, architecture, *names):
    """Leaves out what they depend on."""
    index = kept(f"index-{architecture}", _debian_index, architecture)
    with tempfile.TemporaryDirectory() as downloads:
        _apt(index, architecture, "download", *names, cwd=downloads)
        for package in Path(downloads).iterdir():
            run("dpkg-deb", "--extract", package, path)


def cpython(path, platform, version):
    if not shutil.which("micromamba"):
        raise SystemExit("this needs micromamba, to fetch Python for other platforms")
    path.rmdir()
    run(
        *("micromamba", "create", "--yes", "--no-pyc", "--root-prefix", FOLDER / "micromamba"),
        *("--prefix", path, "--platform", platform, "-c", "conda-forge", f"python={version}"),
        CONDA_OVERRIDE_GLIBC="2.41",
        CONDA_OVERRIDE_WIN="10",
    )


def wheels(path, *arguments):
    options = "--no-compile", "--only-binary=:all:", "--target", path
    run(sys.executable, "-m", "pip", "install", *options, *arguments)
