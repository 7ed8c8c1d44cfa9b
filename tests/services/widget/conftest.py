import pytest
from playwright.sync_api import expect

from tests.support.browser import Shop, chromium
from tests.support.running import REFUNDS, InThread
from tests.support.shop import CompanyApi
from tests.support.widget import Widget

PATIENCE_MS = 120_000
PROFILE = """
suggestions = ["How long do refunds take?", "Where is my order?", "My lamp shows an error", "Can I return a lamp?",
    "Please contact me by email in future", "How will you contact me?", "Do you ship abroad?"]

[translations.ar]
greeting = "مرحبا! كيف يمكنني المساعدة؟"

[labels.ar]
placeholder = "اكتب رسالة"

[labels.de]
send = "Abschicken"

[[actions]]
name = "resend_invoice"
description = "Send the last invoice again."
examples = ["Resend my invoice", "Please send my invoice again"]
url = "URL/invoices"
confirm = "Shall I send your last invoice again?"
timeout = 60
"""


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        expect.set_options(timeout=PATIENCE_MS)
        yield running


@pytest.fixture(scope="package")
def shop():
    with Shop() as running:
        yield running


@pytest.fixture(scope="package")
def api():
    with CompanyApi() as running:
        yield running


@pytest.fixture(scope="package")
def support(shop, api, tmp_path_factory):
    """One Frontdesk, with no model. Each test has customers of its own."""
    folder = tmp_path_factory.mktemp("widget")
    (folder / "profile.toml").write_text(PROFILE.replace("URL", api.url), "utf-8")
    running = InThread(home=folder / "home", profile=folder / "profile.toml", allowed_origins=[shop.url])
    running.put("refunds.md", REFUNDS)
    yield running
    running.stop()


@pytest.fixture
def new_context(browser, cleanup):
    """A browser of one's own, in which no script may fail."""
    errors = []

    def new_context(**options):
        context = cleanup.enter_context(browser.new_context(reduced_motion="reduce", **options))
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda failure: errors.append(failure.error))
        context.on("console", lambda entry: "Content Security" in entry.text and errors.append(entry.text))
        context.on("dialog", lambda dialog: dialog.accept())
        return context

    yield new_context
    assert errors == []


@pytest.fixture
def new_widget(new_context, shop, request):
    def new_widget(front=None, *, beside=None, **options):
        """`beside` another widget, it is in a second tab of the same browser."""
        context = beside.page.context if beside else new_context(**options)
        return Widget(context.new_page(), shop, front or request.getfixturevalue("support"))

    return new_widget
