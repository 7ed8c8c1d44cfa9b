import asyncio
import re

import pytest

from agent.events import Usage
from agent.evidence import SEARCH_KNOWLEDGE
from agent.llm.models import Models
from agent.llm.routes import Route
from stores.errors import ModelUnavailable
from tests.support.model import Say, ScriptedModel, call

QUESTION = "How long do refunds take?"
ANSWER = "Refunds take 5 to 7 business days."


def said(models):
    async def collect():
        return "".join([piece async for piece in models.stream([{"role": "user", "content": "Hi"}], Usage())])

    return asyncio.run(collect())


def test_openai_gets_a_hashed_cache_key_and_reports_cached_tokens(with_model, model):
    front = with_model(model="openai/gpt-5.4-mini")
    model.will(Say("Hello!", cached=64), "Hello!", "Hello!")
    assert front.ask("Hi").usage.prompt_tokens_details.cached_tokens == 64
    front.ask("Hi")
    front.ask("Hi", user="bob")
    first, again, bobs = (request["prompt_cache_key"] for request in model.requests)
    assert first == again != bobs and re.fullmatch("[0-9a-f]{32}", first)
    assert "alice" not in str(model.requests)
    assert all(request["store"] is False for request in model.requests)


def test_a_model_that_goes_to_the_responses_route_is_not_stored_either(model):
    models = Models([Route("openai/gpt-5.4-pro", f"{model.url}/v1", "key")], context_tokens=4096, timeout=60)
    with pytest.raises(ModelUnavailable):
        said(models)
    assert "input" in model.requests[0] and model.requests[0]["store"] is False


@pytest.mark.parametrize("name", ["openai/scripted", "ollama_chat/scripted"])
def test_thinking_is_dropped_and_a_reply_that_was_cut_short_is_not_whole(model, name):
    models = Models([Route(name, model.url, "key")], context_tokens=4096, timeout=60)
    model.will(
        f"\n<think>\nThey ask about refunds. </think>\n\n{ANSWER}", f"<think></think>{ANSWER}", "<b> is bold."
    )
    assert [said(models) for _ in range(3)] == [ANSWER, ANSWER, "<b> is bold."]
    model.will(Say("Refunds take 5", ending="length"))
    with pytest.raises(ModelUnavailable, match="CutShort"):
        said(models)


@pytest.mark.parametrize(
    ("name", "think", "tokens"), [("qwen3:4b-instruct", False, 400), ("gpt-oss:20b", "low", 1000)]
)
def test_ollama_thinks_as_little_as_it_can_and_may_repeat_a_source(model, name, think, tokens):
    model.will(ANSWER)
    said(Models([Route(f"ollama_chat/{name}", model.url)], context_tokens=4096, timeout=60))
    [request] = model.requests
    options = request["options"]
    assert (request["think"], options["num_predict"], options["presence_penalty"]) == (think, tokens, 0)


def test_half_a_sentence_is_never_sent(with_model, model):
    model.will(Say("Refunds take 5", ending="length"))
    reply = with_model(strategy="guided").ask(QUESTION)
    assert reply.outcome == "quoted" and ANSWER in reply.text


def test_a_server_that_cannot_call_tools_is_used_without_them(with_model, model):
    refusal = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    model.otherwise = lambda request: Say(status=400, error=refusal) if "tools" in request else Say(ANSWER)
    front = with_model()
    reply = front.ask(QUESTION)
    assert (reply.outcome, reply.text) == ("answered", ANSWER)
    model.requests.clear()
    front.ask("Where does the money of a refund go?")
    assert model.requests and not any("tools" in request for request in model.requests)


def test_a_reply_that_the_check_cuts_short_is_counted_too(with_model, model):
    model.will(f"I don't know. {ANSWER}")
    reply = with_model(strategy="guided").ask(QUESTION)
    assert reply.outcome == "quoted"
    assert reply.usage.prompt_tokens > 100 and 3 < reply.usage.completion_tokens < 10


def test_a_small_ollama_model_is_guided_and_never_truncated(with_model, model):
    model.will(ANSWER)
    reply = with_model(model="ollama_chat/small", model_api_base=model.url).ask(QUESTION)
    [request] = model.requests
    assert (reply.text, reply.tool_calls) == (ANSWER, [SEARCH_KNOWLEDGE])
    assert not request.get("tools") and ANSWER in request["messages"][-1]["content"]
    assert (request["truncate"], request["options"]["num_ctx"]) == (False, 8192)


def test_a_large_ollama_model_picks_its_own_tools(with_model, model):
    model.parameters = 9_000_000_000
    model.will(call(SEARCH_KNOWLEDGE, query="refunds"), ANSWER)
    assert with_model(model="ollama_chat/large", model_api_base=model.url).ask(QUESTION).text == ANSWER
    assert len(model.requests[0]["tools"]) == 4


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("failure", [Say(status=400), Say(status=429), Say(delay=30)])
def test_another_provider_is_tried_only_if_it_is_listed(
    with_model, model, cleanup, monkeypatch, listed, failure
):
    outside = cleanup.enter_context(ScriptedModel())
    outside.will(ANSWER)
    monkeypatch.setenv("OPENAI_API_KEY", "set")
    monkeypatch.setenv("OPENAI_BASE_URL", outside.url)
    model.otherwise = lambda _: failure
    fallbacks = f"openai/other@{outside.url}" if listed else ""
    timeout = 6 if failure.delay else 60  # the fallback must answer within it too
    front = with_model(
        model="ollama_chat/small", model_api_base=model.url, model_fallbacks=fallbacks, model_timeout=timeout
    )
    assert (front.ask(QUESTION).outcome, len(outside.requests)) == (
        ("answered", 1) if listed else ("quoted", 0)
    )
