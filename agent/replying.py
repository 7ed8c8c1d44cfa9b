"""From a stored message to its stored reply: in order, once, and only while no person has taken over."""

import asyncio
import time
from asyncio import to_thread
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, cast

from agent.actions.progress import pending_in
from agent.context import Context
from agent.conversations.transcript import TURN_LEASE, Transcripts, Turn
from agent.conversations.window import load_window
from agent.events import Awaited, Citation, Event, Outcome, Reply, Sources, Text, Usage
from agent.gathered import Gathered
from agent.knowledge.cache import AnswerCache, Hit, Slot
from agent.llm.models import ToolsRefused
from agent.turn import Finished, Stages
from agent.writing.words import Composition, Words
from stores.sql import Database
from stores.tables import Message

TAKEOVER_SECONDS = 0.1


@dataclass(frozen=True)
class Agent:
    database: Database
    transcripts: Transcripts
    cache: AnswerCache | None  # None in an evaluation
    stages: Callable[[], Awaitable[Stages]]

    async def answer(self, turn: Turn) -> AsyncGenerator[Event]:
        async with self._in_order(turn):
            window = await to_thread(load_window, self.database, turn)
            if window.stored_reply:
                yield Text(window.stored_reply.content)
                yield as_reply(turn, window.stored_reply)
                return
            stored = None
            if window.untold_handoff and not pending_in(window):  # an action must tell its own result
                turn = replace(turn, handoff_reason=window.untold_handoff)
            if window.untold_handoff or not window.with_people:
                async with aclosing(self._reply(Context(turn, window))) as events:
                    async for event in events:
                        if isinstance(event, Message):
                            stored = event
                        else:
                            yield event
            stored = stored or await to_thread(self.transcripts.leave_to_people, turn)
        yield as_reply(turn, stored)

    async def _reply(self, context: Context) -> AsyncGenerator[Sources | Text | Message]:
        for _ in ("as configured", "without tools"):
            with suppress(ToolsRefused):  # a turn's first call learns of it, before anything is said or done
                async with aclosing(self._reply_by(await self.stages(), context)) as events:
                    async for event in events:
                        yield event
                return

    async def _reply_by(self, stages: Stages, context: Context) -> AsyncGenerator[Sources | Text | Message]:
        context.trace.note(strategy=stages.strategy.name)
        slot = None
        if self.cache and stages.strategy.shares_answers:
            with context.trace.timing("cache"):
                profile = stages.strategy.endings.profile
                slot = await to_thread(self.cache.look_up, context, stages.strategy.name, profile)
        if isinstance(slot, Hit):
            context.trace.mark("first_word")
            yield Text(slot.answer.text)
            if stored := await to_thread(self._store_cached, context, slot):
                yield stored
            return
        reply, is_handed_over, check_at = Composition(), False, time.monotonic()
        async with aclosing(stages.run(context)) as events:
            async for event in events:
                match event:
                    case Gathered():
                        is_handed_over = event.is_handed_over
                    case Sources():
                        yield event
                    case Words() if event.text:
                        # A person can step in while the model writes. Storing the reply checks once more.
                        if not is_handed_over and time.monotonic() >= check_at:
                            check_at = time.monotonic() + TAKEOVER_SECONDS
                            if await to_thread(self.transcripts.is_with_people, context.turn):
                                if reply.text and (
                                    stored := await to_thread(self._store_part, context, reply)
                                ):
                                    yield stored
                                return
                        context.trace.mark("first_word")
                        yield Text(reply.add(event))
                    case Finished():
                        shares_quotations = stages.strategy.writer is None
                        if stored := await to_thread(
                            self._store, context, reply, event, slot, shares_quotations
                        ):
                            yield stored

    def _store(
        self,
        context: Context,
        reply: Composition,
        finished: Finished,
        slot: Slot | None,
        shares_quotations: bool,
    ) -> Message | None:
        gathered, ending, trace = finished.gathered, finished.ending, context.trace.stored()
        known = [*gathered.personal(), *context.window.statements(), *context.window.earlier_results()]
        memories = [item.text for item in known if item.kind == "memory"]
        details: dict[str, Any] = {
            "outcome": ending.outcome,
            "citations": [asdict(citation) for citation in reply.citations],
            "rounds": [
                [step.stored(memories) for step in each.steps] for each in gathered.rounds if each.steps
            ],
        }
        is_whole = ending.outcome == Outcome.ANSWERED or (
            shares_quotations and ending.outcome == Outcome.QUOTED
        )
        if self.cache and slot and is_whole and reply.may_be_shared and finished.tally.is_complete:
            self.cache.keep(context, slot, reply.text, check=trace["check"], **details)
        understood = gathered.rounds[0].request
        return self.transcripts.reply(
            context.turn,
            reply.text,
            talk=(understood.fallback or understood).talk or None,
            partial=ending.lacks_an_article,
            opened_ticket=gathered.is_handed_over,
            unanswered=ending.lacks_an_article,
            awaits=ending.awaits,
            usage=asdict(context.usage),
            model_failed=finished.model_failed,
            trace=trace | {"usage": asdict(context.usage)},
            **details,
        )

    def _store_part(self, context: Context, reply: Composition) -> Message | None:
        usage = asdict(context.usage)
        return self.transcripts.reply(
            context.turn,
            reply.text,
            outcome=Outcome.WITH_HUMAN,
            citations=[asdict(citation) for citation in reply.citations],
            usage=usage,
            trace=context.trace.stored() | {"usage": usage},
        )

    def _store_cached(self, context: Context, hit: Hit) -> Message | None:
        usage, answer = asdict(context.usage), hit.answer
        return self.transcripts.reply(
            context.turn,
            answer.text,
            outcome=answer.outcome,
            citations=answer.citations,
            cache=hit.kind,
            usage=usage,
            trace=context.trace.stored() | {"cache": hit.kind, "usage": usage, "making": answer.making},
        )

    @asynccontextmanager
    async def _in_order(self, turn: Turn) -> AsyncIterator[None]:
        """Wait for the conversation's earlier messages, on any replica, and make later ones wait."""

        async def keep_place() -> None:
            while True:
                await asyncio.sleep(TURN_LEASE.total_seconds() / 3)
                await to_thread(self.transcripts.hold, turn)

        keeping = asyncio.create_task(keep_place())
        try:
            while turn.position > 1 and not await to_thread(self.transcripts.earlier_turns_are_done, turn):
                await asyncio.sleep(0.1)
            yield
        except BaseException:
            await to_thread(self.transcripts.hold, turn, None)
            raise
        finally:
            keeping.cancel()


def as_reply(turn: Turn, stored: Message | None) -> Reply:
    if stored is None:
        return Reply(turn.conversation_id, None, "", Outcome.WITH_HUMAN)
    return Reply(
        conversation_id=turn.conversation_id,
        message_id=stored.id,
        text=stored.content,
        outcome=Outcome(str(stored.outcome)),
        citations=[Citation(**citation) for citation in stored.citations],
        tool_calls=[step["call"]["name"] for steps in stored.rounds for step in steps if step["ran"]],
        awaits=cast(Awaited | None, stored.awaits),
        cache=stored.cache,
        usage=Usage(**stored.usage or {}),
        model_failed=stored.model_failed,
    )
