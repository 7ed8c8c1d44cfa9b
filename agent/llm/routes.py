"""A model at an address, and what its server must be sent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

ChatMessage = dict[str, Any]
REPLY_TOKENS = 700
THINKING_TOKENS = 600


@dataclass(frozen=True)
class Route:
    model: str
    api_base: str | None = None
    api_key: str | None = field(default=None, repr=False)

    @property
    def is_ollama(self) -> bool:
        return self.model.startswith("ollama_chat/")

    @property
    def is_openai(self) -> bool:
        return self.model.startswith(("openai/", "azure/"))

    @property
    def always_thinks(self) -> bool:
        return self.is_ollama and "gpt-oss" in self.model

    def fixed_options(self, context_tokens: int, threads: int | None) -> dict[str, Any]:
        options: dict[str, Any] = {"model": self.model, "api_base": self.api_base, "api_key": self.api_key}
        if self.is_openai:
            # LiteLLM sends some models to /v1/responses, where OpenAI keeps the conversation by default.
            # It also refuses tool_choice for a model that is newer than its catalogue.
            return options | {"store": False, "allowed_openai_params": ["tool_choice"]}
        if not self.is_ollama:
            return options
        return options | {
            "temperature": 0,
            "presence_penalty": 0,  # some models ship with 1.5, which works against repeating a source
            "allowed_openai_params": ["presence_penalty"],
            "num_ctx": context_tokens,
            "keep_alive": "1h",
            "reasoning_effort": "low" if self.always_thinks else "none",
            "extra_body": {"truncate": False},  # an error, where Ollama would cut the prompt silently
            **({"num_thread": threads} if threads else {}),
        }

    def request(
        self, messages: Sequence[ChatMessage], cache_key: str | None, options: dict[str, Any]
    ) -> dict[str, Any]:
        request: dict[str, Any] = {"messages": _alternating(messages), **options}
        # Its Responses API takes a tool for strict, and so every field for required.
        if "tools" in request and self.is_openai:
            request["tools"] = [
                tool | {"function": tool["function"] | {"strict": False}} for tool in request["tools"]
            ]
        if request.pop("wants_odds", False) and self.is_ollama and not self.always_thinks:
            return request | {
                "max_tokens": 1,
                "extra_body": {"truncate": False, "logprobs": True, "top_logprobs": 10},
            }
        if cache_key and self.model.startswith("openai/"):
            request["prompt_cache_key"] = cache_key
        if self.is_ollama:
            request["max_tokens"] = options.get("max_tokens", REPLY_TOKENS)
            request["max_tokens"] += THINKING_TOKENS if self.always_thinks else 0
            if request.pop("tool_choice", None) == "none":
                del request["tools"]  # Ollama has no other way to forbid calls
        return request


def _alternating(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Mistral's and Gemma's templates refuse one speaker twice in a row, and a user straight after a tool."""
    turns: list[ChatMessage] = []
    for message in messages:
        last = turns[-1]["role"] if turns else None
        if last == message["role"] != "tool":
            turns[-1] = message | {"content": f"{turns[-1]['content']}\n\n{message['content']}"}
        elif (last, message["role"]) == ("tool", "user"):
            turns += [{"role": "assistant", "content": "…"}, message]
        else:
            turns.append(message)
    return turns
