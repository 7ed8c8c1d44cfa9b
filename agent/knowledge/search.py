"""Searching the company's documents: the best pages, then the places in them, each with its chance to answer."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from agent.corrections.matching import candidate_for, misleads
from agent.corrections.published import SAME, Correction, Corrections, Published
from agent.knowledge.ahead import load_ahead
from agent.knowledge.asks import Ask, asks_of, is_fragment
from agent.knowledge.candidates import Hit, by_place, hits_for
from agent.knowledge.query import Query, build_query, mended
from agent.knowledge.shelves import Shelf, Shelves
from agent.knowledge.signals import REREAD, chances, signals_of
from agent.knowledge.variants import named_in, variants_of
from agent.knowledge.vocabulary import Vocabularies, Vocabulary
from stores.audiences import ANYONE, Viewer
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.sql import Database
from stores.tables import IndexState
from stores.text import terms

PLACES, NEAREST = 8, 3
SELF_CONTAINED = 16  # terms, from which a message needs nothing that came before it
# Chances:
NEAR = 0.15  # that one of the nearest answers, from which they are worth offering
SURE = 0.45  # that a place answers, from which its lines are sent


@dataclass(frozen=True)
class Place:
    """A section or a short page, or as much of a long one as is read together."""

    document: str
    title: str
    headings: str  # above the whole place
    section_text: str
    place_id: str
    page: int | None
    link: str | None
    score: float = 0  # the chance that it answers
    is_correction: bool = False
    # The chunk that matched best, with its own headings:
    id: str = ""
    section: str = ""
    text: str = ""


class Knowledge:
    """What anyone may be told, unless it comes from `seen_by`."""

    def __init__(self, database: Database, index: Index) -> None:
        self._database = database
        self._index = index
        self._vocabularies = Vocabularies(database)
        self._shelves = Shelves(database)
        self._viewer = ANYONE
        self.corrections = Corrections(database, index)

    def seen_by(self, viewer: Viewer) -> "Knowledge":
        theirs = copy(self)
        theirs._viewer = viewer
        return theirs

    def shelf(self, state: IndexState | None = None) -> Shelf:
        """Of the state last seen, unless another is given. A turn asks a dozen times."""
        return self._shelves.of(self._viewer, (state or self._index.last_seen).knowledge_version)

    def vocabulary(self, state: IndexState | None = None) -> Vocabulary:
        state = state or self._index.last_seen
        return self._vocabularies.at(state.knowledge_version, self.shelf(state).audiences)

    def published(self) -> Published:
        return self.corrections.published(self._viewer)

    def search(
        self, message: str, earlier: Sequence[tuple[str, str]] = (), limit: int = PLACES
    ) -> list[Place]:
        """The things that the message asks take turns, so that each has its place in the results."""
        rankings = [self.find(ask, limit) for ask in asks_of(message, earlier)]
        distinct: dict[tuple[str, str], Place] = {}
        for equals in zip_longest(*rankings):
            for place in sorted(filter(None, equals), key=lambda place: -place.score):
                distinct.setdefault((place.document, place.section_text), place)
        return list(distinct.values())[:limit]

    def find(self, ask: Ask, limit: int = PLACES) -> list[Place]:
        """A correction takes the documents' place. One that may only be like the question goes in front of them."""
        found, published = self.places(ask, limit), self.published()
        if not published.all:
            return found
        articles = [place for place in found if place.document not in published.by_document]
        left = 1 - sum(place.score for place in found if place not in articles)  # were there no corrections
        article = "".join(place.text for place in articles[:1] if place.score >= NEAR * left)
        try:
            near = candidate_for(published, [ask.text, self._mended(ask).text], article)
            if near and near.likeness >= SAME:
                return [_as_place(near.correction, 1)]
            found = [
                place
                for place in found
                if not (own := published.by_document.get(place.document))
                or not misleads(published, own, ask.text, article)
            ]
        except IndexUnavailable:
            return articles
        if (
            near
            and near.likeness >= SAME / 2
            and near.correction.document not in [each.document for each in found[:1]]
        ):
            others = [place for place in found if place.document != near.correction.document]
            return [_as_place(near.correction, NEAR), *others][:limit]
        return found

    def query(self, ask: Ask) -> Query:
        """For picking lines: the customer's words, and beside them any that they may have meant."""
        embedder, vocabulary = self._index.embedder(), self.vocabulary()
        typed = build_query(embedder, vocabulary, ask)
        if (respelt := mended(embedder, vocabulary, ask)) == ask:
            return typed
        meant = build_query(embedder, vocabulary, respelt)
        if typed.vector is None or meant.vector is None or typed.weights == meant.weights:
            return replace(typed, weights=meant.weights | typed.weights)
        both = typed.vector + meant.vector
        return replace(typed, weights=meant.weights | typed.weights, vector=both / np.linalg.norm(both))

    def _mended(self, ask: Ask) -> Ask:
        return mended(self._index.embedder(), self.vocabulary(), ask)

    def places(self, ask: Ask, limit: int = PLACES) -> list[Place]:
        """The customer's own words come first. Unless they surely find it, a mended spelling is searched as well."""
        found = self._in_context(ask, limit)
        if (meant := self._mended(ask)) == ask or any(place.score >= SURE for place in found):
            return found
        best_first = sorted([*found, *self._in_context(meant, limit)], key=lambda place: -place.score)
        distinct: dict[str, Place] = {}
        for place in best_first:
            distinct.setdefault(place.place_id, place)
        return list(distinct.values())[:limit]

    def _in_context(self, ask: Ask, limit: int) -> list[Place]:
        """Searched both alone and with what it leans on, since it may go on with a subject or change it."""
        alone = self._chance_to_stand_alone(ask)
        mixed: dict[str, Place] = {}
        for own, share in ((Ask(ask.text), alone), (ask, 1 - alone)):
            for place in self._scored(own, limit) if share else []:
                so_far = mixed[place.place_id].score if place.place_id in mixed else 0
                mixed[place.place_id] = replace(place, score=so_far + share * place.score)
        return sorted(mixed.values(), key=lambda place: -place.score)[:limit]

    def _chance_to_stand_alone(self, ask: Ask) -> float:
        """It grows with what the ask says. And what came before cannot vouch for words that no page has."""
        if not ask.leans_on or is_fragment(ask.text):
            return 0
        own = set(terms(ask.text))
        return min(1, max(len(own) / SELF_CONTAINED, self.vocabulary().unknown_share(own)))

    def _scored(self, ask: Ask, limit: int) -> list[Place]:
        query, hits = self.hits(ask, limit)
        load_ahead(self._database, self._index, [own[0].place_id for own in by_place(hits)[: 2 * REREAD]])
        signals = signals_of(self._index.embedder(), self.vocabulary(), query, hits) if hits else []
        found = [
            _place_of(own[0], score) for own, score in zip(by_place(hits), chances(signals), strict=True)
        ]
        return _with_the_named_variant(query.text, sorted(found, key=lambda place: -place.score))

    def hits(self, ask: Ask, limit: int = PLACES) -> tuple[Query, list[Hit]]:
        state = self._index.state()
        while True:
            query = build_query(self._index.embedder(state), self.vocabulary(state), ask)
            hits, some_are_stale = hits_for(
                self._database, self._index.live(state).knowledge, self.shelf(state), query, limit
            )
            before, state = state, self._index.state() if some_are_stale else state
            # A document replaced between the two reads would be missing, so the search is repeated.
            if state.knowledge_version == before.knowledge_version:
                return query, hits


