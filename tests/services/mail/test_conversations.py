"""Customers who write to the mailbox, against Dovecot and aiosmtpd."""

from email.message import EmailMessage

from agent.conversations.transcript import RELAY
from services.channels.relay import MOST_MAILS_A_DAY
from stores.jobs import enqueue
from tests.support.http import StandIn
from tests.support.mail import DESK, compose
from tests.support.running import eventually

REFUND = "How long do refunds take?"
PASSED = (
    "mx.shop.example; spf=pass smtp.mailfrom=home.example; dmarc=pass (p=REJECT) header.from=home.example"
)


def test_a_thread_from_the_first_question_to_an_operators_reply(post, stores):
    front = post.connect(**stores)
    long_id = f"<{'DB9PR04MB' * 9}@eurprd04.prod.outlook.example>"
    letter = f"Hi there,\n\n{REFUND} Do you ship to Canada?\n\nKind regards,\nZoë\n"
    first = compose(
        letter, "Zoë <Alice@home.example>", "Café order", Message_ID=long_id, Cc="x@other.example"
    )
    first["Reply-To"] = "y@other.example"
    [answer] = post.send(first)
    assert (answer.recipients, answer["Subject"]) == (["alice@home.example"], "Re: Café order")
    assert f"In-Reply-To: {long_id}".encode() in answer.raw and answer["Auto-Submitted"] == "auto-replied"
    assert answer.text.startswith("Hello Zoë,\n\nFrom “Refunds”") and "Kind regards,\nSupport" in answer.text
    assert all(
        part in answer.text for part in ("5 to 7 business days", "Canada and Mexico", "- Refunds\n- Shipping")
    )
    assert '<a href="https://shop.example/shipping' in answer.get_body(("html",)).get_content()

    history = "".join(f"> {line}\n" for line in answer.text.splitlines())
    [notice] = post.send(
        compose(f"I want to talk to a person\n\nOn Monday, {DESK} wrote:\n{history}", after=answer)
    )
    [ticket] = front.tickets()
    assert (ticket["status"], post.said(ticket)[2]) == ("open", "I want to talk to a person")
    assert "A person will reply" in notice.text

    reply = post.as_operator(ticket, "Here I am. <b>What</b> is wrong?")
    assert (reply.recipients, reply["Subject"]) == (["alice@home.example"], "Re: Café order")
    assert long_id in reply["References"] and "> I want to talk to a person" in reply.text
    assert "&lt;b&gt;" in reply.get_body(("html",)).get_content()
    more = compose("It is order 4471.", after=reply)
    more.add_attachment(b"ERROR E42", "text", "plain", filename="lamp.log")
    more.add_attachment(b"MZ", "application", "octet-stream", filename="../setup.exe")
    assert post.send(more) == []
    assert post.said(ticket)[-1] == "It is order 4471.\n\n-- \nLeft in the mailbox: setup.exe"

    [held] = front.call("GET", "/v1/senders/Alice@home.example/export")["customers"]
    assert ([each["name"] for each in held["attachments"]], len(held["mails"])) == (["lamp.log"], 3)
    front.call("DELETE", "/v1/senders/alice@home.example?wait=true")
    assert (front.tickets(), front.call("GET", "/v1/senders/alice@home.example/export")) == (
        [],
        {"customers": []},
    )


def test_a_from_address_and_a_thread_header_earn_nothing(post, tmp_path, cleanup):
    class Shop(StandIn):
        calls = 0

        def handle(self, exchange):
            self.calls += 1
            exchange.answer({"order": 4471})

    shop, profile = cleanup.enter_context(Shop()), tmp_path / "profile.toml"
    profile.write_text(
        f'[[lookups]]\nname = "orders"\ntell = "*"\ndescription = "Orders"\nurl = "{shop.url}/{{customer}}"\nfor_visitors = true\n'
        'examples = ["Where is my order?", "Has my order shipped?", "What is the status of my order?"]'
    )
    front = post.connect(profile=profile, imap_trusted_server="mx.shop.example")
    front.remember("My dog is called Biscuit", "alice@home.example")
    dog, city = "What is my dog called?", "Do you remember where I live?"
    [told] = post.send(compose("Please remember that I live in Leeds", Authentication_Results=PASSED))
    [recalled] = post.send(compose(city, Authentication_Results=PASSED))
    assert "Leeds" in recalled.text

    answers = post.send(
        compose(dog, Authentication_Results=PASSED),
        compose("Where is my order?", Authentication_Results=PASSED),
        compose(city),
        compose(city, after=told),
        compose(city, "mallory@home.example", after=told, Authentication_Results=PASSED),
    )
    assert sorted(each.recipients[0] for each in answers) == ["alice@home.example"] * 4 + [
        "mallory@home.example"
    ]
    assert not any(secret in each.text for each in answers for secret in ("Biscuit", "Leeds", "4471"))
    assert shop.calls == 0
    assert front.memories("mailto:alice@home.example") == ["I live in Leeds"]
    front.ask("Where is my order?")
    assert shop.calls == 1


