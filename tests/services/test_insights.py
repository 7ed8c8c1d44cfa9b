import csv
import html
import io
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from sqlalchemy import select, text, update

from agent.conversations import digests
from agent.conversations.browse import find_conversations
from agent.conversations.filters import Filters
from agent.reports import tickets
from services.demo.orders import orders_of
from services.demo.samples import HERE
from stores.backup import restore_backup
from stores.sql import Database
from stores.tables import Conversation, Customer, Digest, Message, Ticket, now
from tests.support.browser import Console
from tests.support.model import Say, call
from tests.support.running import DOUBTFUL

QUESTION = "How long do refunds take?"
SAID = {
    "order": "My order #A-4471 is late, and I can't track it",
    "other order": "Is a refund for B-4471 late too? My order came on Monday",
    "accents": "Où est ma commande ? J'habite à Besançon, Große Straße",
    "chinese": "我想申请退货，订单还没有到",
    "thai": "ขอคืนสินค้าได้ไหม",
    "syntax": "It says NOT NEAR(a b) & 100%_sure: <script>alert(1)</script>",
}
FINDS = {
    "order": [
        "#A-4471",
        "a4471",
        "Ａ－４４７１",
        '"is late"',
        "“orders #a-4471”",
        'track "order',
        "track sorry",
    ],
    "other order": ["b-4471", "REFUNDS monday"],
    "order, other order": ["4471", "late order", "-late", "order*"],
    "accents": ["besancon", "BESANÇON", "besanc\u0327on", "grosse strasse"],
    "chinese": ["退货", "退", "申请 订单"],
    "thai": ["คืนสินค้า"],
    "syntax": ["NOT", "NEAR(a b)", "100%_sure:", "says & !near", "'sure' \\", "^it {says}"],
    "": [
        '"late is"',
        "447",
        "A-4472",
        "货退",
        '"track it sorry"',
        "late OR 退货",
        "*",
        '""',
        "%",
        "words:late",
    ],
}


def listed(front, **filters):
    return front.call("GET", "/v1/conversations", params=filters)["conversations"]


def insights(front, **period):
    return front.call("GET", "/v1/reports/insights", params=period)


def rate(front, reply, rating):
    front.call("PUT", f"/v1/messages/{reply.message_id}/rating", json={"rating": rating})


def bring_in(front, user, said, **fields):
    messages = [{"role": "user", "content": said}, {"role": "assistant", "content": "Sorry about that."}]
    return front.call("POST", f"/v1/customers/{user}/conversations", json={"messages": messages, **fields})


def test_the_figures_count_what_happened_and_each_opens_its_conversations(with_model, model, stores):
    front = with_model(strategy="guided", learn_after_seconds=3600, **stores)
    model.will("Yes")
    model.otherwise = lambda _: Say("small talk")  # for the learner
    front.tell(DOUBTFUL, user="left")
    front.tell(QUESTION, "Thanks, that helps", user="thanked")
    front.tell(QUESTION, "That did not help", user="objected")
    rate(front, front.tell(QUESTION, user="liked"), "up")
    disliked = front.tell(QUESTION, user="disliked")
    front.tell("Is there a student discount?", "Thanks!", user="declined")
    front.tell("Do students get a discount?", user="declined too")
    front.tell("Get me a person", user="handed over")
    front.tell("Hello", "Thanks!", user="chatted")
    front.ask(QUESTION, user="still here")
    bring_in(front, "imported", QUESTION)
    rehearser = front.desk.customers.find_or_add("rehearsal-1", anonymous=True)
    front.desk.archive.close(rehearser, front.desk.transcripts.receive(rehearser, QUESTION).conversation_id)
    front.desk.tickets.reply(front.tickets()[0]["id"], "Sam", "Here I am.")
    assert listed(front, customer="disliked")[0]["resolution"] == "assumed"
    rate(front, disliked, "down")

    assert {each["customer"]: each["resolution"] for each in listed(front)} == {
        **dict.fromkeys(["thanked", "liked"], "confirmed"),
        "left": "assumed",
        **dict.fromkeys(["objected", "disliked", "declined", "declined too"], "unresolved"),
        "handed over": "escalated",
        **dict.fromkeys(["chatted", "still here", "imported"]),
    }
    report = insights(front)
    assert report["resolution"] == {
        "confirmed": 2,
        "assumed": 1,
        "unresolved": 4,
        "escalated": 1,
        "rate": 3 / 8,
    }
    assert (report["ratings"], report["first_reply"]["tickets"]) == ({"up": 1, "down": 1}, 1)
    assert report["spending"]["tokens_per_resolution"] == report["spending"]["tokens"] / 3 > 0
    assert {each["topic"]: each["unresolved"] for each in report["topics"][:2]} == {
        "Refunds": 2,
        "No article": 2,
    }
    assert [each["unresolved"] for each in report["uncovered"]] == [2]
    assert [each["customer"] for each in listed(front, outcome="abstained", q="refund")] == ["objected"]

    console = Console.joined(front)
    page = html.unescape(console.http.get("/insights").text)
    assert ">38%</a>" in page
    counts = re.findall(r'<a href="/console([^"]+)">\s*(?:<span.*?<b>|<title>.*?: )?(\d+)[ <]', page)
    assert len(counts) > 20
    for link, count in counts:
        assert f'id="total">{count} ' in console.http.get(link).text, link

    then = datetime(2020, 3, 1, 12, tzinfo=UTC)
    with front.desk.database.staff() as session:
        session.execute(update(Message).values(created_at=then))
        session.execute(update(Conversation).values(closed=False))
    assert insights(front, since="2020-03-02")["resolution"]["rate"] is None
    [day] = insights(front, until="2020-03-01")["days"]
    assert (day["day"], day["assumed"], day["confirmed"]) == ("2020-03-01", 2, 2)
    assert console.http.get("/insights?since=1970-01-01").text.count("resolved.</title>") == 4


