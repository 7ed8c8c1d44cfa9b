"""The demo's past conversations, and Insights and search as a browser shows them."""

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from services.demo.samples import HERE, SAMPLES, add_samples
from stores.tables import Customer
from tests.support.browser import Console, assert_accessible, chromium
from tests.support.running import InThread


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    running = InThread(home=tmp_path_factory.mktemp("home"), demo=True)
    yield running
    running.stop()


def test_every_sample_answer_is_in_its_article():
    for turn in (turn for sample in SAMPLES for turn in sample["turns"] if "article" in turn):
        assert (turn.get("answer") or turn["draft"]) in (HERE / f"articles/{turn['article']}.md").read_text()


def test_the_samples_are_marked_added_once_and_show_every_part_of_the_console(demo):
    add_samples(demo.desk.database, demo.desk.steering.profile().replies)
    listed = demo.call("GET", "/v1/conversations")["conversations"]
    assert len(listed) == len(SAMPLES) and all(each["customer"].startswith("Sample ") for each in listed)
    report = demo.call("GET", "/v1/reports/insights")
    assert list(report["resolution"].values()) == [5, 7, 6, 6, 0.5]
    assert report["drafts"] == {"unchanged": 1, "edited": 1, "discarded": 0}
    assert report["first_reply"] == {"tickets": 4, "median_seconds": 9.5 * 60}
    assert demo.call("GET", "/v1/reports/unanswered")["groups"][0]["count"] == 3
    waiting = demo.call("GET", "/v1/tickets?status=open")["tickets"]
    drafts = [demo.call("GET", f"/v1/tickets/{each['id']}")["suggestion"] for each in waiting]
    assert sorted(map(bool, drafts)) == [False, True]
    assert len(demo.desk.proposals.newest()) == 1
    console = Console.joined(demo, "reader")
    assert all(console.http.get(f"/conversations/{each['id']}").is_success for each in listed)


def test_the_samples_go_with_the_demo_and_never_join_real_customers(start):
    def names(front):
        with front.desk.database.staff() as session:
            return session.scalars(select(Customer.name)).all()

    front = start(services=["api"])
    desk, real = front.desk, front.desk.customers.find_or_add("Sample 1")
    add_samples(desk.database, desk.steering.profile().replies)
    assert names(front) == ["Sample 1"]
    desk.privacy.erase(real)
    add_samples(desk.database, desk.steering.profile().replies)
    desk.customers.find_or_add("Sample 99")
    assert len(names(front)) == len(SAMPLES) + 1
    front.stop()
    assert names(start(services=["api"])) == ["Sample 99"]


def test_a_figure_leads_to_its_conversations_at_any_width(demo):
    [cookie] = Console.joined(demo).http.cookies.jar
    with chromium() as browser:
        for width, scheme in [(1280, "light"), (360, "dark")]:
            page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
            page.context.add_cookies(
                [{"name": cookie.name, "value": cookie.value, "url": f"{demo.url}/console/"}]
            )
            page.goto(f"{demo.url}/console/insights")
            assert_accessible(page)
            page.locator("tr.uncovered a").first.click()
            expect(page.get_by_role("heading", name="3 conversations")).to_be_visible()
            page.get_by_role("searchbox").fill("pro")
            page.keyboard.press("Enter")
            expect(page.locator("mark")).to_have_text(["Pro"])
            assert_accessible(page)
            page.locator("mark").click()
            expect(page.get_by_role("log")).to_contain_text("Do students get a discount on Pro?")
            for path in ("facts", f"customers/{demo.desk.customers.find('Sample 1')}"):
                assert page.goto(f"{demo.url}/console/{path}").ok
                assert_accessible(page)
