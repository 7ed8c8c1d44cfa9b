"""A team's tickets through the API: owners, notes, paging, late answers and the rollout."""

import asyncio
import json
from datetime import datetime, timedelta

from sqlalchemy import MetaData, select, update

from agent.handoff.pause import BATCH, TAKE_BACK
from agent.handoff.waiting import ANSWER_LATE
from stores.sql import Database, upgrade
from stores.tables import Job, Message, Suggestion, Ticket, now
from tests.support.browser import Console
from tests.support.model import call
from tests.support.running import REFUNDS, bearer, token
from tests.support.shop import CompanyApi

QUESTION, PERSON = "How long do refunds take?", "I want to talk to a person"
ANSWER = "Refunds take 5 to 7 business days."


def ticket_of(front, reply):
    ticket = next(each for each in front.tickets() if each["conversation_id"] == reply.conversation_id)
    return f"/v1/tickets/{ticket['id']}"


def last_word(front, reply):
    front.settle()
    return front.call("GET", f"/v1/conversations/{reply.conversation_id}")["messages"][-1]


def set_share(front, share):
    assert front.call("PUT", "/v1/rollout", json={"share": share}) == {"share": share}


def test_owners_notes_and_pages(start, stores):
    front = start(**stores)
    admin, _ = Console.joined(front), Console.joined(front, "sam", "agent")
    first = front.ask(PERSON)
    ticket = ticket_of(front, first)

    def assign(operator):
        front.call("POST", f"{ticket}/assign", json={"operator": operator})
        case = front.call("GET", ticket)
        return case["status"], case["claimed_by"]

    assert [assign(name) for name in ("kim", None, "Sam")] == [
        ("claimed", "kim"),
        ("open", None),
        ("claimed", "sam"),
    ]
    front.call("POST", f"{ticket}/replies", json={"operator": "kim", "text": "Colleagues may join in."})
    admin.post("/team/revoke", name="sam")
    case = front.call("GET", ticket)
    assert (case["status"], case["claimed_by"], case["waiting_since"]) == ("open", None, None)
    assert front.http.post(f"{ticket}/assign", json={"operator": "sam"}).status_code == 409
    front.ask("It is order A-100%", after=first)
    assert front.call("GET", ticket)["waiting_since"] > case["first_reply_at"]

    front.call("POST", f"{ticket}/notes", json={"text": "A serial complainer"})
    assert [note["text"] for note in front.call("GET", ticket)["notes"]] == ["A serial complainer"]
    on_page = ticket.replace("/v1", f"/inbox/{first.conversation_id}")
    assert admin.post(f"/inbox/{first.conversation_id}/retry").is_success
    admin.post(f"{on_page}/tags", add="Rückruf, VIP")
    assert front.call("GET", ticket)["tags"] == ["rückruf", "vip"]
    for words, is_found in {"a-100": True, "Rückruf": True, "ALICE": True, "b-200": False}.items():
        assert (first.conversation_id in admin.http.get("/inbox", params={"q": words}).text) == is_found
    for path in (f"/v1/conversations/{first.conversation_id}", "/v1/customers/alice/export"):
        seen = front.http.get(path, headers=bearer(token("alice")))
        assert seen.is_success and "complainer" not in seen.text and "vip" not in seen.text
    assert "complainer" in front.http.get("/v1/customers/alice/export").text

    later = [front.ask(PERSON, f"customer-{number}") for number in range(4)]
    with front.desk.database.staff() as session:  # three of them at the same instant
        moment = now() + timedelta(seconds=1)
        for each in session.scalars(select(Ticket).order_by(Ticket.created_at).offset(2)):
            each.created_at = moment

    def walk(order):
        found, page = [], {"next": ""}
        while page["next"] is not None:
            page = front.call(
                "GET", "/v1/tickets", params={"order": order, "limit": 2, "after": page["next"]}
            )
            found += [each["conversation_id"] for each in page["tickets"]]
        return found

    oldest = walk("oldest")
    assert (oldest[:2], len(set(oldest))) == ([first.conversation_id, later[0].conversation_id], 5)
    assert walk("newest") == oldest[::-1]
    assert front.http.get("/v1/tickets?after=nonsense").status_code == 400


