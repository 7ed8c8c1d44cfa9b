"""The act stage: look-ups, saving and forgetting, and the handoff. Only this stage does anything."""

import asyncio
import logging
from asyncio import to_thread
from dataclasses import dataclass

from agent.actions.lookups import NEEDS_SIGN_IN, Lookups
from agent.context import Context
from agent.evidence import UNAVAILABLE, Step
from agent.handoff.tickets import Tickets
from agent.learning.learn import Learner
from agent.request import Handoff, LookUp, Note, Request
from stores.errors import Unavailable

log = logging.getLogger(__name__)

SAVED, FORGOTTEN = "Saved.", "Forgotten."
NOT_SAVED = "Not saved: only lasting facts that the customer stated are."
NOT_FORGOTTEN = "There was no such note."


@dataclass(frozen=True)
class Actions:
    lookups: Lookups
    learner: Learner
    tickets: Tickets

    async def act(self, context: Context, request: Request) -> list[Step]:
        wants = [want for want in request.wants if isinstance(want, LookUp | Note | Handoff)]
        with context.trace.timing("act"):
            return await asyncio.gather(*(self._try(context, want) for want in wants))

    async def _try(self, context: Context, want: LookUp | Note | Handoff) -> Step:
        try:
            return await self._do(context, want)
        except Unavailable as error:
            log.warning("%s", error)
            return Step(want.call(), note=UNAVAILABLE)

    async def _do(self, context: Context, want: LookUp | Note | Handoff) -> Step:
        turn = context.turn
        match want:
            case LookUp() if not turn.may_look_up:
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
                return Step(want.call(), note="A ticket was opened.", succeeded=True)
