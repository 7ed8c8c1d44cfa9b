"""A lead finds anyone by the name that is shown, and each figure opens what it counts."""

import csv
import html
import io
import re
from datetime import UTC, datetime

import jwt
import pytest
from sqlalchemy import update

from services.web.markdown import as_html
from stores.tables import Conversation, Message, Ticket, new_id
from tests.support.browser import Console
from tests.support.running import REFUNDS, bearer, frontdesk, token

PERSON, QUESTION = "I want to talk to a person", "How long do refunds take?"


def names_on(console, path, query):
    return [
        html.unescape(each)
        for each in re.findall(
            r"<b>(?:<span.*?</span>)?(.*?)</b>", console.http.get(path, params={"q": query}).text
        )
    ]


def test_the_name_that_is_shown_finds_that_person_everywhere(start, stores):
    front = start(**stores)
    console, (nameless, leaver) = (
        Console.joined(front),
        (front.call("POST", "/v1/visitors")["token"] for _ in range(2)),
    )
    front.ask_with(nameless, PERSON)
    front.ask_with(token("c-17", full_name="Zoë Lee", email="zoe@home.example"), PERSON)
    left = f"/v1/conversations/{front.ask_with(leaver, PERSON).conversation_id}/ticket/contact"
    assert front.http.put(left, json={"email": "bob@gmail"}, headers=bearer(leaver)).status_code == 400
    front.call("PUT", left, json={"email": "Bob.Stone@Home.example"}, headers=bearer(leaver))

    label = f"Visitor {jwt.decode(nameless, options={'verify_signature': False})['sub'][-6:]}"
    shown = [label, "Zoë Lee (zoe@home.example)", "bob.stone@home.example"]
    assert [each["customer_name"] for each in front.tickets()][::-1] == shown
    wanted = {
        **{name: name for name in shown},
        label.upper(): label,
        "LEE": shown[1],
        "ZOË": shown[1],
        "lée zoe": shown[1],
        "stone": shown[2],
        "c-17": shown[1],
        "BOB.stone@home.example": shown[2],
    }
    for query, name in wanted.items():
        assert [names_on(console, path, query) for path in ("/customers", "/conversations", "/inbox")] == [
            [name]
        ] * 3, query


@pytest.mark.parametrize("stores", ["embedded", "postgres"], indirect=True)
def test_an_order_number_is_found_however_it_is_cut_up(start, stores):
    front = start(**stores)
    for name, number in (("a", "AB-CD 4471-2290"), ("b", "abcd44712290"), ("c", "144712290")):
        front.ask(f"My parcel {number} is late", name)
    for query in (
        "44712290",
        "4471 2290",
        "447-122-90",
        "ABCD4471/2290",
        "ab cd 4471 2290",
        "late 4471 2290",
    ):
        listed = front.call("GET", "/v1/conversations", params={"q": query})["conversations"]
        assert [each["customer"] for each in listed] == ["b", "a"], query
    assert listed[1]["excerpt"]["match"]


def test_every_count_on_insights_is_the_length_of_the_list_that_it_opens(start, stores):
    front = start(learn_after_seconds=0, **stores)
    front.put("refunds.md", REFUNDS)
    first = front.ask(QUESTION)
    rated = front.ask(QUESTION, "bob")
    front.call("PUT", f"/v1/messages/{rated.message_id}/rating", json={"rating": "down"})
    front.ask("Where does the money go?", "bob", after=rated)
    front.call("PUT", "/v1/rollout", json={"share": 0})
    for operator, score in (
        ("Sam", 5),
        ("sam", 2),
        ("kim", 4),
    ):  # three tickets and drafts, in one conversation
        path = front.ticket_of(front.ask(QUESTION, after=first))
        front.call(
            "POST",
            f"{path}/replies",
            json={"text": front.call("GET", path)["suggestion"], "operator": operator},
        )
        front.call("POST", f"{path}/resolve")
        front.call(
            "PUT",
            f"/v1/conversations/{first.conversation_id}/ticket/satisfaction",
            json={"score": score},
            headers=bearer(token("alice")),
        )
    assert front.call("GET", "/v1/reports/insights")["satisfaction"]["operators"] == {
        "kim": {"tickets": 1, "mean": 4},
        "sam": {"tickets": 2, "mean": 3.5},
    }

    console = Console.joined(front)
    counts = re.findall(r'<a href="/console([^"]+)">(\d+) [a-z]*</a>', console.http.get("/insights").text)
    assert len(counts) > 12 and {"3"} == {
        count for link, count in counts if re.search("first-replies|unchanged", link)
    }
    for link, count in counts:
        page = console.http.get(html.unescape(link)).text
        assert re.search(r'id="total">(\d+)', page)[1] == count == str(page.count('class="gist"')), link
    assert (
        f"trace={rated.message_id}#said-{rated.message_id}"
        in console.http.get("/conversations?rating=down").text
    )


