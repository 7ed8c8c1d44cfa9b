"""From a stored message to its stored reply: in order, once, and only while no person has taken over."""

import asyncio
from asyncio import to_thread
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, cast

from agent.actions.progress import pending_in
from agent.answer.cache import AnswerCache, Hit, Slot
from agent.answer.quote import without_menu
from agent.context import Context
from agent.conversations.resolution import MORE
from agent.conversations.transcript import TURN_LEASE, Transcripts, Turn
from agent.conversations.window import Window, load_window
from agent.endings import Answered, HandedOver, Quoted
from agent.events import Awaited, Choice, Citation, Event, Outcome, Reply, Sources, Text, Usage
from agent.evidence import OPEN_CHOICE, evidence_of, ran
from agent.knowledge.search import Knowledge
from agent.llm.models import ToolsRefused
from agent.turn import Finished, Loop
from stores.audiences import brand_of
from stores.sql import Database
from stores.tables import Message


@dataclass(frozen=True)
class Agent:
    database: Database
    transcripts: Transcripts
    cache: AnswerCache | None  # None in an evaluation
    knowledge: Knowledge
    loop: Callable[[str | None], Awaitable[Loop]]  # for a brand, as it is after the latest steering

    async def answer(self, turn: Turn) -> AsyncGenerator[Event]:
        async with self._in_order(turn):
            window = await to_thread(load_window, self.database, turn)
            stored = window.stored_reply
            if window.untold_handoff and not pending_in(window):  # an action must tell its own result
                turn = replace(turn, handoff_reason=window.untold_handoff)
            if not stored and (window.untold_handoff or not window.with_people):
                async with aclosing(self._reply(turn, window)) as events:
                    async for event in events:
                        if isinstance(event, Message):
                            stored = event
                        else:
                            yield event
            stored = stored or await to_thread(self.transcripts.leave_to_people, turn)
        if stored:
            yield Text(text := shown_text(stored))
            if menu := stored.content.removeprefix(text):
                yield Text(menu, is_menu=True)
        yield as_reply(turn, stored)

    async def begin(self, turn: Turn, window: Window) -> tuple[Loop, Context]:
        loop = await self.loop(brand_of(window.viewer.attributes))
        context = Context(
            turn, window, (await to_thread(self.knowledge.seen_by(window.viewer).vocabulary)).language
        )
        context.trace.note(strategy=loop.strategy)
        context.model_errors.extend(filter(None, [loop.model_error]))
        return loop, context

    async def _reply(self, turn: Turn, window: Window) -> AsyncGenerator[Sources | Message]:
        for _ in ("as configured", "without tools"):
            with suppress(ToolsRefused):  # a turn's first call learns of it, before anything is said or done
                async with aclosing(self._reply_by(*await self.begin(turn, window))) as events:
                    async for event in events:
                        yield event
                return

    async def _reply_by(self, loop: Loop, context: Context) -> AsyncGenerator[Sources | Message]:
        slot = None
        if self.cache and loop.strategy != "simple":
            with context.trace.timing("cache"):
                slot = await to_thread(self.cache.look_up, context, loop.strategy, loop.sayer.profile)
        if isinstance(slot, Hit):
            if stored := await to_thread(self._store_cached, context, slot):
                yield stored
            return
        async with aclosing(loop.run(context)) as events:
            async for event in events:
                if isinstance(event, Sources):
                    yield event
                elif stored := await to_thread(self._store, context, event, slot):
                    yield stored

    def _store(self, context: Context, finished: Finished, slot: Slot | None) -> Message | None:
        """None if a person has stepped in meanwhile."""
        ending, window, usage = finished.ending, context.window, asdict(context.usage)
        text = "\n\n".join(filter(None, [ending.text, ending.menu]))
        known = [*evidence_of(finished.rounds), *window.statements(), *window.earlier_results()]
        memories = [item.text for item in known if item.kind == "memory"]
        details: dict[str, Any] = {
            "outcome": ending.outcome,
            "citations": [asdict(citation) for citation in ending.citations],
            "choices": [asdict(choice) for choice in ending.choices],
            "rounds": [[result.stored(memories) for result in results] for results in finished.rounds],
        }
        trace: dict[str, Any] = context.trace.stored() | {"usage": usage}
        if context.model_errors:
            trace["model_error"] = context.model_errors[0]
        is_final = isinstance(ending, Answered | Quoted) and not finished.is_a_stopgap
        if (
            self.cache
            and slot
            and is_final
            and not (ending.is_personal or ending.lacks_an_article or context.model_errors)
        ):
            self.cache.keep(context, slot, text, check=trace["check"], **details)
        return self.transcripts.reply(
            context.turn,
            text,
            talk=finished.talk if finished.talk not in ("", MORE) else None,
            partial=ending.lacks_an_article,
            opened_ticket=isinstance(ending, HandedOver),
            unanswered=ending.lacks_an_article,
            took_a_choice=bool(ran(finished.rounds, OPEN_CHOICE)),
            run=finished.run,
            awaits=ending.awaits,
            usage=usage,
            model_failed=bool(context.model_errors),
            trace=trace,
            **details,
        )

    def _store_cached(self, context: Context, hit: Hit) -> Message | None:
        usage, answer = asdict(context.usage), hit.answer
        return self.transcripts.reply(
            context.turn,
            answer.text,
            outcome=answer.outcome,
            citations=answer.citations,
            choices=answer.choices,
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


def shown_text(reply: Message) -> str:
    """Without the list of its choices, for a client that shows those as buttons."""
    return without_menu(reply.content) if reply.choices else reply.content


def as_reply(turn: Turn, stored: Message | None) -> Reply:
    if stored is None:
        return Reply(turn.conversation_id, None, "", Outcome.WITH_HUMAN)
    return Reply(
        conversation_id=turn.conversation_id,
        message_id=stored.id,
        text=stored.content,
        outcome=Outcome(str(stored.outcome)),
        citations=[Citation(**citation) for citation in stored.citations],
        choices=[Choice(**choice) for choice in stored.choices],
        tool_calls=[step["call"]["name"] for steps in stored.rounds for step in steps if step["ran"]],
        awaits=cast(Awaited | None, stored.awaits),
        cache=stored.cache,
        usage=Usage(**stored.usage or {}),
        model_failed=stored.model_failed,
    )
