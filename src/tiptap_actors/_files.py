"""This module reads and writes whole files, within a limit on their size."""

import contextlib
import errno
import io
import os
from pathlib import Path

from tiptap_actors import _container
from tiptap_actors.errors import SnapshotError

MAX_FILE_BYTES = 4 << 30


def read(path: str | os.PathLike[str], *magics: bytes) -> bytes:
    """A file that starts with one of `magics`. Any other is refused before it is read."""
    with Path(path).open("rb") as file:
        chunk = file.read(8)
        _container.check_magic(chunk, *magics)
        _check_size(os.fstat(file.fileno()).st_size)
        data = io.BytesIO()
        while chunk:  # a pipe has no size to check beforehand
            data.write(chunk)
            _check_size(data.tell())
            chunk = file.read(1 << 16)
        return data.getvalue()


def write(path: str | os.PathLike[str], data: bytes) -> None:
    """Atomic: a crash or a full disk leaves the old file, never half of the new one."""
    _check_size(len(data))
    _check_writable(os.fspath(path))
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def create(path: str, data: bytes) -> None:
    """A new file, never over an old one. A failure leaves none, which would block a retry."""
    file = open(path, "xb")  # noqa: SIM115 (closing can fail too)
    try:
        with file:
            file.write(data)
    except BaseException as error:
        os.unlink(path)
        if isinstance(error, OSError):
            error.filename = path
        raise


def _check_writable(path: str) -> None:
    """Raises what `open(path, "wb")` would. A rename alone would replace a read-only file."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    folder, name = os.path.split(path)
    if name and os.path.isdir(folder or os.curdir):
        with contextlib.suppress(FileNotFoundError):
            os.close(os.open(path, os.O_WRONLY))
    else:
        open(path, "ab").close()  # no file can be made there, and this says why


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SnapshotError(f"the file has {size} bytes; the limit is {MAX_FILE_BYTES}")
