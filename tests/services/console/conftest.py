from types import SimpleNamespace

import pytest
from sqlalchemy import delete

from stores.tables import Customer
from tests.support.browser import Console, chromium
from tests.support.http import StandIn
from tests.support.running import REFUNDS, InThread


class Webhook(StandIn):
    status = 200

    def handle(self, exchange):
        exchange.answer({}, self.status)


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    with Webhook() as webhook:
        front = InThread(
            home=tmp_path_factory.mktemp("home"), webhook_url=webhook.url, webhook_secret="s" * 32
        )
        front.put("refunds.md", REFUNDS)
        yield SimpleNamespace(front=front, webhook=webhook)
        front.stop()


@pytest.fixture
def front(shared):
    yield shared.front
    shared.front.desk.rollout.set(1)
    shared.front.settle()
    with shared.front.desk.database.staff() as session:
        session.execute(delete(Customer))


@pytest.fixture
def sign_in(browser, cleanup):
    errors = []

    def sign_in(front, name="root", role="admin", **options):
        context = cleanup.enter_context(browser.new_context(base_url=front.url, **options))
        context.set_default_timeout(120_000)
        cookie = Console.joined(front, name, role).http.cookies["frontdesk"]
        context.add_cookies(
            [{"name": "frontdesk", "value": cookie, "domain": "127.0.0.1", "path": "/console"}]
        )
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda entry: "Content Security" in entry.text and errors.append(entry.text))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield sign_in
    assert errors == []
