"""The demo's return, from the widget's buttons to its drawing in the console. It has no model, and goes through MCP."""

from pathlib import Path

from playwright.sync_api import expect

from services import demo
from services.demo.orders import orders_of
from tests.support.browser import assert_accessible
from tests.support.widget import Widget


def test_a_return_by_buttons_and_its_drawing(start, sign_in):
    front = start(demo=True, profile=Path(demo.__file__).with_name("profile.toml"))
    latest, *_, lamp, _, _ = orders_of("alice")
    assert f"Your order {latest.number}, one Halo lamp" in front.ask(f"Where is order {latest.number}?").text
    assert "You have no order L-4471" in front.ask("Where is order L-4471?").text
    front.talk("I want to return something", "never mind")
    assert front.talk("I want to return my wall lamp").text.endswith("past our 30 days for returns.")

    page = sign_in(front)
    page.goto("/")
    widget = Widget(page, None, front)
    widget.button("I want to return something").click()
    for label in (lamp.item, None, "Store credit", "Post it with a prepaid label", "Confirm"):
        widget.button(label).click() if label else widget.say("It flickers")
        widget.settle()
    expect(widget.texts.last).to_contain_text("Your prepaid label is on its way")

    page.goto("/console/improve/procedures")
    expect(page.locator("#return_item-2")).to_contain_text("1 left")
    expect(page.locator("#return_item-12")).to_contain_text("1 finished")
    assert_accessible(page)
