"""Room on the data folder's disk. What is large is refused first, so that conversations go on for longest."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stores.errors import DiskFull

MEGABYTE = 2**20
KEPT_FREE = 64 * MEGABYTE  # for messages. It is also more than any one write to the index takes.
SPARE = 32 * MEGABYTE  # a few thousand turns
POLL_SECONDS = 0.25


def check_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free - size < KEPT_FREE:
        raise DiskFull


@contextmanager
def keeping_a_spare(folder: Path) -> Iterator[None]:
    """Holds a file, and deletes it when something else has filled the disk."""
    spare, stop = folder / "spare", threading.Event()

    def watch() -> None:
        while True:
            with suppress(OSError):
                free = shutil.disk_usage(folder).free
                if free < SPARE / 4:
                    spare.unlink(missing_ok=True)
                elif free > KEPT_FREE + 2 * SPARE and not spare.exists():
                    spare.write_bytes(bytes(SPARE))
            if stop.wait(POLL_SECONDS):
                return

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()
        spare.unlink(missing_ok=True)
