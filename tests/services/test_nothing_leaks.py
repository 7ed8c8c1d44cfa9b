import gzip
import hashlib
import hmac
import json
from pathlib import Path

import httpx
import pytest

from services import demo
from services.profile_file import read_profile
from stores.errors import SetupError
from tests.support.http import free_port
from tests.support.model import call, ruling
from tests.support.receiver import Receiver
from tests.support.running import SIGNING_KEY, bearer, frontdesk, token
from tests.support.shop import CompanyApi

DEMO_PROFILE = Path(demo.__file__).with_name("profile.toml")
LOOKUP = """[[lookups]]
name = "orders"
description = "This customer's orders."
url = "URL/orders?all=1"
examples = ["Where is my order?"]
"""
ACTION = """[[actions]]
name = "cancel_latest"
description = "Cancel the latest order."
examples = ["Cancel my order", "Cancel my latest order", "Please cancel the order"]
url = "URL/cancel"
confirm = "Shall I cancel your latest order?"
"""


@pytest.fixture
def api(cleanup):
    return cleanup.enter_context(CompanyApi())


@pytest.fixture
def profile(api, tmp_path):
    def profile(text):
        (tmp_path / "profile.toml").write_text(text.replace("URL", api.url))
        return tmp_path / "profile.toml"

    return profile


def test_a_look_up_is_signed_and_tells_only_the_fields_that_it_names(start, api, profile):
    front = start(profile=profile(f'{LOOKUP}tell = ["status", "items.name"]'))
    order = {
        "status": "shipped",
        "fraud": {"status": "suspect"},
        "items": [{"name": "Halo", "cost_price": 731.77}, {"supplier": {"name": "suspect"}}],
    }
    for reply in (order, [order], {"order": order}):
        api.reply = reply, 200
        text = front.ask("Where is my order?").text
        assert "shipped" in text and "Halo" in text
    api.reply = "Plain text, and suspect", 200, "text/plain"
    assert front.ask("Where is my order?").outcome == "abstained"
    api.reply = {"fraud": order["fraud"]}, 200
    assert front.ask("Where is my order?").outcome == "abstained"
    held = front.http.get("/v1/customers/alice/export").text
    assert "suspect" not in held and "731.77" not in held

    headers = api.requests[0].headers
    signed = f"{headers['X-Frontdesk-Timestamp']}.GET\n/orders?all=1\nalice\n\n".encode()
    expected = hmac.new(SIGNING_KEY.encode(), signed, hashlib.sha256).hexdigest()
    assert headers["X-Frontdesk-Request-Signature"] == f"sha256={expected}"


def test_a_look_up_without_tell_is_refused_with_the_remedy(profile):
    with pytest.raises(SetupError, match=r'lookups.*tell = \["status", "eta"\].*tell = "\*"'):
        read_profile(profile(LOOKUP))


def test_an_action_that_would_ignore_the_number_named_is_not_offered(start, api, profile):
    front = start(profile=profile(ACTION))
    for text in (
        "Cancel order 100198",
        "Cancel my order #A-17",
        "Please cancel order 42",
        "Cancel order XK7P9Q",
    ):
        assert front.ask(text).outcome == "escalated", text
    assert front.ask("Cancel my order", after=front.ask("My order number is 100198")).outcome == "escalated"
    asked = front.ask("Cancel my latest order")
    assert asked.awaits == "confirmation"
    assert front.ask("Yes, cancel order 100198", after=asked).awaits is None
    assert api.requests == []


def test_a_token_reaches_no_sentence_that_was_held_back(with_model, model):
    front, invented = with_model(demo=True), "Refunds come with a free pony."
    model.will(
        call("search_knowledge_base", query="refunds"), *[f"{invented} [L1]", ruling("unsupported")] * 2
    )
    reply = front.ask("How long do refunds take?")
    assert "pony" not in reply.text and "pony" in front.http.get("/v1/customers/alice/export").text
    for path in (
        "/v1/customers/alice/export",
        f"/v1/conversations/{reply.conversation_id}",
        f"/demo/trace/{reply.message_id}",
    ):
        response = front.http.get(path, headers=bearer(token("alice")))
        assert response.is_success and "pony" not in response.text


