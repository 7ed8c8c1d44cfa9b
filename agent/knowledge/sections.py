"""From the chunks that matched to the sections that are handed on, and how likely they are to answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy import and_, select
from sqlalchemy.orm import aliased

from agent.events import Citation
from agent.evidence import Evidence
from agent.knowledge.excerpts import excerpt
from agent.knowledge.search import Passage
from agent.knowledge.vocabulary import Vocabulary
from agent.language.claims import read_claim
from stores.embeddings import Embedder, Vectors
from stores.sql import Database
from stores.tables import Chunk, Section
from stores.text import is_question, sentences, terms

PASSAGE_WEIGHT, SENTENCE_WEIGHT = 0.2, 0.1  # of the question's words being in it, beside the cosine
RANK_WEIGHT = 0.15
UNKNOWN_NAME = 0.2
REREAD = 4  # matches whose sentences are embedded one by one
MOST_SECTIONS = 3
LARGEST_SHARE = 0.6  # of the budget, for one section while others wait
RUNNER_UP = 0.7  # of the best match's strength
LEAST_ROOM = 250  # characters; a smaller excerpt would mislead
TEASER = 300  # characters; so short an opening only announces the page


@dataclass(frozen=True)
class Match:
    passage: Passage
    section: str  # its text; the chunk's own until a document from before sections has been read again
    strength: float  # about 0.3 for a passage on another subject, and over 1 for the question's very words

    @property
    def rank(self) -> float:
        return self.strength + RANK_WEIGHT * self.passage.score


def matches(
    database: Database, vocabulary: Vocabulary, question: str, passages: Sequence[Passage]
) -> list[Match]:
    sections = _sections_of(database, passages)
    asked = {term: vocabulary.rarity(term) for term in terms(question)}
    return [Match(each, sections.get(each.id, each.text), _strength(asked, each)) for each in passages]


def doubted(found: Sequence[Match], vocabulary: Vocabulary, question: str) -> list[Match]:
    """Weaker, if the question is about something that no document names."""
    names = {name for each in sentences(question) if is_question(each) for name in read_claim(each).names}
    doubt = UNKNOWN_NAME * any(name not in vocabulary for name in names)
    return [replace(match, strength=match.strength - doubt) for match in found]


def best_first(found: Sequence[Match]) -> list[Match]:
    """One for each section."""
    distinct: dict[tuple[str, str], Match] = {}
    for match in sorted(found, key=lambda match: -match.rank):
        distinct.setdefault((match.passage.document, match.section), match)
    return list(distinct.values())


def reread(embedder: Embedder, question: str, found: Sequence[Match]) -> list[Match]:
    """A chunk's embedding blurs the one sentence that answers, so the best sentence counts for half."""
    asked, reread = embedder.embed_one(question), []
    for match in found[:REREAD]:
        cosine = float(max(_sentence_vectors(embedder, match.passage.text) @ asked))
        reread.append(replace(match, strength=match.strength + (cosine - match.passage.similarity) / 2))
    return best_first(reread)


@lru_cache(maxsize=1000)
def _sentence_vectors(embedder: Embedder, passage: str) -> Vectors:
    """The costliest step of a search, and most questions are about a few passages."""
    return embedder.embed(sentences(passage)[:12])


def _sections_of(database: Database, passages: Sequence[Passage]) -> dict[str, str]:
    following = aliased(Section)
    is_next = and_(following.document_id == Section.document_id, following.position == Section.position + 1)
    rows = (
        select(Chunk.id, Section.position, Section.text, following.headings, following.text)
        .join(Section, Section.id == Chunk.section_id)
        .outerjoin(following, is_next)
        .where(Chunk.id.in_([passage.id for passage in passages]))
    )
    with database.no_customer() as session:
        return {
            id_: f"{text}\n\n{heading}:\n\n{more}"
            if heading and not position and len(text) < TEASER
            else text
            for id_, position, text, heading, more in session.execute(rows)
        }


def _strength(asked: dict[str, float], passage: Passage) -> float:
    """Being on the question's subject is not enough: it needs the question's words, above all the rare ones."""

    def share(held: set[str]) -> float:
        return sum(asked[term] for term in held) / sum(asked.values()) if asked else 0.5

    # In a script without spaces, a word may be one character.
    characters = [term for term in asked if len(term) == 1 and not term.isascii()]
    headings, *held = (
        {*asked.keys() & own, *(each for each in characters if each in text)}
        for text, own in _lines_of(passage.title, passage.section, passage.text)
    )
    each_sentence = [headings | words for words in held]
    return (
        passage.similarity
        + PASSAGE_WEIGHT * share(headings.union(*each_sentence))
        + SENTENCE_WEIGHT * max(map(share, each_sentence), default=0)
    )


@lru_cache(maxsize=2000)
def _lines_of(title: str, section: str, text: str) -> list[tuple[str, tuple[str, ...]]]:
    """The headings, and then each sentence, with their terms."""
    return [(line, tuple(terms(line))) for line in [f"{title}\n{section}", *sentences(text)]]


def within(found: Sequence[Match], question: str, characters: int) -> list[Evidence]:
    """The best sections, whole where they fit."""
    evidence: list[Evidence] = []
    rivals = [match for match in found if match.strength >= RUNNER_UP * found[0].strength][:MOST_SECTIONS]
    most = int(characters * LARGEST_SHARE) if len(rivals) > 1 else characters
    for match in rivals:
        if characters < LEAST_ROOM:
            break
        text = excerpt(match.section, question, min(characters, most), matched=match.passage.text)
        if not any(text in item.text for item in evidence):
            evidence.append(as_evidence(match.passage, text))
            characters -= len(text)
    return evidence


def as_evidence(passage: Passage, text: str) -> Evidence:
    citation = Citation(passage.document, passage.title, text, passage.section, passage.page, passage.link)
    headings = " › ".join(filter(None, [passage.title, passage.section]))
    return Evidence("passage", text, headings, passage.id, citation)
