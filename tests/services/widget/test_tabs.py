import pytest
from playwright.sync_api import expect

from tests.support.running import token
from tests.support.widget import ANSWER, GREETING

pytestmark = pytest.mark.xdist_group("widget")


@pytest.fixture
def tabs(new_widget, request):
    """Two of one customer's, with a question that waits for their yes."""
    first = new_widget().open(request.node.name)
    first.ask("Resend my invoice")
    second = new_widget(beside=first).open(request.node.name)
    expect(second.button("Confirm")).to_be_visible()
    return first, second


@pytest.mark.parametrize(
    "change", ["a page with no token", "a page with Ben's", "Ben's token", "a new tab with Ben's"]
)
def test_any_change_of_identity_reaches_every_tab(tabs, new_widget, change):
    first, second = tabs
    if change == "Ben's token":
        first.identify(token("ben"))
    else:
        (new_widget(beside=first) if "new tab" in change else first).load("ben" if "Ben" in change else None)
    expect(second.texts).to_have_text([GREETING])
    expect(second.button("Confirm")).to_have_count(0)


def test_a_token_that_comes_after_the_page_brings_the_other_tab_back(tabs, request):
    first, second = tabs
    second.box.fill("Half typed")
    first.load()
    expect(second.box).to_have_value("")
    first.identify(token(request.node.name))
    expect(second.button("Confirm")).to_be_visible()
    expect(second.box).to_have_value("Half typed")


def test_one_tap_says_whether_it_was_solved(support, new_widget):
    for answer, counted in {"Yes": "confirmed", "No": "unresolved"}.items():
        widget = new_widget().open(f"says-{answer}")
        widget.ask("How long do refunds take?")
        question = widget.page.get_by_role("group", name="Did this solve it?")
        question.get_by_role("button", name=answer).click()
        expect(widget.texts.last).to_contain_text(ANSWER if answer == "Yes" else "pass this to a person?")
        expect(question).to_be_hidden()
        [found] = support.call("GET", f"/v1/conversations?customer=says-{answer}")["conversations"]
        support.call("POST", f"/v1/conversations/{found['id']}/close?wait=true")
        assert support.call("GET", f"/v1/conversations?customer=says-{answer}&resolution={counted}")[
            "conversations"
        ]
