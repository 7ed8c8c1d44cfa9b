"""One installation for several products, and several queues."""

import os
import time
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from agent.handoff.overdue import announce_overdue
from agent.office_hours import OfficeHours
from stores.tables import Ticket, now
from tests.support.browser import Console
from tests.support.receiver import Receiver
from tests.support.running import bearer, token

PERSON = "I want to talk to a person"
PROFILE = """
title = "Acme"
[replies]
goodbye = "Bye from Acme."
[translations.de]
greeting = "Willkommen bei Acme!"
[always_to_a_person]
fire = ["My lamp caught fire"]
[brands.Glow]
title = "Glow"
colour = "#112233"
suggestions = ["Is it bright?"]
replies.greeting = "Welcome to Glow!"
[brands.dim]
replies.greeting = "Welcome to Dim!"
"""


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "profile.toml").write_text(PROFILE)
    return tmp_path / "profile.toml"


def test_a_brand_has_its_own_words_looks_documents_and_figures(start, profile):
    front = start(profile=profile, learn_after_seconds=0)
    looks = front.call("GET", "/v1/widget?brand=glow&language=de")
    assert [looks[name] for name in ("name", "colour", "suggestions", "greeting")] == [
        "Glow",
        "#112233",
        ["Is it bright?"],
        "Welcome to Glow!",
    ]
    assert front.call("GET", "/v1/widget?language=de")["greeting"] == "Willkommen bei Acme!"
    assert front.ask("Goodbye", brand="glow").text == "Bye from Acme."

    visitor = front.call("POST", "/v1/visitors")["token"]
    assert front.ask_with(visitor, "Hello", brand="Glow").text == "Welcome to Glow!"
    assert (
        front.ask_with(token("bob", attributes={"brand": "dim"}), "Hello", brand="glow").text
        == "Welcome to Dim!"
    )
    assert (
        front.ask_with(token("bob", attributes={"brand": ["dim", "glow"]}), "Hello", brand="glow").text
        == "Welcome to Glow!"
    )
    body = {"messages": [{"role": "user", "content": "Hello"}], "metadata": {"brand": "other"}}
    assert front.http.post("/v1/chat/completions", json=body, headers=bearer(visitor)).status_code == 400

    for brand, years in (("glow", 2), ("dim", 5)):
        front.put(
            f"{brand}.md", f"# Warranty\n\nThe warranty lasts {years} years.", audience=f"brand={brand}"
        )
    for brand, years in (("glow", 2), ("dim", 5), ("dim", 5)):
        assert f"{years} years" in front.ask_with(visitor, "How long is the warranty?", brand=brand).text
    counts = [
        front.call("GET", f"/v1/reports/insights?brand={each}")["resolution"]["assumed"]
        for each in ("glow", "dim", "")
    ]
    assert counts == [1, 2, 3]


def test_a_change_to_the_profile_holds_at_once_and_a_mistake_is_told(start, profile):
    front = start(profile=profile)
    profile.write_text(PROFILE.replace("Bye from Acme.", "Farewell."))
    assert front.ask("Goodbye").text == "Farewell."
    for broken, age in (("", 0), ("colour = 'red'", 9)):  # as an editor saves it, and then as it was saved
        profile.write_text(broken)
        os.utime(profile, (time.time() - age,) * 2)
        assert front.ask("Goodbye").text == "Farewell."
    assert "The last good profile stays in use" in Console.joined(front).http.get("/inbox").text
    assert "colour" in str(front.call("GET", "/v1/reports/doctor"))


