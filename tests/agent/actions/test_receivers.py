"""The manual's receiver, and the demo's shop."""

import json
import re
import tomllib
from pathlib import Path

from fastapi.testclient import TestClient

from agent.profile import Profile
from services import demo
from services.channels.signing import signature
from services.demo.orders import CANCELLED, orders_of
from tests.references import DOCS
from tests.support.model import call
from tests.support.running import bearer


def example(language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / "actions.md").read_text(), re.DOTALL)[1]


def test_the_manuals_receiver_checks_signature_key_and_owner(with_model, model, api, tmp_path, monkeypatch):
    assert Profile.model_validate(tomllib.loads(example("toml"))).actions
    (tmp_path / "profile.toml").write_text(example("toml").replace("https://shop.example", api.url))
    front = with_model(strategy="tools", profile=tmp_path / "profile.toml", webhook_secret="shared")
    for customer in ("bob", "alice"):
        model.will(call("change_address", order="4471", address="5 Elm Street"))
        front.ask("Yes", customer, after=front.ask("Send 4471 to 5 Elm Street", customer))
    bobs, alices = api.requests
    timestamp = alices.headers["X-Frontdesk-Timestamp"]
    assert alices.headers["X-Frontdesk-Signature"] == signature("shared", timestamp, alices.body)

    monkeypatch.setenv("FRONTDESK_WEBHOOK_SECRET", "shared")
    exec(example("python"), receiver := {})
    client, order = TestClient(receiver["app"]), receiver["orders"]["4471"]

    def status(sent, path=None, body=None, **headers):
        headers = dict(sent.headers) | headers
        return client.put(path or sent.path, content=body or sent.body, headers=headers).status_code

    assert status(bobs) == 404
    assert status(bobs, **{"X-Frontdesk-Customer": "alice"}) == 401
    assert status(alices, path="/orders/4472/address") == 401
    assert status(alices, body=json.dumps({"address": "6 Elm Street"})) == 401
    assert (status(alices), order["address"]) == (200, "5 Elm Street")
    order["address"] = "changed since"
    assert (status(alices), order["address"]) == (200, "changed since")


def test_the_demo_shop_changes_only_a_customers_own_open_orders(with_model, model):
    front = with_model(demo=True, strategy="tools", profile=Path(demo.__file__).with_name("profile.toml"))
    latest, earlier, shipped, *_ = orders_of("carol")

    def have_done(name, customer="carol", **values):
        model.will(call(name, **values))
        return front.ask("Yes", customer, after=front.ask(f"Please: {' '.join(values.values())}", customer))

    assert "You have no order" in have_done("cancel_order", "dave", order=latest.number).text
    assert "has shipped" in have_done("cancel_order", order=shipped.number).text
    assert front.http.post(f"/demo/orders/{latest.number}/cancel").status_code == 401
    have_done("cancel_order", order=latest.number)
    have_done("change_address", order=earlier.number, address="5 Elm Street")
    assert (latest.status, earlier.address) == (CANCELLED, "5 Elm Street")

    model.will(call("cancel_order"))
    body = {"messages": [{"role": "user", "content": "Cancel my order"}]}
    signed_in = bearer(front.call("POST", "/demo/customers")["token"])
    reply = front.call("POST", "/v1/chat/completions", json=body, headers=signed_in)
    assert reply["frontdesk"]["awaits"] == "clarification"
