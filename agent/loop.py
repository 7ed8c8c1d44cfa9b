"""The model's part of a turn: rounds of tool calls, then a reply released sentence by sentence."""

import hashlib
from asyncio import to_thread
from collections.abc import AsyncGenerator
from contextlib import aclosing

from agent.draft import Draft
from agent.events import Event, Outcome, Sources
from agent.evidence import SAVE_MEMORY, Call
from agent.grounding.check import Checker, Standing
from agent.llm.models import Models
from agent.llm.prompt import Prompter
from agent.llm.written_calls import looks_like_a_call, read_calls
from agent.tools import Toolbox
from stores.errors import Unavailable
from stores.index import Index
from stores.text import cut_sentences

MAX_ROUNDS = 4
MAX_REPLY_CHARACTERS = 6000


class Loop:
    def __init__(self, models: Models, prompter: Prompter, toolbox: Toolbox, index: Index) -> None:
        self.models = models
        self._prompter = prompter
        self._toolbox = toolbox
        self._index = index

    async def run(self, draft: Draft, *, with_tools: bool) -> AsyncGenerator[Event]:
        """Leaves `draft.outcome` unset if the model gave no usable reply; the turn then ends it."""
        rounds_left = MAX_ROUNDS if with_tools else 1
        while rounds_left:
            rounds_left -= 1
            calls: list[Call] = []
            try:
                with draft.timing("model"):
                    async with aclosing(self._round(draft, calls, with_tools, rounds_left > 0)) as events:
                        async for event in events:
                            yield event
            except Unavailable as error:
                draft.trace["model_error"] = str(error)
                return
            if not (calls and rounds_left):
                return
            made = [(step.call.name, step.call.arguments) for step in draft.steps()]
            calls = [call for call in calls if (call.name, call.arguments) not in made]
            if not calls:  # it is going round in circles, so the next round is its last
                rounds_left = 1
            await self._toolbox.run(draft, calls)
            if draft.escalated:
                return
            yield sources(draft)

    async def _round(
        self, draft: Draft, calls: list[Call], with_tools: bool, may_call: bool
    ) -> AsyncGenerator[Event]:
        checker = await to_thread(self._checker, draft)
        held, supported, admitted = " " if draft.text else "", False, False
        async with aclosing(self._sentences(draft, calls, with_tools, may_call)) as sentences:
            async for sentence in sentences:
                with draft.timing("check"):
                    verdict = await to_thread(checker.check, sentence)
                draft.trace["check"].append(
                    {"sentence": sentence.strip(), "standing": verdict.standing, "reason": verdict.reason}
                )
                draft.is_personal |= verdict.is_personal
                match verdict.standing:
                    case Standing.UNSUPPORTED:
                        if with_tools and not draft.steps():
                            async for _ in sentences:  # it may only be the preamble to a call
                                pass
                        return
                    case Standing.SUPPORTED:
                        # A lead-in such as "Of course!" waits for the statement that it leads to.
                        words = held + sentence if draft.text else (held + sentence).lstrip()
                        yield draft.say(words.rstrip(), verdict.citations)
                        held, supported = words[len(words.rstrip()) :], True
                    case Standing.ADMISSION if verdict.reason or not supported:
                        admitted = True
                    case _:
                        held += sentence
        if calls:
            return
        if admitted and not supported:
            draft.trace["model_does_not_know"] = True
        elif supported or (held.strip() and (with_tools or not draft.trace["plan"]["calls"])):
            draft.outcome = Outcome.ANSWERED
            if held.strip():
                yield draft.say(held.rstrip() if draft.text else held.strip())

    def _checker(self, draft: Draft) -> Checker:
        saved = any(step.answers for step in draft.steps(SAVE_MEMORY))
        company = self._prompter.profile.company
        return Checker(
            self._index.embedder(), draft.turn.text, draft.evidence(), company=company, saved=saved
        )

    async def _sentences(
        self, draft: Draft, calls: list[Call], with_tools: bool, may_call: bool
    ) -> AsyncGenerator[str]:
        """The model's prose, a sentence at a time. Its tool calls go into `calls`."""
        tools = self._toolbox.schemas if with_tools else None
        messages = await to_thread(self._prompter.build, draft, tools)
        cache_key = hashlib.sha256(draft.turn.customer_id.encode()).hexdigest()[:32]
        options = {"tools": tools, "tool_choice": "auto" if may_call else "none"} if tools else {}
        pieces = self.models.stream(messages, draft.usage, cache_key=cache_key, **options)
        pending, length = "", 0
        async with aclosing(pieces):
            async for piece in pieces:
                if isinstance(piece, Call):
                    calls.append(piece)
                    continue
                pending, length = pending + piece, length + len(piece)
                if length > MAX_REPLY_CHARACTERS:
                    return
                for sentence in cut_sentences(pending)[:-1]:
                    if looks_like_a_call(sentence):
                        break
                    pending = pending.removeprefix(sentence)
                    yield sentence
        if looks_like_a_call(pending):
            calls += read_calls(pending)
        elif pending.strip():
            yield pending


def sources(draft: Draft) -> Sources:
    passages = [item for step in draft.steps() if step.answers for item in step.evidence]
    return Sources(list(dict.fromkeys(item.citation.title for item in passages if item.citation)))
