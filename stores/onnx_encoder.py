"""A sentence-transformers model in this process."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from tokenizers import Tokenizer

from stores.embeddings import Vectors

MOST_CORES = 8  # a container sees all of its node's
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
POOLINGS = {"cls": PoolingType.CLS, "lasttoken": PoolingType.LAST_TOKEN}


class OnnxEncoder:
    def __init__(self, folder: Path, *, is_raw: bool = False) -> None:
        """The folder has onnx/model.onnx and its tokenizer. Raw means mean pooling and no prefixes."""
        pooling, prompts = ({} if is_raw else _settings(folder / name) for name in (POOLING, PROMPTS))
        prefixes = prompts.get("prompts") or {}
        self.query_prefix: str = prefixes.get("query") or ""
        self.passage_prefix: str = prefixes.get("document") or prefixes.get("passage") or ""
        # One text to a core. Batches only add padding, and ONNX Runtime's own threads spin while they wait.
        self._model = TextEmbedding(
            _registered(_pooling(pooling)), specific_model_path=str(folder), cache_dir=str(folder), threads=1
        )
        self._cores = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_CORES))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A lone text is a customer's, and does not queue behind a document."""
        return np.array(list((self._cores.map if len(texts) > 1 else map)(self._vector, texts)))

    def _vector(self, text: str) -> Vectors:
        [vector] = self._model.embed([text])
        return vector.astype(np.float32)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))


def _settings(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text("utf-8"))) if path.exists() else {}


def _pooling(settings: dict[str, Any]) -> PoolingType:
    chosen = " ".join(
        [str(settings.get("pooling_mode")), *(name for name, on in settings.items() if on is True)]
    )
    return next((kind for name, kind in POOLINGS.items() if name in chosen), PoolingType.MEAN)


@cache
def _registered(pooling: PoolingType) -> str:
    """fastembed loads only registered names, and takes the rest from the folder."""
    name = f"frontdesk/{pooling.value}"
    TextEmbedding.add_custom_model(name, pooling, True, ModelSource(hf=name), dim=1)
    return name
