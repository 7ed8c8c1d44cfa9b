"""Making sense of a streamed reply's fragments."""

import json
import re
from functools import cache
from typing import Any

from agent.evidence import Call

PLAIN_WORD_ODDS = 6.0  # a bare yes or no counts as a firm one
_UP_TO_THE_ANSWER = re.compile(r"(?s).*(?<!`)</think(?:ing)?>\s*|\s*<think(?:ing)?>.*|\s*")


def without_thoughts(reply: str) -> str:
    """A server with no reasoning parser sends the thinking first. Its opening tag may have been in the prompt."""
    return _UP_TO_THE_ANSWER.sub("", reply, count=1)


@cache
def keep_what_litellm_drops() -> None:
    """From Ollama's replies it deletes the thinking's tags but not the thinking, so it is shown another spelling.
    It also drops a token's odds, so those take the token's place, as JSON. It has a setting for neither.
    """
    from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator

    reader: Any = OllamaChatCompletionResponseIterator
    parse = reader.chunk_parser

    def respelled(self: object, chunk: dict[str, Any]) -> Any:
        if text := chunk.get("message", {}).get("content"):
            chunk["message"]["content"] = re.sub("<(/?)think>", r"<\1thinking>", text)
        for token in chunk.get("logprobs") or ():
            chunk["message"]["content"] = json.dumps(
                {each["token"]: each["logprob"] for each in token["top_logprobs"]}
            )
        return parse(self, chunk)

    reader.chunk_parser = respelled


def log_odds_of_yes(reply: str) -> float | None:
    """From the first token's odds where the server gives them, and else from the word. None if it is neither."""
    if odds := _as_object(reply):
        numbers = {str(token): each for token, each in odds.items() if isinstance(each, int | float)}
        yes, no = (
            max((each for token, each in numbers.items() if token.strip().lower() == word), default=None)
            for word in ("yes", "no")
        )
        least = min(numbers.values(), default=0)
        return None if yes is no is None else (least if yes is None else yes) - (least if no is None else no)
    word = re.match(r"\W*(yes|no)\b", reply.lower())
    return None if word is None else PLAIN_WORD_ODDS * (1 if word[1] == "yes" else -1)


class CallAssembler:
    """Joins streamed fragments. Providers reuse indexes and omit ids, so neither alone is trusted."""

    def __init__(self) -> None:
        self._calls: list[dict[str, Any]] = []

    def add(self, fragments: list[Any]) -> None:
        for fragment in fragments:
            name, arguments = fragment.function.name, fragment.function.arguments or ""
            by_id = [call for call in self._calls if fragment.id and call["id"] == fragment.id]
            by_index = [call for call in self._calls if call["index"] == fragment.index]
            call = next(reversed(by_id or by_index or self._calls), None)
            if call is None or (name and (not by_id or _as_object(call["arguments"]) is not None)):
                call = {"id": fragment.id, "index": fragment.index, "name": name or "", "arguments": ""}
                self._calls.append(call)
            call["arguments"] += arguments

    def finished(self) -> list[Call]:
        return [Call(call["name"], _as_object(call["arguments"])) for call in self._calls]


def _as_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
