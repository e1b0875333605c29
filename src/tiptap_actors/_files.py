"""Reads and writes whole files of the stored formats."""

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
            chunk = file.read(1 << 20)
        return data.getvalue()


def write(path: str | os.PathLike[str], data: bytes) -> None:
    """Atomic: a crash or a full disk leaves the old file, never half of the new one."""
    _check_size(len(data))
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "Not a regular file", os.fspath(path))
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


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise SnapshotError(f"the file has {size} bytes; the limit is {MAX_FILE_BYTES}")
