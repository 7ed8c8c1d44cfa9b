"""One turn's way through a procedure: from the step that waited, to the next that must wait or to an end."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agent.actions.progress import CONFIRMING, Progress, action_step
from agent.actions.questions import shown
from agent.actions.values import is_valid
from agent.answer.say import Sayer
from agent.endings import Answered, Asking, Declined, Ending, HandedOver
from agent.endpoints import Endpoint, Values, fitted
from agent.events import Choice, Citation
from agent.evidence import Note, Result
from agent.handoff.reasons import Reason
from agent.procedures.definition import ProcedureStep
from agent.procedures.expressions import Undecidable
from agent.procedures.runs import Passed, Run, Status
from agent.tools.act import Act, Actor
from agent.tools.escalate import Escalate
from agent.tools.look_up import LookUp, Lookups
from agent.tools.search import Search, Searcher
from agent.walking.literal import unlisted_in
from agent.walking.questions import Question
from agent.walking.understanding import Understanding
from stores.errors import Unavailable

log = logging.getLogger(__name__)

MOST_BUTTONS = 8


@dataclass(frozen=True)
class Means:
    """What steps are carried out with."""

    lookups: Lookups
    actor: Actor
    search: Searcher
    sayer: Sayer


@dataclass
class Walk:
    means: Means
    understanding: Understanding
    run: Run
    consent: bool | None = None  # to the action that was put to the customer, and to no later one
    rivals: Sequence[Passed] = ()  # to choose between, in place of the question's own options
    results: list[Result] = field(default_factory=list)
    _paragraphs: list[str] = field(default_factory=list)
    _citations: list[Citation] = field(default_factory=list)
    _understood: list[str] = field(default_factory=list)
    _told_before: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.scene = self.understanding.scene
        self.context, self.procedure = self.scene.context, self.scene.procedure

    async def go(self) -> Ending:
        """Whatever goes wrong, nothing is granted and a person takes over."""
        try:
            number: int | None = self.run.step
            visited = set[int]()  # since the last answer
            while number is not None:
                if number in visited:
                    raise Undecidable("it came round again with no question asked")
                visited.add(number)
                before, self.run.step = self.run.step, number
                step = self.procedure.steps[number]
                if step.when and not self.scene.evaluate(step.when, self.run.trail):
                    number, self.run.step = self.procedure.below(number), before
                elif ending := await self._carry_out(number, step):
                    return ending
                else:
                    number, visited = self.procedure.after(number), set() if step.ask else visited
            if self.consent and not self._paragraphs:  # or they would think that it was done
                raise Undecidable("the action that was confirmed no longer applies")
        except (Undecidable, Unavailable) as error:
            if self.procedure.steps[self.run.step].action and isinstance(error, Unavailable):
                raise  # it may have been done
            return await self.break_off(error)
        self.run.status = Status.FINISHED
        return await self.ending(Answered(closing="" if self._paragraphs else await self.phrase("remark")))

    def rewind(self, place: int) -> None:
        """To that place in the trail. The answers after it are kept, for their questions if those come again."""
        run, steps = self.run, self.procedure.steps
        run.trail, undone = run.trail[:place], run.trail[place:]
        run.step = (self.procedure.after(run.trail[-1].step) or 0) if run.trail else 0
        run.ahead = [*(each for each in undone if steps[each.step].ask), *run.ahead]
        self._told_before = {each.shown for each in undone if not steps[each.step].ask}

    def show_back(self, answers: Sequence[Passed]) -> None:
        """What we made of the customer's words, before anything follows from it."""
        self._understood += [shown(each.shown) for each in answers]

    async def tell(self, text: str, citations: Sequence[Citation] = ()) -> None:
        if understood := "; ".join(self._understood):
            self._understood = []
            self._paragraphs.append(await self.phrase("procedure_understood", understood.rstrip(".!")))
        self._paragraphs += filter(None, [text])
        self._citations += citations

    async def phrase(self, name: str, value: str = "") -> str:
        return (await self.means.sayer.phrasebook.say(self.context, name)).replace("{value}", value)

    async def ending(self, last: Ending) -> Ending:
        await self.tell(last.answer, last.citations)
        return replace(
            last, answer="\n\n".join(self._paragraphs), citations=self._citations, is_personal=True
        )

    async def hand_over(self, reason: str) -> Ending:
        self.run.status = Status.HANDED_OVER
        self.results.append(await self.means.actor.escalate(self.context, Escalate(reason=reason), self.run))
        return await self.ending(await self.means.sayer.handed_over(self.context, Ending()))

    async def break_off(self, error: Exception) -> Ending:
        log.warning("The procedure %s stopped at step %d: %s", self.run.name, self.run.step + 1, error)
        self.run.trail.append(Passed(self.run.step, note=f"Step {self.run.step + 1} failed: {error}"))
        await self.tell(await self.phrase("procedure_broken"))
        return await self.hand_over(Reason.PROCEDURE_FAILED)

    async def _carry_out(self, number: int, step: ProcedureStep) -> Ending | None:
        """None if the walk goes on."""
        if step.ask:
            return await self._ask(self.scene.question(number, self.run.trail))
        if step.lookup:
            return await self._look_up(number, step)
        if step.action:
            return await self._act(number, step)
        text = self.scene.filled(step.text, self.run.trail)
        if step.hand_over:
            return await self.hand_over(text)
        if text and (text not in self._told_before or step.end):
            told = await self._from_the_documents(text) if step.answer else Ending(text)
            if told is None:
                return await self.hand_over(Reason.NO_ANSWER)
            await self.tell(told.answer, told.citations)
        note = f"{'Quoted the articles on' if step.answer else 'Told'}: {text}"
        self.run.trail.append(Passed(number, shown=text, note=note if text else ""))
        return None

    async def _from_the_documents(self, question: str) -> Ending | None:
        self.results.append(found := await self.means.search(self.context, Search(query=question)))
        return await self.means.sayer.quoter.likeliest(self.context, found)

    async def _ask(self, question: Question) -> Ending | None:
        if question.step.choose_from and not question.options:
            self.run.status = Status.STOPPED
            words = [await self.phrase(name) for name in ("procedure_nothing", "offer")]
            return await self.ending(Declined(closing=" ".join(words)))
        if answer := self._kept_answer(question) or await self._early_answer(question):
            self.run.trail.append(answer)
            return None
        self.run.status = Status.RUNNING
        labels = [each.shown for each in self.rivals] or list(question.options)
        text = await self.phrase("procedure_which_one") if self.rivals else question.text
        if labels[MOST_BUTTONS:]:
            text += " " + await self.phrase("procedure_more_rows")
        if not (labels := labels[:MOST_BUTTONS]):
            return await self.ending(Asking(closing=text, awaits="clarification"))
        rows = "\n".join(f"{place}. {shown(label)}" for place, label in enumerate(labels, 1))
        menu = f"{rows}\n\n{await self.phrase('procedure_reply_by_number')}"
        choices = [Choice(label, "", "", "") for label in labels]
        return await self.ending(Asking(closing=text, choices=choices, menu=menu, awaits="choice"))

    def _kept_answer(self, question: Question) -> Passed | None:
        """A row is taken as the look-up now has it."""
        if (kept := next((each for each in self.run.ahead if each.step == question.number), None)) is None:
            return None
        self.run.ahead.remove(kept)
        if not (question.step.choose_from or question.step.options):
            return kept
        return question.chosen(kept.shown) if kept.shown in question.options else None

    async def _early_answer(self, question: Question) -> Passed | None:
        run = self.run
        if question.number in run.met:
            return None
        run.met.append(question.number)
        answers = [each for each in run.trail if self.procedure.steps[each.step].ask]
        found = await self.understanding.already_given(run.said, question, answers)
        if found := found or (
            None if answers else await self.understanding.pointed_at(self.context.text, question)
        ):
            self.show_back([found])
        elif code := unlisted_in(self.context.text, question) if not answers else None:
            await self.tell(await self.phrase("procedure_not_listed", shown(code)))
        return found

    async def _look_up(self, number: int, step: ProcedureStep) -> Ending | None:
        [lookup] = [each for each in self.scene.profile.lookups if each.name == step.lookup]
        call = LookUp(name=step.lookup, values=self._arguments(step, lookup))
        reply, result = await self.means.lookups.whole(self.context, call)
        self.results.append(result)
        if result.note != Note.NEEDS_SIGN_IN:
            self.run.trail.append(Passed(number, reply))
            return None
        if self.context.window.by_mail:
            return await self.hand_over(Reason.TASK)
        self.run.status = Status.STOPPED
        self.results.append(found := await self.means.search(self.context, Search(query=self.context.text)))
        told = await self.means.sayer.quoter.quote(self.context, [found], only_if_sure=True) or Ending()
        return await self.ending(
            Answered(told.answer, await self.phrase("action_needs_sign_in"), told.citations)
        )

    async def _act(self, number: int, step: ProcedureStep) -> Ending | None:
        values = self._arguments(step, self.means.actor.performer.actions[step.action])
        answers = self.scene.answers(self.run.trail)
        words = {name: answers[each] for name, each in step.with_.items() if each in answers}
        call, self.consent = Act(name=step.action, values=values, words=words, consent=self.consent), None
        self.results += (results := await self.means.actor(self.context, call, self.run))
        told = await self.means.sayer.say(self.context, "", [results], None)
        progress = result.note if (result := action_step(results)) else ""
        if progress == Progress.DONE:
            await self.tell(told.text)
            self.run.trail.append(Passed(number, note=f"Done: {step.action}"))
            self.run.ahead = []
            return None
        self.run.status = (
            Status.HANDED_OVER
            if isinstance(told, HandedOver)
            else Status.RUNNING
            if progress in CONFIRMING
            else Status.LEFT
            if progress == Progress.DECLINED
            else Status.STOPPED
        )
        return await self.ending(told)

    def _arguments(self, step: ProcedureStep, endpoint: Endpoint) -> Values:
        """A value that is null is left out."""
        given: dict[str, Any] = {
            name: self.scene.evaluate(each, self.run.trail) for name, each in step.with_.items()
        }
        values = {
            name: fitted(endpoint.properties.get(name, {}), each)
            for name, each in given.items()
            if each is not None
        }
        if endpoint.missing(values) or not is_valid(endpoint.parameters, endpoint.with_defaults(values)):
            raise Undecidable(f"the values do not fit the parameters of {endpoint.name}")
        return values
