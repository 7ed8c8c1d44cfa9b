"""The inbox as a team uses it."""

import re
from datetime import timedelta

from playwright.sync_api import expect
from sqlalchemy import select, update

from stores.tables import Conversation, Credential, Job, Suggestion, Ticket, now
from tests.support.browser import PASSWORD, Console, assert_accessible
from tests.support.console import press, queue, replies, visit
from tests.support.running import REFUNDS, eventually

QUESTION, PERSON = "How long do refunds take?", "I want to talk to a person"
ANSWER = "Refunds take 5 to 7 business days."
MARKUP = '<img src=x onerror="document.title=1">'


def test_two_operators_cannot_answer_one_customer_unawares(front, sign_in):
    asked = front.ask(PERSON)
    root, sam = sign_in(front), sign_in(front, "sam", "agent")
    (box, log), (sams_box, _) = visit(root, asked), visit(sam, asked)
    root.route(root.url, lambda route: route.abort())  # so that root's page stays as it was
    sams_box.fill(f"Sam here. {MARKUP}")
    press(sam, "Reply")
    expect(sam.get_by_text("assigned to you")).to_be_visible()
    box.fill("Root here.")
    press(root, "Resolve")
    expect(root.get_by_text("sam has claimed this ticket.")).to_be_visible()
    root.unroute(root.url)
    expect(queue(root)).to_contain_text("sam")
    expect(root.get_by_role("button", name="Resolve")).to_be_disabled()
    expect(log).to_contain_text(MARKUP)
    assert replies(front, asked) == [f"Sam here. {MARKUP}"]

    press(root, "Take over")
    expect(log).to_contain_text("root took over from sam")
    expect(sam.get_by_text("root has this ticket.")).to_be_visible()
    expect(box).to_have_value("Root here.")
    for owner, state in (("Nobody", "unassigned"), ("sam", "assigned to sam")):
        root.get_by_label("Owner").select_option(label=owner)
        press(root, "Assign")
        expect(root.locator("#state")).to_contain_text(state)

    root.goto("/console/team")
    root.get_by_role("listitem").filter(has_text="sam").get_by_role("button", name="Revoke").click()
    expect(root.get_by_role("status")).to_contain_text("back in the queue")
    root.goto("/console/inbox?view=unassigned")
    expect(queue(root).locator(".tag")).to_have_text("unassigned")


def test_a_reply_is_sent_once_is_never_lost_and_asks_if_it_was_overtaken(front, sign_in):
    asked, other, page = front.ask(PERSON), front.ask(PERSON, "bob"), sign_in(front)
    box, log = visit(page, asked)
    box.fill("Half a thought")
    queue(page).filter(has_text="bob").click()
    expect(page.get_by_role("heading", name="bob")).to_be_visible()
    expect(box).to_have_value("")
    front.ask(f"Never mind {MARKUP}", after=asked)
    queue(page).filter(has_text="alice").click()
    expect(box).to_have_value("Half a thought")
    expect(log).to_contain_text(f"Never mind {MARKUP}")
    box.press("Control+Enter")
    expect(page.get_by_text("A new message arrived while you were writing.")).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Send anyway")).to_be_focused()
    assert replies(front, asked) == []
    page.keyboard.press("Enter")
    expect(log).to_contain_text("Half a thought")
    expect(box).to_be_focused()

    box.fill("Only once")
    page.get_by_role("button", name="Reply", exact=True).dblclick()
    expect(log).to_contain_text("Only once")
    box.fill("Two\nlines")
    page.get_by_label("Resolution").fill("Nothing was wrong.")
    press(page, "Resolve")
    expect(page.get_by_text("Choose a conversation")).to_be_visible()
    assert replies(front, asked) == ["Half a thought", "Only once", "Two\nlines"]
    assert "Nothing was wrong." in front.memories()[0]

    [ticket] = front.call("GET", "/v1/tickets?status=open")["tickets"]
    without_script = Console.joined(front, "kim", "agent")
    for _ in range(2):
        path = f"/inbox/{other.conversation_id}/tickets/{ticket['id']}"
        assert without_script.post(path, action="reply", text="Only once", seen=2).is_success
    assert replies(front, other) == ["Only once"]


def test_hand_back_and_resume_answer_the_waiting_question(front, sign_in):
    asked, page = front.ask(PERSON), sign_in(front)
    front.ask(QUESTION, after=asked)
    visit(page, asked)
    press(page, "Hand back")
    expect(page.get_by_text("Choose a conversation")).to_be_visible()
    press(page, "Pause the assistant")
    expect(page.get_by_text("Every message comes to the inbox.")).to_be_visible()
    paused = front.ask(QUESTION, "bob")
    press(page, "Resume the assistant")
    expect(page.get_by_role("status")).to_contain_text("Resumed.")
    for reply in (asked, paused):
        expect(visit(page, reply)[1]).to_contain_text(ANSWER)


