"""Which correction a question gets, and when a correction that the search found would mislead."""

from collections.abc import Sequence

from agent.corrections.likeness import telling_words
from agent.corrections.published import OWN_WORDING, Candidate, Correction, Published
from agent.language.claims import read_claim
from stores.text import terms


def candidate_for(published: Published, asked: Sequence[str], article: str) -> Candidate | None:
    """`article` is the text of the documents' own best answer, if they have a likely one."""
    return next(
        (each for each in published.candidates(asked) if not _is_narrower(published, each, article)), None
    )


def misleads(published: Published, correction: Correction, asked: str, article: str) -> bool:
    """Whether its indexed text is out of date, or the question only resembles the one that it answers."""
    codes = (
        read_claim(correction.question).codes and read_claim(asked).codes - read_claim(correction.text).codes
    )
    if codes or not correction.is_indexed:
        return True
    added, lost = _differences(published, correction, correction.question, asked)
    return bool(added) and (bool(lost) or _has_any(article, added))


def _is_narrower(published: Published, candidate: Candidate, article: str) -> bool:
    """Whether the customer adds a word, such as "express", that only a document speaks of."""
    if candidate.likeness == OWN_WORDING:
        return False
    added, lost = _differences(published, candidate.correction, candidate.written, candidate.asked)
    return not lost and _has_any(article, added)


def _differences(
    published: Published, correction: Correction, written: str, asked: str
) -> tuple[list[str], list[str]]:
    """The telling words that the customer adds to the correction, and those of its question that they leave out."""
    embedder = published.embedder
    return telling_words(embedder, asked, correction.text), telling_words(embedder, written, asked)


def _has_any(text: str, words: list[str]) -> bool:
    return not set(terms(text)).isdisjoint(terms(" ".join(words)))