def test_a_reply_to_an_operators_mail_comes_back_to_the_chats_ticket(post):
    front = post.connect()
    chat = front.ask("I want to talk to a person", after=front.ask(REFUND))
    contact = f"/v1/conversations/{chat.conversation_id}/ticket/contact"
    front.call("PUT", contact, json={"email": "Alice@home.example"})
    [ticket] = front.tickets()
    mail = post.as_operator(ticket, "Which order is it?")
    assert mail["Subject"] == f"A reply from Support: {REFUND}"
    assert mail.text.endswith(f"You wrote:\n> {REFUND}\n>\n> I want to talk to a person\n")

    [stranger] = post.send(
        compose("Order 4471", after=mail), compose("Hello", "bob@other.example", after=mail)
    )
    assert (post.said(ticket)[-2:], stranger.recipients) == (
        ["Which order is it?", "Order 4471"],
        ["bob@other.example"],
    )

    front.call("POST", f"/v1/tickets/{ticket['id']}/resolve", json={"resolution": "Refunded."})
    assert post.send(compose(f"I live in York. {REFUND}", after=mail)) == []
    [again] = [each for each in front.tickets() if each["status"] == "open"]
    assert post.as_operator(again, "Five days.").recipients == ["alice@home.example"]
    front.call("POST", f"/v1/tickets/{again['id']}/resolve", json={"resolution": "Told."})
    assert "5 to 7" in front.ask(REFUND, after=chat).text
    front.tell("I live in Leeds")
    front.close(chat)
    assert [each for each in front.memories() if each.startswith("I live")] == ["I live in Leeds"]


def test_the_share_and_the_pause_apply_and_what_waited_is_answered_once(post, relay):
    front = post.connect()
    front.call("PUT", "/v1/rollout", json={"share": 0})
    question = compose(
        f"Hi,\n\nI sent my lamp back last week. {REFUND} I am also moving. Do you ship to Canada?"
    )
    assert post.send(question) == []
    [ticket] = front.tickets()
    assert "5 to 7" in front.call("GET", f"/v1/tickets/{ticket['id']}")["suggestion"]
    front.call("PUT", "/v1/rollout", json={"share": 1})
    front.call("POST", f"/v1/tickets/{ticket['id']}/hand-back")
    front.settle()
    [answer] = relay
    assert answer["In-Reply-To"] == question["Message-ID"]
    assert all(part in answer.text for part in ("Hello Alice,", "5 to 7", "Canada and Mexico"))

    # A job that was held up until after the hand-back must not send that answer again.
    [held] = front.call("GET", "/v1/senders/alice@home.example/export")["customers"]
    [asked] = [each for each in held["messages"] if each["role"] == "user"]
    with front.desk.database.no_customer() as session:
        customer_id = front.desk.customers.find(ticket["customer"], anonymous=True)
        enqueue(session, RELAY, "late", customer_id=customer_id, message_id=asked["id"])
    front.settle()
    assert len(relay) == 1

    front.desk.pause.set(True)
    [notice] = post.send(compose(f"{REFUND}\n\nKind regards,\nBob", "bob@home.example"))
    assert "5 to 7" not in notice.text
    assert post.send(compose("Do you ship to Canada?", "bob@home.example", after=notice)) == []
    front.desk.pause.set(False)
    front.settle()
    [late] = relay[2:]
    assert "5 to 7" in late.text and "Canada and Mexico" in late.text

    front.desk.rollout.set(0.5)
    threads = [front.desk.customers.find_or_add(f"mailto:a@b ({each})", anonymous=True) for each in range(12)]
    assert len({front.desk.rollout.includes(each) for each in threads}) == 1


def test_what_the_agent_must_not_answer(post, relay):
    front = post.connect(email_to="team@home.example")
    picture = compose("", "carol@home.example")
    picture.add_attachment(b"\x89PNG", "image", "png", filename="lamp.png")
    damaged = (
        b"From: dave@home.example\r\nSubject: Help\r\nContent-Type: multipart/mixed; boundary=x\r\n\r\nHello"
    )
    nobodys = EmailMessage()
    nobodys.set_content(REFUND)
    assert [each.recipients for each in post.send(picture, damaged, nobodys)] == [["team@home.example"]] * 3
    assert {each["reason"] for each in front.tickets()} == {
        "This e-mail has no text of its own.",
        "This e-mail can only be read in the mailbox. It is damaged: its parts cannot be found.",
        "This e-mail has no address to reply to.",
    }

    # Not even the team is written to, since this could be its own robot.
    flood = [compose(REFUND, f"erin+{number}@home.example") for number in range(MOST_MAILS_A_DAY + 1)]
    assert len(post.send(*flood)) == MOST_MAILS_A_DAY
    assert "in a day" in front.tickets()[0]["reason"]

    relay.refusals["gone@home.example"] = "550 No such user"
    post.drop(compose(REFUND, "gone@home.example"))
    post.read(settle=False)
    assert (
        "refused the recipient (550)"
        in eventually(lambda: front.tickets()[4:] and front.tickets()[0])["reason"]
    )
