"""What each version wrote must open in every later one. Never change an archive; add one for a new format."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from stores.tables import DocumentLink, SeenMail
from tests.support.browser import PASSWORD, Console
from tests.support.running import bearer, eventually, frontdesk, token

STORED = Path(__file__).with_name("stored")
VERSIONS = sorted(path.name.removesuffix(".tar.xz") for path in STORED.glob("*.tar.xz"))


@pytest.mark.parametrize(
    ("source", "stores"),
    [("home", "embedded"), ("backup", "embedded"), ("backup", "postgres")],
    indirect=["stores"],
)
@pytest.mark.parametrize("version", VERSIONS)
def test_it_opens_whole(version, source, stores, start, tmp_path):
    shutil.unpack_archive(STORED / f"{version}.tar.xz", tmp_path, filter="data")
    if source == "backup":
        shutil.rmtree(tmp_path / "home")
        restored = frontdesk("restore", tmp_path / "backup.jsonl.gz", home=tmp_path / "home", **stores)
        assert restored.returncode == 0, restored.stderr
    front = start(transcript_days=36_500, **stores)

    held = front.call("GET", "/v1/customers/alice/export")
    for table, rows in json.loads((tmp_path / "alice.json").read_text()).items():
        now = {row["id"]: row for row in held[table]}
        assert rows and all(row.items() <= now[row["id"]].items() for row in rows), table
    assert front.memories(q="Which town is my home?")[0] == "I moved to York"
    assert "5 to 7 business days" in front.ask("When is a refund paid?", "bob").text
    assert len(front.point_ids("memories")) == len(front.memories()) and front.point_ids("knowledge")
    assert len(front.call("GET", "/v1/erasures")["erasures"]) == 1
    console = Console(front.url)
    assert "alice" in console.post("/sign-in", name="root", password=PASSWORD).text.lower()
    if version != "0.1.0":
        has_what_the_second_version_added(front, console)
    if version not in ("0.1.0", "0.2.0"):
        has_what_the_third_version_added(front)


def has_what_the_second_version_added(front, console):
    """Actions, notes, drafts and proposals are among alice's rows."""
    assert "$10 to $200" in front.ask("Can I buy a voucher?", "bob").text
    assert front.call("GET", "/v1/saved-questions")["right"] == 2
    assert "Warm and brief" in str(front.call("GET", "/v1/steering"))
    assert "asked the courier" in console.http.get("/saved-replies").text
    assert "https://shop.example/refunds" in front.ask("How do I send a lamp back?", "bob").text
    assert eventually(lambda: front.call("GET", "/v1/conversations?q=engrave")["conversations"])
    [mail] = front.call("GET", "/v1/senders/dana@home.example/export")["customers"][0]["mails"]
    with front.desk.database.no_customer() as session:
        assert session.get(SeenMail, mail["id"]) and session.scalars(select(DocumentLink)).all()


def has_what_the_third_version_added(front):
    """A procedure's run is among alice's rows."""
    seats = "How many seats does the Business plan have?"
    assert "forty" in front.ask(seats, "bob", attributes={"plan": "business"}).text
    assert "forty" not in front.ask(seats, "carol").text
    assert front.call("GET", "/v1/routing")["rules"][0]["team"] == "billing"
    assert eventually(lambda: front.call("GET", "/v1/conversations?q=shades")["conversations"])


def test_an_upgrade_hides_a_staff_note_that_was_reworded(start, tmp_path):
    shutil.unpack_archive(STORED / "0.2.0.tar.xz", tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "home" / "frontdesk.db")) as old, old:
        [first, second] = [
            id_ for [id_] in old.execute("SELECT id FROM memories WHERE status = 'current' LIMIT 2")
        ]
        change = "UPDATE memories SET source = 'staff', text = ?, topic = ?, status = ?, superseded_by = ? WHERE id = ?"
        old.execute(
            change, ["Resolved: a late lamp Outcome: a chancer", "resolved", "superseded", second, first]
        )
        old.execute(change, ["A known chancer", "", "current", None, second])
    front = start(transcript_days=36_500)
    assert "A known chancer" in front.memories()
    theirs = front.http.get("/v1/customers/alice/export", headers=bearer(token("alice"))).text
    assert "a late lamp" in theirs and "chancer" not in theirs
