"""One turn: plan some steps and run them, until the planner has enough; then answer."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

from agent.answer.say import Sayer
from agent.answer.write import Writer
from agent.context import Context
from agent.endings import Declined, Ending, Offering, Quoted
from agent.events import Sources
from agent.evidence import Result, Rounds
from agent.handoff.reasons import Reason
from agent.procedures.runs import Run
from agent.steps import Planner
from agent.tools.escalate import Escalate
from agent.tools.search import Search
from agent.tools.toolbox import Toolbox
from agent.walking.guide import Guide, Walked


@dataclass(frozen=True)
class Finished:
    ending: Ending
    rounds: Rounds
    talk: str
    is_a_stopgap: bool  # for a draft that could not be sent
    run: Run | None = None


@dataclass(frozen=True)
class Loop:
    strategy: str
    planner: Planner
    toolbox: Toolbox
    writer: Writer | None  # only a capable model writes
    sayer: Sayer
    guide: Guide | None  # through a procedure
    escalate_at_once: bool
    model_error: str  # why it is a lesser loop than was configured, if it is

    async def run(self, context: Context) -> AsyncGenerator[Sources | Finished]:
        if walked := self.guide and await self.guide.follow(context):
            yield _with_walk([], walked)
            return
        rounds: list[list[Result]] = []
        while not (plan := await self.planner.next(context, rounds)).procedure:
            rounds += await self.toolbox.run(context, plan.steps)
            yield Sources([title for results in rounds[-1:] for each in results for title in each.titles])
            if plan.is_last:
                break

        draft = plan.draft
        written = await self.writer.write(context, draft, rounds) if self.writer and draft else None
        if plan.fallback and not written:
            plan = plan.fallback
            rounds += [] if plan.procedure else await self.toolbox.run(context, plan.steps)
        if self.guide and plan.procedure:
            asides = [step.query for step in plan.all(Search)]
            yield _with_walk(rounds, await self.guide.start(context, plan.procedure, asides))
            return
        ending = await self.sayer.say(context, plan.talk, rounds, written)

        is_one_miss_too_many = (
            self.escalate_at_once or plan.needs_an_answer or context.window.offered_a_person()
        )
        is_a_miss = isinstance(ending, Declined) or (plan.needs_an_answer and isinstance(ending, Offering))
        if is_a_miss and is_one_miss_too_many:
            rounds += await self.toolbox.run(context, [Escalate(reason=Reason.NO_ANSWER)])
            ending = await self.sayer.handed_over(context, ending)
        if walked := self.guide and await self.guide.resume(context, ending):
            yield _with_walk(rounds, walked)
        else:
            yield Finished(ending, rounds, plan.talk, bool(draft) and isinstance(ending, Quoted))


def _with_walk(rounds: Rounds, walked: Walked) -> Finished:
    return Finished(walked.ending, [*rounds, *filter(None, [walked.results])], "", False, walked.run)
