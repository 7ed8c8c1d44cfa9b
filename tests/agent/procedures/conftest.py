import pytest

from tests.support.mcp import McpShop
from tests.support.running import REFUNDS

PROFILE = """
[[mcp]]
url = "URL"
customer_argument = "customer_id"
tools.orders = { tell = ["number", "item"], timeout = SECONDS }
tools.order = { examples = ["Where is order A-900?", "Has order A-555 come?"], tell = ["number", "delivered"] }
tools.start_return = { confirm = "Shall I start a return for order {order}?", timeout = SECONDS, approval = APPROVAL }

[[procedures]]
name = "return_item"
description = "Send something back."
examples = ["I want to return something", "Please return order A-900", "I want to return my shoes"]
steps = [
  { lookup = "orders", into = "orders" },
  { ask = "Which order is it?", into = "order", choose_from = "orders", label = "{number}: {item}" },
  { when = "days_since(order.delivered) > (60 if attributes.plan == 'plus' else 30)", say = "{order.item} is past our 30 days.", end = true },
  { when = "order.total > 500", hand_over = "A return of high value" },
  { ask = "What is wrong with it?", into = "reason" },
  { action = "start_return", with = { order = "order.number", reason = "reason" } },
]

[[procedures]]
name = "claim"
description = "Claim for a taxi."
examples = ["I want to claim for a taxi", "Please pay my taxi fare"]
steps = [
  { ask = "Which city?", into = "city", options = ["Leeds", "York"] },
  { name = "day", ask = "On which day?", into = "day", type = "past_date" },
  { when = "days_until(day) > 0", say = "That is still to come.", go_to = "day" },
  { ask = "How much was it?", into = "fare", type = "amount", currency = "GBP" },
  { ask = "Have you a receipt?", into = "has_receipt", type = "yes_no" },
  { when = "not has_receipt", say = "We need one.", end = true },
  { say = "We will pay {fare} for {day} in {city}." },
  { answer = "How long do refunds take?" },
]
"""


@pytest.fixture
def shop(cleanup):
    running = McpShop().start()
    cleanup.callback(running.stop)
    return running


@pytest.fixture
def profile(shop, tmp_path):
    def profile(seconds=30, approval=False):
        text = PROFILE.replace("URL", shop.url).replace("SECONDS", str(seconds))
        (tmp_path / "profile.toml").write_text(text.replace("APPROVAL", str(approval).lower()))
        return tmp_path / "profile.toml"

    return profile


@pytest.fixture
def front(start, profile):
    running = start(profile=profile())
    running.put("refunds.md", REFUNDS)
    return running
