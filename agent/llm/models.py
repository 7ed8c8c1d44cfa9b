"""Language models, through LiteLLM. Only the routes that the operator listed are ever tried."""

import asyncio
import json
import logging
import math
import re
import time
from collections.abc import Sequence
from typing import Any, Literal, TypeVar

import httpx
from pydantic import BaseModel

from agent.events import Usage
from agent.evidence import Call
from agent.llm.routes import ChatMessage, Route
from agent.llm.streaming import CallAssembler, keep_what_litellm_drops, log_odds_of_yes, without_thoughts
from agent.pacing import one_at_a_time, spaced_out
from stores.errors import FrontdeskError, ModelUnavailable, SetupError
from stores.text import UNSTORABLE
from stores.tls import trusted

__all__ = ["ChatMessage", "Models", "Shape", "ToolsRefused", "as_format", "read_shape"]

log = logging.getLogger(__name__)

SETTING_UP_SECONDS = 0.02  # of the processor, that LiteLLM takes to begin a call
LOCAL_CONTEXT, HOSTED_CONTEXT = 8192, 32_768  # tokens, unless they are set
CAPABLE_PARAMETERS = 6.5e9  # "7B" models start a little below seven billion
USEFUL_PARAMETERS = 2.8e9  # a smaller model's vote is noise
_SIZE_IN_A_NAME = re.compile(r"(?i)(?<![\w.])(?:(\d+)x)?(\d+(?:\.\d+)?)b\b")
_ALWAYS_HOSTED = ("azure/", "azure_ai/", "bedrock/", "vertex_ai/")

Shape = TypeVar("Shape", bound=BaseModel)


# What vLLM, llama.cpp and Ollama answer when they cannot call tools.
NO_TOOLS = ("--enable-auto-tool-choice", "tools param requires", "does not support tools")


class ToolsRefused(FrontdeskError):
    """The first model's server cannot call tools, so the turn must begin again without them."""


class CutShort(Exception):
    """The reply ran into its limit of tokens, or into the provider's filter."""