def test_tickets_from_before_get_their_times(tmp_path):
    database = Database(f"sqlite:///{tmp_path}/db")
    said = {
        "untouched": ["user"],
        "replied": ["user", "operator"],
        "ours": ["operator", "user", "operator", "user", "user"],
    }
    with database.schema_lock() as connection:
        upgrade(connection, "0003")
        tables = MetaData()
        tables.reflect(connection)

        def add(name, minute=0, **values):
            blank = {str: "", int: 0, bool: False, datetime: datetime(2026, 1, 1, 9, minute)}
            table = tables.tables[name]
            needed = {
                each.name: blank.get(each.type.python_type, []) for each in table.c if not each.nullable
            }
            connection.execute(table.insert().values(needed | values))

        add("customers")
        for name, roles in said.items():
            add("conversations", id=name)
            add("tickets", id=name, conversation_id=name, status="open")
            for place, role in enumerate(roles, 1):
                add("messages", place, id=f"{name}{place}", conversation_id=name, position=place, role=role)
        upgrade(connection, "0004")
    with database.staff() as session:
        times = session.execute(select(Ticket.id, Ticket.first_reply_at, Ticket.waiting_since))
        minutes = {name: [moment and moment.minute for moment in moments] for name, *moments in times}
    assert minutes == {"untouched": [None, 0], "replied": [2, None], "ours": [1, 4]}


def test_an_invitation_changes_a_role_only_when_told_to(front):
    admin = Console.joined(front)

    def role_after(**invitation):
        front.call("POST", "/v1/operators", json={"name": "sam", **invitation})
        return {each.name: each.role for each in front.desk.operators.all()}["sam"]

    assert [role_after(role="admin"), role_after(), role_after(role="agent")] == ["admin", "admin", "agent"]
    assert role_after(role_if_first="admin") == "agent"
    admin.post("/team/role", name="sam", role="admin")
    assert role_after() == "admin"
    assert admin.post("/team/role", name="root", role="agent").status_code == 409


def test_nobody_is_left_waiting(start, cleanup, tmp_path):
    api = cleanup.enter_context(CompanyApi())
    front = start(profile=api.write_profile(tmp_path))
    front.put("refunds.md", REFUNDS)
    handed_back, flagged = front.ask(PERSON), front.ask(QUESTION, "bob", handoff=True)
    for text in (QUESTION, "Hello?", "Get me your manager"):
        front.ask(text, after=handed_back)
    answered, nothing_asked = front.ask(PERSON, "carol"), front.ask(PERSON, "dan")
    front.ask(QUESTION, "carol", after=answered)
    front.call("POST", f"{ticket_of(front, answered)}/replies", json={"text": "About a week."})
    in_one_breath = front.ask(f"{PERSON}, a real human. {QUESTION}", "ivy")
    for reply in (handed_back, flagged, in_one_breath, answered, nothing_asked):
        front.call("POST", f"{ticket_of(front, reply)}/hand-back")
    for reply in (handed_back, flagged, in_one_breath):
        assert ANSWER in last_word(front, reply)["content"]
    assert (last_word(front, answered)["role"], last_word(front, nothing_asked)["id"]) == (
        "operator",
        nothing_asked.message_id,
    )
    assert front.call("GET", f"/v1/messages/{last_word(front, flagged)['id']}/trace")["question"] == QUESTION

    front.call("PUT", "/v1/pause", json={"paused": True})
    untouched, claimed = front.ask(QUESTION, "erin"), front.ask(QUESTION, "fay")
    wants_a_person, went_back = front.ask(PERSON, "gus"), front.ask(QUESTION, "hal")
    front.call("POST", f"{ticket_of(front, claimed)}/claim")
    front.call("DELETE", f"/v1/conversations/{went_back.conversation_id}/ticket")
    front.settle()
    front.call("PUT", "/v1/pause", json={"paused": False})
    assert (
        ANSWER in last_word(front, untouched)["content"] and ANSWER in last_word(front, went_back)["content"]
    )
    with_people = {each["conversation_id"] for each in front.tickets() if not each["ended_at"]}
    assert with_people == {claimed.conversation_id, wants_a_person.conversation_id}
    assert front.ask("Thanks", "erin", after=untouched).outcome == "answered"

    signed = front.ask(PERSON, "jo")
    for text in ("Hello", QUESTION):
        front.ask(f"{text}\n-- \nJo Bloggs", "jo", after=signed)
    confirming = front.ask("Resend my invoice", "kim")
    front.desk.tickets.take_over(confirming.conversation_id, "root")
    assert (front.ask("Yes", "kim", after=confirming).outcome, api.requests) == ("with_human", [])
    gave_up = front.ask(PERSON, "lee")
    front.ask(QUESTION, "lee", after=gave_up)
    front.call(
        "PUT", f"/v1/conversations/{gave_up.conversation_id}/ticket/contact", json={"email": "l@x.example"}
    )
    front.call("PUT", "/v1/pause", json={"paused": True})
    front.call("POST", f"{ticket_of(front, gave_up)}/hand-back")
    assert last_word(front, gave_up)["outcome"] == "escalated"
    assert [(each["status"], each["email"]) for each in front.tickets()[:1]] == [("open", "l@x.example")]
    front.call("POST", f"{ticket_of(front, gave_up)}/claim")
    front.call("PUT", "/v1/pause", json={"paused": False})
    for reply in (signed, confirming):
        front.call("POST", f"{ticket_of(front, reply)}/hand-back")
    assert ANSWER in last_word(front, signed)["content"]
    assert (last_word(front, confirming)["content"], len(api.requests)) == (
        "That's done. It is on its way.",
        1,
    )


