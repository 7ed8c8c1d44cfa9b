import gzip
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import PASSWORD, Shop, assert_accessible, chromium, say
from tests.support.model import Say
from tests.support.running import REFUNDS, eventually, token

MARKUP = '<img src=x onerror="document.title=1"> ![x](http://127.0.0.1:9/pixel.png) [x](javascript:alert(1))'
ANSWER = "Refunds take 5 to 7 business days."


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def new_page(browser, cleanup):
    errors = []

    def new_page(**options):
        page = cleanup.enter_context(browser.new_context(**options)).new_page()
        page.on("pageerror", errors.append)
        page.on("console", lambda entry: "Content Security" in entry.text and errors.append(entry.text))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield new_page
    assert errors == []


@pytest.fixture
def shop(cleanup):
    return cleanup.enter_context(Shop())


def open_widget(page, shop, front, customer=None):
    shop.server, shop.attributes = front.url, f'data-token="{token(customer)}"' if customer else ""
    page.goto(shop.url)
    page.get_by_role("button", name="Open the support chat").press("Enter")
    return page.get_by_role("log")


def join_console(page, front):
    page.goto(f"{front.url}/console/join/{front.desk.operators.invite_first_admin()}")
    page.get_by_label("Name").fill("root")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()


def test_the_whole_story_across_two_replicas(start, shared_stores, shop, new_page):
    front, other = (start(allowed_origins=[shop.url], **shared_stores) for _ in range(2))
    front.put("refunds.md", REFUNDS)
    page, console = new_page(), new_page()
    log = open_widget(page, shop, front, "alice")
    say(page, "How long do refunds take?")
    log.get_by_text("Source: Refunds").click()
    expect(log.locator("details blockquote")).to_contain_text(ANSWER)
    log.get_by_role("button", name="Helpful", exact=True).click()
    expect(log.get_by_role("button", pressed=True)).to_have_count(1)
    say(page, "Please contact me by email in future, I don't answer calls")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.log", "mimeType": "text/plain", "buffer": b"ERR-1"}
    )
    expect(log).to_contain_text("Attached: a.log")
    page.get_by_role("button", name="Talk to a person").click()
    expect(page.get_by_text("Waiting for a person")).to_be_visible()
    expect(log.get_by_text("I've passed this conversation")).to_have_count(1)
    assert_accessible(page)

    join_console(console, other)
    queue = console.get_by_role("navigation", name="Queue").get_by_role("link")
    expect(queue).to_have_count(1)
    queue.click()
    expect(console.get_by_label("About the customer")).to_contain_text("contact me by email")
    expect(console.get_by_role("link", name="a.log")).to_be_visible()
    console.get_by_role("textbox", name="Reply").fill(f"I have traced your refund. {MARKUP}")
    console.get_by_role("button", name="Reply").click()
    expect(log).to_contain_text("I have traced your refund. <img src=x")
    say(page, f"Thank you {MARKUP}")
    expect(console.get_by_role("log")).to_contain_text(f"Thank you {MARKUP}")
    assert (
        log.locator("img, a[href^=javascript]").count()
        == console.get_by_role("log").locator("img").count()
        == 0
    )
    console.get_by_role("textbox", name="Reply").fill("The refund was traced with the bank.")
    console.get_by_role("button", name="Resolve").click()
    expect(page.get_by_text("You are back with the assistant.")).to_be_visible()

    log = open_widget(page, shop, front, "alice")
    expect(log).to_contain_text("I have traced your refund.")
    page.get_by_role("button", name="New chat").click()
    say(page, "How will you contact me?")
    expect(log).to_contain_text("contact me by email")
    page.get_by_role("button", name="What you remember about me").click()
    page.get_by_role("button", name="Delete: Resolved").click()
    expect(page.get_by_role("listitem")).to_have_count(1)
    assert_accessible(page)
    page.get_by_role("button", name="Erase everything").click()
    expect(page.get_by_text("Everything has been erased.")).to_be_visible()
    assert (front.memories(), front.tickets()) == ([], [])


