"""Planning with no chat model: the gate reads the message, and each of its sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.context import Context
from agent.conversations.resolution import HELPED, MORE, UNHELPFUL, VAGUE
from agent.corrections.published import Corrections
from agent.evidence import LOOK_UP
from agent.handoff.reasons import Reason
from agent.knowledge.asks import HISTORY_WEIGHT, Ask, asks_of, asks_of_each
from agent.language.claims import read_claim
from agent.language.classifier import views_of
from agent.language.letters import body_of
from agent.language.secrets import masked
from agent.learning.forgetting import asks_to_keep
from agent.learning.statements import asks_to_remember, lasting_statements, speaks_of_self
from agent.memory.kinds import TOPICS, text_for_customer
from agent.memory.recall import Recall
from agent.plan.gate import ABOUT_THEM, FORGET, LIKELY, QUESTION, SMALL_TALK, TASK, Gate, Intent
from agent.plan.verdict import complaints_in, says_it_helped
from agent.profile import Profile
from agent.steps import Plan, Step
from agent.tools.escalate import Escalate, for_a_topic, task_for_staff
from agent.tools.look_up import LookUp
from agent.tools.read_attachments import ReadAttachments, bearing_lines
from agent.tools.recall import Recollect
from agent.tools.save import Save
from agent.tools.search import Search
from stores.errors import IndexUnavailable
from stores.index import Index
from stores.text import is_question, sentences, terms

MOST_SENTENCES, LONGEST_EXPECTED = 4, 500
VAGUE_TERMS = 3  # a message with more has something to search with
FOR_A_PERSON = {"person": Reason.ASKED_FOR_A_PERSON, "security": Reason.SECURITY, "dispute": Reason.DISPUTE}


@dataclass(frozen=True)
class Reading:
    """The gate's view of a text: of the whole, and of each sentence if there are several."""

    text: str
    whole: Intent
    parts: dict[str, Intent]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(intent.name for intent in (self.whole, *self.parts.values())))

    @property
    def is_for_more(self) -> bool:
        return set(self.names).difference(SMALL_TALK) == {MORE}

    def may_be(self, label: str) -> bool:
        return any(intent.may_be(label) for intent in (self.whole, *self.parts.values()))

    def settled_as(self, label: str) -> "Reading":
        return replace(self, whole=replace(self.whole, name=label))


