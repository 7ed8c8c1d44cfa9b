"""Who is behind a mail, and so what becomes of it. Only a sure bounce or auto-reply is set aside; in doubt, a ticket."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from services.channels.mail.headers import Headers, Person, person_in
from services.channels.servers import mail_server
from services.settings import Settings

BOUNCE, AUTO_REPLY, OUR_OWN = "A bounce", "An automatic reply", "Frontdesk's own mail"
BY_A_FORM = "This e-mail came through a contact form."
BY_A_PROGRAM = "This e-mail may be a program's, a list's or spam, so it got no automatic reply."
RULES_OWNER = "x-ms-exchange-inbox-rules-loop"

# Each is a header, and the values that count.
_OF_AN_AUTO_REPLY = {
    "auto-submitted": "^auto-(?:replied|notified)",
    "precedence": "auto_reply",
    "x-autoreply": "^(?!no)",
    "x-autorespond": "",
    "content-type": "^multipart/report.*disposition-notification",
}
_OF_A_PROGRAM = {"return-path": "^< ?>$", "x-spam-flag": "yes", "precedence": "bulk|junk"}
# The company's own group or rule puts these on a customer's mail too.
_OF_A_LIST = {"precedence": "list", "list-id": "", "list-post": "", "list-unsubscribe": ""}
_OF_A_RULE = {"auto-submitted": r"^(?!no\b)", "x-auto-response-suppress": "all"}
_AWAY = re.compile(
    r"(?i)(?=[^:：]{0,20}(?:auto|自動|自动|자동))[^:：]{0,20}(?:reply|resp[ou]|rispo|r[eé]pon|antwo|svar|odpow|応答|返信|答复|回复|회신)"
    r"|out of (?:the )?office\b|abwesen(?:d|heitsnotiz)\b"
)
_ROBOT = re.compile(
    r"no.?reply|do.?not.?reply|^(?:wordpress|mailer|postmaster|www-data|apache|web(?:site|master|form)|notif\w+)\b"
    r"|\b(?:\w*forms?|submissions?)\b(?<!platform)(?<!uniforms)"
)
_OUR_ID = re.compile(r"<[0-9a-f-]{36}(?:\.[0-9a-f-]{36})?@")
_FIELD_WITH_AN_ADDRESS = re.compile(r"(?m)^\W{0,4}[^\d\n:：]{1,20}(?:: |：)(.{0,200}@.{1,200})$")


@dataclass(frozen=True)
class Origin:
    customer: Person
    is_proven: bool = False  # by DMARC
    for_people: str | None = None  # why the agent does not answer it
    set_aside: str | None = None  # why nobody need


def origin_of(headers: Headers, text: str, settings: Settings, of_brands: Iterable[str]) -> Origin:
    """`of_brands` are the addresses that we write from, beside the usual one."""
    sender, desk = headers.sender, {str(settings.email_from).lower(), *of_brands}
    if robots := _of_a_sure_robot(headers, text, desk):
        return robots
    domains = {*map(domain_of, desk), domain_of(mail_server(str(settings.imap_url)).user)} - {""}
    is_ours, is_a_robot = _names_any(sender.address, domains), _is_a_robot(sender)
    by_our_group = _names_any(" ".join(map(headers.raw, ("list-id", "list-post", "mailing-list"))), domains)
    by_our_rule = _names_any(
        f"{headers.raw(RULES_OWNER)} {headers.raw('x-ms-exchange-forwardingloop')}", domains
    )
    by_a_list = _has_any(headers, _OF_A_LIST) and not by_our_group
    is_doubtful = (
        by_a_list or _has_any(headers, _OF_A_PROGRAM) or (_has_any(headers, _OF_A_RULE) and not by_our_rule)
    )
    reply_to = headers.person("reply-to")
    is_for_another = reply_to.address not in ("", *desk, sender.address)
    if is_for_another and sender.address in map(str.lower, settings.mail_forms):
        return Origin(reply_to, for_people=BY_A_PROGRAM if headers.has("x-spam-flag", "yes") else None)

    # A group rewrites From for a sender with a strict DMARC policy, and a rule that forwards is the sender itself.
    behind, named = Person(), person_in(_FIELD_WITH_AN_ADDRESS.findall(text[:2000])[:1])
    if by_our_group and is_ours:
        behind = headers.person("x-original-from")
    if by_our_rule and not behind.address and headers.person(RULES_OWNER).address == sender.address:
        behind = named
    if behind.address and not (_names_any(behind.address, domains) or _is_a_robot(behind)):
        return Origin(behind, for_people=BY_A_PROGRAM if is_doubtful else None)

    # A form's host can have any name, but it names the customer. One who answers our mail is no form.
    is_a_reply = any(map(_OUR_ID.match, headers.references))
    is_a_host = not is_a_reply and (
        reply_to.name not in ("", sender.name) or reply_to.address in text.lower()
    )
    if is_for_another and (is_ours or is_a_robot or is_doubtful or is_a_host):
        return Origin(reply_to, for_people=BY_A_PROGRAM if by_a_list else BY_A_FORM)
    if is_ours and not is_a_reply and named.address and not _names_any(named.address, domains):
        return Origin(named, for_people=BY_A_FORM)
    if sender.address in desk or behind.address:
        return Origin(Person() if sender.address in desk else sender, for_people=BY_A_PROGRAM)
    is_proven = headers.passed_dmarc(settings.imap_trusted_server)
    return Origin(sender, is_proven, BY_A_PROGRAM if is_doubtful or is_a_robot else None)


def _of_a_sure_robot(headers: Headers, text: str, desk: set[str]) -> Origin | None:
    sender = headers.sender
    if sender.address in desk and _OUR_ID.match(headers.own_id or ""):
        return Origin(headers.person("to"), set_aside=OUR_OWN)
    if _is_a_bounce(headers):  # it is held as the customer's data, since it names them
        failed = person_in([headers.raw("x-failed-recipients")])
        named = (person_in([each]) for each in re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,99}\w", text[:2000]))
        others = (each for each in (failed, *named) if each.address not in ("", *desk, sender.address))
        return Origin(next(others, sender), set_aside=BOUNCE)
    is_marked = _has_any(headers, _OF_A_RULE) or headers.has("return-path", "^< ?>$")
    if _has_any(headers, _OF_AN_AUTO_REPLY) or (is_marked and _AWAY.match(headers.subject)):
        return Origin(sender, set_aside=AUTO_REPLY)
    return None


def _is_a_robot(person: Person) -> bool:
    return bool(_ROBOT.search(person.address.partition("@")[0]))


def _is_a_bounce(headers: Headers) -> bool:
    return (
        headers.has("content-type", "^multipart/report.*delivery-status")
        or headers.has("x-failed-recipients")
        or headers.has("from", r"\bmailer-daemon\b")
        or (headers.has("from", r"\bpostmaster@") and headers.has("return-path", "^< ?>$"))
    )


def _has_any(headers: Headers, marks: dict[str, str]) -> bool:
    return any(headers.has(name, pattern) for name, pattern in marks.items())


def _names_any(text: str, domains: set[str]) -> bool:
    return any(re.search(rf"[@.]{re.escape(domain)}(?![\w.-])", text.lower()) for domain in domains)


def domain_of(address: str | None) -> str:
    return (address or "").partition("@")[2].lower()
