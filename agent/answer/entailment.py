"""Does this text support that sentence? A small entailment model says, in this process."""

import asyncio
import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock
from time import monotonic

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from stores.errors import ModelUnavailable, SetupError
from stores.onnx_encoder import MOST_CORES

log = logging.getLogger(__name__)

MOST_TOKENS = 512
PATIENCE_SECONDS = 20  # for one verdict, the wait for a free core included
RETRY_SECONDS = 300  # after the model could not be loaded


class Entailment:
    """It follows no instructions, so no text can talk it into a verdict."""

    def __init__(self, find_folder: Callable[[], Path]) -> None:
        self._find_folder = find_folder
        # One pair to a core, as in the embedder: ONNX Runtime's own threads would spin against Ollama's.
        self._cores = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_CORES))
        self._loading = Lock()
        self._loaded: tuple[Tokenizer, onnxruntime.InferenceSession] | None = None
        self._retry_at = 0.0

    def load(self) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
        with self._loading:
            if self._loaded is None and monotonic() >= self._retry_at:
                try:
                    self._loaded = _open(self._find_folder())
                except SetupError as error:
                    log.warning("%s Until then, the chat model judges every sentence.", error)
                    self._retry_at = monotonic() + RETRY_SECONDS
            if self._loaded is None:
                raise ModelUnavailable("The judge's model could not be loaded; the log says why.")
            return self._loaded

    async def support(self, source: str, claim: str) -> float:
        """A probability. Raises ModelUnavailable if there is none in time."""
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await asyncio.wrap_future(self._cores.submit(self._run, source, claim))
        except TimeoutError as error:
            raise ModelUnavailable("The judge gave no verdict in time.") from error

    def _run(self, source: str, claim: str) -> float:
        tokenizer, session = self.load()
        ids = np.array([tokenizer.encode(source, claim).ids])
        [[logits]] = session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
        return float(np.exp(logits[0]) / np.exp(logits).sum())


def _open(folder: Path) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # it would keep the memory of the longest pair, for each core
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    except Exception as error:  # neither library has an error class of its own
        raise SetupError(f"The judge in {folder} is damaged; delete that folder.") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    return tokenizer, session
