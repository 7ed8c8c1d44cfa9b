"""A procedure's part in a turn: it starts, takes the customer's move, or asks again after something else."""

from asyncio import to_thread
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

from agent.actions.progress import pending_in
from agent.actions.questions import shown
from agent.context import Context
from agent.endings import Answered, Declined, Ending, HandedOver
from agent.evidence import Call, Result
from agent.handoff.reasons import Reason
from agent.plan.rules import Rules
from agent.procedures.definition import Procedure
from agent.procedures.expressions import Undecidable
from agent.procedures.runs import Passed, Run, Status
from agent.tools.search import Search
from agent.walking.hearing import Hearing, is_an_aside
from agent.walking.interpreter import Interpreter
from agent.walking.moves import Move
from agent.walking.questions import Scene
from agent.walking.understanding import Understanding
from agent.walking.walk import Means, Walk
from stores.text import shorten

MOST_MISSES = 3  # then a person takes over
MOST_DETOURS = 3  # then the question is no longer put
MOST_SAID, MOST_ASIDES = 4, 2


@dataclass(frozen=True)
class Walked:
    ending: Ending
    results: list[Result]
    run: Run


@dataclass(frozen=True)
class Guide:
    rules: Rules
    means: Means
    interpreter: Interpreter | None  # None without a model

    async def follow(self, context: Context) -> Walked | None:
        """None unless the message is a move in the conversation's procedure."""
        if (walk := self._under_way(context)) is None:
            return None
        try:
            move = await Hearing(self.rules, walk.understanding, walk.run).move()
        except Undecidable as error:  # the profile has changed under it
            return (
                self._walked(walk, await walk.break_off(error)) if walk.run.status == Status.RUNNING else None
            )
        return self._walked(walk, await self._make(walk, move)) if move else None

    async def start(self, context: Context, name: str, asides: Sequence[str]) -> Walked:
        walk = self._under_way(context)
        if not (walk and walk.run.name == name and walk.run.status == Status.RUNNING):
            procedure = self._procedures()[name]
            walk = self._walk(
                context, procedure, Run(name, procedure.version, said=[shorten(context.text, 1000)])
            )
        await self._answer(walk, list(filter(is_an_aside, asides)))
        return self._walked(walk, await walk.go())

    async def resume(self, context: Context, aside: Ending) -> Walked | None:
        """The open question, after the reply to something else. None if that reply needs an answer of its own."""
        walk = self._under_way(context)
        if not walk or walk.run.status != Status.RUNNING or aside.awaits or isinstance(aside, HandedOver):
            return None
        walk.run.detours += 1
        if walk.run.detours > MOST_DETOURS:
            walk.run.status = Status.LEFT
            return Walked(aside, [], walk.run)
        # A yes must not be able to mean both a person and our question.
        is_a_miss = isinstance(aside, Declined) and aside.lacks_an_article
        if isinstance(aside, Declined) and not is_a_miss:
            return None
        await walk.tell(await _not_known(walk, context.text) if is_a_miss else aside.text, aside.citations)
        return self._walked(walk, replace(await walk.go(), lacks_an_article=aside.lacks_an_article))

    def _procedures(self) -> dict[str, Procedure]:
        return {each.name: each for each in self.rules.reader.profile.procedures}

    def _under_way(self, context: Context) -> Walk | None:
        """Or one that has just ended. A run lapses if its procedure has been given other steps."""
        run = context.window.run
        procedure = self._procedures().get(run.name) if run and not context.turn.is_draft else None
        if not (run and procedure) or run.version != procedure.version or run.status == Status.HANDED_OVER:
            return None
        return self._walk(context, procedure, deepcopy(run))

    def _walk(self, context: Context, procedure: Procedure, run: Run) -> Walk:
        scene = Scene(context, self.rules.reader.profile, procedure)
        return Walk(self.means, Understanding(scene, self.interpreter), run)

    def _walked(self, walk: Walk, ending: Ending) -> Walked:
        run = walk.run
        run.asked_at = walk.context.turn.position + 1
        own = Result(
            Call(run.name, {}),
            note=f"{run.status} at step {run.step + 1}",
            succeeded=run.status == Status.FINISHED,
        )
        return Walked(ending, [own, *walk.results], run)

    async def _make(self, walk: Walk, move: Move) -> Ending:
        run, is_confirming = walk.run, bool(walk.procedure.steps[walk.run.step].action)
        run.misses, run.detours = run.misses + 1 if move.is_a_miss else 0, 0
        await self._answer(walk, move.asides)
        if move.gives_up and not is_confirming:
            run.status = Status.LEFT
            return await walk.ending(Answered(closing=await walk.phrase("procedure_left")))
        if run.misses >= MOST_MISSES:
            return await walk.hand_over(Reason.STUCK)
        if move.unlisted:
            await walk.tell(await walk.phrase("procedure_not_listed", shown(move.unlisted)))
        elif move.is_a_miss and not (move.rivals or is_confirming):
            await walk.tell(await walk.phrase("procedure_not_understood"))
        walk.consent, walk.rivals = False if move.gives_up else move.consent, move.rivals
        if move.is_a_miss or (move.answers and not move.is_tapped):
            run.said = [*run.said, shorten(walk.context.text, 1000)][-MOST_SAID:]
        if move.consent:
            await self._check_again(walk)
        elif move.answers or move.reopens is not None:
            self._take(walk, move)
        return await walk.go()

    def _take(self, walk: Walk, move: Move) -> None:
        """A changed answer sends the walk back to its question, so every condition after it is tested anew."""
        run, steps = walk.run, walk.procedure.steps
        numbers = {each.step for each in move.answers} | ({move.reopens} - {None})
        changed = numbers - ({run.step} if run.status == Status.RUNNING else set())
        if places := {each.step: place for place, each in enumerate(run.trail) if each.step in changed}:
            walk.rewind(min(places.values()))
            # A yes or a no was about the old answer.
            run.ahead = [
                each for each in run.ahead if each.step not in numbers and steps[each.step].type != "yes_no"
            ]
        run.ahead = [*move.answers, *run.ahead]
        if not move.is_tapped:
            text = walk.context.text
            walk.show_back([each for each in move.answers if not _is_as_typed(each, text, walk)])

    async def _check_again(self, walk: Walk) -> None:
        """A yes may come days later, so the look-ups and the conditions run once more, unless it has been acted on."""
        context, steps = walk.context, walk.procedure.steps
        pending, ledger = pending_in(context.window), self.means.actor.performer.ledger
        record = await to_thread(ledger.find, context.turn.customer_id, pending) if pending else None
        if record is None:
            done = [place for place, each in enumerate(walk.run.trail, 1) if steps[each.step].action]
            walk.rewind(max(done, default=0))

    async def _answer(self, walk: Walk, asides: Sequence[str]) -> None:
        for question in asides[:MOST_ASIDES]:
            walk.results.append(found := await self.means.search(walk.context, Search(query=question)))
            told = await self.means.sayer.quoter.quote(walk.context, [found])
            if told and told.citations:
                await walk.tell(told.answer, told.citations)
            else:
                await walk.tell(await _not_known(walk, question))


def _is_as_typed(answer: Passed, text: str, walk: Walk) -> bool:
    is_a_yes_or_no = walk.procedure.steps[answer.step].type == "yes_no" and len(text.split()) == 1
    return is_a_yes_or_no or answer.value == answer.shown == " ".join(text.split())


async def _not_known(walk: Walk, question: str) -> str:
    return (await walk.phrase("partly")).replace("{question}", shown(shorten(question, 200)))
