"""What a message does in the procedure that is under way: answer, change an answer, give up, or none of these."""

import re
from asyncio import to_thread
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agent.actions.progress import pending_in
from agent.actions.values import references_in
from agent.language.classifier import trained_on
from agent.language.letters import body_of
from agent.plan.choosing import taken_choice
from agent.plan.gate import LIKELY, WORDING
from agent.plan.reading import FOR_A_PERSON, Reading
from agent.plan.rules import Rules
from agent.procedures.runs import Passed, Run, Status
from agent.walking.literal import unlisted_in
from agent.walking.questions import Question
from agent.walking.understanding import Understanding, is_free
from stores.errors import IndexUnavailable
from stores.text import inquires, is_question, normalise, sentences, terms

MOVES = Path(__file__).with_name("moves.toml")
GIVE_UP, CHANGE, WAIT, ANSWER = "give_up", "change", "wait", "answer"
FIRM = 0.5
# These questions propose something, as "Can I have store credit?" and "Is Friday ok?" do.
_PROPOSES = re.compile(
    r"\b(?:(?:how|what) about|possible|ok|okay|fine|instead)\b|(?:^|, |\b(?:and|but|so) )(?:can|could|may|would)\b"
)


@dataclass(frozen=True)
class Move:
    """With nothing set, the question is only put again."""

    answers: Sequence[Passed] = ()  # to the question, or to earlier ones
    is_tapped: bool = False  # so it need not be shown back
    reopens: int | None = None  # the earlier question that is to be asked again
    consent: bool | None = None  # to an action
    gives_up: bool = False
    is_a_miss: bool = False
    unlisted: str = ""  # a number or a code that none of the rows has
    rivals: Sequence[Passed] = ()  # the readings of an answer that has several
    asides: Sequence[str] = ()  # questions that come with it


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
        asides = [each for each in sentences(text) if _is_an_aside(each)]
        if not (rest := " ".join(each for each in sentences(text) if each not in asides)):
            return None
        if run.status != Status.RUNNING:  # "Sorry, I meant the other one", after a refusal or a no
            move = await self._change(rest, is_meant=await self._kind(rest) == CHANGE)
        else:
            move = await self._move_in(rest)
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
        consent = self.rules.acting.consent.read(context.turn.text, echoes)
        return None if consent is None else Move(consent=consent, gives_up=not consent)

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
        # "Forget it, I'll keep the lamp" names an option, but a date or a yes is what it is.
        if kind == GIVE_UP and not (
            found and question and not (question.step.options or question.step.choose_from)
        ):
            changes = await self._named_changes(text)  # "Forget the courier, I'll post it"
            return Move(changes) if changes else Move(gives_up=True)
        if len(found) == 1 and question:
            changes = await self._named_changes(text) if kind == CHANGE else []
            is_the_same = any(each.value == found[0].value for each in changes)
            return Move([*changes, *([] if is_the_same else found)])
        if question and not found and (code := unlisted_in(text, question)):
            return Move(is_a_miss=True, unlisted=code)
        may_be_the_answer = question is not None and is_free(question) and kind == ANSWER
        if (not may_be_the_answer or references_in(text)) and (
            change := await self._change(text, is_meant=kind == CHANGE)
        ):
            return change
        if is_question(text) and not found:  # "Could someone fetch it?" may still choose an option
            may_choose = question and question.options and question.step.type != "yes_no"
            chosen = await self.understanding.by_meaning(text, question) if question and may_choose else None
            return Move([chosen]) if chosen else None
        if kind == WAIT:
            return Move()
        if question is None:  # whatever is said against a confirmation is likely a change
            return await self._change(text, is_meant=True, may_guess=False) or Move(is_a_miss=True)
        if found and not question.options:
            return Move(is_a_miss=True, rivals=found)
        if (
            question.options
            and question.step.type != "yes_no"
            and self.rules.acting.consent.read(text) is False
        ):
            return Move(gives_up=True)
        answer = await self.understanding.by_meaning(text, question)
        return Move([answer]) if answer else Move(is_a_miss=True)

    async def _change(self, text: str, *, is_meant: bool, may_guess: bool = True) -> Move | None:
        """`is_meant` if they clearly want one. Then an answer that they do not name is asked for again."""
        if changes := await self._named_changes(text):
            return Move(changes)
        if not (is_meant and (earlier := self._earlier())):
            return None
        said = set(terms(text))
        named = [each for each in earlier if said & set(terms(each[0].step.into.replace("_", " ")))]
        for question, _ in named:
            if is_free(question) and (
                copied := await self.understanding.copied(text, question, self.run.trail)
            ):
                is_a_value = await self._kind(copied.shown) == ANSWER
                return Move([copied]) if is_a_value else Move(reopens=question.number)
        if meant := await self._meant_change(text, named or earlier):
            return Move([meant])
        return Move(reopens=(named or earlier)[-1][0].number) if named or may_guess else None

    async def _named_changes(self, text: str) -> list[Passed]:
        """A date or an amount changes only the last question that asked for one."""
        changes: dict[str, Passed] = {}
        for question, answer in self._earlier():
            found = [] if question.step.type == "yes_no" else await self.understanding.by_code(text, question)
            if len(others := [each for each in found if each.shown != answer.shown]) == 1:
                changes[question.step.into if question.options else others[0].shown] = others[0]
        return list(changes.values())

    async def _meant_change(self, text: str, earlier: Sequence[tuple[Question, Passed]]) -> Passed | None:
        others = {
            label: question
            for question, answer in earlier
            for label in question.options
            if label != answer.shown and question.step.type != "yes_no"
        }
        if not (others and (interpreter := self.understanding.interpreter)):
            return None
        context = self.understanding.scene.context
        label = await interpreter.choose(context, "What would you like instead?", text, list(others))
        return others[label].chosen(label) if label else None

    def _question(self) -> Question | None:
        """None while an action waits for its yes."""
        scene, run = self.understanding.scene, self.run
        return scene.question(run.step, run.trail) if scene.procedure.steps[run.step].ask else None

    def _earlier(self) -> list[tuple[Question, Passed]]:
        """The questions that may be answered anew, with their last answers. What led to an action stands."""
        scene, trail, found = self.understanding.scene, self.run.trail, dict[int, tuple[Question, Passed]]()
        for place, passed in enumerate(trail):
            step = scene.procedure.steps[passed.step]
            if step.action:
                found.clear()
            elif step.ask and (passed.step != self.run.step or self.run.status != Status.RUNNING):
                found[passed.step] = scene.question(passed.step, trail[:place]), passed
        return list(found.values())

    async def _kind(self, text: str) -> str:
        """Giving up loses all their answers, so it takes more certainty, in the whole or in one clause."""
        try:
            whole, *clauses = await to_thread(self._classified, text)
        except IndexUnavailable:
            return ANSWER
        kind, score = whole
        if self.understanding.takes_back(text) or any(
            each == GIVE_UP and firmness >= FIRM for each, firmness in (whole, *clauses) if kind != CHANGE
        ):
            return GIVE_UP
        if kind != GIVE_UP:
            return kind if score >= LIKELY else ANSWER
        interpreter, context = self.understanding.interpreter, self.understanding.scene.context
        return GIVE_UP if interpreter and await interpreter.gives_up(context, text) else ANSWER

    def _classified(self, text: str) -> list[tuple[str, float]]:
        classifier = trained_on(MOVES, self.rules.reader.index.embedder(), WORDING)
        clauses = [each for each in re.split(r"[,.;!]\s+", text[:300]) if len(each.split()) > 1]
        return list(map(classifier.best, [text, *clauses]))


def _is_an_aside(sentence: str) -> bool:
    plain = normalise(sentence)
    is_short = len(plain.split()) < 4  # "The blue one?"
    return inquires(sentence) or (is_question(sentence) and not (is_short or _PROPOSES.search(plain)))
