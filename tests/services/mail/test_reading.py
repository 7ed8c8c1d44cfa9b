"""Mail as people's programs write it."""

from base64 import b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.language.quoting import new_text
from kb_ingest.sandbox import Sandbox
from services.channels.mail.content import read_content
from services.channels.mail.headers import Headers
from services.channels.mail.history import Sent
from services.channels.mail.wording import message_of
from stores.errors import Unreadable
from tests.support.mail import DESK, compose

ASKED = "How long do refunds take?"
OUTLOOK = "From: Support <support@shop.example>\nSent: Monday 5 May\nTo: Alice\nSubject: Re: Lamp\n\nWe ship to Canada."
FORWARDED = (
    f"---------- Forwarded message ---------\nFrom: Bob <bob@home.example>\nSubject: Lamp\n\nHi,\n{ASKED}"
)


@pytest.fixture(scope="module")
def read():
    sandbox = Sandbox(120, 1536)

    def read(mail, is_first=False):
        raw = mail if isinstance(mail, bytes) else mail.as_bytes()
        return message_of(
            Headers(raw).subject,
            read_content(raw, sandbox),
            Sent([], [], DESK),
            is_first=is_first,
            left_out=[],
        )[1]

    yield read
    sandbox.close()


@pytest.mark.parametrize(
    "text",
    [
        f"Dear support team,\n\n{ASKED}\n\nBest regards,\nAlice Smith\n+44 113 496 0000",
        f"{ASKED}\n\nSent from my iPhone",
        f"{ASKED}\n-- \nAlice\nWhy not visit our site?",
        f"{ASKED}\n\nOn Mon, 5 May 2025 at 10:00, Support <\nsupport@shop.example> wrote:\n\n> We ship to Canada.",
        f"On Monday, Support wrote:\n> We ship to Canada.\n\n{ASKED}\n\n> Kind regards",
        f"{ASKED}\n\nLe 5 mai, Support a écrit\xa0:\n> We ship to Canada.",
        f"{ASKED}\n\n> On 5 May, Support wrote:\n>\n> We ship to Canada.",
        f"{ASKED}\n\nIl giorno 5 mag Support <support@shop.example> ha scritto:\n\n> We ship to Canada.",
        f"{ASKED}\n\n{OUTLOOK}\n\nOn Monday, Alice wrote:\n> Hello\n\nmore",
        f"{ASKED}\n\n On Monday, Support <support@shop.example> wrote:\n\nWe ship to Canada.",
        f"{ASKED}\n\n________________________________\n{OUTLOOK}",
        f"{ASKED}\n\n-----Original Message-----\n{OUTLOOK}",
    ],
)
def test_only_the_question_is_answered_and_a_replys_history_is_not_kept(read, text):
    message = read(compose(text))
    assert (new_text(message), "Canada" in message) == (ASKED, False)


@pytest.mark.parametrize(
    "text",
    [
        "It arrived.\nThanks, but the lamp still does not turn on.",
        "I have two lamps:\n- the red one\n- the blue one",
        f"It arrived.\n\nThanks,\nAlice\n\nPS: {ASKED}",
        "My lamp is broken,\nI want a new one.",
        "Hello. I get this error:\n\n> ERR-4071",
    ],
)
def test_nothing_of_the_matter_is_cut(read, text):
    assert new_text(read(compose(text))) == text


@pytest.mark.parametrize(
    "text",
    [
        "I need a price.\nFrom: London\nTo: Paris\nDate: 5 May\nHow much is shipping?",
        "Please change my address\nFrom: ann@old.example\nTo: ann@new.example",
        "Name: Ann\nOrder: 4471\nEmail: ann@home.example\nProblem: it is broken",
        ">2 weeks and no refund\nPlease help",
        "I have a complaint.\nOn your site you wrote:\nfree returns\nWhy was I charged?",
        "Hello\nI sign in as ann@home.example and get:\n> ERR-4071\nWhat can I do about the error?",
        f"I got this mail:\n{OUTLOOK}\n\nIs it really from you?",
        "It is broken\n--\n---\nand late",
    ],
)
def test_a_chat_message_is_answered_whole(text):
    assert new_text(text) == text


