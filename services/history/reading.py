"""Past tickets from JSON Lines or CSV: a record for each ticket, or for each message under its ticket's id."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import starmap
from typing import Any, Literal

from agent.conversations.transcript import MAX_MESSAGE_CHARACTERS
from agent.customers.directory import check_name
from agent.history.past_tickets import PastMessage, PastTicket
from kb_ingest.parsers.json import read_json_values
from kb_ingest.parsers.rows import column_key, read_csv
from kb_ingest.parsers.text import decode
from services.history.times import is_day_first, read_time
from stores.errors import InvalidInput
from stores.text import UNSTORABLE, shorten

# Our name for a field, and then those that help desks give it.
FIELDS = {
    column_key(other): names[0]
    for names in map(
        str.split,
        (
            "id ticket_id ticket ticket_number external_id number",
            "customer customer_id user_id",
            "email requester_email customer_email contact_email email_address",
            "name requester requester_name customer_name contact_name",
            "subject title",
            "question description",
            "answer reply response solution",
            "owner assignee agent operator assigned_to",
            "tags labels",
            "created_at created created_time opened date time timestamp",
            "resolved_at solved_at closed_at resolved solved closed ended",
            "role author_role author_type sender_type",
            "text content body message comment transcript",
            "author author_name",
            "public is_public",
            "private is_private internal is_internal",
        ),
    )
    for other in names
}
NOTES = ("note", "private", "internal", "privatenote", "internalnote", "privatecomment", "internalcomment")
KINDS = ("type", "parttype", "messagetype", "commenttype", "kind", "visibility")
ROLES: dict[str, Literal["user", "operator", "note"]] = {
    **dict.fromkeys(["user", "customer", "enduser", "contact", "requester", "client", "incoming"], "user"),
    **dict.fromkeys(["operator", "agent", "staff", "admin", "support", "assistant", "outgoing"], "operator"),
    **dict.fromkeys(NOTES, "note"),
}
YES, NO = ("true", "yes", "1", "y"), ("false", "no", "0", "n")

Record = dict[str, Any]
Times = Callable[[str], datetime]


def read_tickets(content: bytes, zone: tzinfo) -> list[PastTicket]:
    """All of them, or an error that names the first record at fault."""
    text = UNSTORABLE.sub("", decode(content)) if content.strip() else ""
    records = list(_json_records(text) if re.match(r'\s*(?:\[\s*)?\{\s*"', text) else _csv_records(text))
    if not records:
        raise InvalidInput("It holds no tickets. It needs an `id`, and a `question`, a `text` or `messages`.")
    parts = [each for _, record in records for each in (record, *record.get("messages", []))]
    day_first = is_day_first(each.get(name, "") for each in parts for name in ("created_at", "resolved_at"))
    by_id: dict[str, list[PastTicket]] = {}
    for place, record in records:
        try:
            ticket = _ticket(record, lambda text: read_time(text, zone, day_first=day_first))
        except (ValueError, InvalidInput) as error:
            raise InvalidInput(f"Nothing was imported. In {place}, {str(error).rstrip('.')}.") from error
        by_id.setdefault(ticket.id, []).append(ticket)
    return [_joined(rows) for rows in by_id.values()]


def _ticket(record: Record, time_of: Times) -> PastTicket:
    if not 0 < len(record.get("id", "")) <= 200:
        raise ValueError("the ticket needs an id, of up to 200 characters")
    listed = _said(record)
    if not (listed or "subject" in record):
        raise ValueError("the ticket has no text")
    return PastTicket(
        id=_whole(record["id"]),
        messages=[
            _message(each, time_of) for each in listed or [{"role": "user", "text": record["subject"]}]
        ],
        customer=record.get("customer") and check_name(_whole(record["customer"])),
        email=next(iter(re.findall(r"[\w.+'-]{1,64}@[\w.-]{1,100}", record.get("email", "")[:500])), None),
        name=_short(record.get("name")),
        subject=record.get("subject", ""),
        owner=_short(record.get("owner")),
        tags=re.split("[,;|]", record.get("tags", "")),
        created_at=time_of(record["created_at"]) if "created_at" in record else None,
        resolved_at=time_of(record["resolved_at"]) if "resolved_at" in record else None,
    )


def _said(record: Record) -> list[Record]:
    """A record's `public` and `private` are its comment's if it has one, and otherwise hold for all of it."""
    marks: Record = (
        {} if "text" in record else {name: record[name] for name in ("public", "private") if name in record}
    )
    is_hidden = _is_hidden(marks)
    thread = [each for each in record.get("messages", []) if "text" in each]
    if "text" in record and not thread:  # beside a question, a comment by nobody is the team's
        thread = [{"role": "note"} | record if record.keys() & {"question", "answer"} else record]
    question, answer = (
        [{"role": role, "text": record[name]}]
        if name in record and all(each["text"] != record[name] for each in thread)
        else []
        for name, role in (("question", "user"), ("answer", "operator"))
    )
    return [each | marks if is_hidden else each for each in (*question, *thread, *answer)]


def _is_hidden(record: Record) -> bool:
    """A note that was taken for a reply would be shown to the customer, so a doubt is an error."""
    public, private = record.get("public", YES[0]).lower(), record.get("private", NO[0]).lower()
    if {public, private}.difference(YES, NO):
        raise ValueError("`public` and `private` take true or false")
    return public in NO or private in YES


def _message(record: Record, time_of: Times) -> PastMessage:
    role = "note" if _is_hidden(record) else ROLES.get(re.sub(r"[\W_]", "", record.get("role", "").lower()))
    if role is None:
        raise ValueError("a message needs a `role`: customer, operator or note")
    created_at = time_of(record["created_at"]) if "created_at" in record else None
    return PastMessage(
        role, shorten(record["text"], MAX_MESSAGE_CHARACTERS), _short(record.get("author")), created_at
    )


def _joined(rows: list[PastTicket]) -> PastTicket:
    """Each fact from the first row that has it, and the messages in the order of their times."""
    # A row for each comment may repeat the ticket's question.
    repeated = rows[0].messages[:1] if len(rows[0].messages) > 1 else []
    messages = [
        *rows[0].messages,
        *(each for row in rows[1:] for each in row.messages if each not in repeated),
    ]
    times = [each.created_at for each in messages if each.created_at]
    if len(times) == len(messages):
        messages = [messages[place] for place in sorted(range(len(times)), key=times.__getitem__)]
    names = ("customer", "email", "name", "subject", "owner", "resolved_at")
    facts = {name: value for row in reversed(rows) for name in names if (value := getattr(row, name))}
    opened = min((row.created_at for row in rows if row.created_at), default=None)
    return replace(
        rows[0], messages=messages, created_at=opened, tags=[tag for row in rows for tag in row.tags], **facts
    )


def _whole(id_: str) -> str:
    """A data frame with a gap in a column of ids saves 7 as 7.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", id_)


