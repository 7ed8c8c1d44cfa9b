"""The prompt, which only grows: every call of a turn begins alike, so that servers can cache it.

Only the system message carries authority. Everything from customers and documents comes after it, as data.
"""

import hashlib
import json
from asyncio import to_thread
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from agent.context import Context
from agent.events import Usage
from agent.evidence import Call, Result, Rounds, evidence_of
from agent.language.detection import NAMES
from agent.language.quoting import new_text
from agent.llm.models import Models
from agent.llm.routes import REPLY_TOKENS, ChatMessage
from agent.sources import Source, Sources

MESSAGE_OVERHEAD_TOKENS = 8
OMISSION = "\n[… {count:,} characters left out …]\n"


@dataclass(frozen=True)
class Prompter:
    """Asks the model, after the instructions and the conversation so far."""

    models: Models
    instructions: str
    tools: list[ChatMessage] | None = None

    async def reply(
        self, context: Context, rounds: Rounds, then: Sequence[ChatMessage] = (), **options: Any
    ) -> tuple[str, list[Call]]:
        """Its words and calls, after the customer's message, this turn's rounds, and `then`."""
        messages = await to_thread(self._fitted, context, rounds, then)
        cache_key = hashlib.sha256(context.turn.customer_id.encode()).hexdigest()[:32]
        options |= {"tools": self.tools} if self.tools else {}
        with context.trace.timing("model"):
            return await self.models.reply(messages, context.usage, cache_key=cache_key, **options)

    async def read_ahead(self, usage: Usage) -> None:
        """Have the server read what every conversation begins with. It writes a single token."""
        opening = [{"role": "system", "content": self.instructions}, user("Today is")]
        await self.models.reply(opening, usage, tools=self.tools, wants_odds=True)

    def _room(self) -> int:
        return (
            self.models.context_tokens - REPLY_TOKENS - self.models.count_tokens(json.dumps(self.tools or ""))
        )

    def _fitted(self, context: Context, rounds: Rounds, then: Sequence[ChatMessage]) -> list[ChatMessage]:
        """Fit the prompt to the context, and record in the trace whatever had to be left out."""
        room, sources = self._room(), Sources([*context.window.earlier_results(), *evidence_of(rounds)])
        head = [
            {"role": "system", "content": self.instructions},
            user(self._clip(_preface(context), room // 4)),
        ]
        tail = [user(self._clip(context.text, room // 4)), *_as_calls(rounds, sources), *map(dict, then)]
        while self._size(head + tail) > room and (longest := max(tail, key=lambda m: len(m["content"]))):
            if len(longest["content"]) < 200:
                break
            longest["content"] = self._clip(
                longest["content"], self.models.count_tokens(longest["content"]) // 2
            )
        exchanges = self._earlier(context, sources, room // 4)
        sizes = [self._size(exchange) for exchange in exchanges]
        size, dropped = self._size(head + tail) + sum(sizes), 0
        for number, exchange in enumerate(exchanges):  # old results go before anything that was said
            if size > room:
                exchanges[number] = [
                    each for each in exchange if each["role"] != "tool" and "tool_calls" not in each
                ]
                size, sizes[number] = size - sizes[number], self._size(exchanges[number])
                size += sizes[number]
        while size > room and dropped < len(exchanges):
            size -= sizes[dropped]
            dropped += 1
        messages = head + [message for exchange in exchanges[dropped:] for message in exchange] + tail
        context.trace.note(
            prompt={
                "tokens": size,
                "dropped_exchanges": dropped,
                "clipped_messages": sum(" characters left out …]" in each["content"] for each in messages),
                "preface": [item.ref for item in context.window.preface],
            }
        )
        return messages

    def _earlier(self, context: Context, sources: Sources, limit: int) -> list[list[ChatMessage]]:
        exchanges: list[list[ChatMessage]] = []
        earlier = context.window.earlier
        for entry, following in zip(earlier, [*earlier[1:], None], strict=False):
            if entry.message.role == "user":
                rounds = following.rounds if following and self.tools else []
                exchanges.append(
                    [user(self._clip(new_text(entry.message.content), limit)), *_as_calls(rounds, sources)]
                )
                continue
            by_operator = "A colleague replied: " if entry.message.role == "operator" else ""
            exchanges = exchanges or [[]]
            exchanges[-1].append(assistant(by_operator + self._clip(entry.message.content, limit)))
        return exchanges

    def _size(self, messages: Iterable[ChatMessage]) -> int:
        texts = (message["content"] + str(message.get("tool_calls", "")) for message in messages)
        return sum(self.models.count_tokens(text) + MESSAGE_OVERHEAD_TOKENS for text in texts)

    def _clip(self, text: str, limit: int) -> str:
        """Keep both ends of a long paste, where the question and the error usually are."""
        clipped, kept = text, len(text)
        while len(clipped) * 3 > limit and (size := self.models.count_tokens(clipped)) > limit and kept > 40:
            kept = int(kept * limit / size * 0.9)
            clipped = text[: kept // 2] + OMISSION.format(count=len(text) - kept) + text[-(kept // 2 + 1) :]
        return clipped


def _preface(context: Context) -> str:
    window = context.window
    lines = [
        f"Today is {window.started}. The articles are in {NAMES[context.documents_language]}.",
        *(f"[{item.heading}] {json.dumps(item.text, ensure_ascii=False)}" for item in window.preface),
    ]
    if window.summary:
        lines.append(f"Earlier in this conversation: {window.summary}")
    return "\n".join(lines)


def _as_calls(rounds: Rounds, sources: Sources) -> list[ChatMessage]:
    """A turn's rounds as the model's own calls, and their results. What came twice is shown once."""
    messages, shown = [], set[Source]()
    for results in rounds:
        messages.append(assistant("") | {"tool_calls": [_call(result) for result in results]})
        for result in results:
            own = [sources.of(item) for item in result.evidence]
            texts = [
                f"[{each.evidence.heading}] As above." if each in shown else each.as_prompt() for each in own
            ]
            shown.update(own)
            content = "\n\n".join(filter(None, [result.note, *texts])) or "Nothing was found."
            messages.append({"role": "tool", "tool_call_id": _call_id(result), "content": content})
    return messages


def _call(result: Result) -> ChatMessage:
    # Providers refuse a history that holds a malformed call, so a broken one is replayed in valid form.
    name = result.call.name if result.call.name.isidentifier() else "unknown_tool"
    function = {"name": name[:64], "arguments": json.dumps(result.call.arguments or {})}
    return {"id": _call_id(result), "type": "function", "function": function}


def _call_id(result: Result) -> str:
    """Mistral's template takes only ids of nine letters and digits."""
    return result.call.id.replace("_", "")[-9:]


def user(content: str) -> ChatMessage:
    return {"role": "user", "content": content}


def assistant(content: str) -> ChatMessage:
    return {"role": "assistant", "content": content}
