"""A correction overrules how a message was understood, since a misreading may have caused the bad reply."""

from asyncio import to_thread
from dataclasses import dataclass

from agent.actions.progress import pending_in
from agent.context import Context
from agent.gathered import Gathered
from agent.knowledge.corrections import Corrections
from agent.request import DISPUTE, TASK, UNHELPFUL, UPSET, Handoff, Note, Question, Request
from agent.strategy import Understanding
from agent.writing.draft import Tally


@dataclass(frozen=True)
class KnowingCorrections:
    """Reads a message that has a correction as a question."""

    understanding: Understanding
    corrections: Corrections

    async def understand(self, context: Context) -> Request:
        request = await self.understanding.understand(context)
        if _is_binding(context, request) or not await to_thread(self._is_corrected, request, context.text):
            return request
        return Request([Question(query=context.text)], request.language)

    async def reconsider(self, context: Context, gathered: Gathered, tally: Tally) -> Request | None:
        return await self.understanding.reconsider(context, gathered, tally)

    def _is_corrected(self, request: Request, message: str) -> bool:
        """Small talk is overruled by any close wording, and other readings only by an exact one."""
        published = self.corrections.published()
        if request.wants or (request.fallback or request).talk == UNHELPFUL:
            return published.with_wording(message) is not None
        found = published.answering(message)
        return found is not None and found.asked == message


def _is_binding(context: Context, request: Request) -> bool:
    """Whether no correction may overrule it: a wish for a person or to forget, or an answer about an action."""
    by_the_gate = request.fallback or request
    return (
        any(want.reason not in (TASK, UPSET, DISPUTE) for want in by_the_gate.all(Handoff))
        or any(note.forget for note in (*request.all(Note), *by_the_gate.all(Note)))
        or pending_in(context.window) is not None
    )
