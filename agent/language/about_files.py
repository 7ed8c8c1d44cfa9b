"""Whether a customer who has attached a file is asking about it."""

import tomllib
from functools import lru_cache
from pathlib import Path

from agent.language.classifier import Classifier
from stores.embeddings import Embedder
from stores.text import sentences

WORDING = 0.3
LAST_SENTENCES = 3
EXAMPLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def is_about_a_file(embedder: Embedder, message: str) -> bool:
    return any(_trained(embedder).best(each)[0] == "file" for each in sentences(message)[-LAST_SENTENCES:])


@lru_cache(maxsize=2)
def _trained(embedder: Embedder) -> Classifier:
    return Classifier(embedder, EXAMPLES, wording=WORDING)
