"""`--record`: a replay that is saved as the match goes, so that a crash loses little of it."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from tiptap_actors.rollback import Timeline

from . import StartError

SAVE_EVERY_SECONDS = 5


class Recording:
    """The file that a match is recorded to. It appears with the first save.

    Each save replaces the file with the whole replay so far. The constructor and the first save
    raise StartError if the path is taken or its folder cannot be written to.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._saved_at: float | None = None  # by `time.monotonic`; None before the first save
        # Waiting for the disk would cost frames. With one thread, the saves stay in order.
        self._writer = ThreadPoolExecutor(1)
        self._check_path()

    def save_if_due(self, timeline: Timeline) -> None:
        """Save at the first call, and from then on in the background every few seconds."""
        if self._saved_at is None:
            self.save(timeline)
        elif time.monotonic() - self._saved_at >= SAVE_EVERY_SECONDS:
            self._saved_at = time.monotonic()
            # A failure here need not end the match. If its cause lasts, the final save reports it.
            self._writer.submit(timeline.replay().save, self._path)

    def save(self, timeline: Timeline) -> None:
        """Save the replay so far, and wait until it is written. Raises OSError if that fails."""
        if self._saved_at is None:
            self._check_path()  # again, since a host may have waited long for its guests
        self._saved_at = time.monotonic()
        writing = self._writer.submit(timeline.replay().save, self._path)
        writing.result()

    def _check_path(self) -> None:
        """Raise StartError unless the file can be created without replacing anybody's work."""
        if os.path.lexists(self._path or "."):
            raise StartError(f"cannot record to {self._path}: File exists")
        folder = os.path.dirname(self._path) or "."
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise StartError(f"cannot record to {self._path}: {error.strerror}") from None
