"""The vectors of the classifiers' examples, kept beside the model. Embedding them is most of a start-up."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

WORTH_WRITING, MOST_KEPT = 50, 10_000


class ExampleVectors:
    def __init__(self, embed: Callable[[Sequence[str]], NDArray[np.float32]], file: Path | None) -> None:
        """Without a file that can be written, they last as long as the process."""
        self._embed, self._file = embed, file
        self._known: dict[str, NDArray[np.float32]] = {}
        self._adding = Lock()
        if file:
            with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(file) as stored:
                self._known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] for text in texts]
        with self._adding:
            if len(self._known) > MOST_KEPT:
                self._known = {}
            new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
            self._known.update(zip(new, self._embed(list(new.values())), strict=True))
            if self._file and len(new) >= WORTH_WRITING:
                self._write(self._file)
            return np.array([self._known[key] for key in keys])

    def _write(self, file: Path) -> None:
        draft = file.with_suffix(f".{os.getpid()}.npz")
        with suppress(OSError):
            try:
                np.savez(draft, keys=list(self._known), vectors=np.array(list(self._known.values())))
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
