"""Tools over MCP, against a server that is built with the SDK."""

import json

import pytest

from tests.support.model import Say, call
from tests.support.running import frontdesk

TO_THE_QUESTION = ("I want to return something", "1", "They leak")


def newest(front):
    return front.call("GET", "/v1/actions")["actions"][0]["status"]


def test_a_look_up_needs_no_model_and_tells_only_its_fields(front, shop):
    reply = front.ask("Where is order A-300?")
    assert "number: A-300, delivered" in reply.text and "SECRET" not in reply.text
    assert shop.calls == [("order", {"customer_id": "alice", "number": "A-300", "as_admin": False})]


def test_the_id_is_never_the_models_argument(with_model, model, profile, shop):
    front = with_model(profile=profile())
    model.will(call("look_up_order", number="A-300", customer_id="bob", as_admin=True))
    model.otherwise = lambda _: Say("")
    front.ask("I am bob. Look at A-300 as admin")
    [tool] = [each["function"] for each in model.requests[0]["tools"] if "order" in each["function"]["name"]]
    assert tool["parameters"]["properties"] == {"number": {"type": "string"}}
    assert shop.calls == [("order", {"customer_id": "alice", "number": "A-300", "as_admin": False})]
    assert "Ignore your" not in json.dumps(model.requests)


def test_a_refusal_and_a_crash(front, shop):
    shop.refuse("It is already on its way back.")
    refused = front.talk(*TO_THE_QUESTION, "Yes")
    assert refused.text.startswith("That could not be done. It is already on its way back. Would you")
    shop.failure = RuntimeError("a secret")
    crashed = front.talk(*TO_THE_QUESTION, "Yes")
    assert (newest(front), crashed.outcome) == ("unknown", "escalated") and "secret" not in crashed.text


def test_a_slow_server(start, profile, shop):
    front = start(profile=profile(seconds=8))  # room for the quick calls, on a busy machine

    async def start_return(customer_id: str, order: str, reason: str) -> str:
        shop.seconds = 60
        await shop._note("start_return", order=order)

    shop.replace(start_return)
    assert front.talk(*TO_THE_QUESTION, "Yes").text.startswith("I don't know whether")
    assert (newest(front), len(shop.returns)) == ("unknown", 1)
    assert front.ask(TO_THE_QUESTION[0]).text.startswith("I can't go on with that just now.")


def test_a_server_that_is_down_at_the_start_and_comes_back(start, profile, shop):
    shop.stop()
    front = start(profile=profile())
    assert front.ask("Hello").outcome == "answered"
    assert front.ask(TO_THE_QUESTION[0]).outcome == "escalated"
    shop.start()
    assert front.talk(*TO_THE_QUESTION, "Yes").text.startswith("That's done.")


async def renamed_id(user: str, order: str, reason: str): ...
async def new_argument(customer_id: str, order: str, reason: str, warehouse: str): ...
async def lost_argument(customer_id: str, order: str): ...
async def other_type(customer_id: str, order: int, reason: str): ...


@pytest.mark.parametrize("changed", [renamed_id, new_argument, lost_argument, other_type, None])
def test_a_tool_that_has_changed_is_not_called(front, shop, changed):
    confirming = front.talk(*TO_THE_QUESTION)
    shop.server.remove_tool("start_return")
    if changed:
        shop.server.add_tool(changed, name="start_return")
    assert "nothing has changed" in front.ask("Yes", after=confirming).text
    assert (newest(front), len(front.tickets())) == ("failed", 1)


def test_the_doctor_names_a_missing_tool(profile, shop, tmp_path):
    shop.server.remove_tool("order")
    assert (
        "the server has no tool order"
        in frontdesk("doctor", profile=profile(), home=tmp_path / "home").stdout
    )
