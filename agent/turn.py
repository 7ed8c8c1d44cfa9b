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
from agent.steps import Planner
from agent.tools.escalate import Escalate
from agent.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Finished:
    ending: Ending
    rounds: Rounds
    talk: str
    is_a_stopgap: bool  # for a draft that could not be sent


@dataclass(frozen=True)
class Loop:
    strategy: str
    planner: Planner
    toolbox: Toolbox
    writer: Writer | None  # only a capable model writes
    sayer: Sayer
    escalate_at_once: bool
    model_error: str  # why it is a lesser loop than was configured, if it is

    async def run(self, context: Context) -> AsyncGenerator[Sources | Finished]:
        rounds: list[list[Result]] = []
        while True:
            plan = await self.planner.next(context, rounds)
            rounds += await self.toolbox.run(context, plan.steps)
            yield Sources([title for results in rounds[-1:] for each in results for title in each.titles])
            if plan.is_last:
                break

        draft = plan.draft
        written = await self.writer.write(context, draft, rounds) if self.writer and draft else None
        if plan.fallback and not written:
            plan = plan.fallback
            rounds += await self.toolbox.run(context, plan.steps)
        ending = await self.sayer.say(context, plan.talk, rounds, written)

        is_one_miss_too_many = (
            self.escalate_at_once or plan.needs_an_answer or context.window.offered_a_person()
        )
        is_a_miss = isinstance(ending, Declined) or (plan.needs_an_answer and isinstance(ending, Offering))
        if is_a_miss and is_one_miss_too_many:
            rounds += await self.toolbox.run(context, [Escalate(reason=Reason.NO_ANSWER)])
            ending = await self.sayer.handed_over(context, ending)
        yield Finished(ending, rounds, plan.talk, bool(draft) and isinstance(ending, Quoted))
