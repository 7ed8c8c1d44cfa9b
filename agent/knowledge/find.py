"""The find stage: evidence for each question, and what is known of the customer."""

import logging
from asyncio import to_thread
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from agent.context import Context
from agent.conversations.transcript import Said
from agent.evidence import UNAVAILABLE, Step
from agent.knowledge.attachments import read_attachments
from agent.knowledge.search import Knowledge
from agent.knowledge.sections import Match, as_evidence, best_first, doubted, matches, reread, within
from agent.memory.recall import Recall, memory_evidence
from agent.request import VAGUE, LookUp, Question, Recollection, Request
from stores.errors import IndexUnavailable, Unavailable
from stores.index import Index
from stores.sql import Database
from stores.tables import now
from stores.text import is_question, sentences, terms

log = logging.getLogger(__name__)

# Strengths of the best match:
DOUBTFUL = 0.33  # worth a model's reading
ENOUGH = 0.52  # quoted when no model has read it
LIKELY = 0.66  # a draft may survive the failure of its first statement
SURE = 0.76  # a draft is sent as it comes; and this is quoted even if the model finds no answer in it
PASSAGES = 16
MOST_SEARCHES = 4  # for one question
TOPICS = 3
BASELINE_TOP = 5


@dataclass(frozen=True)
class Finding:
    """What was found for one question."""

    question: str
    step: Step
    best: Match | None = None

    @property
    def strength(self) -> float:
        return self.best.strength if self.best else 0


@dataclass(frozen=True)
class Findings:
    language: str  # the documents'
    articles: list[Finding] = field(default_factory=list)
    personal: list[Step] = field(default_factory=list)  # memories and attachments
    topics: list[str] = field(default_factory=list)  # titles, to offer when a message is too vague

    @property
    def steps(self) -> list[Step]:
        return [*(finding.step for finding in self.articles), *self.personal]

    @property
    def titles(self) -> list[str]:
        read = [item for each in self.articles if each.strength >= DOUBTFUL for item in each.step.evidence]
        return list(dict.fromkeys(item.citation.title for item in read if item.citation))