def test_a_second_customer_on_one_browser_sees_nothing_of_the_first(start, shop, new_page):
    front, page = start(allowed_origins=[shop.url]), new_page()
    log = open_widget(page, shop, front, "alice")
    say(page, "My dog is called Biscuit")
    expect(log).to_contain_text("I'll remember that")
    page.evaluate("token => Frontdesk.identify(token)", token("bob"))
    page.get_by_role("button", name="Talk to a person").click()
    [ticket] = eventually(lambda: page.wait_for_timeout(50) or front.tickets())
    front.call("POST", f"/v1/tickets/{ticket['id']}/replies", json={"text": "Hello, Bob."})
    expect(log).to_contain_text("Hello, Bob.")
    assert (ticket["customer"], "Biscuit" in log.inner_text()) == ("bob", False)


def test_a_visitor_on_a_phone_survives_a_dropped_connection_and_a_reload(with_model, model, shop, new_page):
    front = with_model(allowed_origins=[shop.url], strategy="guided")
    page, release = new_page(viewport={"width": 375, "height": 667}, color_scheme="dark"), threading.Event()
    model.otherwise = lambda request: Say(ANSWER, until=release)
    log = open_widget(page, shop, front)
    page.route("**/completions", lambda route: (route.fetch(), route.abort()), times=1)  # the reply is lost
    say(page, "Hi")
    expect(log.locator(".thumbs")).to_have_count(1)
    say(page, "How long do refunds take?")
    expect(page.get_by_text("Reading: Refunds")).to_be_visible()
    log = open_widget(page, shop, front)
    release.set()
    expect(log.locator(".thumbs")).to_have_count(2)
    expected = ["Hello! How can I help?", "Hi", "Hello! How can I help?", "How long do refunds take?", ANSWER]
    expect(log.locator(".text")).to_have_text(expected)

    page.get_by_role("button", name="Talk to a person").click()
    page.get_by_label("Your e-mail address").fill("me@shop.example")
    page.keyboard.press("Enter")
    expect(page.get_by_text("We will also reply to me@shop.example.")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Go back to the assistant").click()
    expect(page.get_by_text("You are back with the assistant.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Open the support chat")).to_be_focused()


def test_the_demo_shows_a_fact_being_superseded(start, new_page):
    demo, page = start(demo=True), new_page()
    page.goto(demo.url)
    page.wait_for_selector("#customers :checked")
    say(page, "I live in Leeds")
    expect(page.get_by_text("Stored: “I live in Leeds”")).to_be_visible()
    say(page, "I moved to York")
    expect(page.get_by_text("Superseded: “I live in Leeds”")).to_be_visible()
    assert_accessible(page)


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_every_console_page_passes_axe(front, new_page, width, scheme):
    page = new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    told = front.tell("I live in Leeds", "I moved to York", "Is there a student discount?", "Get me a person")
    join_console(page, front)
    own = [
        f"inbox/{told.conversation_id}",
        f"conversations/{told.conversation_id}",
        f"customers/{front.desk.customers.find('alice')}",
    ]
    front.put("fees.md", "## Fees\n\n| Plan | Fee |\n|---|---|\n| Pro | 9 |")
    own.append("knowledge/document?name=fees.md")
    for path in [*own, "customers", "knowledge?q=refunds", "insights", "team", "sign-in"]:
        assert page.goto(f"{front.url}/console/{path}").ok
        assert_accessible(page)


def test_the_widget_is_small_and_only_allowed_origins_may_use_it(start):
    front = start(allowed_origins=["https://shop.example"])
    assert len(gzip.compress(front.http.get("/widget.js").content)) < 30_000
    for origin, allowed in {
        "https://shop.example": "https://shop.example",
        "https://other.example": None,
    }.items():
        assert (
            front.http.get("/v1/widget", headers={"Origin": origin}).headers.get(
                "Access-Control-Allow-Origin"
            )
            == allowed
        )
