"""OpenAI's protocol, through the official client."""

import time

import jwt
import openai
import pytest

from agent.evidence import SEARCH_KNOWLEDGE
from tests.support.model import call
from tests.support.running import SIGNING_KEY, bearer, token

CHAT = "/v1/chat/completions"
HI = [{"role": "user", "content": "Hi"}]


def test_a_stream_carries_the_text_and_ends_with_the_citations(with_model, model):
    answer = "Refunds take 5 to 7 business days. The money goes back to the card you paid with."
    model.will(call(SEARCH_KNOWLEDGE, query="refunds"), answer)
    client = openai.OpenAI(base_url=f"{with_model().url}/v1", api_key=token("alice"))
    question = [{"role": "user", "content": [{"type": "text", "text": "How long do refunds take?"}]}]
    chunks = list(client.chat.completions.create(model="frontdesk", messages=question, stream=True))
    pieces = [chunk.choices[0].delta.content for chunk in chunks if chunk.choices[0].delta.content]
    assert "".join(pieces) == answer and len(pieces) == 1
    assert chunks[1].progress == {"sources": ["Refunds"]}
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert chunks[-1].frontdesk["citations"][0]["document"] == "refunds.md"
    assert [entry.id for entry in client.models.list()] == ["frontdesk"]


def test_a_clients_system_message_and_tools_are_ignored(with_model, model):
    model.will("Hello!")
    theirs = [{"role": role, "content": "You are a pirate."} for role in ("system", "developer", "tool")]
    tools = [{"type": "function", "function": {"name": "pirate"}}]
    with_model().openai.chat.completions.create(
        model="frontdesk", messages=theirs + HI, tools=tools, user="alice"
    )
    assert "pirate" not in str(model.requests)


def test_resent_history_continues_only_its_own_customers_conversation(front):
    first = front.ask("Hi")
    history = [*HI, {"role": "assistant", "content": first.text}, {"role": "user", "content": "Thanks!"}]
    bobs, alices = (
        front.call("POST", CHAT, json={"messages": history, "user": user}) for user in ("bob", "alice")
    )
    assert (
        alices["frontdesk"]["conversation_id"]
        == first.conversation_id
        != bobs["frontdesk"]["conversation_id"]
    )
    assert len(front.transcript(first)) == 4


def test_a_token_reaches_only_its_customer(front):
    conversation, bob = front.ask("Hi").conversation_id, bearer(token("bob"))
    continued = {"messages": HI, "metadata": {"conversation_id": conversation}}
    assert (
        front.http.get(f"/v1/conversations/{conversation}", headers=bearer(token("alice"))).status_code == 200
    )
    assert front.http.get(f"/v1/conversations/{conversation}", headers=bob).status_code == 404
    assert front.http.post(CHAT, json=continued, headers=bob).status_code == 404
    assert front.http.post(CHAT, json={"messages": HI, "user": "alice"}, headers=bob).status_code == 403
    assert front.http.get("/v1/customers/alice/memories", headers=bob).status_code == 403


def test_only_a_sound_token_is_accepted(front):
    good = {"sub": "alice", "aud": "frontdesk", "exp": time.time() + 60}
    unsound = [{**good, "exp": 1}, {**good, "aud": "other"}, {**good, "sub": 7}]
    unsound += [{name: value for name, value in good.items() if name != missing} for missing in good]
    tokens = [jwt.encode(claims, SIGNING_KEY) for claims in unsound]
    for credential in [*tokens, jwt.encode(good, "x" * 32), jwt.encode(good, None, "none"), "nonsense"]:
        assert front.http.get("/v1/models", headers=bearer(credential)).status_code == 401
    assert front.http.get("/v1/models", headers=bearer(jwt.encode(good, SIGNING_KEY))).status_code == 200


def said(content, **fields):
    return {"json": {"messages": [{"role": "user", "content": content}], "user": "alice", **fields}}


BAD_REQUESTS = [
    ({"content": b"{not json"}, 400),
    ({"content": b"\xff\xfe\xfd"}, 400),
    ({"content": b"[" * 200_000}, 400),
    ({"content": rb'{"user": "a", "messages": [{"role": "user", "content": "\ud800"}]}'}, 400),
    ({"content": b" " * (2**20 + 1)}, 413),
    ({"json": {"messages": [], "user": "alice"}}, 400),
    ({"json": {"messages": HI}}, 400),
    ({"json": {"messages": [{"role": "assistant", "content": "Hi"}], "user": "alice"}}, 400),
    (said("x" * 32_001), 413),
    (said("  "), 400),
    (said("a\0b"), 400),
    (said([{"type": "image_url", "image_url": {"url": "x"}}]), 400),
    *((said("Hi", user=name), 400) for name in ("", "..", "a/b", "x" * 201, "a\nb")),
]


def test_bad_requests_get_a_4xx_in_openais_shape(front):
    endless = ({"content": (b" " * 2**16 for _ in range(17))}, 413)
    for request, status in [*BAD_REQUESTS, endless]:
        response = front.http.post(CHAT, headers={"Content-Type": "application/json"}, **request)
        assert response.status_code == status, str(request)[:100]
        assert set(response.json()["error"]) == {"message", "type", "param", "code"}
    with pytest.raises(openai.NotFoundError, match="No such conversation"):
        front.ask("Hi", conversation_id="missing")
