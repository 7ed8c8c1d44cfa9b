"""Forms, with the page's script."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible
from tests.support.console import press, replies, visit
from tests.support.running import eventually

PERSON = "I want to talk to a person"


def save(field):
    field.locator("xpath=ancestor::form").get_by_role("button", name="Save").click()


def test_the_agent_page_keeps_edits_through_an_error_a_trial_a_save_and_a_second_tab(front, sign_in):
    page = sign_in(front)
    second = page.context.new_page()
    for each in (page, second):
        each.goto("/console/agent")
    tone, guidance = page.get_by_role("textbox", name="Tone"), page.get_by_role("textbox", name="Guidance")
    guidance.fill("Half a rule")
    tone.fill("kind " * 50)
    save(tone)
    expect(page.locator(".refusal")).to_have_text("The tone may have 200 characters.")
    page.get_by_label("Try some messages").fill("Hello")
    press(page, "Try them")
    expect(page.get_by_text("Not caught")).to_be_visible()
    tone.fill("warm")
    save(tone)
    expect(page.get_by_text("Saved. It holds")).to_be_visible()
    expect(guidance).to_have_value("Half a rule")
    assert_accessible(page)
    press(page, "Discard")
    page.reload()
    expect(guidance).to_have_value("")

    second.get_by_role("textbox", name="Tone").fill("curt")
    save(second.get_by_role("textbox", name="Tone"))
    expect(second.locator(".refusal")).to_contain_text(
        "Someone has saved the tone since you opened this page. It reads: “warm”"
    )
    press(second, "Replace it with mine")
    expect(second.get_by_text("Saved. It holds")).to_be_visible()
    assert front.call("GET", "/v1/steering")["tone"]["value"] == "curt"


def test_trying_a_correction_keeps_the_edit_and_a_double_click_corrects_once(front, sign_in):
    page, memory = sign_in(front), front.remember("My dog is Rex")
    correction = front.call(
        "POST", "/v1/corrections", json={"question": "Is there a senior discount?", "answer": "Yes."}
    )
    page.goto(f"/console/corrections/{correction['id']}")
    page.locator("[name=answer]").fill("Yes, from 65.")
    press(page, "Ask")
    expect(page.get_by_text("From this correction", exact=True)).to_be_visible()
    expect(page.locator("[name=answer]")).to_have_value("Yes, from 65.")

    page.goto(f"/console/customers/{front.desk.customers.find('alice')}")
    page.get_by_text("Change").click()
    page.get_by_label("Memory").fill("My dog is Max")
    page.get_by_role("button", name="Correct").dblclick()
    expect(page.locator(".timeline s")).to_have_text([memory["text"]])


@pytest.mark.parametrize("why", ["was resolved", "when the assistant was resumed"])
def test_a_reply_stays_in_the_box_when_its_ticket_ends(front, sign_in, why):
    front.desk.pause.set(True)
    asked, page = front.ask("How long do refunds take?"), sign_in(front)
    box, log = visit(page, asked)
    box.fill("/sory for the wait")
    if why == "was resolved":
        front.call("POST", f"{front.ticket_of(asked)}/resolve")
    front.desk.pause.set(False)
    expect(page.locator(".composer > .notice")).to_contain_text(
        f"{why}, so what is in the box below has not been sent"
    )
    expect(box).to_have_value("/sory for the wait")
    front.settle()
    press(page, "Take over")
    # The page loads anew, and then its script puts the text back.
    expect(page.get_by_role("button", name="Reply", exact=True)).to_be_enabled()
    expect(box).to_have_value("/sory for the wait")
    press(page, "Reply")
    assert replies(front, asked) == []
    press(page, "Send as it is")
    if why != "was resolved":  # the assistant has answered meanwhile
        press(page, "Send anyway")
    expect(log).to_contain_text("/sory for the wait")


def test_resolving_asks_about_an_unsent_note_and_each_mistyped_name(front, sign_in):
    asked, page = front.ask(PERSON), sign_in(front)
    box, _ = visit(page, asked)
    page.evaluate("document.forms.note.elements.text.value = 'Check their card'")
    asked_about = []
    page.on("dialog", lambda dialog: asked_about.append(dialog.message))
    box.fill("/refnud")
    press(page, "Resolve")
    insist = page.get_by_role("button", name="Send as it is, and resolve")
    expect(insist).to_be_visible()
    assert ["note has not been added" in each for each in asked_about] == [True]
    box.fill("/refudn")
    expect(insist).to_be_hidden()
    assert replies(front, asked) == []


def test_the_banner_leaves_the_new_message_in_view(front, sign_in):
    asked, page = front.ask(PERSON), sign_in(front, viewport={"width": 1280, "height": 600})
    for number in range(8):
        front.ask(f"Message {number}", after=asked)
    box, log = visit(page, asked)
    box.fill("A reply")
    front.ask("Wait, one more thing", after=asked)
    press(page, "Reply")
    expect(page.get_by_role("button", name="Send anyway")).to_be_visible()
    expect(log.get_by_text("Wait, one more thing")).to_be_in_viewport(ratio=1)


def test_an_operator_who_asks_for_it_is_alerted_to_their_own_customers(front, sign_in):
    mine, other, page = front.ask(PERSON), front.ask(PERSON, "bob"), sign_in(front)
    front.call("POST", f"{front.ticket_of(mine)}/assign", json={"operator": "root"})
    page.add_init_script("""window.told = [];
        window.Notification = class { constructor(name, { body }) { told.push(`${name}: ${body}`) } static async requestPermission() { return "granted" } };
        const start = OscillatorNode.prototype.start;
        OscillatorNode.prototype.start = function (...given) { told.push("sound"); start.apply(this, given) };""")
    page.goto("/console/inbox")
    page.get_by_text("Alerts").first.click()
    page.get_by_label("Show a desktop notification").check()
    page.get_by_label("Play a sound").check()
    with page.expect_response("**/waiting"):
        page.goto("/console/customers")
    front.ask("Not yours", "bob", after=other)
    front.ask("Any news?", after=mine)
    assert eventually(lambda: page.evaluate("told")) == ["sound", "alice: Any news?"]