@pytest.mark.parametrize(
    "html",
    [
        f'<div>{ASKED}</div><div class="gmail_quote"><div>On Mon, Support &lt;<a href="mailto:s@shop.example">'
        "s@shop.example</a>&gt; wrote:<br></div><blockquote>We ship to Canada.</blockquote></div>",
        f"<style>p {{margin: 0}}</style><p>{ASKED}</p><hr><p><b>From:</b> Support<br><b>Sent:</b> Monday<br>"
        "<b>Subject:</b> Re: Lamp</p><p>We ship to Canada.</p>",
        '<p>How long do <b>refunds</b>&nbsp;take?</p><p style="display:none">Canada</p>-- <br><div>Alice</div>',
    ],
)
def test_html_is_read_as_it_is_seen(read, html):
    mail = compose(" ")
    mail.add_alternative(html, subtype="html")
    assert " ".join(new_text(read(mail)).split()) == ASKED


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("Mon café coûte 5 €, où est-il ?", "cp1252", "iso-8859-1"),
        ("Mon café coûte 5 €, où est-il ?", "utf-8", "us-ascii"),
        ("Mon café coûte 5 €, où est-il ?", "utf-8", "unknown-8bit"),
        ("返金にはどのくらいかかりますか？", "iso-2022-jp", "ISO-2022-JP"),
        ("退款需要多长时间？", "gbk", "gb2312"),
        ("환불은 얼마나 걸리나요?", "cp949", "ks_c_5601-1987"),
        ("Сколько ждать возврата?", "koi8-r", "koi8-r"),
        ("Mon café coûte 5 €, où est-il ?", "utf-16", "utf-16"),
    ],
)
def test_any_charset(read, text, encoding, declared):
    header = f"Content-Type: text/plain; charset={declared}\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    assert read(header.encode() + b64encode(text.encode(encoding))) == text


def test_a_subject_or_a_forward_is_the_question_when_the_text_is_not(read):
    def asked(mail):
        return new_text(read(mail, is_first=True))

    assert read(compose(ASKED, subject="Order 4471"), is_first=True) == f"{ASKED}\n\n-- \nSubject: Order 4471"
    assert asked(compose("", subject=ASKED)) == ASKED
    assert asked(compose("How long does it take?", subject="Refund")) == "Refund\n\nHow long does it take?"
    assert asked(compose(f"See below.\n\n{FORWARDED}", subject="Fwd: Lamp")) == f"See below.\n\n{ASKED}"
    assert asked(compose(f"I was charged twice for this lamp.\n\n{FORWARDED}", subject="Fwd: Lamp")).endswith(
        "lamp."
    )
    by_apple = f"Begin forwarded message:\n\n> From: Bob <bob@home.example>\n> Subject: Lamp\n>\n> {ASKED}"
    assert asked(compose(by_apple, subject="Fwd: Lamp")) == ASKED
    enclosing = compose("", subject="Lamp")
    enclosing.add_attachment(compose(ASKED))
    assert asked(enclosing) == ASKED


@pytest.mark.parametrize(
    ("subject", "encoding", "label"),
    [
        ("똠방 환불 문의", "cp949", "ks_c_5601-1987"),
        ("朱镕基的退款", "gbk", "gb2312"),
        ("ขอคืนเงิน", "cp874", "windows-874"),
        ("①返品について", "cp932", "Shift_JIS"),
        ("Café 5 €", "cp1252", "iso-8859-1"),
    ],
)
def test_a_subject_in_any_charset_even_if_a_character_is_split(subject, encoding, label):
    raw = subject.encode(encoding)
    words = "\r\n ".join(f"=?{label}?B?{b64encode(part).decode()}?=" for part in (raw[:3], raw[3:]))
    assert Headers(f"Subject: Re: {words}\r\n\r\n".encode()).subject == f"Re: {subject}"


@pytest.mark.parametrize(
    ("sender", "address", "name"),
    [
        ("=?iso-8859-1?q?Zo=EB?= <Zoe@Home.example>", "zoe@home.example", "Zoë"),
        ("=?utf-7?q?+2AA-?= <zoe@home.example>", "zoe@home.example", "+2AA-"),
        ("Zoë <zoe@home.example>", "zoe@home.example", "Zoë"),
        ("Smith, Ann <ann@home.example>", "ann@home.example", "Ann"),
        ('"boss@shop.example" <ann@home.example>', "ann@home.example", "boss@shop.example"),
        ("ann@bücher.example", "ann@xn--bcher-kva.example", ""),
        ("ann@home.example, bob@home.example", "", ""),
        ("ann@home.example\r\nFrom: bob@home.example", "", ""),
    ],
)
def test_the_sender(sender, address, name):
    headers = Headers(f"From: {sender}\r\n\r\n".encode())
    assert (headers.sender.address, headers.sender.name) == (address, name)