@dataclass(frozen=True)
class Finder:
    database: Database
    index: Index
    knowledge: Knowledge
    recall: Recall
    characters: int  # of evidence, for one question

    async def find(self, context: Context, request: Request) -> Findings:
        with context.trace.timing("tools"):
            return await to_thread(self._find, context, request)

    def _find(self, context: Context, request: Request) -> Findings:
        language = self.knowledge.vocabulary().language
        if request.talk == VAGUE and not request.wants:
            with suppress(Unavailable):
                titles = [passage.title for passage in self.knowledge.search(context.text, limit=PASSAGES)]
                return Findings(language, topics=list(dict.fromkeys(titles))[:TOPICS])
        personal = [self._recollect(context, want) for want in request.all(Recollection)]
        questions = request.all(Question)
        if context.window.attachments and any([questions, personal, request.all(LookUp)]):
            personal.append(read_attachments(context.text, context.window.attachments, self.index))
        leads = [item.text for step in personal for item in step.evidence]
        earlier = context.window.said()
        articles = []
        for question in questions:
            wordings = wordings_of(context, request, question, language)
            articles.append(self._look_for(context, question, wordings, leads[:1], earlier))
            earlier = [*earlier, ("user", question.query)]
        return Findings(language, articles, personal)

    def speaks(self, language: str) -> bool:
        """Whether the documents are in this language."""
        return language == self.knowledge.vocabulary().language

    def strength(self, context: Context, question: str) -> float:
        with suppress(Unavailable):
            return next((match.strength for match in self.search(context, [question])), 0)
        return 0

    def is_ambiguous(self, word: str) -> bool:
        """Whether several documents have the word, and none is about it."""
        with suppress(Unavailable):
            wanted, found = (
                set(terms(self.knowledge.spelt(word))),
                self.knowledge.search(word, limit=PASSAGES),
            )
            holders = {each.document for each in found if wanted <= set(terms(each.text))}
            is_title = any(wanted <= set(terms(each.title)) for each in found[:TOPICS])
            return (
                word.isascii() and not any(map(str.isdigit, word)) and len(holders) > TOPICS and not is_title
            )
        return False

    def _recollect(self, context: Context, want: Recollection) -> Step:
        memories = self.recall.relevant(context.turn.customer_id, want.query)
        evidence = [memory_evidence(memory, now().date()) for memory in memories]
        return Step(want.call(), evidence, succeeded=bool(memories))

    def _look_for(
        self,
        context: Context,
        want: Question,
        wordings: Sequence[str],
        leads: Sequence[str],
        earlier: Sequence[Said],
    ) -> Finding:
        question = self.knowledge.spelt(want.query)
        try:
            found = self.search(context, wordings, earlier)
            if leads and (not found or found[0].strength < ENOUGH):  # "It's happening again"
                found = best_first([*found, *self.search(context, leads, earlier)])
        except Unavailable as error:
            log.warning("%s", error)
            return Finding(question, Step(want.call(), note=UNAVAILABLE))
        is_enough = bool(found) and found[0].strength >= ENOUGH
        step = Step(want.call(), within(found, question, self.characters), succeeded=is_enough)
        return Finding(question, step, found[0] if found else None)

    def search(self, context: Context, wordings: Sequence[str], earlier: Sequence[Said] = ()) -> list[Match]:
        """For each wording, and for a question that stands amid other sentences."""
        asked = [each for text in wordings for each in sentences(text)[-20:] if is_question(each)]
        queries = [*wordings, *(each for each in asked if len(terms(each)) >= 3)]
        found = list[Match]()
        for query in list(dict.fromkeys(map(self.knowledge.spelt, queries)))[:MOST_SEARCHES]:
            if (key := (query, *earlier)) not in context.searches:
                context.searches[key] = self._matches(query, earlier)
            found += context.searches[key]
        return doubted(best_first(found), self.knowledge.vocabulary(), wordings[0])

    def _matches(self, query: str, earlier: Sequence[Said]) -> list[Match]:
        passages = self.knowledge.search(query, earlier, PASSAGES)
        found = best_first(matches(self.database, self.knowledge.vocabulary(), query, passages))
        if found and found[0].strength < LIKELY and not earlier:
            with suppress(IndexUnavailable):
                return reread(self.index.embedder(), query, found)
        return found


def wordings_of(context: Context, request: Request, question: Question, language: str) -> list[str]:
    """A model's wording can drift off the subject, so the customer's own words are searched too."""
    if len(request.all(Question)) > 1:
        return [question.query]
    return [question.query, *request.rewordings, *([context.text] if request.language == language else [])]


class BaselineFinder(Finder):
    """The `simple` strategy's way: the top chunks and the top memories, whatever they are."""

    def _recollect(self, context: Context, want: Recollection) -> Step:
        memories = self.recall.ranked(context.turn.customer_id, want.query, BASELINE_TOP)
        evidence = [memory_evidence(memory, now().date()) for memory in memories]
        is_relevant = bool(self.recall.relevant(context.turn.customer_id, want.query))
        return Step(want.call(), evidence, succeeded=is_relevant)

    def _look_for(
        self,
        context: Context,
        want: Question,
        wordings: Sequence[str],
        leads: Sequence[str],
        earlier: Sequence[Said],
    ) -> Finding:
        passages = self.knowledge.search(want.query, (), BASELINE_TOP)
        found = matches(self.database, self.knowledge.vocabulary(), want.query, passages)
        evidence = [as_evidence(passage, passage.text) for passage in passages]
        step = Step(want.call(), evidence, succeeded=bool(found) and found[0].strength >= ENOUGH)
        return Finding(want.query, step, found[0] if found else None)
