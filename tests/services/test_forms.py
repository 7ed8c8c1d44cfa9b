"""The console's forms, with no script: nothing typed is lost or overwritten, and what was mended stays so."""

import re

import pytest

from services.console.forms import version_of
from tests.support.browser import PASSWORD, Console
from tests.support.running import eventually
from tests.support.site import Site

PERSON, SENIOR = "I want to talk to a person", "Is there a senior discount?"


@pytest.fixture
def console(front):
    return Console.joined(front)


def test_a_bad_value_is_told_in_plain_words_beside_what_was_typed(console):
    for path, fields, said in (
        ("/agent/voice", {"name": "tone", "value": "kind " * 50}, "The tone may have 200 characters."),
        (
            "/agent/voice",
            {"name": "first_reply_minutes", "value": "soon"},
            "The target must be a whole number.",
        ),
        (
            "/agent/replies",
            {"name": "greeting", "value": "Hi {name}"},
            "The reply “greeting” has no placeholder {name}. It takes none.",
        ),
        ("/rollout", {"percent": "140"}, "The percent may be at most 100"),
    ):
        page = console.post(path, **fields)
        assert (
            page.status_code == 400
            and said in page.text
            and f">{[*fields.values()][-1]}</textarea>" in page.text
        )


@pytest.mark.parametrize(
    ("path", "named", "field"),
    [
        ("/saved-replies", {"name": "Sorry"}, "text"),
        ("/agent/topics", {"name": "Legal"}, "value"),
        ("/corrections", {"question": SENIOR}, "answer"),
    ],
)
def test_a_name_that_exists_is_asked_about_but_the_same_form_twice_is_not(console, path, named, field):
    assert [console.post(path, **named, **{field: "The first"}).status_code for _ in range(2)] == [200, 200]
    second = {name: value.lower() for name, value in named.items()} | {field: "The second"}
    asked = console.post(path, **second)
    assert asked.status_code == 409 and "There is already" in asked.text and "The first" in asked.text
    assert "The second" in console.post(path, **second, insist="true").text


def test_a_second_tab_hears_that_someone_has_saved(front, console):
    was = version_of(front.call("GET", "/v1/steering")["tone"]["value"])
    assert console.post("/agent/voice", name="tone", value="warm", was=was).is_success
    assert (
        "Someone has saved the tone" in console.post("/agent/voice", name="tone", value="curt", was=was).text
    )
    assert front.call("GET", "/v1/steering")["tone"]["value"] == "warm"


def test_any_form_can_be_sent_twice(front, console):
    memory, asked = front.remember("My dog is Rex"), front.ask(PERSON)
    customer = f"/customers/{front.desk.customers.find('alice')}"
    ticket = f"/inbox/{asked.conversation_id}{front.ticket_of(asked).removeprefix('/v1')}"
    correction = front.call("POST", "/v1/corrections", json={"question": SENIOR, "answer": "Yes."})

    def twice(path, **fields):
        assert [console.post(path, **fields).status_code for _ in range(2)] == [200, 200], path

    twice(f"{customer}/memories/{memory['id']}", action="correct", text="My dog is Max")
    twice(f"{ticket}/notes", text="A note")
    twice(ticket, action="resolve", text="Done", seen=2)
    case = front.call("GET", front.ticket_of(asked))
    assert (front.memories(), len(case["notes"]), len(case["transcript"])) == (["My dog is Max"], 1, 3)
    twice(f"{customer}/memories/{memory['id']}", action="delete")
    twice(f"/corrections/{correction['id']}/remove")
    twice("/knowledge/remove", name="refunds.md")
    twice(f"{customer}/erase")
    link = front.call("POST", "/v1/operators", json={"name": "sam"})["link"]
    twice(link.rpartition("/console")[2], name="sam", password=PASSWORD)


def test_a_mistyped_saved_reply_is_not_sent_unasked(front, console):
    asked = front.ask(PERSON)
    ticket = f"/inbox/{asked.conversation_id}{front.ticket_of(asked).removeprefix('/v1')}"
    console.post("/saved-replies", name="refund", text="Your refund is on its way.")
    for text in ("/refnud", "Hello,\n/whatever", "Hello Ann, /refnud"):
        assert "looks like the name of a saved reply" in console.post(ticket, action="reply", text=text).text
    for text, more in (("/etc/hosts and/or /help", {}), ("/refnud", {"insist": "true"})):
        console.post(ticket, action="reply", text=text, **more)
    assert [text for role, text in front.transcript(asked) if role == "operator"] == [
        "/etc/hosts and/or /help",
        "/refnud",
    ]


def test_a_link_leads_to_its_ticket_after_signing_in(front, console):
    stranger, path = Console(front.url), f"/inbox/{front.ask(PERSON).conversation_id}"
    assert stranger.http.get(path).url.path == "/console/sign-in"
    assert stranger.post("/sign-in", name="root", password=PASSWORD).url.path == f"/console{path}"


def test_a_colleague_is_one_person_and_is_not_locked_out_unasked(front, console):
    sam, path = Console.joined(front, "sam", "agent"), front.ticket_of(front.ask(PERSON))
    assert front.call("POST", f"{path}/assign", json={"operator": "Sam"})["claimed_by"] == "sam"
    assert front.http.post(f"{path}/claim", json={"operator": "SAM"}).is_success
    assert "has an account already" in console.post("/team/invite", name="Sam").text
    assert "alice" in sam.http.get("/inbox?view=mine").text
    assert console.post("/team/invite", name="kim").text.count("invited, not joined") == 1


def test_correcting_a_corrected_reply_edits_that_correction(front, console):
    first = front.call("POST", "/v1/corrections", json={"question": SENIOR, "answer": "Yes, 10%."})
    page = console.http.get(
        "/corrections/new", params={"message": front.ask("Do you have a senior discount?").message_id}
    ).text
    assert f'action="/console/corrections/{first["id"]}"' in page and "Yes, 10%." in page


def test_an_upload_takes_the_questions_that_it_answers_off_the_list(front):
    for question in (SENIOR, "Do you sell gift cards?"):
        front.ask(question)
    front.put("seniors.md", "# Senior discount\n\nThere is a senior discount of 10% from the age of 65.")
    assert [each["question"] for each in front.call("GET", "/v1/reports/unanswered")["groups"]] == [
        "Do you sell gift cards?"
    ]


def test_a_removed_page_stays_out_and_a_failed_sync_says_so(start, cleanup):
    site, front = cleanup.enter_context(Site()), start(crawl_private_networks="127.0.0.0/8")
    site.pages = {
        "/": '<h1>Help</h1><p>We are glad to help you.</p><a href="/old">Old</a>',
        "/old": "<h1>Old</h1><p>This page is out of date.</p>",
    }
    source = front.call(
        "POST", "/v1/kb/sources?wait=true", json={"kind": "website", "location": f"{site.url}/"}
    )
    console, path = Console.joined(front), f"/v1/kb/sources/{source['id']}"

    def held():
        return [each["name"] for each in front.call("GET", "/v1/kb/documents")["documents"]]

    [old] = [name for name in held() if "old" in name]
    console.post("/knowledge/remove", name=old)
    assert front.call("POST", f"{path}/sync?wait=true")["left_out"] == [old] and old not in held()
    console.post(f"/knowledge/sources/{source['id']}/bring-back", name=old)
    eventually(lambda: old in held())
    front.settle()

    site.pages = {"/": ("", 403)}
    front.http.post(f"{path}/sync?wait=true")
    page = console.http.get("/knowledge").text
    assert "the last sync failed" in page and not re.search(r"· synced", page)
