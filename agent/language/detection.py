"""Which language a text is in, as an ISO 639-1 code."""

import tomllib
from functools import cache
from pathlib import Path

from py3langid.langid import MODEL_FILE, LanguageIdentifier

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
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(NAMES)  # or closely related languages would lower each score
    return identifier