def are_near(scores: Sequence[float]) -> bool:
    """Of results that are in order."""
    return sum(scores[:NEAREST]) >= NEAR


def _as_place(correction: Correction, score: float) -> Place:
    return Place(
        document=correction.document,
        title=correction.question,
        headings="",
        section_text=correction.answer,
        place_id=correction.id,
        page=None,
        link=correction.link,
        score=score,
        is_correction=True,
        id=correction.id,
        text=correction.answer,
    )


def _place_of(hit: Hit, score: float) -> Place:
    return Place(
        document=hit.document,
        title=hit.title,
        headings=hit.place_headings,
        section_text=hit.place_text,
        place_id=hit.place_id,
        page=hit.page,
        link=hit.link,
        score=score,
        id=hit.id,
        section=hit.section,
        text=hit.text,
    )


def _with_the_named_variant(question: str, found: list[Place]) -> list[Place]:
    """If the best place is one of several variants, the one that the customer names gets their chances."""
    if not found:
        return []

    def parent(place: Place) -> tuple[str, str]:
        return place.document, place.headings.rpartition(" › ")[0]

    siblings = {
        each.headings: each for each in reversed(found) if each.headings and parent(each) == parent(found[0])
    }
    if found[0].headings not in siblings:
        return found
    variants = variants_of(
        found[0].headings, {heading: each.section_text for heading, each in siblings.items()}
    )
    if not (named := named_in(question, variants)):
        return found
    theirs = [siblings[heading] for heading in variants]
    pooled, kept = sum(each.score for each in theirs), min(each.score for each in theirs) / len(theirs)
    scores = {each.id: kept for each in theirs} | {siblings[named].id: pooled - kept * (len(theirs) - 1)}
    return [replace(each, score=scores.get(each.id, each.score)) for each in found]
