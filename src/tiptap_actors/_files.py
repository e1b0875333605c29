"""This module reads and writes whole files, within a limit on their size."""

import contextlib
import errno
import io
import os
from pathlib import Path

from tiptap_actors import _container
from tiptap_actors.errors import SnapshotError

MAX_FILE_BYTES = 4 << 30
_CHUNK_BYTES = 1 << 16


def read(path: str | os.PathLike[str], *magics: bytes) -> bytes:
    """Return the contents of a file that starts with one of `magics`.

    Raise SnapshotError for any other file, before reading the rest, and for one that is too large.
    """
    with Path(path).open("rb") as file:
        chunk = file.read(_container.MAGIC_BYTES)
        _container.check_magic(chunk, *magics)
        _check_size(os.fstat(file.fileno()).st_size)

        # A pipe has no size to check beforehand, so check as the data comes too.
        data = io.BytesIO()
        while chunk:
            data.write(chunk)
            _check_size(data.tell())
            chunk = file.read(_CHUNK_BYTES)
        return data.getvalue()


def write(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file atomically: a crash or a full disk leaves the old file, not half a new one.

    The data goes to a draft in the same folder, which takes the old file's permissions and then its
    name.
    """
    _check_size(len(data))
    _check_writable(os.fspath(path))

    target = Path(os.path.realpath(path))  # so that a symbolic link stays one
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
        # Name the caller's path, and not the draft.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def create(path: str, data: bytes) -> None:
    """Write a new file, and raise FileExistsError if there is one already.

    A failure removes the unfinished file, which would otherwise block a retry.
    """
    file = open(path, "xb")  # noqa: SIM115 (it is closed inside the `try`, as that can fail too)
    try:
        with file:
            file.write(data)
    except BaseException as error:
        os.unlink(path)
        if isinstance(error, OSError):
            error.filename = path
        raise


def _check_writable(path: str) -> None:
    """Raise what `open(path, "wb")` would, without changing the file.

    `write` needs this because a rename would replace even a read-only file, or a device.
    """
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise OSError(errno.EINVAL, "Not a regular file", path)

    folder, name = os.path.split(path)
    if name and os.path.isdir(folder or os.curdir):
        # Open any existing file without emptying it. It is fine if there is none yet.
        with contextlib.suppress(FileNotFoundError):
            os.close(os.open(path, os.O_WRONLY))
    else:
        open(path, "ab").close()  # no file can be made there, so this raises the reason


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SnapshotError(f"the file has {size} bytes; the limit is {MAX_FILE_BYTES}")
