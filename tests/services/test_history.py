"""Past tickets in, and changes out."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from services.evaluation.questions import read_questions
from services.history.reading import read_tickets
from stores.errors import InvalidInput
from tests.support.browser import Console
from tests.support.running import bearer, frontdesk, token

ASKED, ANSWER = "Do you sell gift cards?", "Gift cards are sold in our café, and are valid for two years."
CLEAN = f'id,email,created_at,question,answer\n7,ann@home.example,2025-03-14 09:30,{ASKED},"{ANSWER}"\n'
THREAD = {
    "id": 8,
    "customer": "alice",
    "name": "Alice Lee",
    "assignee": "sam",
    "tags": ["Billing"],
    "comments": [
        {"role": "end-user", "body": "Can I pay by invoice?", "created_at": "2025-04-01T10:00:00Z"},
        {"role": "agent", "body": "She never pays.", "public": False},
        {"role": "agent", "body": "Companies can pay by invoice within thirty days of delivery."},
    ],
}


def read(text, encoding="utf-8"):
    return read_tickets(text.encode(encoding), ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n7,", "\n7.0,"), "utf-8"),
        (
            f"Our tickets\n\nTicket ID;Requester email;Created At;Description;Reply\n\n7;ann@home.example;14.03.2025 09:30;{ASKED};{ANSWER}\n;;;;\n",
            "cp1252",
        ),
        (CLEAN.replace("2025-03-14 09:30", "3/14/2025 9:30 AM"), "utf-8"),
        (CLEAN.replace("2025-03-14 09:30", "14 March 2025 08:30 UTC"), "utf-8"),
        (
            json.dumps(
                [
                    {
                        "ID": 7,
                        "Email": "ann@home.example",
                        "created": 1741941000,
                        "question": ASKED,
                        "answer": ANSWER,
                    }
                ],
                indent=2,
            ),
            "utf-8",
        ),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(text, encoding):
    [clean] = read(CLEAN)
    assert read(text, encoding) == [clean] and clean.created_at == datetime(2025, 3, 14, 8, 30, tzinfo=UTC)


def test_a_row_for_each_message_is_put_in_order():
    [ticket] = read(
        "id,role,text,date\n1,agent,Second,2025-01-02\n1,customer,First,2025-01-01\n1,Private note,Third,2025-01-03"
    )
    assert [(each.role, each.text) for each in ticket.messages] == [
        ("user", "First"),
        ("operator", "Second"),
        ("note", "Third"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no tickets"),
        ("name,age\nAnn,3", "holds no tickets"),
        (f"{CLEAN},,,A question,", "row 3, the ticket needs an id"),
        (CLEAN.replace("2025-03-14", "03/04/2025"), "the day cannot be told from the month"),
        (CLEAN.replace("2025-03-14 ", ""), "is not a date"),
        ("id,text,role\n1,Hello,robot", "needs a `role`"),
        ('{"id": 1, "question": "a"}\n{"id": ', "not valid at line 2"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(text)


@pytest.mark.parametrize(
    "mark",
    [
        {"public": False},
        {"private": True},
        {"is_internal": 1},
        {"part_type": "note"},
        {"Visibility": "Internal"},
        {"Private note": "Yes"},
    ],
    ids=str,
)
def test_a_note_is_never_taken_for_a_reply(mark):
    records = [
        {"id": 1, "question": "Why?", "answer": "Do not tell.", **mark},
        {"id": 2, "messages": [{"role": "agent", "text": "Do not tell.", **mark}]},
        {"id": 3, "role": "agent", "text": "Do not tell.", **mark},
        {"id": 4, "role": "agent", "text": "Do tell.", "type": "comment", "note": "no"},
    ]
    assert [each.messages[-1].role for each in read(json.dumps(records))] == [*["note"] * 3, "operator"]


def test_a_description_is_kept_once_beside_comments():
    reply = {"role": "agent", "body": ANSWER}
    for records in (
        [{"id": 1, "description": ASKED, "comments": [reply, reply]}],
        [{"id": 1, "description": ASKED, "comments": [{"role": "user", "body": ASKED}, reply, reply]}],
        [{"id": 1, "description": ASKED, **reply}] * 2,
    ):
        [ticket] = read(json.dumps(records))
        assert [each.text for each in ticket.messages] == [ASKED, ANSWER, ANSWER]


def test_an_import_is_searched_proposed_from_not_counted_and_done_once(start, stores, tmp_path):
    front = start(**stores)
    for counts in ({"imported": 1, "skipped": 0}, {"imported": 0, "skipped": 1}):
        assert [
            front.call("POST", "/v1/history/tickets", content=each) for each in (CLEAN, json.dumps(THREAD))
        ] == [counts] * 2
    front.settle()
    assert [(each["external_id"], each["customer_name"], each["tags"]) for each in front.tickets()] == [
        ("8", "Alice Lee", ["billing"]),
        ("7", "ann@home.example", []),
    ]
    assert len(front.call("GET", "/v1/conversations?q=invoice")["conversations"]) == 1
    report = front.call("GET", "/v1/reports/insights")
    assert (report["resolution"]["rate"], report["first_reply"]["tickets"], front.memories()) == (None, 0, [])
    assert ANSWER in [each["answer"] for each in front.call("GET", "/v1/proposals")["proposals"]]
    assert (
        "never pays" not in front.http.get("/v1/customers/alice/export", headers=bearer(token("alice"))).text
    )
    assert front.call("GET", "/v1/customers/alice/conversations/recent")["conversations"][0]["unread"] == 0

    (tmp_path / "q.csv").write_bytes(Console.joined(front).http.get("/improve/questions.csv").content)
    assert [each.question for each in read_questions(tmp_path / "q.csv")] == ["Can I pay by invoice?", ASKED]
    front.call("DELETE", "/v1/senders/Ann@home.example")
    assert len(front.tickets()) == 1


def test_the_feed_gives_each_change_once(start, stores):
    front, cursors = start(**stores), {}

    def changed(kind, field):
        rows, page = [], {"more": True, "next": cursors.get(kind, "")}
        while page["more"]:
            page = front.call(
                "GET", f"/v1/history/changes/{kind}", params={"after": page["next"], "limit": 2}
            )
            rows += page["rows"]
        cursors[kind] = page["next"]
        return sorted((row["customer"], row[field]) for row in rows)

    replies = [front.ask("I want to talk to a person", name) for name in "abc"]
    assert changed("conversations", "resolution") == [(name, "escalated") for name in "abc"]
    assert changed("tickets", "status") == [(name, "open") for name in "abc"]
    assert changed("conversations", "id") == changed("tickets", "id") == changed("ratings", "id") == []

    front.call("POST", f"{front.ticket_of(replies[0])}/resolve")
    assert changed("tickets", "status") == [("a", "resolved")]
    changed("conversations", "id")
    for rating in ("down", None):
        front.call("PUT", f"/v1/messages/{replies[1].message_id}/rating", json={"rating": rating})
        assert changed("ratings", "rating") == [("b", rating)]
        assert changed("conversations", "closed") == [("b", False)]
    assert front.http.get("/v1/history/changes/tickets?after=yesterday").status_code == 400


def test_the_commands(front, tmp_path):
    def run(*arguments):
        return frontdesk(*arguments, url=front.url, home=tmp_path / "cli").stdout

    (tmp_path / "old.csv").write_text(CLEAN)
    assert (
        run("import", tmp_path / "old.csv", "--questions", tmp_path / "q.jsonl") == "1 imported, 0 skipped\n"
    )
    assert [each.answer for each in read_questions(tmp_path / "q.jsonl")] == [ANSWER]
    first, second = (run("export", "tickets", "--cursor", tmp_path / "cursor") for _ in range(2))
    assert (json.loads(first)["external_id"], second) == ("7", "")
