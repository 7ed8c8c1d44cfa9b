import asyncio
import re

import pytest
from sqlalchemy import select

from agent.events import Usage
from agent.evidence import SEARCH_KNOWLEDGE
from agent.llm.models import Models
from agent.llm.routes import Route
from stores.errors import ModelUnavailable
from stores.tables import Job
from tests.support.browser import Console
from tests.support.model import Say, ScriptedModel, call, ruling
from tests.support.running import DOUBTFUL, eventually

QUESTION = "How long do refunds take?"
ANSWER = "Refunds take 5 to 7 business days."


def said(models):
    return asyncio.run(models.reply([{"role": "user", "content": "Hi"}], Usage()))[0]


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
    ("name", "think", "tokens"), [("qwen3:4b-instruct", False, 700), ("gpt-oss:20b", "low", 1300)]
)
def test_ollama_thinks_as_little_as_it_can_and_may_repeat_a_source(model, name, think, tokens):
    model.will(ANSWER)
    said(Models([Route(f"ollama_chat/{name}", model.url)], context_tokens=4096, timeout=60))
    [request] = model.requests
    options = request["options"]
    assert (request["think"], options["num_predict"], options["presence_penalty"]) == (think, tokens, 0)


def test_half_a_sentence_is_never_sent(with_model, model):
    model.will(Say("Refunds take 5", ending="length"))
    reply = with_model().ask(QUESTION)
    assert reply.outcome == "quoted" and ANSWER in reply.text


def test_a_server_that_cannot_call_tools_is_used_without_them(with_model, model):
    refusal = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    model.otherwise = lambda request: Say(status=400, error=refusal) if "tools" in request else Say("Yes")
    front = with_model()
    assert ANSWER in front.ask(QUESTION).text
    model.requests.clear()
    assert ANSWER in front.ask(DOUBTFUL).text
    assert model.requests and not any("tools" in request for request in model.requests)


def test_a_reply_that_breaks_off_is_counted_too(with_model, model):
    model.will(Say(ANSWER, cut=True))
    reply = with_model().ask(QUESTION)
    assert reply.outcome == "quoted"
    assert reply.usage.prompt_tokens > 100 and 3 < reply.usage.completion_tokens < 15


def test_a_small_ollama_model_is_guided_and_never_truncated(with_model, model):
    model.will("Yes")
    reply = with_model(model="ollama_chat/small", model_api_base=model.url).ask(DOUBTFUL)
    [request] = model.requests
    assert (reply.outcome, reply.tool_calls) == ("answered", [SEARCH_KNOWLEDGE])
    assert not request.get("tools") and ANSWER in request["messages"][-1]["content"]
    assert (request["truncate"], request["options"]["num_ctx"]) == (False, 8192)
    assert (request["logprobs"], request["options"]["num_predict"]) == (True, 1)


@pytest.mark.parametrize(
    ("name", "address", "size"),
    [
        ("openai/gpt-5.4-mini", None, "capable"),
        ("openai/gpt-5.4-mini", "http://proxy.example", "capable"),
        ("azure/ours", "http://azure.example", "capable"),
        ("hosted_vllm/Qwen/Qwen3-30B-A3B", "http://gpu.example", "capable"),
        ("groq/llama-3.2-3b-preview", None, "small"),
        ("openai/smollm2-1.7b", "http://box.example", "too small"),
        ("openai/local", "http://box.example", "unknown"),
    ],
)
def test_only_a_model_that_is_known_to_be_capable_counts_as_one(name, address, size):
    assert asyncio.run(Models([Route(name, address, "key")], context_tokens=None, timeout=1).size()) == size


def test_a_large_ollama_model_picks_its_own_tools(with_model, model):
    model.parameters = 9_000_000_000
    model.will(call(SEARCH_KNOWLEDGE, query="refunds"), ANSWER)
    assert with_model(model="ollama_chat/large", model_api_base=model.url).ask(QUESTION).text == ANSWER
    assert len(model.requests[0]["tools"]) == 5


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("failure", [Say(status=400), Say(status=429), Say(delay=30)])
def test_another_provider_is_tried_only_if_it_is_listed(
    with_model, model, cleanup, monkeypatch, listed, failure
):
    outside = cleanup.enter_context(ScriptedModel())
    outside.otherwise = lambda _: Say("Yes")
    monkeypatch.setenv("OPENAI_API_KEY", "set")
    monkeypatch.setenv("OPENAI_BASE_URL", outside.url)
    model.otherwise = lambda _: failure
    fallbacks = f"openai/other@{outside.url}" if listed else ""
    timeout = 6 if failure.delay else 60  # the fallback must answer within it too
    front = with_model(
        model="ollama_chat/small", model_api_base=model.url, model_fallbacks=fallbacks, model_timeout=timeout
    )
    assert (front.ask(DOUBTFUL).outcome, len(outside.requests)) == (
        ("answered", 1) if listed else ("abstained", 0)
    )


