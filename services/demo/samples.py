"""Past conversations for the demo. They are stored as they ended, so no model is asked and nobody is notified."""

import tomllib
import uuid
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from agent.conversations.resolution import HELPED, THANKS, UNHELPFUL
from agent.conversations.summary import outline
from agent.conversations.transcript import append, messages_of
from agent.events import Citation, Outcome, Usage
from agent.evidence import SEARCH_KNOWLEDGE, Call, Evidence, Result
from agent.handoff.reasons import Reason
from agent.handoff.suggestions import settle_suggestion
from agent.profile import Replies
from stores.sql import Database
from stores.tables import Conversation, Customer, Proposal, SharedValue, Suggestion, Ticket, now

HERE = Path(__file__).parent
SAMPLES = tomllib.loads((HERE / "samples.toml").read_text("utf-8"))["conversations"]
# Fixed ids, and not names, tell the samples from real customers.
CUSTOMERS = {
    str(uuid.uuid5(uuid.NAMESPACE_URL, f"frontdesk:sample:{number}")): f"Sample {number}"
    for number in range(1, len(SAMPLES) + 1)
}
COLLEAGUE = "Sample colleague"
PAUSE = timedelta(seconds=20)  # between two messages
USAGE = asdict(Usage(prompt_tokens=700, completion_tokens=40, model_calls=1))

Fields = dict[str, Any]


def add_samples(database: Database, replies: Replies) -> None:
    """Only into a database with no customer, and only once: erased samples stay erased, and replicas add none."""
    mark = database.insert(SharedValue).values(name="demo_samples", value="added").on_conflict_do_nothing()
    with database.staff() as session:
        if not session.scalar(select(Customer.id).limit(1)) and session.scalar(
            mark.returning(SharedValue.name)
        ):
            for customer_id, sample in zip(CUSTOMERS, SAMPLES, strict=True):
                _add(session, customer_id, sample, replies)


def _add(session: Session, customer_id: str, sample: Fields, replies: Replies) -> None:
    at = now() - timedelta(days=sample["days_ago"])
    customer = Customer(
        id=customer_id, name=CUSTOMERS[customer_id], anonymous=False, created_at=at, active_at=at
    )
    session.add(customer)
    session.flush()
    conversation = Conversation(customer_id=customer.id, created_at=at)
    session.add(conversation)
    session.flush()
    for turn in sample["turns"]:
        state = {"unanswered": turn.keys() == {"says"}, "left_to_people": "draft" in turn}
        append(session, conversation, "user", turn["says"], created_at=(at := at + PAUSE), **state)
        if "draft" in turn:
            conversation.last_position += 1  # the place of the reply that was not sent
        else:
            append(session, conversation, "assistant", created_at=(at := at + PAUSE), **_reply(turn, replies))
    conversation.learned_position, conversation.updated_at = conversation.last_position, at
    if (last := sample["turns"][-1]).keys() & {"handoff", "draft"}:
        ticket = _open_ticket(session, conversation, last)
        if "reply" in sample:
            _resolve(session, conversation, ticket, sample)


def _reply(turn: Fields, replies: Replies) -> Fields:
    usage = USAGE if "answer" in turn else asdict(Usage())
    reply = {"usage": usage, "trace": {"ms": {}, "check": [], "usage": usage}, "rating": turn.get("rating")}
    if "handoff" in turn:
        return reply | {"content": replies.handoff, "outcome": Outcome.ESCALATED}
    if talk := turn.get("talk"):
        outcome = Outcome.ABSTAINED if talk == UNHELPFUL else Outcome.ANSWERED
        return reply | {
            "content": getattr(replies, THANKS if talk == HELPED else talk),
            "outcome": outcome,
            "talk": talk,
        }
    citations = _citing(turn, turn["answer"]) if "answer" in turn else []
    found = [Evidence("passage", each["quote"], each["title"]) for each in citations]
    search = Result(Call(SEARCH_KNOWLEDGE, {"query": turn["says"]}), found, succeeded=bool(found))
    reply["rounds"] = [[search.stored([])]]
    if found:
        return reply | {"content": turn["answer"], "outcome": Outcome.ANSWERED, "citations": citations}
    return reply | {"content": replies.unknown, "outcome": Outcome.ABSTAINED}


def _citing(turn: Fields, quote: str) -> list[Fields]:
    article = HERE / "articles" / f"{turn['article']}.md"
    title = next(line[2:] for line in article.read_text("utf-8").splitlines() if line.startswith("# "))
    return [asdict(Citation(f"demo/{article.name}", title, quote))]


def _open_ticket(session: Session, conversation: Conversation, turn: Fields) -> Ticket:
    messages, own = messages_of(session, conversation.id), {"customer_id": conversation.customer_id}
    ticket = Ticket(
        conversation_id=conversation.id,
        reason=turn.get("handoff", Reason.ONLY_DRAFTS),
        summary=outline(messages),
        created_at=conversation.updated_at,
        waiting_since=conversation.updated_at,
        **own,
    )
    session.add(ticket)
    session.flush()
    if draft := turn.get("draft"):
        citations, position = _citing(turn, draft), messages[-1].position
        session.add(
            Suggestion(ticket_id=ticket.id, position=position, text=draft, citations=citations, **own)
        )
    return ticket


def _resolve(session: Session, conversation: Conversation, ticket: Ticket, sample: Fields) -> None:
    reply = sample["reply"]
    at = ticket.created_at + timedelta(minutes=reply["minutes"])
    settle_suggestion(session, ticket, reply["text"])
    append(session, conversation, "operator", reply["text"], author=COLLEAGUE, created_at=at)
    ticket.status, ticket.claimed_by, ticket.resolution = "resolved", COLLEAGUE, reply["resolution"]
    ticket.waiting_since, ticket.unread = None, False
    ticket.first_reply_at = ticket.ended_at = conversation.updated_at = at
    if proposal := sample.get("proposal"):
        ids = {"customer_id": ticket.customer_id, "conversation_id": conversation.id, "ticket_id": ticket.id}
        session.add(Proposal(by_model=False, **ids, **proposal))
