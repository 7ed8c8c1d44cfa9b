"""The act stage: look-ups, actions, saving and forgetting, and the handoff. Only this stage does anything."""

import asyncio
import logging
from asyncio import to_thread
from dataclasses import dataclass

from agent.actions.lookups import NEEDS_SIGN_IN, Lookups
from agent.actions.perform import Performer, as_step, handoff_for, may_act
from agent.context import Context
from agent.evidence import UNAVAILABLE, Step
from agent.handoff.tickets import Tickets
from agent.learning.learn import Learner
from agent.request import TASK, ActionRequest, Handoff, LookUp, Note, Request, handoff
from stores.errors import Unavailable

log = logging.getLogger(__name__)

SAVED, FORGOTTEN = "Saved.", "Forgotten."
NOT_SAVED = "Not saved: only lasting facts that the customer stated are."
NOT_FORGOTTEN = "There was no such note."
HANDED_OVER = "A ticket was opened."


@dataclass(frozen=True)
class Actions:
    lookups: Lookups
    performer: Performer
    learner: Learner
    tickets: Tickets

    async def act(self, context: Context, request: Request) -> list[Step]:
        wants = [want for want in request.wants if isinstance(want, LookUp | Note | Handoff)]
        with context.trace.timing("act"):
            steps = await asyncio.gather(*(self._try(context, want) for want in wants))
            for action in request.all(ActionRequest)[:1]:
                steps += await self._perform(context, action, request.language)
            return steps

    async def _try(self, context: Context, want: LookUp | Note | Handoff) -> Step:
        try:
            return await self._do(context, want)
        except Unavailable as error:
            log.warning("%s", error)
            return Step(want.call(), note=UNAVAILABLE)

    async def _do(self, context: Context, want: LookUp | Note | Handoff) -> Step:
        turn = context.turn
        match want:
            case LookUp() if context.window.by_mail:
                return Step(want.call(), note=NEEDS_SIGN_IN)
            case LookUp():
                return await self.lookups.run(turn.customer_id, want)
            case Note() if turn.is_draft:
                return Step(want.call(), note=NOT_SAVED)
            case Note(forget=True):
                done = await self.learner.forget(turn, want.memory)
                return Step(want.call(), note=FORGOTTEN if done else NOT_FORGOTTEN, succeeded=done)
            case Note():
                done = await self.learner.save(turn, want.memory)
                return Step(want.call(), note=SAVED if done else NOT_SAVED, succeeded=done)
            case Handoff():
                if not turn.is_draft:
                    await to_thread(self.tickets.open, turn, want.reason, want.summary)
                return Step(want.call(), note=HANDED_OVER, succeeded=True)

    async def _perform(self, context: Context, want: ActionRequest, language: str) -> list[Step]:
        if not may_act(context):
            return [await self._do(context, handoff(TASK))]
        result = await self.performer.run(context, want, language)
        if isinstance(result, Step):
            return [result]
        if not (needed := handoff_for(result)):
            return [as_step(result)]
        ticket = await to_thread(self.tickets.open, context.turn, needed.reason, needed.summary)
        await to_thread(self.performer.ledger.link, result, ticket.id)
        return [as_step(result), Step(needed.call(), note=HANDED_OVER, succeeded=True)]