@dataclass(frozen=True)
class Reader:
    gate: Gate
    index: Index
    recall: Recall
    corrections: Corrections
    profile: Profile

    def read(self, text: str, messages: Sequence[str] = ()) -> Reading:
        """Of a long text, the start and the end are read closely; and each of the `messages` that make it up."""
        parts = sentences(body := body_of(text))
        if len(parts) > MOST_SENTENCES:
            parts = parts[:2] + parts[-2:]
        intents = {part: self.gate.intent(part) for part in (*parts, *messages) if parts[1:]}
        # An order often follows its reason: "It came broken, please send another".
        reason, _, order = body[-300:].rpartition(", ")
        if reason and len(terms(order)) > 1:
            intent = self.gate.intent(order)
            if intent.name == TASK or (intent.name == "person" and intent.scores.get("person", 1) >= LIKELY):
                intents[order] = intent
        whole = self.gate.intent(body)
        if whole.name == FORGET and (
            asks_to_keep(body) or asks_to_remember(body)
        ):  # "Don't forget my address"
            whole = replace(whole, name="memory" if is_question(body) else "save")
        if whole.name in SMALL_TALK:  # "Thanks, that didn't help"
            intents |= {clause: Intent(UNHELPFUL, {}) for clause in complaints_in(body, self.gate)}
        return Reading(text, whole, intents)

    def expect(self, text: str) -> None:
        """Has a short message embedded while it is being stored, in each way that its turn will need."""
        if len(text) <= LONGEST_EXPECTED:
            parts = sentences(body := body_of(text := masked(text)))[:MOST_SENTENCES]
            self.index.embedder().prepare(
                [*(view for each in (body, *parts) for view in views_of(each)), text]
            )

    def only_asks(self, text: str) -> bool:
        may_be_an_action = self.gate.shortlist.candidates(text, is_an_order=False)
        return self.gate.intent(text).name == QUESTION and not may_be_an_action

    def binding_handoff(self, context: Context, reading: Reading) -> Escalate | None:
        """What goes to a person in every strategy, whatever a model thinks."""
        if context.turn.handoff_reason:
            return Escalate(reason=context.turn.handoff_reason)
        if context.window.offered_a_person() and reading.whole.name == "yes":
            return Escalate(reason=Reason.NO_ANSWER)
        topic = self.gate.topics.catching(reading.text)
        return for_a_topic(topic) if topic else None

    def corrected(self, context: Context, reading: Reading) -> Plan | None:
        """A correction overrules the gate, since a misreading may have caused the reply that it corrects.
        Small talk is overruled by any close wording, and other readings only by an exact one.
        """
        if "person" in reading.names or reading.whole.name == FORGET:
            return None
        published, text = self.corrections.published(context.viewer), reading.text
        close = published.answering(text) if set(reading.names) <= {*SMALL_TALK, VAGUE} else None
        return (
            Plan([Search(query=text)])
            if published.with_wording(text) or (close and close.asked == text)
            else None
        )

    def plan(self, context: Context, reading: Reading) -> Plan:
        text, names = reading.text, reading.names
        if reason := next((reason for name, reason in FOR_A_PERSON.items() if name in names), None):
            return Plan([Escalate(reason=reason)])
        has_matter = any(
            intent.name in (QUESTION, "both") and len(terms(part)) > 1
            for part, intent in reading.parts.items()
        )
        if "anger" in names and not has_matter:
            return Plan([Escalate(reason=Reason.UPSET)])
        if self._only_asks_to_forget(reading):
            return Plan([Save(memory=text, forget=True)])
        if TASK in names:
            asked = [each for each in context.turn.messages if self.only_asks(each)] or [text]
            return Plan([*(Search(query=each) for each in asked), task_for_staff(context.text)])
        if talk := _complaint(context, reading):
            return Plan([Search(query=text)] if talk == VAGUE else [], talk=talk)
        if steps := self._steps(context, reading):
            return Plan(steps, talk=MORE if reading.is_for_more else "", needs_an_answer="anger" in names)
        return Plan(talk=HELPED if says_it_helped(text) else "remark" if names[0] == "yes" else names[0])

    def _only_asks_to_forget(self, reading: Reading) -> bool:
        """Deleting cannot be undone, so no clause may be about anything else."""
        clauses = [each for each in re.split(r"[,;.?!]\s", reading.text[:500]) if terms(each)]
        others = (self.gate.intent(clause).name for clause in clauses if len(clauses) > 1)
        return reading.whole.name == FORGET and all(name in (FORGET, *SMALL_TALK) for name in others)

    def _steps(self, context: Context, reading: Reading) -> list[Step]:
        text, names = reading.text, set(reading.names)
        asks = any(map(is_question, sentences(text)))
        if asks_to_remember(text) and not reading.parts and not (asks and "," in text):
            return [Save(memory=text)]
        look_ups = [name for name in reading.names if name.startswith(LOOK_UP)]
        steps: list[Step] = [LookUp(name=name.removeprefix(LOOK_UP)) for name in look_ups]
        # To the gate, a question that it cannot read looks like its foreign greetings.
        is_unread = context.language != "en" and text == context.text and not names.difference(SMALL_TALK)
        is_a_question_after_all = (
            asks and not look_ups and "memory" not in names and ("save" in names or is_unread)
        )
        if names.difference(SMALL_TALK, look_ups, ["memory", "save"]) or is_a_question_after_all:
            steps += [Search(query=ask.text, ask=ask) for ask in self._asks(context, reading)]
        if names.intersection(ABOUT_THEM):
            steps.append(Recollect(query=text))
        if steps and context.window.attachments:
            steps.append(reading_of_files(reading))
        if self._states_a_lasting_fact(text) or (not steps and "save" in names):
            steps.append(Save(memory=text))
        return steps

    def _asks(self, context: Context, reading: Reading) -> list[Ask]:
        """The subject of "It's happening again" is in a memory, and that of "What went wrong?" in a file."""
        earlier, files = context.window.on_the_subject(), reading_of_files(reading)
        if files.is_asked_about and (
            found := bearing_lines(reading.text, context.window.attachments, reading_of_files(reading, 1))
        ):
            return [Ask(found[0].text, ((reading.text, HISTORY_WEIGHT),))]
        if "both" in reading.names:
            memories = self.recall.relevant(context.turn.customer_id, reading.text)
            earlier += [("user", text_for_customer(memory)) for memory in memories[:1]]
        if context.turn.messages and reading.text == context.text:
            return asks_of_each(context.turn.messages, earlier)
        asks = asks_of(reading.text, earlier)
        if reading.is_for_more and asks[0].leans_on:  # the last question is asked again
            return [Ask(f"{asks[0].leans_on[0][0]} {reading.text}")]
        return asks

    def _states_a_lasting_fact(self, text: str) -> bool:
        """Open matters can wait for the worker. What lasts is saved now, so that the next reply honours it."""
        try:
            stated = lasting_statements(self.index.embedder(), text) if speaks_of_self(text) else ()
            return any(TOPICS[topic].kind != "project" for _, topic in stated)
        except IndexUnavailable:
            return False


def reading_of_files(reading: Reading, lines: int = 3) -> ReadAttachments:
    """With a file at hand, a message that is too vague for anything else is about that."""
    return ReadAttachments(
        is_asked_about=any(map(reading.may_be, ("file", VAGUE, UNHELPFUL, MORE))), lines=lines
    )


def _complaint(context: Context, reading: Reading) -> str:
    """That something is wrong, but not what. After an answer, it is that answer."""
    names = set(reading.names).difference(SMALL_TALK)
    complains = bool(names) and names <= {VAGUE, UNHELPFUL, MORE}
    if context.window.has_a_subject():
        is_bare = UNHELPFUL in names or not (
            is_question(reading.text) or MORE in names or context.window.attachments
        )
        return UNHELPFUL if complains and is_bare else ""
    is_vague = complains or (names <= {QUESTION, "file"} and bool(names) and reading.whole.may_be(VAGUE))
    is_bare = len(set(terms(reading.text))) <= VAGUE_TERMS and not read_claim(reading.text).has_exact_parts
    return VAGUE if is_vague and is_bare and not context.window.awaited() else ""
