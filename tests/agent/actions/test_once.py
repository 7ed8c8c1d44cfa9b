"""From the yes on: sent once, whatever happens, and told truly."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import select, update

from stores.tables import ActionRecord, now
from tests.support.browser import Console
from tests.support.running import bearer, cut_off, eventually, token

INVOICE, CLOSE = "Resend my invoice", "Close my account"


def confirmed(front, text):
    return front.ask("Yes", after=front.ask(text))


def newest(front):
    return front.call("GET", "/v1/actions")["actions"][0]


def test_each_result_is_told_as_it_is(start, profile, api):
    front = start(profile=profile)
    api.reply = {"detail": "You have no invoice."}, 404
    refused = confirmed(front, INVOICE)
    assert (refused.outcome, front.tickets()) == ("abstained", [])
    assert refused.text.startswith("That could not be done. You have no invoice. Would you like")

    api.reply = "Traceback: a secret", 500, "text/plain"
    unknown = confirmed(front, INVOICE)
    assert (unknown.outcome, newest(front)["status"]) == ("escalated", "unknown")
    assert unknown.text.startswith("I don't know whether") and "secret" not in unknown.text
    assert api.requests[-1].headers["Idempotency-Key"] in front.tickets()[0]["summary"]

    api.stop()
    assert "nothing has changed" in confirmed(front, INVOICE).text
    assert (newest(front)["status"], len(front.tickets()), len(api.requests)) == ("failed", 2, 2)
    api.start()

    audited = [entry.action.removeprefix("action resend_invoice: ") for entry in front.desk.audit.newest(3)]
    assert audited == ["failed", "confirmed", "needs confirmation"]
    assert len(front.call("GET", "/v1/customers/alice/export")["actions"]) == 3
    front.call("DELETE", "/v1/customers/alice")
    assert front.call("GET", "/v1/actions") == {"actions": []}


def test_a_retry_or_a_second_tab_is_told_the_first_result(start, profile, api):
    front = start(profile=profile)
    [asked, _, tab] = [front.ask(INVOICE) for _ in range(3)]
    assert front.ask("Yes", after=tab).text == "That's done. It is on its way."
    said = [("user", INVOICE), ("assistant", asked.text), ("user", "Yes")]
    body = {"user": "alice", "messages": [{"role": role, "content": text} for role, text in said]}
    for _ in range(2):  # each finds another conversation with that history
        assert "That's done." in str(front.call("POST", "/v1/chat/completions", json=body))
    assert len(api.requests) == 1
    confirmed(front, INVOICE)
    assert len(api.requests) == 2


def test_a_result_whose_reply_was_cut_off_is_told_when_the_yes_is_resent(start, profile, api):
    front, api.reply = start(profile=profile), ("", 500)
    asked = front.ask(INVOICE)
    cut_off(front, "Yes", after=asked, message_id="a")
    resent = front.ask("Yes", after=asked, message_id="a")
    assert (resent.outcome, resent.text[:20]) == ("escalated", "I don't know whether")
    assert (len(api.requests), len(front.tickets())) == (1, 1)


def test_an_operator_decides_once(start, profile, api):
    front = start(profile=profile)
    waiting = confirmed(front, CLOSE)
    assert (waiting.outcome, newest(front)["status"], api.requests) == ("escalated", "needs_approval", [])
    approve = f"/v1/actions/{newest(front)['id']}/approve"
    assert front.http.post(approve, headers=bearer(token("alice"))).status_code == 403
    with ThreadPoolExecutor() as pool:
        statuses = pool.map(lambda _: front.http.post(approve).status_code, range(3))
    assert sorted(statuses) == [200, 409, 409]
    assert [(each.method, each.path) for each in api.requests] == [("DELETE", "/accounts/alice")]
    assert front.transcript(waiting)[-1] == ("operator", "That's done. It is on its way.")
    assert front.tickets()[0]["status"] == "resolved"

    waiting = confirmed(front, CLOSE)
    Console.joined(front).post(f"/actions/{newest(front)['id']}/reject")
    assert (newest(front)["status"], newest(front)["decided_by"]) == ("rejected", "root")
    assert "not approved" in front.transcript(waiting)[-1][1]

    confirmed(front, CLOSE)
    front.call("POST", f"/v1/tickets/{newest(front)['ticket_id']}/hand-back")
    assert front.http.post(f"/v1/actions/{newest(front)['id']}/approve").status_code == 409
    assert (newest(front)["status"], len(api.requests)) == ("lapsed", 1)


def test_two_replicas_and_a_kill(start, spawn, shared_stores, profile, api):
    one = start(profile=profile, **shared_stores)
    other = spawn("serve api", profile=profile, **shared_stores).ready()

    asked = one.ask(INVOICE)
    with ThreadPoolExecutor() as pool:
        clicks = [(one, "a"), (other, "a"), (one, "b"), (other, "b")]
        replies = pool.map(lambda click: click[0].ask("Yes", after=asked, message_id=click[1]), clicks)
    assert {reply.outcome for reply in replies} == {"answered"}
    assert len(api.requests) == 1

    asked = one.ask(INVOICE)
    api.is_answering.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(other.ask, "Yes", after=asked, message_id="c")
        eventually(lambda: len(api.requests) == 2)
        other.kill()
    with one.desk.database.staff() as session:  # in place of waiting for the action's timeout
        session.execute(update(ActionRecord).values(due_at=now() - timedelta(seconds=1)))
    eventually(lambda: len(one.transcript(asked)) == 4)
    resent = one.ask("Yes", after=asked, message_id="c")
    assert (resent.outcome, resent.text[:20]) == ("escalated", "I don't know whether")
    assert [ticket["conversation_id"] for ticket in one.tickets()] == [asked.conversation_id]
    assert len(api.requests) == 2
    with one.desk.database.customer(one.desk.customers.find_or_add("bob")) as session:
        assert session.execute(select(ActionRecord.__table__)).all() == []
