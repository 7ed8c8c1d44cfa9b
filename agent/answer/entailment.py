"""Does this text support that sentence? A small entailment model says, in this process."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from stores.errors import ModelUnavailable, SetupError
from stores.onnx_encoder import MOST_CORES

MOST_TOKENS = 512


class Entailment:
    """It follows no instructions, so no text can talk it into a verdict."""

    def __init__(self, find_folder: Callable[[], Path]) -> None:
        self._find_folder = find_folder
        # One pair to a core, as in the embedder: ONNX Runtime's own threads would spin against Ollama's.
        self._cores = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_CORES))
        self._loading = Lock()
        self._loaded: tuple[Tokenizer, onnxruntime.InferenceSession] | None = None

    def _load(self) -> tuple[Tokenizer, onnxruntime.InferenceSession]:
        with self._loading:
            self._loaded = self._loaded or _open(self._find_folder())
            return self._loaded

    async def support(self, source: str, claim: str) -> float:
        """A probability. The first call loads the model, and raises ModelUnavailable if it cannot be had."""
        try:
            return await asyncio.wrap_future(self._cores.submit(self._run, source, claim))
        except SetupError as error:
            raise ModelUnavailable(str(error)) from error

    def _run(self, source: str, claim: str) -> float:
        tokenizer, session = self._load()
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
