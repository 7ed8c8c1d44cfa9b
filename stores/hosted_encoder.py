"""Any embedding model that LiteLLM can reach."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from stores.embeddings import Vectors
from stores.errors import IndexUnavailable

BATCH = 64


class HostedEncoder:
    query_prefix = passage_prefix = ""

    def __init__(self, model: str, api_base: str | None, api_key: str | None) -> None:
        import litellm  # takes seconds, so only those who use it pay

        self._litellm: Any = litellm
        if model.startswith("openai/") and api_base and not (api_key or os.environ.get("OPENAI_API_KEY")):
            api_key = "unused"  # the client insists on one, though local servers do not
        self._route = {"model": model, "api_base": api_base, "api_key": api_key}

    def encode(self, texts: Sequence[str]) -> Vectors:
        rows = []
        for start in range(0, len(texts), BATCH):
            try:
                reply = self._litellm.embedding(
                    input=list(texts[start : start + BATCH]), timeout=60, **self._route
                )
            except Exception as error:  # providers fail in more ways than LiteLLM maps
                raise IndexUnavailable(
                    f"The embedding model {self._route['model']} failed ({type(error).__name__})."
                ) from error
            rows += [item["embedding"] for item in reply.data]
        vectors = np.array(rows, dtype=np.float32)
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
        return vectors

    def count_tokens(self, text: str) -> int:
        return int(self._litellm.token_counter(text=text))
