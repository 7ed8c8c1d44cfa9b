import re

import pytest

from agent.evidence import SEARCH_KNOWLEDGE
from tests.support.model import Say, ScriptedModel, call

QUESTION = "How long do refunds take?"
ANSWER = "Refunds take 5 to 7 business days."


def test_openai_gets_a_hashed_cache_key_and_reports_cached_tokens(with_model, model):
    front = with_model(model="openai/gpt-5-mini")
    model.will(Say("Hello!", cached=64), "Hello!", "Hello!")
    assert front.ask("Hi").usage.prompt_tokens_details.cached_tokens == 64
    front.ask("Hi")
    front.ask("Hi", user="bob")
    first, again, bobs = (request["prompt_cache_key"] for request in model.requests)
    assert first == again != bobs and re.fullmatch("[0-9a-f]{32}", first)
    assert "alice" not in str(model.requests)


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
