"""Mail from forms, groups, rules and robots, and replies however they quote."""

import textwrap

import pytest

from services.channels.mail.history import Sent, new_parts
from tests.support.browser import Console
from tests.support.mail import DESK, compose

REFUND, CANADA, ANN = "How long do refunds take?", "Do you ship to Canada?", "Ann <ann@home.example>"
GROUP = {
    "List_Id": "<support.shop.example>",
    "Precedence": "list",
    "Mailing_list": "list support@shop.example; contact support+owners@shop.example",
    "List_Unsubscribe": "<mailto:googlegroups-manage+1+unsubscribe@googlegroups.example>",
}
RULE = {
    "Auto_Submitted": "auto-generated",
    "X_Auto_Response_Suppress": "All",
    "X_MS_Exchange_Inbox_Rules_Loop": "info@shop.example",
}
OUTLOOK = f"________________________________\nFrom: Support <{DESK}>\nSent: 5 May 2025 10:00\nTo: Alice\nSubject: Re: Question\n\n"


def test_a_forms_mail_reaches_the_team_and_replies_reach_the_customer(post):
    front = post.connect(mail_forms="forms@shop.example")
    senders = (DESK, "noreply@forms.example", "wordpress@shop.example", "u12345@host.example")
    assert post.send(*(compose(REFUND, sender, Reply_To=ANN) for sender in senders)) == []
    assert [(each["email"], "contact form" in each["reason"]) for each in front.tickets()] == [
        ("ann@home.example", True)
    ] * 4
    reply = post.as_operator(ticket := front.tickets()[0], "Five days.")
    assert reply.recipients == ["ann@home.example"]
    post.send(compose("And by cheque?", ANN, after=reply))
    assert post.said(ticket)[-1] == "And by cheque?"

    body = f"From: {ANN}\nSubject: Refund\n\nMessage Body:\n{REFUND}\n\n-- \nThis e-mail was sent from a contact form"
    [answer] = post.send(compose(body, "forms@shop.example", Reply_To=ANN, Auto_Submitted="auto-generated"))
    assert answer.recipients == ["ann@home.example"] and "5 to 7" in answer.text


def test_a_forms_dmarc_result_vouches_for_no_customer(post):
    front = post.connect(mail_forms="forms@shop.example", imap_trusted_server="mx")
    passed = "mx; dmarc=pass header.from=shop.example"
    post.send(
        compose(REFUND, "forms@shop.example", Reply_To="boss@shop.example", Authentication_Results=passed)
    )
    assert front.http.get("/v1/customers/mailto:boss@shop.example/export").status_code == 404


def test_mail_through_the_companys_group_or_rule_is_answered(post):
    post.connect()
    forwarded = f"________________________________\nFrom: {ANN}\nSent: Monday\nTo: info@shop.example\nSubject: Lamp\n\n{REFUND}"
    answers = post.send(
        compose(REFUND, ANN, **GROUP),
        compose(REFUND, f"\"'Ann' via Support\" <{DESK}>", X_Original_From=ANN, Reply_To=ANN, **GROUP),
        compose(REFUND, ANN, "Automatic payment failed", Resent_From="info@shop.example", **RULE),
        compose(forwarded, "info@shop.example", "FW: Lamp", **RULE),
    )
    assert [(each.recipients, "5 to 7" in each.text) for each in answers] == [
        (["ann@home.example"], True)
    ] * 4


def test_a_doubtful_mail_is_a_ticket_and_a_sure_robots_is_listed(post):
    front = post.connect()
    doubtful = [
        compose(REFUND, List_Id="<lamps.other.example>"),
        compose(REFUND, X_Spam_Flag="YES"),
        compose(REFUND, Auto_Submitted="auto-generated"),
        compose(REFUND, "noreply@market.example"),
        compose(REFUND, DESK),
    ]
    assert post.send(*doubtful) == [] and len(front.tickets()) == len(doubtful)

    [answer] = post.send(compose(REFUND, "bob@home.example"))
    sure = [
        compose("I am away.", "bob@home.example", after=answer, Auto_Submitted="auto-replied"),
        compose("Back on Monday.", ANN, "Automatic reply: Lamp", Auto_Submitted="auto-generated"),
        compose("Contacto: cy@firm.example", "dan@home.example", "Respuesta automática: Lamp", **RULE),
        compose("No such user: bob@home.example", "MAILER-DAEMON@home.example", "Undelivered Mail"),
        answer.raw,
    ]
    assert post.send(*sure) == [] and len(front.tickets()) == len(doubtful)
    console = Console.joined(front)
    assert console.http.get("/set-aside").text.count("Take it") == len(sure)
    assert front.call("GET", "/v1/reports/insights")["replies"]["total"] == 1

    [held] = front.call("GET", "/v1/senders/ann@home.example/export")["customers"]
    assert "Back on Monday." in console.post(f"/inbox/{held['conversations'][0]['id']}/take-over").text
    assert post.as_operator(front.tickets()[0], "Until then.").recipients == ["ann@home.example"]
    for sender in ("bob", "dan"):
        front.call("DELETE", f"/v1/senders/{sender}@home.example")
    assert "Take it" not in console.http.get("/set-aside").text


