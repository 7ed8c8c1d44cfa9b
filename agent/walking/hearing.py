"""What a message does in the procedure that is under way: answer, change an answer, give up, or none of these."""

import re
from asyncio import to_thread
from dataclasses import dataclass, replace

from agent.actions.progress import pending_in
from agent.language.letters import body_of
from agent.plan.choosing import taken_choice
from agent.plan.gate import LIKELY
from agent.plan.reading import FOR_A_PERSON, Reading
from agent.plan.rules import Rules
from agent.procedures.runs import Passed, Run, Status
from agent.walking.changes import Changes
from agent.walking.literal import option_by_place, unlisted_in
from agent.walking.moves import ANSWER, CHANGE, GIVE_UP, WAIT, Move, kind_of
from agent.walking.questions import Question
from agent.walking.understanding import Understanding
from stores.text import inquires, is_question, normalise, sentences

# These questions propose something, as "Can I have store credit?" and "Is Friday ok?" do.
_PROPOSES = re.compile(
    r"\b(?:(?:how|what) about|possible|ok|okay|fine|instead)\b|(?:^|, |\b(?:and|but|so) )(?:can|could|may|would)\b"
)
# "Have it collected" and "Did the reset" only begin like questions.
_NO_SUBJECT = re.compile(r"(?:did|have|had) (?!(?:i|you|u|we|they|there|my|your)\b)")
_OBJECTS = re.compile(r"\b(?:but|not|no|actually|instead|wait|sorry|wrong|change|meant?|make)\b|n't\b")