def test_the_queue_has_views_marks_search_pages_and_a_count(front, sign_in):
    asked, page = front.ask(PERSON), sign_in(front, timezone_id="Asia/Tokyo", locale="en-GB")
    box, log = visit(page, asked)
    expect(page).to_have_title("(1) Inbox · Frontdesk")
    box.fill("Which order?")
    press(page, "Reply")
    expect(page).to_have_title("Inbox · Frontdesk")
    moment = log.locator("time").first
    assert f"{(int(moment.get_attribute('datetime')[11:13]) + 9) % 24}:" in moment.inner_text()

    def names(view):
        page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()
        expect(page.locator("#views [aria-current]")).to_contain_text(view)
        page.wait_for_load_state()
        return queue(page).locator("b").all_text_contents()

    front.ask(PERSON, "bob")
    assert [names(view) for view in ("Mine", "Unassigned", "Waiting for the customer", "Resolved")] == [
        ["alice"],
        ["Unread: bob"],
        ["alice"],
        [],
    ]
    front.ask("Order ZX-81", after=asked)
    assert names("Waiting for us") == ["Unread: bob", "Unread: alice"]
    page.get_by_role("searchbox").fill("zx-81")
    page.keyboard.press("Enter")
    expect(queue(page).locator("b")).to_have_text(["Unread: alice"])

    with front.desk.database.staff() as session:
        ids = {"customer_id": front.desk.customers.find("bob")}
        session.add_all(Conversation(id=f"c{hours}", **ids) for hours in range(1, 1101))
        session.flush()
        for hours in range(1, 1101):
            since = now() - timedelta(hours=hours)
            session.add(
                Ticket(conversation_id=f"c{hours}", reason="Old", summary="", waiting_since=since, **ids)
            )
    page.goto("/console/inbox")
    expect(page).to_have_title("(1102) Inbox · Frontdesk")
    expect(queue(page).first).to_contain_text("waiting 45 days")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 23")).to_be_visible()
    expect(queue(page).first).to_have_attribute("href", re.compile("/c1050"))


def test_notes_tags_saved_replies_and_a_suggestion(front, sign_in):
    asked, page = front.ask(PERSON, after=front.ask(QUESTION)), sign_in(front)
    page.goto("/console/saved-replies")
    page.get_by_label("Name").fill("Sorry")
    page.get_by_label("Text").fill("I am sorry for the wait.")
    press(page, "Save")
    expect(page.get_by_role("heading", name="/sorry")).to_be_visible()

    page.goto("/console/inbox")
    queue(page).press("Enter")
    box, log = page.get_by_role("textbox", name="Reply"), page.get_by_role("log")
    expect(box).to_be_focused()
    for key in ("Shift+Tab", "ArrowRight", "Tab"):
        page.keyboard.press(key)
    page.keyboard.type("Third time this month")
    page.keyboard.press("Control+Enter")
    expect(log).to_contain_text("Private note by root")
    page.get_by_label("New tags").fill("billing, urgent")
    page.keyboard.press("Enter")
    press(page, "Remove the tag urgent")
    expect(queue(page).locator(".label")).to_have_text(["billing"])

    page.get_by_text("To the customer", exact=True).click()
    box.press_sequentially("/so")
    box.press("Control+Enter")
    expect(box).to_have_value("I am sorry for the wait.")
    press(page, "Suggest a reply")
    expect(box).to_have_value(re.compile(f"for the wait.*{ANSWER}", re.DOTALL))
    expect(page.get_by_text("Source: Refunds")).to_be_visible()
    assert [role for role, _ in front.transcript(asked)] == ["user", "assistant"] * 2


def test_with_a_share_of_0_each_draft_is_sent_edited_or_discarded(front, sign_in):
    page = sign_in(front)
    page.goto("/console/inbox")
    page.get_by_text("The assistant answers everyone").click()
    page.get_by_label("in percent").fill("0")
    press(page, "Set the share")
    expect(page.get_by_text("The assistant only drafts", exact=True)).to_be_visible()
    sent, edited, discarded = (front.ask(QUESTION, name) for name in ("alice", "bob", "carol"))

    _, log = visit(page, sent)
    press(page, "Send draft")
    expect(log).to_contain_text(ANSWER)
    box, log = visit(page, edited)
    press(page, "Edit")
    box.press_sequentially(" Anything else?")
    press(page, "Reply")
    expect(log).to_contain_text("Anything else?")
    visit(page, discarded)
    press(page, "Discard")
    expect(page.get_by_text("The assistant's draft")).to_be_hidden()
    assert replies(front, discarded) == []
    with front.desk.database.staff() as session:
        fates = session.scalars(select(Suggestion.fate).order_by(Suggestion.created_at)).all()
    assert fates == ["unchanged", "edited", "discarded"]


