"""Which language a text is in, as an ISO 639-1 code."""

import io
import lzma
import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

ENGLISH = "en"
NAMES: dict[str, str] = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
SURE = 0.6


def language_of(text: str) -> str | None:
    """None if it is uncertain, as it usually is for a word or two."""
    language, chance = likeliest_language(text)
    return language if chance >= SURE else None


def likeliest_language(text: str) -> tuple[str, float]:
    language, chance = _identifier().classify(text[:1000].lower())
    return str(language), float(chance)


@cache
def _identifier() -> LanguageIdentifier:
    """Its own loader unpacks onto a disk that may be full, and keeps the weights of every language."""
    with np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))) as model:
        # Closely related languages would lower each score.
        ours = np.isin(model["classes"], list(NAMES))
        return LanguageIdentifier(
            model["ptc"][:, ours],
            model["pc"][ours],
            model["classes"][ours].tolist(),
            memoryview(model["nextmove"]),
            memoryview(model["out_feat"]),
            norm_probs=True,
            tk_row=model["nextmove_row"].tolist(),
        )