@dataclass(frozen=True)
class Hearing:
    rules: Rules
    understanding: Understanding
    run: Run

    async def move(self) -> Move | None:
        """None if the message is about something else, or is for a person."""
        context, run = self.understanding.scene.context, self.run
        reply, text = context.window.last_reply(), body_of(context.text)
        has_the_floor = reply is not None and reply.position == run.asked_at
        if not has_the_floor and (pending_in(context.window) or run.status != Status.RUNNING):
            return None
        if has_the_floor and (plain := await self._plain_move()):
            return plain
        reading, settled = await to_thread(self.rules.read, context)
        if (settled and (context.turn.handoff_reason or not has_the_floor)) or await to_thread(
            self._is_for_another, reading
        ):
            return None
        asides = [each for each in sentences(text) if is_an_aside(each)]
        if not (rest := " ".join(each for each in sentences(text) if each not in asides)):
            return None
        if run.status != Status.RUNNING:  # "Sorry, I meant the other one", after a refusal or a no
            move = await self._change(rest, await self._kind(rest))
        else:
            move = await self._move_in(rest)
        if move and move.is_a_miss and asides and not (move.rivals or move.unlisted):
            return None  # the rest belongs to their question
        return move and replace(move, asides=asides)

    async def _plain_move(self) -> Move | None:
        """A button, a number, or the plain yes or no that an action needs."""
        context = self.understanding.scene.context
        if context.turn.handoff_reason or self.run.status != Status.RUNNING:
            return None
        if question := self._question():
            title = taken_choice(context, context.window.titles())
            if title in question.options:
                return Move([question.chosen(title)], is_tapped=title == context.text.strip())
            found = await self.understanding.by_code(title, question) if title else []
            return Move(found) if len(found) == 1 else None
        pending = pending_in(context.window)
        echoes = pending.step.call.name.split("_") if pending else []
        consent, text = self.rules.acting.consent, context.turn.text
        agrees = consent.read(text, echoes)
        if agrees and pending and pending.was_asked_before and consent.only_acknowledges(text):
            return Move(is_a_miss=True)
        return None if agrees is None else Move(consent=agrees, gives_up=not agrees)

    def _is_for_another(self, reading: Reading) -> bool:
        """A person, or another thing that the company offers."""
        scene, intents = self.understanding.scene, (reading.whole, *reading.parts.values())
        wants_a_person = any(
            each.name in FOR_A_PERSON and each.scores.get(each.name, 1) >= LIKELY for each in intents
        )
        wish = self.rules.acting.wish(scene.context, reading)
        return (
            wants_a_person
            or self.rules.reader.binding_handoff(scene.context, reading) is not None
            or any(each.is_sure for each in self.rules.acting.candidates(reading))
            or (wish is not None and wish.is_sure and wish.procedure != scene.procedure)
        )

    async def _move_in(self, text: str) -> Move | None:
        kind, question = await self._kind(text), self._question()
        found = await self.understanding.by_code(text, question) if question else []
        if question and not found and kind != CHANGE:
            found = option_by_place(text, question)
        # "Forget it, I'll keep the lamp" names an option, but a date or a yes is what it is.
        is_literal = question and found and not (question.step.options or question.step.choose_from)
        if kind == GIVE_UP and not is_literal:
            changes = await self._changes.named(text, is_meant=True)  # "Forget the courier, I'll post it"
            return Move(changes, gives_up=not changes)
        if len(found) == 1:
            changes = await self._changes.named(text, is_meant=True) if kind == CHANGE else []
            return Move([*changes, *(each for each in found if each.value not in [c.value for c in changes])])
        if question is None:  # whatever is said against a confirmation is likely a change
            change = None if kind == WAIT else await self._changes.wanted(text, may_guess=kind == CHANGE)
            if change or is_question(text):
                return change
            if kind == WAIT:
                return Move()
            declines = self.rules.acting.consent.opens_with_no(text)
            return Move(gives_up=declines, is_a_miss=not declines)
        if code := None if found else unlisted_in(text, question):
            return Move(is_a_miss=True, unlisted=code)
        move = await self._change(text, kind) or await self._unclear_answer(text, kind, question, found)
        if move and move.is_a_miss and not found and (changes := await self._changes.vouched(text)):
            return Move(changes)
        return move

    async def _change(self, text: str, kind: str) -> Move | None:
        if kind == CHANGE:
            return await self._changes.wanted(text, may_guess=True)
        changes = await self._changes.named(text, is_meant=False)
        return Move(changes) if changes else None

    async def _unclear_answer(
        self, text: str, kind: str, question: Question, found: list[Passed]
    ) -> Move | None:
        is_a_choice = bool(question.options) and question.step.type != "yes_no"
        if _asks(text) and not found:  # "Could someone fetch it?" may still choose an option
            chosen = await self.understanding.by_meaning(text, question) if is_a_choice else None
            return Move([chosen]) if chosen else None
        if kind == WAIT:
            return Move()
        if found and not question.options:
            return Move(is_a_miss=True, rivals=found)
        if is_a_choice and (agrees := self.rules.acting.consent.read(text)) is not None:
            return Move(is_a_miss=agrees, gives_up=not agrees)
        answer = await self.understanding.by_meaning(text, question)
        return Move([answer]) if answer else Move(is_a_miss=True)

    @property
    def _changes(self) -> Changes:
        return Changes(self.understanding, self.run, self.rules.reader.index)

    async def _kind(self, text: str) -> str:
        kind = await kind_of(text, self.rules.reader.index, self.understanding)
        # "Yes, that's the one" is worded much like "No, that's the wrong one".
        agrees = self.rules.acting.consent.opens_with_yes(text) and not _OBJECTS.search(normalise(text))
        return ANSWER if kind == CHANGE and agrees else kind

    def _question(self) -> Question | None:
        """None while an action waits for its yes."""
        scene, run = self.understanding.scene, self.run
        return scene.question(run.step, run.trail) if scene.procedure.steps[run.step].ask else None


def is_an_aside(sentence: str) -> bool:
    plain = normalise(sentence)
    is_short = len(plain.split()) < 4  # "The blue one?"
    return inquires(sentence) or (_asks(sentence) and not (is_short or _PROPOSES.search(plain)))


def _asks(sentence: str) -> bool:
    plain = normalise(sentence)
    return is_question(sentence) and (plain.endswith("?") or not _NO_SUBJECT.match(plain))