def test_resume_goes_by_batches_and_answers_nobody_twice(start):
    front = start(services=("api", "ingest"))
    front.put("refunds.md", REFUNDS)
    desk = front.desk

    def queued(kind):
        with desk.database.no_customer() as session:
            return session.scalars(select(Job.arguments).where(Job.kind == kind).order_by(Job.id)).all()

    def open_tickets():
        return [each["conversation_id"] for each in front.tickets() if each["status"] == "open"]

    desk.pause.set(True)
    asks_again, greets, *_, last = (front.ask(QUESTION, f"customer-{n}") for n in range(BATCH + 1))
    desk.pause.set(False)
    assert (open_tickets(), queued(TAKE_BACK)) == ([last.conversation_id], [{}])
    desk.pause.set(True)
    desk.pause.take_back_tickets()
    assert open_tickets() == [last.conversation_id]
    desk.pause.set(False)
    assert (open_tickets(), queued(TAKE_BACK)) == ([], [{}])

    with desk.database.staff() as session:  # the late answers have been queued for long
        session.execute(update(Message).values(answering_until=None))
    front.ask(QUESTION, "customer-0", after=asks_again)
    front.ask("Hello", "customer-1", after=greets)
    for arguments in queued(ANSWER_LATE)[:2] * 2:
        asyncio.run(desk.agent.answer_late(**arguments))
    for reply in (asks_again, greets):
        assert sum(ANSWER in text for _, text in front.transcript(reply)) == 1


def test_a_customer_outside_the_share_gets_a_person_who_gets_a_draft(start, stores):
    front = start(**stores)
    front.put("refunds.md", REFUNDS)
    assert front.call("GET", "/v1/rollout") == {"share": 1}
    assert {
        front.http.put("/v1/rollout", json={"share": bad}).status_code for bad in (-0.1, 2, "1", True, None)
    } == {400}
    set_share(front, 0)

    reply = front.ask(QUESTION, message_id="1")
    ticket = ticket_of(front, reply)
    draft = front.call("GET", ticket)["suggestion"]
    assert (reply.outcome, reply.text, ANSWER in draft) == ("with_human", "", True)
    assert front.transcript(reply) == [("user", QUESTION)]
    assert front.call("POST", f"{ticket}/replies", json={"text": draft})["citations"][0]["title"] == "Refunds"
    assert front.call("GET", ticket)["suggestion"] is None

    for text in (f"Hello again. {draft}", "Let me ring you."):
        front.ask("Which card does my refund go back to?", after=reply)
        front.call("POST", f"{ticket}/replies", json={"text": text})
    front.ask(PERSON, after=reply)
    assert front.call("GET", ticket)["suggestion"] is None
    with front.desk.database.staff() as session:
        fates = session.scalars(select(Suggestion.fate).order_by(Suggestion.created_at)).all()
    assert fates == ["unchanged", "edited", "discarded", "no_answer"]

    front.remember("My dog is called Biscuit")
    front.ask("Forget that my dog is called Biscuit", after=reply)
    assert "My dog is called Biscuit" in front.memories()
    front.call("POST", f"{ticket}/resolve")
    assert (front.ask(QUESTION, message_id="1").outcome, len(front.tickets())) == ("with_human", 1)

    customers = [front.desk.customers.find_or_add(f"customer-{number}") for number in range(100)]
    sides = []
    for share in (0.1, 0.5, 0.1, 1):
        set_share(front, share)
        sides.append(set(filter(front.desk.rollout.includes, customers)))
    assert sides[0] == sides[2] < sides[1] < sides[3] == set(customers)
    assert 3 <= len(sides[0]) <= 20 and 35 <= len(sides[1]) <= 65
    assert front.ask(QUESTION, after=reply).outcome == "quoted"


def test_a_draft_is_checked_is_not_streamed_and_reads_no_note(with_model, model):
    front = with_model()
    model.will(
        "Hello!", call("search_knowledge_base", query=QUESTION), f"{ANSWER} You also get 50 dollars.", ANSWER
    )
    set_share(front, 0)
    opening = front.ask("Hi")
    ticket = ticket_of(front, opening)
    front.call("POST", f"{ticket}/notes", json={"text": "A serial complainer"})
    body = {"messages": [{"role": "user", "content": QUESTION}], "user": "alice", "stream": True}
    stream = front.http.post(
        "/v1/chat/completions", json=body | {"metadata": {"conversation_id": opening.conversation_id}}
    )
    assert "with_human" in stream.text and "Refunds" not in stream.text
    assert front.call("GET", ticket)["suggestion"] == ANSWER
    assert model.requests and "complainer" not in json.dumps(model.requests)