def test_days_times_and_the_export_are_in_the_viewers_zone(start):
    front, late = start(learn_after_seconds=0), datetime(2026, 3, 1, 20, 30, 5, 123, UTC)
    front.ask_with(token("alice", email="alice@home.example"), PERSON)
    with front.desk.database.staff() as session:
        for table in (Message, Ticket, Conversation):
            session.execute(update(table).values(created_at=late))
        session.execute(update(Conversation).values(change_id=new_id()))
    console = Console.joined(front)
    console.http.cookies.set("frontdesk-zone", "Asia%2FTokyo")
    second, first = ({"since": day, "until": day} for day in ("2026-03-02", "2026-03-01"))
    assert "2 Mar 2026, 05:30" in console.http.get("/conversations", params=second).text
    assert "0 conversations" in console.http.get("/conversations", params=first).text
    assert front.call("GET", "/v1/reports/insights?zone=Asia/Tokyo")["days"][0]["day"] == "2026-03-02"

    def exported(days):
        return list(
            csv.DictReader(
                io.StringIO(
                    console.http.get("/insights/tickets.csv", params=days).content.decode("utf-8-sig")
                )
            )
        )

    [row] = exported(second)
    assert (row["opened"], row["e-mail"], exported(first)) == (
        "2026-03-02 05:30:05",
        "alice@home.example",
        [],
    )
    for path in ("/insights", "/conversations"):
        page = console.http.get(path, params={"since": "2026-03-02", "until": "2026-03-01"}).text
        assert "The first day is later than the last." in page and 'name="since" value="2026-03-02"' in page


def test_what_customers_tell_us_leads_to_them_and_holds_nothing_of_the_teams(front):
    front.tell("I live in Leeds", "My lamp has been flickering since Monday")
    front.remember("Rude on the phone", "bob", kind="project")
    front.call(
        "POST",
        f"{front.ticket_of(front.ask(PERSON, 'bob'))}/resolve",
        json={"resolution": "Probably a fraud"},
    )
    console = Console.joined(front)
    page = console.http.get("/facts").text
    lists = [console.http.get(link).text for link in re.findall(r'href="/console(/facts/[^"]+)"', page)]
    assert (
        "Where they live" in page
        and len(lists) == 3
        and all("1 in all" in each and "alice" in each for each in lists)
    )
    assert not re.search("Rude|fraud|preference", page + "".join(lists))
    assert "fraud" not in str(front.call("GET", "/v1/reports/facts"))


def test_why_tells_a_story_with_its_tables_drawn(front):
    front.put(
        "fees.md", "# Fees\n\n| Plan | Monthly fee |\n|---|---|\n| Pro | 9 euros |\n| Team | 20 euros |"
    )
    reply = front.ask("What is the monthly fee of the Pro plan?")
    page = (
        Console.joined(front)
        .http.get(f"/conversations/{reply.conversation_id}")
        .text.partition('id="trace"')[2]
    )
    assert re.findall(r"<li><b>(\w+)</b>", page) == ["Asked", "Found", "Picked", "Sent"]
    assert "<td>9 euros</td>" in page and "| Pro" not in page


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4",
        r"C:\Users\_bob_\*.log",
        r"\\server\share",
        "__init__.py",
        "rm *.tmp and *.log, or a* b*",
        "2**3**4",
        "# of items",
        "a &lt; b",
    ],
)
def test_what_an_operator_types_is_what_is_shown(text):
    assert html.unescape(as_html(text, is_typed=True)) == f"<p>{text}</p>\n"


def test_an_operator_can_still_write_bold_lists_and_links():
    shown = as_html("Press **Save**, then:\n\n1. see [this](https://a.example)", is_typed=True)
    assert "<strong>Save</strong>" in shown and "<ol>" in shown and 'href="https://a.example"' in shown


def test_signing_in_takes_both_tokens_and_carries_everything_over(start, stores):
    front = start(**stores)
    front.tell("I live in Leeds")
    visitor = front.call("POST", "/v1/visitors")["token"]
    asked = front.ask_with(visitor, "I moved to York")
    front.ask_with(visitor, PERSON, conversation_id=asked.conversation_id)

    def sign_in(credential, given):
        return front.http.post(
            "/v1/visitors/sign-in", json={"token": given}, headers=bearer(credential)
        ).status_code

    assert [sign_in(token("eve"), given) for given in (token("alice"), visitor[:-2], "")] == [403] * 3
    assert [sign_in(visitor, visitor), sign_in(token("alice"), visitor), sign_in(token("eve"), visitor)] == [
        403,
        200,
        200,
    ]
    front.settle()
    path = f"/v1/conversations/{asked.conversation_id}"
    assert [
        front.http.get(path, headers=bearer(each)).status_code
        for each in (token("alice"), visitor, token("eve"))
    ] == [200, 404, 404]
    assert [each["customer"] for each in front.tickets()] == ["alice"]
    assert (
        front.memories(q="Where do I live?") == ["I moved to York"] and len(front.point_ids("memories")) == 1
    )


def test_an_erased_customer_does_not_come_back_as_the_visitor_they_were(start, tmp_path):
    front, home, backup = start(), tmp_path / "home", tmp_path / "backup.jsonl.gz"
    visitor = front.call("POST", "/v1/visitors")["token"]
    path = f"/v1/conversations/{front.ask_with(visitor, 'My dog is called Biscuit').conversation_id}"
    assert frontdesk("backup", backup, home=home).returncode == 0
    front.http.post("/v1/visitors/sign-in", json={"token": visitor}, headers=bearer(token("alice")))
    front.call("DELETE", "/v1/customers/alice")
    front.stop()
    assert frontdesk("restore", backup, "--replace", home=home).returncode == 0
    assert start().http.get(path, headers=bearer(visitor)).status_code == 404