def _short(name: str | None) -> str | None:
    return name and shorten(" ".join(name.split()), 200)


def _known(record: Any, *, is_a_message: bool = False) -> Record:
    """Under our names, as text, and without what is empty."""
    known: Record = {}
    for name, value in record.items() if isinstance(record, dict) else ():
        if (field := FIELDS.get(column_key(name))) is None or value is None or field in known:
            continue
        if field == "text" and isinstance(value, list):
            known["messages"] = [] if is_a_message else [_known(each, is_a_message=True) for each in value]
        elif (
            not isinstance(value, dict)
            and (text := ",".join(map(str, value)) if isinstance(value, list) else str(value)).strip()
        ):
            known[field] = UNSTORABLE.sub("", text).strip()
    if isinstance(record, dict) and any(starmap(_marks_a_note, record.items())):
        known["private"] = YES[0]
    return known


def _marks_a_note(name: str, value: Any) -> bool:
    """As in `Internal note: yes`, `part_type: note` or `visibility: internal`."""
    if column_key(name) in KINDS:
        return column_key(str(value)) in NOTES
    return column_key(name).removeprefix("is") in NOTES and str(value).strip().lower() in YES


def _json_records(text: str) -> Iterator[tuple[str, Record]]:
    values = read_json_values(text)
    unwrapped = (value.get("tickets", value) if isinstance(value, dict) else value for value in values)
    records = (each for value in unwrapped for each in (value if isinstance(value, list) else [value]))
    return ((f"record {number}", _known(each)) for number, each in enumerate(records, 1))


def _csv_records(text: str) -> Iterator[tuple[str, Record]]:
    header: list[str] = []
    for number, row in enumerate(read_csv(text), 1):
        if not header:  # a title may stand above it
            fields = {FIELDS.get(column_key(cell)) for cell in row}
            header = row if "id" in fields and fields & {"question", "text", "subject"} else []
        elif "".join(row[len(header) :]).strip():
            raise InvalidInput(
                f"Nothing was imported. Row {number} has more cells than the header; put quotes around its text."
            )
        elif "".join(row).strip() and row != header:
            yield f"row {number}", _known(dict(zip(header, row, strict=False)))