@pytest.mark.parametrize(
    ("trusted", "results", "passed"),
    [
        ("mx.google.com", ["mx.google.com;\r\n dkim=pass header.i=@home.example header.s=s1 header.b=Ab+/c;\r\n spf=pass (google.com: domain of a@home.example designates 192.0.2.1 as permitted sender) smtp.mailfrom=a@home.example;\r\n dmarc=pass (p=NONE sp=NONE dis=NONE) header.from=home.example"], True),
        ("microsoft365", ["spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=home.example; shop.example; dkim=pass (signature was verified) header.d=home.example;shop.example; dmarc=pass action=none header.from=home.example;compauth=pass reason=100"], True),
        ("microsoft365", ["spf=pass smtp.mailfrom=home.example; dmarc=bestguesspass action=none header.from=home.example;"], False),
        ("microsoft365", ["mx.microsoft.com 1; spf=pass smtp.mailfrom=home.example; dmarc=pass action=none header.from=home.example"], True),
        (None, ["mx; dmarc=pass header.from=home.example"], False),
        ("mx", ["other; dmarc=pass header.from=home.example"], False),
        ("mx", ["mx; dmarc=pass header.from=other.example"], False),
        ("mx", ["mx; spf=fail", "mx; dmarc=pass header.from=home.example"], False),
        ("mx", ["mx; spf=fail (; dmarc=pass header.from=home.example)"], False),
        ("mx", ["mx; dmarc=pass header.from=home.example; dmarc=fail header.from=home.example"], False),
        ("mx", ['mx; spf=pass smtp.mailfrom="; dmarc=pass header.from=home.example ;"@other.example'], False),
        ("mx", ['mx; spf=pass (of "); dmarc=pass header.from=home.example; ("@other.example)'], False),
        ("mx", ["mx; dmarc=pass header.from=home.example.other.example"], False),
        ("microsoft365", ["mx; dmarc=pass header.from=home.example"], False),
        ("MX", ['mx 1; dkim=pass (a (nested) comment) header.b="A/b"; DMARC=pass header.from=Home.example'], True),
        ("mx", ["mx; " + "(" * 3000], False),
    ],
)  # fmt: skip
def test_only_the_trusted_servers_own_dmarc_result_counts(trusted, results, passed):
    header = (
        "".join(f"Authentication-Results: {each}\r\n" for each in results) + "From: a@home.example\r\n\r\n"
    )
    assert Headers(header.encode()).passed_dmarc(trusted) == passed


def test_a_mail_of_countless_parts_is_refused(read):
    with pytest.raises(Unreadable, match="more than 100 parts"):
        read(b"Content-Type: multipart/mixed; boundary=x\n\n" + b"--x\n\na\n" * 5000)


PIECES = [b"\r\n", b"\r\n\r\n", b"--x\r\n", b"\xff", b"\0", b"=?utf-8?b?", b"=?x?q?=FF?=", b"=?utf-16?b?ANg=?=", b"?=", b"<", b">", b"@", b"(", b'"', b";", b" a", b"\r\nFrom: ", b"\r\nSubject: ", b"\r\nContent-Type: multipart/mixed; boundary=x", b"\r\nContent-Type: message/rfc822", b"\r\nContent-Disposition: attachment; filename*=", b"\r\nContent-Transfer-Encoding: base64", b"\r\nAuthentication-Results: mx; dmarc="]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=25).map(b"".join))
def test_any_bytes_are_read_or_called_unreadable(read, raw):
    headers = Headers(b"To: a" + raw)
    assert not headers.passed_dmarc("mx")
    try:
        text = read(b"To: a" + raw, is_first=True)
    except Unreadable:
        text = ""
    assert b"\0" not in f"{text}{headers.subject}{headers.sender}".encode()