def test_a_size_that_is_slow_to_come_is_waited_for(with_model, model):
    front = with_model(model="ollama_chat/big", model_api_base=model.url)
    model.parameters, model.showing = 8_000_000_000, Say(delay=3.5)
    model.will("Hello! How can I help?")
    front.ask("Hello")
    assert "tools" in model.requests[0]


def test_learning_waits_until_the_models_size_is_known(with_model, model):
    front = with_model(model="ollama_chat/small", model_api_base=model.url)
    model.showing, model.otherwise = Say(status=503), lambda request: Say("my home")
    reply = front.ask("Seit dem Sommer wohne ich in Kassel")
    assert "failed" in front.call("GET", f"/v1/messages/{reply.message_id}/trace")["record"]["model_error"]
    front.call("POST", f"/v1/conversations/{reply.conversation_id}/close")
    eventually(lambda: any(job.error for job in jobs_of(front)))
    model.showing = Say()
    assert eventually(front.memories) == ["Seit dem Sommer wohne ich in Kassel"]


def jobs_of(front):
    with front.desk.database.no_customer() as session:
        return session.scalars(select(Job)).all()


@pytest.mark.parametrize(("name", "is_known"), [("openai/scripted-70b", False), ("openai/gpt-4o-mini", True)])
def test_an_unknown_price_is_not_shown_as_nothing(with_model, model, name, is_known):
    front = with_model(model=name)
    model.will("Hello! How can I help?")
    reply = front.tell("Hello")
    assert bool(front.call("GET", "/v1/reports/insights")["spending"]["cost"]) == is_known
    assert ("an unknown price" in front.http.get(f"/v1/messages/{reply.message_id}/trace").text) != is_known
    assert ("Price unknown" in Console.joined(front).http.get("/insights").text) != is_known


@pytest.mark.parametrize("name", ["hosted_vllm/Qwen/Qwen3-8B", "ollama_chat/scripted"])
def test_thinking_with_only_a_closing_tag_is_dropped(model, name):
    model.will(
        f"They ask about refunds.\nI should be brief.\n</think>\n\n{ANSWER}",
        "End it with `</think>`.",
        "<think>Cut",
    )
    models = Models([Route(name, model.url, "key")], context_tokens=4096, timeout=60)
    assert [said(models) for _ in range(2)] == [
        ANSWER,
        f"End it with `</{'thinking' if 'ollama' in name else 'think'}>`.",
    ]
    assert said(models) == ""


def test_a_model_newer_than_the_catalogue_gets_tool_choice_and_no_strict_schema(with_model, model):
    model.will(call(SEARCH_KNOWLEDGE, query="refunds"), "It is usually quick. [L1]", ruling("supported"))
    with_model(model="openai/gpt-5-next", strategy="tools").ask(QUESTION)
    first, _, judging = model.requests
    assert first["tool_choice"] == "auto" and {tool["function"]["strict"] for tool in first["tools"]} == {
        False
    }
    assert judging["response_format"]["json_schema"]["strict"] is False


def test_a_fallback_gets_its_own_options_and_its_own_price(model, cleanup):
    second, usage = cleanup.enter_context(ScriptedModel()), Usage()
    model.will(Say(status=400))
    second.will("Yes")
    routes = [Route("ollama_chat/small", model.url), Route("openai/gpt-4o-mini", second.url, "key")]
    asking = Models(routes, context_tokens=4096, timeout=60).odds_of_yes(
        [{"role": "user", "content": "Hi"}], usage
    )
    assert asyncio.run(asking) > 0 and usage.cost > 0
    assert second.requests[0].keys().isdisjoint({"max_tokens", "logprobs", "truncate", "metadata"})