def test_a_typed_password_reaches_no_transcript_model_or_webhook(with_model, model, cleanup):
    webhook = cleanup.enter_context(Receiver())
    front = with_model(webhook_url=webhook.url, webhook_secret="secret")
    model.will(call("escalate_to_human", reason="Locked out", summary="Cannot sign in"))
    reply = front.ask("My password is tiger42 and my key sk-live-4f9a8b7c6d5e4f3a2b1c, and neither works")
    front.settle()
    assert front.transcript(reply)[0][1] == "My password is [secret] and my key [secret], and neither works"
    assert "tiger42" not in str([model.prompts(), [post.body for post in webhook.posts]]) and webhook.posts
    sent = front.call(
        "POST",
        f"/v1/tickets/{front.tickets()[0]['id']}/replies",
        json={"text": "Your password is now otter77"},
    )
    assert sent["content"] == "Your password is now otter77"


def test_the_demo_goes_when_it_is_turned_off(start):
    front = start(demo=True, profile=DEMO_PROFILE)
    theirs = bearer(front.call("POST", "/demo/customers")["token"])
    hello = {"messages": [{"role": "user", "content": "Hello"}]}
    front.call("POST", "/v1/chat/completions", json=hello, headers=theirs)
    front.ask("Hello", "demo-account")
    front.put("demo/returns.md", "# Returns\n\nOur own page.")
    front.stop()
    front = start()
    assert [each["name"] for each in front.call("GET", "/v1/kb/documents")["documents"]] == [
        "demo/returns.md"
    ]
    assert [each["customer"] for each in front.call("GET", "/v1/conversations")["conversations"]] == [
        "demo-account"
    ]
    assert front.http.post("/v1/chat/completions", json=hello, headers=theirs).status_code == 401


def test_metrics_need_the_key_or_their_own_port_and_only_the_first_account_is_an_admin(spawn, tmp_path):
    api = spawn("serve api", metrics_port=(port := free_port())).ready()
    assert httpx.get(f"{api.url}/metrics").status_code == 401
    assert "frontdesk_" in api.http.get("/metrics").text
    assert "frontdesk_" in httpx.get(f"http://127.0.0.1:{port}/metrics").text

    for name in ("ann", "ben"):
        assert frontdesk("invite", name, url=api.url, home=tmp_path).returncode == 0
    backup = frontdesk("backup", tmp_path / "all.gz", home=tmp_path / "home")
    assert backup.returncode == 0
    with gzip.open(tmp_path / "all.gz", "rt") as lines:
        rows = [row[1] for row in map(json.loads, lines) if isinstance(row, list) and row[0] == "operators"]
    assert {row["name"]: row["role"] for row in rows} == {"ann": "admin", "ben": "agent"}


def test_a_server_has_each_point_blanked_before_it_is_deleted(start, qdrant_front):
    front = start(qdrant_url=qdrant_front.url)
    front.put("a.md", "# Lamps\n\nThey glow.")
    wanted = {
        *front.point_ids("knowledge"),
        front.remember("I live in Leeds")["id"],
        front.remember("I own a cat", "bob")["id"],
    }
    front.call("DELETE", "/v1/kb/documents/a.md?wait=true")
    front.call("DELETE", "/v1/customers/alice?wait=true")
    front.call("DELETE", f"/v1/customers/bob/memories/{front.point_ids('memories').pop()}")
    blank, deleted = set(), set()
    for method, path, body in qdrant_front.calls:
        if method == "PUT" and path.endswith("/points"):
            blank |= {point["id"] for point in body["points"] if point["vector"] == {"": [0] * 384}}
        elif path.endswith("/points/delete"):
            assert blank.issuperset(body["points"])
            deleted.update(body["points"])
    assert deleted == wanted
