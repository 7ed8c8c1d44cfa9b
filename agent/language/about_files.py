"""Whether a customer who has attached a file is asking about it."""

from pathlib import Path

from agent.language.classifier import trained_on
from stores.embeddings import Embedder
from stores.text import sentences

WORDING = 0.3
LAST_SENTENCES = 3
EXAMPLES = Path(__file__).with_suffix(".toml")


def is_about_a_file(embedder: Embedder, message: str) -> bool:
    return any(
        trained_on(EXAMPLES, embedder, WORDING).best(each)[0] == "file"
        for each in sentences(message)[-LAST_SENTENCES:]
    )