def test_a_failed_delivery_shows_on_its_ticket_and_can_be_retried(front, shared, sign_in):
    shared.webhook.status = 500
    asked, page = front.ask(PERSON), sign_in(front)

    lane = f"webhook:{front.tickets()[0]['id']}"

    def give_up():
        failed = update(Job).where(Job.lane == lane, Job.error.is_not(None), Job.leased_until.is_(None))
        with front.desk.database.no_customer() as session:
            return session.scalar(
                failed.values(failed=True, run_at=now() + timedelta(days=1)).returning(Job.id)
            )

    eventually(give_up)
    shared.webhook.status = 200
    visit(page, asked)
    expect(page.get_by_text("The webhook failed. The webhook answered with HTTP 500.")).to_be_visible()
    expect(queue(page)).to_contain_text("not delivered")
    press(page, "Retry")
    expect(page.get_by_role("link", name="Not delivered")).to_have_count(0)


def test_an_expired_sign_in_says_so_and_keeps_the_reply(front, sign_in):
    asked, page = front.ask(PERSON), sign_in(front)
    box, _ = visit(page, asked)
    box.fill("Half a thought")
    with front.desk.database.no_customer() as session:
        session.execute(update(Credential).values(expires_at=now()))
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Name").fill("root")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(box).to_have_value("Half a thought")
    press(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_resetting_a_password_keeps_the_role(front, sign_in):
    page = sign_in(front)
    Console.joined(front, "lee", "admin")
    page.goto("/console/team")
    page.get_by_label("Name or e-mail").fill("lee")
    press(page, "Invite")
    press(page, "Reset their password")
    expect(page.get_by_role("status")).to_contain_text("/console/join/")
    expect(page.get_by_text("lee admin")).to_be_visible()


def test_the_pages_fit_and_pass_axe(front, sign_in):
    page = sign_in(front, viewport={"width": 360, "height": 740}, color_scheme="dark")
    told = front.tell("I live in Leeds", "I moved to York", "Is there a student discount?", "Get me a person")
    front.put("fees.md", "## Fees\n\n| Plan | Fee |\n|---|---|\n| Pro | 9 |")
    front.desk.rollout.set(0)
    drafted = front.ask(QUESTION, "a-long-name-" * 8)
    paths = [
        f"conversations/{told.conversation_id}",
        f"customers/{front.desk.customers.find('alice')}",
        *("customers", "knowledge?q=refunds", "knowledge/document?name=fees.md", "insights", "team"),
        *("agent", "facts", "facts/topics/location", "improve", "insights/replies"),
        *("sign-in", "saved-replies", "inbox", f"inbox/{drafted.conversation_id}"),
    ]
    for path in paths:
        assert page.goto(f"/console/{path}").ok
        assert_accessible(page)
    expect(page.get_by_role("button", name="Send draft")).to_be_in_viewport()
    expect(page.get_by_role("navigation", name="Queue")).to_be_hidden()
    page.set_viewport_size({"width": 1280, "height": 740})
    page.emulate_media(color_scheme="light")
    for path in (paths[0], paths[-1]):
        page.goto(f"/console/{path}")
        assert_accessible(page)
    expect(page.get_by_role("button", name="Send draft")).to_be_in_viewport()
    expect(page.get_by_role("navigation", name="Queue")).to_be_visible()


def test_an_erased_customer_goes_from_a_colleagues_open_pages(front, sign_in):
    front.remember("My dog is called Biscuit")
    conversation, customer = sign_in(front), sign_in(front, "sam", "agent")
    box, _ = visit(conversation, front.ask(PERSON))
    box.fill("About Biscuit")
    customer.goto(f"/console/customers/{front.desk.customers.find('alice')}")
    front.call("DELETE", "/v1/customers/alice")
    for page in (conversation, customer):
        expect(page.get_by_text("No such")).to_be_visible()
        assert "Biscuit" not in page.content() + page.evaluate("JSON.stringify(sessionStorage)")


def test_an_upload_asks_before_it_replaces(front, sign_in):
    page = sign_in(front)
    page.goto("/console/knowledge")
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": "refunds.md", "mimeType": "text/markdown", "buffer": f"{REFUNDS}\n".encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("there is already refunds.md")).to_be_visible()
    press(page, "Replace what is there")
    expect(page.get_by_text("Uploaded, and replaced refunds.md.")).to_be_visible()
