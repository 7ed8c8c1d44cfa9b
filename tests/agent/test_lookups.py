import time

import pytest

from tests.support.http import StandIn
from tests.support.model import Say, call, ruling
from tests.support.running import bearer


class Orders(StandIn):
    delay = 0

    def __init__(self):
        self.asked = []
        self.result = {"orders": [{"order": "A-1001", "status": "shipped", "arrives_in": "3 days"}]}

    def handle(self, exchange):
        self.asked.append((exchange.path, exchange.headers["Authorization"]))
        time.sleep(self.delay)
        exchange.answer(self.result)


@pytest.fixture
def orders(cleanup):
    return cleanup.enter_context(Orders())


@pytest.fixture
def profile(orders, tmp_path):
    (tmp_path / "profile.toml").write_text(f"""
        [[lookups]]
        name = "orders"
        description = "This customer's orders."
        url = "{orders.url}/orders?customer={{customer}}"
        examples = ["Where is my order?", "Has my order shipped?"]
        timeout = 4
        tell = ["orders.order", "orders.status", "orders.arrives_in"]
    """)
    return tmp_path / "profile.toml"


@pytest.fixture
def shop(with_model, profile):
    return lambda strategy: with_model(strategy=strategy, profile=profile, lookup_token="secret")


def test_the_id_comes_from_the_request_and_never_from_the_model(shop, orders, model):
    model.will(
        Say(calls=[("look_up_orders", {"customer": "bob"})]),
        "Order A-1001 has shipped and arrives in 3 days.",
    )
    model.otherwise = lambda _: ruling("supported")
    assert shop("tools").ask("Where is my order?", "a&customer=bob").outcome == "answered"
    assert orders.asked == [("/orders?customer=a%26customer%3Dbob", "Bearer secret")]


@pytest.mark.parametrize("strategy", ["guided", "tools"])
def test_a_result_is_told_whatever_the_model_makes_of_it_and_is_never_cached(shop, orders, model, strategy):
    front = shop(strategy)
    if strategy == "tools":
        model.will(*[call("look_up_orders"), *["Order A-1001 arrives in 9 days [L1]."] * 2] * 2)
    for reply in (front.ask("Where is my order?"), front.ask("Where is my order?", "bob")):
        assert (reply.outcome, reply.cache, "3 days" in reply.text) == ("quoted", None, True)
    assert len(orders.asked) == 2


def test_a_json_null_is_no_result(start, profile, orders):
    orders.result = None
    reply = start(profile=profile).ask("Where is my order?")
    assert (reply.outcome, len(orders.asked)) == ("abstained", 1), reply.text


def test_a_visitor_must_sign_in_and_a_slow_look_up_is_a_miss(shop, orders):
    front = shop("guided")
    visitor = bearer(front.call("POST", "/v1/visitors")["token"])
    body = {"messages": [{"role": "user", "content": "Where is my order?"}]}
    assert (
        "sign in"
        in front.call("POST", "/v1/chat/completions", json=body, headers=visitor)["choices"][0]["message"][
            "content"
        ]
    )
    assert orders.asked == []
    orders.delay = 8
    assert front.ask("Where is my order?").outcome == "abstained"
