"""The prompt, which only grows: every call of a turn begins alike, so that servers can cache it.

Only the system message carries authority. Everything from customers and documents comes after it, as data.
"""

import hashlib
import json
from asyncio import to_thread
from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from agent.context import Context
from agent.evidence import Call, Evidence, Step
from agent.language.quoting import new_text
from agent.llm.models import Models
from agent.llm.routes import REPLY_TOKENS, ChatMessage

MESSAGE_OVERHEAD_TOKENS = 8
OMISSION = "\n[… {count:,} characters left out …]\n"


@dataclass(frozen=True)
class Prompter:
    """Asks the model, after the instructions and the conversation so far."""

    models: Models
    instructions: str
    tools: list[ChatMessage] | None = None

    async def stream(
        self, context: Context, last: Sequence[ChatMessage], *, notes: str = "", **options: Any
    ) -> AsyncGenerator[str | Call]:
        """`last` follows the earlier messages. `notes` join the instructions, as only the baseline's do."""
        messages = await to_thread(self._fitted, context, [dict(message) for message in last], notes)
        cache_key = hashlib.sha256(context.turn.customer_id.encode()).hexdigest()[:32]
        if self.tools:
            options = {"tools": self.tools, "tool_choice": "none"} | options
        async with aclosing(
            self.models.stream(messages, context.usage, cache_key=cache_key, **options)
        ) as pieces:
            async for piece in pieces:
                yield piece

    async def text(self, context: Context, last: Sequence[ChatMessage], **options: Any) -> str:
        return "".join(
            [piece async for piece in self.stream(context, last, **options) if isinstance(piece, str)]
        )

    def question(self, context: Context) -> str:
        """The customer's message, cut as it will be when it is an earlier one."""
        return self._clip(context.text, self._room() // 4)

    def _room(self) -> int:
        return (
            self.models.context_tokens - REPLY_TOKENS - self.models.count_tokens(json.dumps(self.tools or ""))
        )

    def _fitted(self, context: Context, tail: list[ChatMessage], notes: str) -> list[ChatMessage]:
        """Fit the prompt to the context, and record in the trace whatever had to be left out."""
        room = self._room()
        system = "\n\n".join(filter(None, [self.instructions, self._clip(notes, room // 2)]))
        head = [{"role": "system", "content": system}, user(self._clip(_preface(context), room // 4))]
        while self._size(head + tail) > room and (longest := max(tail, key=lambda m: len(m["content"]))):
            if len(longest["content"]) < 200:
                break
            longest["content"] = self._clip(
                longest["content"], self.models.count_tokens(longest["content"]) // 2
            )
        exchanges = self._earlier(context, room // 4)
        sizes = [self._size(exchange) for exchange in exchanges]
        size, dropped = self._size(head + tail) + sum(sizes), 0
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

    def _earlier(self, context: Context, limit: int) -> list[list[ChatMessage]]:
        exchanges: list[list[ChatMessage]] = []
        earlier = context.window.earlier
        for entry, following in zip(earlier, [*earlier[1:], None], strict=False):
            if entry.message.role == "user":
                rounds = following.rounds if following and self.tools else []
                exchanges.append(
                    [user(self._clip(new_text(entry.message.content), limit)), *as_calls(rounds)]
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
    lines = [f"Today is {window.started}.", *map(as_note, window.preface)]
    if window.summary:
        lines.append(f"Earlier in this conversation: {window.summary}")
    return "\n".join(lines)


def as_calls(rounds: Sequence[Sequence[Step]]) -> list[ChatMessage]:
    """Each round as the model's own calls, and their results."""
    messages = []
    for steps in rounds:
        messages.append(assistant("") | {"tool_calls": [_call(step) for step in steps]})
        for step in steps:
            result = "\n\n".join(map(as_note, step.evidence)) or step.note or "Nothing was found."
            messages.append({"role": "tool", "tool_call_id": _call_id(step), "content": result})
    return messages


def _call(step: Step) -> ChatMessage:
    # Providers refuse a history that holds a malformed call, so a broken one is replayed in valid form.
    name = step.call.name if step.call.name.isidentifier() else "unknown_tool"
    function = {"name": name[:64], "arguments": json.dumps(step.call.arguments or {})}
    return {"id": _call_id(step), "type": "function", "function": function}


def _call_id(step: Step) -> str:
    """Mistral's template takes only ids of nine letters and digits."""
    return step.call.id.replace("_", "")[-9:]


def as_note(item: Evidence) -> str:
    if item.kind == "memory":
        return f"[About the customer, {item.label}] {json.dumps(item.text, ensure_ascii=False)}"
    if item.kind == "attachment":
        return f"[The customer's file] {json.dumps(item.text, ensure_ascii=False)}"
    return f"[{item.label}] {item.text}"


def user(content: str) -> ChatMessage:
    return {"role": "user", "content": content}


def assistant(content: str) -> ChatMessage:
    return {"role": "assistant", "content": content}