def test_an_action_counts_once_it_is_done_and_thanks_are_heard_under_tools(with_model, model):
    front = with_model(demo=True, strategy="tools", profile=HERE / "profile.toml")
    model.otherwise = lambda _: Say("small talk")  # for the learner

    def after(user, *said):
        order = orders_of(user)[0].number
        model.will(call("cancel_order", order=order), *["You're welcome!"] * (len(said) - 1))
        front.tell(f"Please cancel order {order}", *said, user=user)
        front.settle()
        return listed(front, customer=user)[0]["resolution"]

    assert after("hesitant") == "unresolved"
    assert after("content", "Yes") == "assumed"
    assert after("glad", "Yes", "Thanks, that helps") == "confirmed"


def test_search_finds_what_people_type_and_pages_through_it(start, stores):
    front = start(**stores)
    for user, said in SAID.items():
        bring_in(front, user, said, held_at="2020-03-01T23:30:00Z")
    for users, queries in FINDS.items():
        for query in queries:
            found = listed(front, q=query)
            assert ", ".join(sorted(each["customer"] for each in found)) == users, query
            assert all(each["excerpt"] for each in found), query
    assert listed(front, q="a4471")[0]["excerpt"]["match"] == "A-4471"

    pages = [front.call("GET", "/v1/conversations?limit=2&q=&rating=&since=&after=")]
    unseen = listed(front)[-1]
    front.desk.transcripts.receive(
        front.desk.customers.find(unseen["customer"]), "And more", conversation_id=unseen["id"]
    )
    while pages[-1]["next"]:
        pages.append(front.call("GET", "/v1/conversations", params={"limit": 2, "after": pages[-1]["next"]}))
    assert len(pages) == 3
    assert sorted(each["customer"] for page in pages for each in page["conversations"]) == sorted(SAID)
    assert len(listed(front, since="2020-03-01", until="2020-03-01")) == len(SAID) - 1
    assert listed(front, until="2020-03-02T00:00:00+01:00") == listed(front, customer="nobody") == []
    for bad in (
        "after=x",
        "after=2020-03-01_",
        "limit=0",
        "rating=meh",
        "since=May",
        "until=0001-01-01",
        f"q={'a' * 501}",
    ):
        assert front.http.get(f"/v1/conversations?{bad}").status_code == 400, bad
    assert front.http.get("/v1/reports/insights?since=2020-02-01&until=2020-01-01").status_code == 400

    console = Console.joined(front)
    for period in ("since=9998-12-31", "until=1970-01-01", "since=&until="):
        assert console.http.get(f"/insights?{period}").is_success, period
    assert console.http.get("/insights?since=1969-12-31").status_code == 400
    page = console.http.get("/conversations?q=alert").text
    assert "&lt;script&gt;<mark>alert</mark>" in page
    opened = re.search(r'href="/console(/conversations/[^"]+q=alert)"', page)[1]
    assert "Back to the search" in console.http.get(opened).text
    for number in range(51):
        front.desk.customers.find_or_add(f"bulk-{number}")
    assert console.http.get("/customers?q=BULK&page=2").text.count("bulk-") == 1


def test_erasure_and_retention_leave_no_byte_in_the_index(start, tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in (tmp_path / "home").glob("frontdesk.db*"))

    front = start()
    # The index shortens a word by what it shares with the one before, so these share nothing.
    for user, word in {"erased": "zzyqxvk", "expired": "xwvjqpk", "kept": "qjjkvwz"}.items():
        bring_in(front, user, word)
        assert len(listed(front, q=word)) == 1
    front.call("DELETE", "/v1/customers/erased?wait=true")
    assert b"zzyqxvk" not in stored()

    with front.desk.database.customer(front.desk.customers.find("expired")) as session:
        session.execute(update(Conversation).values(updated_at=now() - timedelta(days=400)))
    front.desk.archive.expire()
    front.settle()
    assert b"xwvjqpk" not in stored()
    assert [len(listed(front, q=word)) for word in ("zzyqxvk", "xwvjqpk", "qjjkvwz")] == [0, 0, 1]
    with front.desk.database.staff() as session:
        session.execute(text("INSERT INTO digest_search(digest_search, rank) VALUES ('integrity-check', 1)"))


