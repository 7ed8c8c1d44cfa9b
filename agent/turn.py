"""One turn, from the stored message to the stored reply: cache, plan, tools, model, check, ending."""

import asyncio
from asyncio import to_thread
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import asdict, dataclass
from typing import Literal

from agent.actions.lookups import NEEDS_SIGN_IN
from agent.conversations.transcript import TURN_LEASE, Transcripts, Turn
from agent.conversations.window import load_window
from agent.draft import Draft
from agent.endings import best_quotation
from agent.events import Citation, Event, Outcome, Reply, Text, Usage
from agent.evidence import ESCALATE, SAVE_MEMORY, SEARCH_KNOWLEDGE, SEARCH_MEMORY, Call
from agent.gate.plan import UNHELPFUL, Gate, Plan, escalation
from agent.knowledge.cache import AnswerCache, Hit
from agent.knowledge.excerpts import read_attachments
from agent.knowledge.query import rewritten
from agent.loop import Loop, sources
from agent.profile import Profile
from agent.tools import UNAVAILABLE, Toolbox
from stores.sql import Database
from stores.tables import Message, now
from stores.text import is_question, sentences

Strategy = Literal["auto", "tools", "guided", "simple"]
TAKEOVER_MILLISECONDS = 100


@dataclass
class Agent:
    database: Database
    transcripts: Transcripts
    cache: AnswerCache | None  # None in an evaluation
    gate: Gate
    toolbox: Toolbox
    loop: Loop | None  # None when there is no model
    profile: Profile
    strategy: Strategy
    escalate_at_once: bool

    async def answer(self, turn: Turn) -> AsyncGenerator[Event]:
        async with self._in_order(turn):
            window = await to_thread(load_window, self.database, turn)
            if window.stored_reply:
                yield Text(window.stored_reply.content)
                yield as_reply(turn, window.stored_reply)
                return
            draft = Draft(turn, window, await self.chosen_strategy())
            if not window.with_people:
                async with aclosing(self._compose(draft)) as events:
                    async for event in events:
                        if await self._was_taken_over(draft):
                            break
                        yield event
            stored = await to_thread(self._store, draft)
        yield as_reply(turn, stored)

    async def _compose(self, draft: Draft) -> AsyncGenerator[Event]:
        plan = await to_thread(self._recall_or_plan, draft)
        if isinstance(plan, Hit):
            draft.trace["cache"] = plan.kind
            citations = [Citation(**citation) for citation in plan.answer.citations]
            yield draft.end(Outcome(plan.answer.outcome), plan.answer.text, citations)
            return

        if draft.window.attachments and plan.asks and not plan.binding:
            draft.rounds.append(
                [await to_thread(read_attachments, draft.turn.text, draft.window.attachments)]
            )
        model_picks = draft.strategy == "tools" and not plan.binding
        if self.loop and model_picks:
            async with aclosing(self.loop.run(draft, with_tools=True)) as events:
                async for event in events:
                    yield event
        if draft.outcome:
            return

        # The gate picks, or makes up for what a failed model left undone.
        if not draft.escalated:
            await self._run_plan(draft, plan)
            yield sources(draft)
        has_notes = draft.strategy == "simple" or any(
            step.answers and step.evidence for step in draft.steps()
        )
        if self.loop and has_notes and not model_picks and not draft.escalated:
            async with aclosing(self.loop.run(draft, with_tools=False)) as events:
                async for event in events:
                    yield event
        if not draft.outcome:
            yield await self._ending(draft, plan)

    def _recall_or_plan(self, draft: Draft) -> Hit | Plan:
        if draft.turn.handoff_reason:
            return Plan(["person"], [escalation(draft.turn.handoff_reason)], binding=True)
        with draft.timing("cache"):
            if hit := self.cache and self.cache.exact(draft):
                return hit
        with draft.timing("gate"):
            plan = self.gate.plan(draft.turn.text, draft.window.last_outcome())
        draft.trace["plan"] = {"intents": plan.intents, "calls": plan.names}
        with draft.timing("cache"):
            return (self.cache and plan.names == [SEARCH_KNOWLEDGE] and self.cache.semantic(draft)) or plan

    async def _run_plan(self, draft: Draft, plan: Plan) -> None:
        text, calls = draft.turn.text, plan.calls
        if draft.strategy == "simple" and ESCALATE not in plan.names:
            calls = [Call(name, {"query": text}) for name in (SEARCH_KNOWLEDGE, SEARCH_MEMORY)]
        await self.toolbox.run(draft, [call for call in calls if not draft.steps(call.name)])
        searches = draft.steps(SEARCH_KNOWLEDGE)
        if (
            len(searches) == 1
            and searches[0].evidence
            and not searches[0].answers
            and draft.strategy != "simple"
        ):
            leads = [item.text for item in draft.found() if item.kind in ("memory", "attachment")]
            if query := rewritten(text, draft.window.said(), leads):
                await self.toolbox.run(draft, [Call(SEARCH_KNOWLEDGE, {"query": query})])

    async def _ending(self, draft: Draft, plan: Plan) -> Text:
        """What we say when the model was not needed, or gave nothing that could be sent."""
        replies = self.profile.replies
        if draft.escalated:
            return draft.end(
                Outcome.ESCALATED, f"{replies.handoff} {self.profile.away_notice(now())}".strip()
            )
        is_certain = draft.strategy != "tools" and any(step.is_certain for step in draft.steps())
        has_answer = is_certain or not draft.trace.get("model_does_not_know")
        quotes = has_answer and (plan.asks or draft.strategy == "tools")
        if quotes and (quotation := best_quotation(draft, self.profile)):
            return draft.end(Outcome.QUOTED, *quotation)
        if any(step.note == NEEDS_SIGN_IN for step in draft.steps()):
            return draft.end(Outcome.ANSWERED, replies.sign_in)
        if any(step.answers for step in draft.steps(SAVE_MEMORY)) and not any(
            map(is_question, sentences(draft.turn.text))
        ):
            return draft.end(Outcome.ANSWERED, replies.saved)
        if plan.asks or plan.intents == [UNHELPFUL]:
            draft.unanswered = any(step.note != UNAVAILABLE for step in draft.steps(SEARCH_KNOWLEDGE))
            if self.escalate_at_once or draft.window.last_outcome() == Outcome.ABSTAINED:
                await self.toolbox.run(draft, [escalation("The assistant had no answer.")])
                return await self._ending(draft, plan)
            return draft.end(Outcome.ABSTAINED, replies.unknown if plan.asks else replies.unhelpful)
        if plan.calls:
            saved = any(step.answers for step in draft.steps(SAVE_MEMORY)) or draft.strategy == "simple"
            return draft.end(Outcome.ANSWERED, replies.saved if saved else replies.not_saved)
        return draft.end(Outcome.ANSWERED, getattr(replies, plan.intents[0]))

    async def chosen_strategy(self) -> str:
        if self.strategy == "simple":
            return "simple"
        if self.loop is None:
            return "guided"
        if self.strategy == "auto":
            return "tools" if await self.loop.models.is_capable() else "guided"
        return self.strategy

    async def _was_taken_over(self, draft: Draft) -> bool:
        """A person can step in while the model writes. What is quicker than that is caught when it is stored."""
        if draft.escalated or draft.elapsed() < draft.takeover_checked + TAKEOVER_MILLISECONDS:
            return False
        draft.takeover_checked = draft.elapsed()
        return await to_thread(self.transcripts.is_with_people, draft.turn)

    def _store(self, draft: Draft) -> Message | None:
        if draft.outcome is None:
            return self.transcripts.reply(draft.turn, None, opened_ticket=False, unanswered=False)
        draft.trace["ms"]["total"] = draft.elapsed()
        if self.cache:
            self.cache.keep(draft, quotations=self.loop is None)
        memories = [item.text for item in draft.evidence() if item.kind == "memory"]
        return self.transcripts.reply(
            draft.turn,
            draft.text,
            opened_ticket=draft.escalated,
            unanswered=draft.unanswered,
            outcome=draft.outcome,
            citations=[asdict(citation) for citation in draft.citations],
            rounds=[[step.stored(memories) for step in steps] for steps in draft.rounds],
            trace=draft.trace | {"strategy": draft.strategy, "usage": asdict(draft.usage)},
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
        cache=stored.trace.get("cache"),
        usage=Usage(**stored.trace["usage"]),
        model_failed="model_error" in stored.trace,
    )