def test_a_handoff_goes_to_its_team_which_is_told_and_can_pass_it_on(start, profile, cleanup):
    everyone, safety = (cleanup.enter_context(Receiver()) for _ in range(2))
    front = start(profile=profile, webhook_url=everyone.url, webhook_secret="secret")
    sam = Console.joined(front, "sam", "agent")
    Console.joined(front, "kim", "agent")
    front.call("PUT", "/v1/teams/Safety", json={"members": ["Kim"], "webhook_url": safety.url})
    for name in ("glow", "german", "large"):
        front.call("PUT", f"/v1/teams/{name}", json={"members": ["sam"]})
    rules = [
        {"team": "safety", "topic": "Fire"},
        {"team": "glow", "brand": "glow"},
        {"team": "german", "language": "de"},
        {"team": "large", "attributes": "plan=business,enterprise"},
    ]
    front.call("PUT", "/v1/routing", json={"rules": rules})
    for bad in ({"team": "nobody"}, {"team": "glow", "attributes": "business"}):
        assert front.http.put("/v1/routing", json={"rules": [bad]}).is_client_error
    assert len(front.call("GET", "/v1/routing")["rules"]) == 4

    replies = [
        front.ask("My lamp caught fire", "a", brand="glow"),
        front.ask(PERSON, "b", brand="glow"),
        front.ask("Meine Lampe ist leider kaputt, und ich brauche bitte Hilfe", "c", handoff=True),
        front.ask(PERSON, "d", attributes={"plan": "enterprise"}),
        front.ask(PERSON, "e"),
    ]
    assert [each["team"] for each in front.tickets()][::-1] == ["safety", "glow", "german", "large", None]
    front.settle()
    assert (len(safety.posts), len(everyone.posts)) == (1, 4)
    assert sam.http.get("/waiting").json()["count"] == 4
    assert sam.http.get("/inbox?view=team:safety").text.count('class="preview"') == 1

    front.call("POST", f"{(path := front.ticket_of(replies[1]))}/assign", json={"operator": "Sam"})
    assert front.call("POST", f"{path}/move", json={"team": "safety"}) == {
        "team": "safety",
        "claimed_by": None,
    }
    front.settle()
    assert ([each.headers["X-Frontdesk-Event"] for each in safety.posts], len(everyone.posts)) == (
        ["opened", "moved"],
        4,
    )
    front.call("DELETE", "/v1/teams/safety")
    assert [each["team"] for each in front.tickets()].count(None) == 3
    assert len(front.call("GET", "/v1/routing")["rules"]) == 3


def test_a_teams_addresses_need_the_environment_to_allow_them(front):
    for details, setting in (
        ({"webhook_url": "https://hooks.example"}, "WEBHOOK_SECRET"),
        ({"email": "a@b.example"}, "SMTP_URL"),
    ):
        assert setting in front.http.put("/v1/teams/billing", json=details).json()["error"]["message"]


@pytest.mark.parametrize(
    ("moment", "hours", "since"),
    [
        ("2026-03-04 12:00", 2, "2026-03-04 10:00"),
        ("2026-03-09 10:00", 2, "2026-03-06 16:00"),  # over a weekend
        ("2026-03-08 10:00", 9, "2026-03-05 16:00"),
        ("2026-03-11 08:00", 1, "2026-03-09 16:00"),  # over a holiday
    ],
)
def test_a_target_counts_only_office_hours(moment, hours, since):
    office = OfficeHours(timezone="America/New_York", holidays=["2026-03-10"])
    moment, since = (
        datetime.fromisoformat(each).replace(tzinfo=office.timezone).astimezone(UTC)
        for each in (moment, since)
    )
    assert office.before(moment, timedelta(hours=hours)) == since


def test_an_overdue_ticket_is_shown_and_told_once(start, cleanup):
    receiver = cleanup.enter_context(Receiver())
    front = start(webhook_url=receiver.url, webhook_secret="secret")
    front.call("PATCH", "/v1/steering", json={"first_reply_minutes": 30})
    late, answered = front.ask(PERSON), front.ask(PERSON, "bob")
    front.call("POST", f"{front.ticket_of(answered)}/replies", json={"text": "Hello"})
    with front.desk.database.staff() as session:
        session.execute(update(Ticket).values(created_at=now() - timedelta(minutes=31)))
    front.ask(PERSON, "carol")
    for _ in range(2):
        announce_overdue(front.desk.database, front.desk.notices, front.desk.steering.profile())
    front.settle()
    [told] = [each.json() for each in receiver.posts if each.headers["X-Frontdesk-Event"] == "overdue"]
    page = Console.joined(front).http.get("/inbox?view=overdue").text
    assert told["conversation_id"] == late.conversation_id and late.conversation_id in page
    assert page.count('class="preview"') == 1