def test_what_changes_or_is_erased_while_it_is_digested_is_not_left_stale(desk, monkeypatch):
    alice, bob = map(desk.customers.find_or_add, ["alice", "bob"])
    turn, digest = desk.transcripts.receive(alice, "first"), digests._digest
    desk.transcripts.receive(bob, "secret")

    def interrupted(*rows):
        monkeypatch.undo()
        desk.transcripts.receive(alice, "second", conversation_id=turn.conversation_id)
        desk.privacy.erase(bob)
        return digest(*rows)

    monkeypatch.setattr(digests, "_digest", interrupted)
    desk.digests.catch_up()
    with desk.database.staff() as session:
        assert session.scalars(select(Digest.words)).all() == ["first | second"]
        assert session.scalars(select(Customer.name)).all() == ["alice"]
    desk.transcripts.leave_to_people(turn)
    assert len(find_conversations(desk.digests, Filters(outcome="with_human")).found) == 1


def test_a_reader_waits_for_no_long_backlog_and_is_told_of_it(start, monkeypatch):
    monkeypatch.setattr(digests, "_CHANGED", digests._CHANGED.limit(1))
    monkeypatch.setattr(digests, "BATCH", 1)
    monkeypatch.setattr(digests, "MOST_AWAITED", 2)
    front = start(services=["api"])
    for number in range(6):
        bring_in(front, f"old-{number}", "Long ago")
    with front.desk.database.staff() as session:
        session.execute(update(Conversation).values(change_id="new"))  # as an upgrade leaves them
    bring_in(front, "live", "Just now")

    page = front.call("GET", "/v1/conversations")
    assert ([each["customer"] for each in page["conversations"]], page["pending"]) == (["live"], 6)
    assert insights(front)["pending"] == 5
    console = Console.joined(front)
    assert "4 conversations are still being read" in console.http.get("/insights").text
    assert "3 conversations are still being read" in console.http.get("/conversations").text
    assert [insights(front)["pending"] for _ in range(2)] == [2, 0]
    assert len(listed(front)) == 7


@pytest.mark.parametrize("stores", ["embedded", "postgres"], indirect=True)
def test_conversations_that_the_first_release_stored_are_classed_and_found(start, stores, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "stores/stored/0.1.0.tar.xz", tmp_path, filter="data")
    if url := stores.get("database_url"):
        database = Database(url)
        database.migrate()
        with (tmp_path / "backup.jsonl.gz").open("rb") as backup:
            restore_backup(database, backup, replace=True, erased=[], embedding_model=None)
        database.engine.dispose()
    front = start(transcript_days=36_500, **stores)
    front.call("POST", f"/v1/conversations/{listed(front, customer='carol', q='refund')[0]['id']}/close")
    assert [(each["question"], each["resolution"]) for each in listed(front, customer="carol")] == [
        ("Thanks", None),
        (QUESTION, "assumed"),
    ]
    assert [each["resolution"] for each in listed(front, q="biscuit")] == ["escalated"]
    assert [each["resolution"] for each in listed(front, q='"moved to York"')] == [None]


def test_the_export_has_every_ticket_and_a_customers_text_is_no_formula(front, monkeypatch):
    monkeypatch.setattr(tickets, "BATCH", 2)
    for user in ("alice", "bob", "=1+1;@SUM(A1)"):
        front.ask("Get me a person", user=user)
    [ticket] = (each["id"] for each in front.tickets() if each["customer"] == "alice")
    front.desk.tickets.reply(ticket, "Sam", "Here I am.")
    with front.desk.database.staff() as session:
        session.execute(update(Ticket).values(tags=["billing", "vip"], resolution='\n\n\t "=1'))
    exported = Console.joined(front).http.get("/insights/tickets.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(exported)))
    assert [row["customer"] for row in rows] == ["'=1+1;'@SUM(A1)", "bob", "alice"]
    assert (rows[2]["owner"], rows[2]["tags"], rows[2]["resolution"]) == (
        "Sam",
        "billing, vip",
        "\n\n\t' \"=1",
    )
    assert [bool(row["seconds to first reply"]) for row in rows] == [False, False, True]


def test_a_conversation_is_classed_by_looking_at_its_own_tickets_alone(front):
    database = front.desk.database
    classed = select(front.desk.digests.resolution()).compile(
        database.engine, compile_kwargs={"literal_binds": True}
    )
    with database.staff() as session:
        plan = session.connection().exec_driver_sql(f"EXPLAIN QUERY PLAN {classed}").all()
    assert "tickets USING INDEX ix_tickets_conversation_id" in str(plan)
