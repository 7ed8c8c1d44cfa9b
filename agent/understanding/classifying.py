"""Understanding without a chat model: the gate reads the message, and each of its sentences."""

import re
from dataclasses import dataclass

from agent.context import Context
from agent.events import Outcome
from agent.evidence import LOOK_UP
from agent.knowledge.search import Knowledge
from agent.language.claims import read_claim
from agent.language.detection import ENGLISH, language_of
from agent.learning.statements import asks_to_remember, lasting_statements, speaks_of_self
from agent.memory.kinds import TOPICS
from agent.profile import Profile
from agent.request import (
    ASKED_FOR_A_PERSON,
    DISPUTE,
    NO_ANSWER,
    TASK,
    UNHELPFUL,
    UPSET,
    VAGUE,
    Handoff,
    LookUp,
    Note,
    Question,
    Recollection,
    Request,
    Want,
    handoff,
)
from agent.understanding.gate import POSSIBLE, QUESTION, SMALL_TALK, TOPIC, Gate, Intent
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import is_question, sentences, shorten, starts_a_question, terms

MOST_SENTENCES = 4
MOST_QUESTIONS, MOST_QUESTIONS_BY_MAIL = 3, 5
VAGUE_TERMS = 3  # a message with more has something to search with


@dataclass(frozen=True)
class Reading:
    """The gate's view of a text: of the whole, and of each sentence if there are several."""

    text: str
    whole: Intent
    parts: dict[str, Intent]
    language: str | None  # if that is plain

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(intent.name for intent in (self.whole, *self.parts.values())))


@dataclass(frozen=True)
class Classifying:
    gate: Gate
    index: Index
    knowledge: Knowledge
    profile: Profile

    def understand(self, context: Context, translation: str = "") -> tuple[Reading, Request]:
        text = translation or context.text
        parts = sentences(text)
        if len(parts) > MOST_SENTENCES:
            parts = parts[:2] + parts[-2:]
        intents = {part: self.gate.intent(part) for part in parts} if len(parts) > 1 else {}
        reading = Reading(text, self.gate.intent(text), intents, self._language(context))
        request = self._request(context, reading, reading.language or self.knowledge.vocabulary().language)
        context.trace.note(
            plan={"intents": reading.names, "calls": [want.call().name for want in request.wants]}
        )
        return reading, request

    def only_asks(self, text: str) -> bool:
        may_be_an_action = self.gate.shortlist.candidates(text, is_an_order=False)
        return self.gate.intent(text).name == QUESTION and not may_be_an_action

    def _language(self, context: Context) -> str | None:
        """A word or two tell nothing, so the customer's earlier messages are asked next."""
        earlier = [content for role, content in context.window.said() if role == "user"]
        return next(filter(None, map(language_of, [context.text, *reversed(earlier[-3:])])), None)

    def binding_handoff(self, context: Context, reading: Reading) -> Handoff | None:
        """What goes to a person in every strategy, whatever a model thinks."""
        if context.turn.handoff_reason:
            return handoff(context.turn.handoff_reason)
        if context.window.last_outcome() == Outcome.ABSTAINED and reading.whole.name == "yes":
            return handoff(NO_ANSWER)
        topics = [name.removeprefix(TOPIC) for name in reading.names if name.startswith(TOPIC)]
        said = set(terms(reading.text))
        topics += [name for name in self.profile.always_to_a_person if set() < set(terms(name)) <= said]
        return handoff(f"A topic for people: {topics[0]}.") if topics else None

    def _request(self, context: Context, reading: Reading, language: str) -> Request:
        text, names = reading.text, reading.names
        if binding := self.binding_handoff(context, reading):
            return Request([binding], language)
        for name, reason in (("person", ASKED_FOR_A_PERSON), ("dispute", DISPUTE)):
            if name in names:
                return Request([handoff(reason)], language)
        has_matter = any(
            intent.name in (QUESTION, "both") and len(terms(part)) > 1
            for part, intent in reading.parts.items()
        )
        if "anger" in names and not has_matter:
            return Request([handoff(UPSET)], language)
        if self._only_asks_to_forget(reading):
            return Request([Note(memory=text, forget=True)], language)
        if "task" in names:
            return Request([Question(query=text), task(context)], language)
        if talk := _complaint(context, reading):
            return Request([], language, talk=talk)
        wants = self._wants(reading, is_a_letter=context.window.by_mail)
        talk = "" if wants else "remark" if names[0] == "yes" else names[0]
        return Request(wants, language, talk=talk, is_upset="anger" in names)

    def _only_asks_to_forget(self, reading: Reading) -> bool:
        """Deleting cannot be undone, so no clause may be about anything else."""
        clauses = [each for each in re.split(r"[,;.?!]\s", reading.text[:500]) if terms(each)]
        others = (self.gate.intent(clause).name for clause in clauses if len(clauses) > 1)
        return reading.whole.name == "forget" and all(name in ("forget", *SMALL_TALK) for name in others)

    def _wants(self, reading: Reading, *, is_a_letter: bool) -> list[Want]:
        text, names = reading.text, set(reading.names)
        asks = any(map(is_question, sentences(text)))
        if asks_to_remember(text) and not reading.parts and not (asks and "," in text):
            return [Note(memory=text)]
        look_ups = [name for name in reading.names if name.startswith(LOOK_UP)]
        wants: list[Want] = [LookUp(name=name.removeprefix(LOOK_UP)) for name in look_ups]
        # To the gate, any foreign words look like its foreign greetings.
        is_unread = reading.language not in (None, ENGLISH) and not reading.whole.is_sure
        is_a_question_after_all = (
            asks and not look_ups and "memory" not in names and ("save" in names or is_unread)
        )
        if names.difference(SMALL_TALK, look_ups, ["memory", "save"]) or is_a_question_after_all:
            questions = _questions_of_a_letter(text) if is_a_letter else _questions(text)
            wants += [Question(query=question) for question in questions]
        if names & {"memory", "both"}:
            wants.append(Recollection(query=text))
        if self._states_a_lasting_fact(text) or (not wants and "save" in names):
            wants.append(Note(memory=text))
        return wants

    def _states_a_lasting_fact(self, text: str) -> bool:
        """Open matters can wait for the worker. What lasts is saved now, so that the next reply honours it."""
        try:
            stated = lasting_statements(self.index.embedder(), text) if speaks_of_self(text) else ()
            return any(TOPICS[topic].kind != "project" for _, topic in stated)
        except IndexUnavailable:
            return False