QUOTINGS = {
    "Outlook": lambda text: f"{OUTLOOK}{text}",
    "with a banner and a footer": lambda text: (
        f"{OUTLOOK}CAUTION: this e-mail came from outside.\n\n{text}\nShop Ltd is registered in England."
    ),
    "Zoho": lambda text: f"---- On Mon, 05 May 2025 10:00:00 +0100 Support <{DESK}> wrote ---\n\n{text}",
    "Notes": lambda text: (
        f"Support <{DESK}> schrieb am 05.05.2025 10:00:00:\n\n" + textwrap.indent(text, "| ")
    ),
    "Samsung": lambda text: (
        f"-------- Original message --------From: Support <{DESK}> Date: 05/05/2025 10:00 "
        + text.replace("\n", "")
    ),
    "Yandex": lambda text: (
        f'05.05.2025, 10:00, "Support" <{DESK}>:\n' + "\n".join(textwrap.wrap(" ".join(text.split()), 50))
    ),
    "QQ": lambda text: (
        f'------------------ 原始邮件 ------------------\n发件人: "Support" <{DESK}>;\n发送时间: 2025年5月5日\n主题: Re: Question\n\n{text}'
    ),
    "The Bat": lambda text: "Monday, May 5, 2025, 10:00:00 AM, you wrote:\n\n" + textwrap.indent(text, "S> "),
    "NetEase": lambda text: (
        f"---- Replied Message ----\n| From | Support<{DESK}> |\n| Date | 05/05/2025 10:00 |\n{text}"
    ),
    "with a footer that asks": lambda text: f"{OUTLOOK}{text}\nHave you received this e-mail in error?",
    "no introduction": lambda text: text,
}


def test_thanks_above_any_programs_quotation_is_only_thanks(post):
    front = post.connect()
    for number, (program, quoted) in enumerate(QUOTINGS.items()):
        sender = f"Alice <alice{number}@home.example>"
        [answer] = post.send(compose(REFUND, sender))
        text = f"Thanks, all sorted\n\n{quoted(answer.text)}"
        [welcome] = post.send(compose(text, sender, after=answer))
        assert "You're welcome" in welcome.text, program
        [held] = front.call("GET", f"/v1/senders/alice{number}@home.example/export")["customers"]
        assert (held["messages"][2]["content"], held["messages"][2]["original"]) == (
            "Thanks, all sorted",
            text.strip(),
        ), program
    assert front.tickets() == []


@pytest.mark.parametrize("above", ["See below\n\nRegards,\nAlice", ""])
def test_a_question_that_is_typed_into_our_answer_is_found(post, above):
    front = post.connect()
    for number, gap in enumerate(("\n", " ")):
        sender = f"Alice <alice{number}@home.example>"
        [answer] = post.send(compose(REFUND, sender))
        typed = answer.text.replace("> ", "").replace("you paid with.", f"you paid with.{gap}{CANADA}")
        [second] = post.send(compose(f"{above}\n\n{OUTLOOK}{typed}\n{OUTLOOK}{REFUND}", sender, after=answer))
        assert "Canada and Mexico" in second.text and "5 to 7" not in second.text
    newest = front.call("GET", "/v1/conversations")["conversations"][0]
    assert (
        "<summary>The whole e-mail</summary>" in Console.joined(front).http.get(f"/inbox/{newest['id']}").text
    )


OURS = "Hello Ann,\n\nSale items can be returned within 30 days, if they are unused.\nOrder number:\nWe will then send you a label."
WROTE = f"On Mon, 5 May 2025 at 10:00, Support <{DESK}> wrote:\n" + textwrap.indent(OURS, "> ")


@pytest.mark.parametrize(
    ("text", "above", "typed"),
    [
        (f"Thanks.\n\n{WROTE}\n\nPlease cancel it.", "Thanks.", "Please cancel it."),
        (f"{WROTE}\n\nYes", "", "Yes"),
        (f"Collect it on 12 May at 14:30\n{WROTE}", "Collect it on 12 May at 14:30", ""),
        (f"Order: 48213\nEmail: a@b.example\n\n{OUTLOOK}{OURS}", "Order: 48213\nEmail: a@b.example", ""),
        (f"Thanks\n\n{WROTE.replace('unused.', 'unused. And lamps?')}", "Thanks", "And lamps?"),
        (OUTLOOK + OURS.replace("number:", "number: 48213"), "", "Order number: 48213"),
    ],
)
def test_whatever_we_did_not_send_is_new(text, above, typed):
    assert new_parts(text, Sent([OURS], [], DESK)) == (above, typed)