class Models:
    def __init__(
        self,
        routes: Sequence[Route],
        *,
        context_tokens: int | None,
        timeout: float,
        threads: int | None = None,
    ) -> None:
        import litellm  # takes seconds, so a process with no model never pays for it

        litellm.disable_hf_tokenizer_download = True
        litellm.suppress_debug_info = litellm.disable_streaming_logging = True
        keep_what_litellm_drops()
        self.routes = routes
        self.refuses_tools = False
        self.toolless_since: float | None = None  # when the last call ended, if it offered no tools
        self._litellm: Any = litellm
        known = min(self._catalogue(route.model).get("max_input_tokens") or LOCAL_CONTEXT for route in routes)
        self.context_tokens = context_tokens or min(known, HOSTED_CONTEXT)
        self._timeout = timeout
        self._size: tuple[float | None, bool] | None = (
            None if routes[0].is_ollama else self._size_by_name(routes[0])
        )
        deployments = [
            {"model_name": str(place), "litellm_params": route.fixed_options(self.context_tokens, threads)}
            for place, route in enumerate(routes)
        ]
        try:
            self._router = self._litellm.Router(
                deployments,
                num_retries=1,
                retry_policy={"TimeoutErrorRetries": 0},
                timeout=timeout,
                stream_timeout=timeout,
                max_fallbacks=len(routes),
                disable_cooldowns=True,
            )
            for route in routes:
                litellm.get_llm_provider(route.model)
        except self._litellm.BadRequestError as error:
            raise SetupError(
                f"LiteLLM knows no provider for {error.model!r}; "
                "set FRONTDESK_MODEL to a name such as ollama_chat/qwen3:8b or openai/gpt-5.4-mini."
            ) from error

    async def warm_up(self) -> None:
        """LiteLLM imports much on its first call, and all requests would wait. This call asks no server."""
        messages = [{"role": "user", "content": "Hello"}]
        made_up = {"model": "openai/none", "api_key": "unused", "mock_response": "Hi"}
        self.count_tokens("Hello")
        router = self._litellm.Router([{"model_name": "none", "litellm_params": made_up}])
        async for _ in await router.acompletion("none", messages, stream=True):
            pass

    def count_tokens(self, text: str) -> int:
        """An upper estimate: open models' tokenizers are coarser than OpenAI's, and spell out digits."""
        return int(self._litellm.token_counter(text=text) * 1.15) + sum(map(str.isdigit, text)) * 2 // 3

    async def size(self) -> Literal["capable", "small", "unknown", "too small"]:
        """Of the first model. A capable one plans and writes; any other but one that is too small may vote.

        Raises ModelUnavailable until Ollama has told it.
        """
        if self._size is None:
            try:
                details = await self._ollama_details()
            except (httpx.HTTPError, ValueError) as error:
                raise ModelUnavailable(f"{self.routes[0].model} failed: {type(error).__name__}") from error
            parameters = details.get("model_info", {}).get("general.parameter_count")
            self._size = parameters, "tools" in details.get("capabilities", [])
        parameters, has_tools = self._size
        if parameters is None:
            return "unknown"
        if parameters >= CAPABLE_PARAMETERS and has_tools:
            return "capable"
        return "small" if parameters >= USEFUL_PARAMETERS else "too small"

    def _size_by_name(self, route: Route) -> tuple[float | None, bool]:
        """Behind an address of the operator's own, any model may answer to any name."""
        if named := _SIZE_IN_A_NAME.search(route.model.replace("_", "-")):
            return int(named[1] or 1) * float(named[2]) * 1e9, True
        is_hosted = (
            not route.api_base or route.model.startswith(_ALWAYS_HOSTED) or self._catalogue(route.model)
        )
        return math.inf if is_hosted else None, True

    async def longest_context(self) -> int | None:
        """What the first model can take, if Ollama or LiteLLM knows."""
        if self.routes[0].is_ollama:
            info = (await self._ollama_details()).get("model_info", {})
            return next((size for name, size in info.items() if name.endswith(".context_length")), None)
        return self._catalogue(self.routes[0].model).get("max_input_tokens")

    async def _ollama_details(self) -> Any:
        route = self.routes[0]
        async with httpx.AsyncClient(
            timeout=self._timeout, transport=httpx.AsyncHTTPTransport(verify=trusted(), retries=2)
        ) as client:
            shown = await client.post(
                f"{route.api_base}/api/show", json={"model": route.model.partition("/")[2]}
            )
        return shown.raise_for_status().json()

    def _catalogue(self, model: str) -> dict[str, Any]:
        """The Router adds an entry of its own for each model, with no size and a price of nothing."""
        names = () if model.startswith("ollama_chat/") else (model.partition("/")[2], model)
        entries = (self._litellm.model_cost.get(name, {}) for name in names)
        return next((entry for entry in entries if entry.get("max_input_tokens")), {})

    async def ask(self, messages: list[ChatMessage], usage: Usage, shape: type[Shape]) -> Shape:
        text, _ = await self.reply(messages, usage, response_format=as_format(shape))
        return read_shape(text, shape)

    async def odds_of_yes(self, messages: list[ChatMessage], usage: Usage) -> float:
        text, _ = await self.reply(messages, usage, wants_odds=True)
        if (odds := log_odds_of_yes(text)) is None:
            raise ModelUnavailable("The model's reply was neither yes nor no.")
        return odds

    async def reply(
        self, messages: list[ChatMessage], usage: Usage, *, cache_key: str | None = None, **options: Any
    ) -> tuple[str, list[Call]]:
        """The Router retries, and tries the next route, until something has arrived."""
        requests = [
            route.request(messages, cache_key, options) | {"model": str(place)}
            for place, route in enumerate(self.routes)
        ]
        # Or one route's options would reach the next.
        unset = dict.fromkeys(name for request in requests for name in request)
        notes: dict[str, Any] = {}  # the Router lists its failed attempts here
        self.toolless_since = None
        try:
            await spaced_out(SETTING_UP_SECONDS)
            async with asyncio.timeout(self._timeout * len(requests)):
                chunks = await self._router.acompletion(
                    **requests[0],
                    fallbacks=[unset | request for request in requests[1:]],
                    metadata=notes,
                    stream=True,
                    stream_options={"include_usage": True},
                )
                reply = await self._read(chunks, requests[0], usage, wants_odds="wants_odds" in options)
        except Exception as error:  # providers fail in more ways than LiteLLM maps
            if self._learns_of_no_tools(notes, error):
                raise ToolsRefused from error
            # Their messages can repeat the prompt, so only the kind is kept.
            log.warning(cause := f"{self.routes[0].model} failed: {type(error).__name__}")
            raise ModelUnavailable(cause) from None
        self.toolless_since = None if "tools" in requests[0] else time.monotonic()
        if notes.get("previous_models") and not self._learns_of_no_tools(notes):
            log.warning("%s failed, and a retry or a fallback answered.", self.routes[0].model)
        return reply

    def _learns_of_no_tools(self, notes: dict[str, Any], error: Exception | None = None) -> bool:
        first = str(next(iter(notes.get("previous_models", ())), error))
        is_refused = any(words in first for words in NO_TOOLS)
        if is_refused and not self.refuses_tools:
            log.warning("%s cannot call tools, so the strategy is guided.", self.routes[0].model)
            self.refuses_tools = True
        return is_refused

    async def _read(
        self, chunks: Any, request: dict[str, Any], usage: Usage, *, wants_odds: bool
    ) -> tuple[str, list[Call]]:
        usage.model_calls += 1
        calls, written, counted, ending = CallAssembler(), "", None, None
        try:
            async for chunk in chunks:
                await one_at_a_time()
                counted = getattr(chunk, "usage", None) or counted
                for choice in chunk.choices:
                    calls.add(choice.delta.tool_calls or [])
                    written += choice.delta.content or ""
                    ending = choice.finish_reason or ending
                # LiteLLM would now put the reply together again, for logs that nobody reads.
                if counted and ending:
                    break
        finally:
            model = chunks._hidden_params.get("litellm_model_name") or self.routes[0].model
            self._count(model, counted or self._estimate(request, written), usage)
            await chunks.aclose()  # stops the generation upstream
        if ending in ("length", "content_filter") and not (wants_odds and ending == "length"):
            raise CutShort
        return without_thoughts(UNSTORABLE.sub("", written)), calls.finished()

    def _estimate(self, request: dict[str, Any], written: str) -> Any:
        """A provider counts at the end of a reply, but charges for one that we cut short too."""
        count = self._litellm.token_counter
        return self._litellm.Usage(
            prompt_tokens=count(messages=request["messages"], tools=request.get("tools")),
            completion_tokens=count(text=written),
        )

    def _count(self, model: str, counted: Any, usage: Usage) -> None:
        cached = getattr(counted.prompt_tokens_details, "cached_tokens", 0) or 0
        usage.prompt_tokens += counted.prompt_tokens
        usage.cached_tokens += cached
        usage.completion_tokens += counted.completion_tokens
        if self._catalogue(model):
            usage.cost += sum(self._litellm.cost_per_token(model=model, usage_object=counted))
        elif not model.startswith("ollama_chat/"):  # which is the operator's own, and free
            usage.unpriced_calls += 1


def as_format(shape: type[BaseModel]) -> dict[str, Any]:
    """A `response_format` that holds a model to this shape."""
    return schema_format(shape.__name__, shape.model_json_schema())


def schema_format(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": name, "schema": schema, "strict": False}}


def read_shape(reply: str, shape: type[Shape]) -> Shape:
    """Not every provider holds its model to the schema, so the object may stand among other words."""
    for start in (place for place, character in enumerate(reply) if character == "{"):
        try:
            return shape.model_validate(json.JSONDecoder().raw_decode(reply, start)[0])
        except (ValueError, RecursionError):
            continue
    raise ModelUnavailable(f"The model's reply was not the JSON asked for ({shape.__name__}).")