def task(context: Context) -> Handoff:
    return Handoff(reason=TASK, summary=f"Issue: {shorten(' '.join(context.text.split()), 1000)}")


def _complaint(context: Context, reading: Reading) -> str:
    """That something is wrong, but not what. After an answer, it is that answer."""
    names = set(reading.names).difference(SMALL_TALK)
    complains = bool(names) and names <= {VAGUE, UNHELPFUL}
    if context.window.has_a_subject():
        return UNHELPFUL if complains and (UNHELPFUL in names or not is_question(reading.text)) else ""
    is_vague = complains or (names == {QUESTION} and reading.whole.scores[VAGUE] >= POSSIBLE)
    is_bare = len(set(terms(reading.text))) <= VAGUE_TERMS and not read_claim(reading.text).has_exact_parts
    return VAGUE if is_vague and is_bare and not context.window.was_asked_back() else ""


def _questions_of_a_letter(text: str) -> list[str]:
    """Each question, with the statements that lead up to it."""
    asked, lead = list[str](), list[str]()
    for sentence in sentences(text):
        if is_question(sentence) and len(terms(sentence)) > 1:
            first, *others = _questions(sentence)
            asked, lead = [*asked, " ".join([*lead[-2:], first]), *others], []
        else:
            lead.append(sentence)
        if len(asked) > MOST_QUESTIONS_BY_MAIL:
            break
    return asked[:MOST_QUESTIONS_BY_MAIL] if len(asked) > 1 else [text]


def _questions(text: str) -> list[str]:
    """The message, or each of its questions if it has several that can stand alone."""
    parts: list[str] = []
    for sentence in sentences(text):
        first, *rest = re.split(r",? and (?=\w)", sentence[:1000])
        parts.append(first)
        for piece in rest:
            if starts_a_question(piece) and is_question(parts[-1]):
                parts.append(piece)
            else:
                parts[-1] += f" and {piece}"
    asked = [part for part in parts if is_question(part) and len(terms(part)) > 1]
    return asked if 1 < len(asked) <= MOST_QUESTIONS and len(asked) >= len(parts) - 1 else [text]
