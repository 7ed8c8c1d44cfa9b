"""Insights, search, the tickets export and an erasure at 50,000 conversations, on SQLite and PostgreSQL."""

import argparse
import random
import tempfile
import time
import tracemalloc
from datetime import timedelta
from statistics import median

from sqlalchemy import insert

from benchmarks.data import DEMO, print_table
from stores.tables import Conversation, Customer, Message, Suggestion, Ticket, new_id, now
from stores.text import sentences
from tests.support.browser import Console
from tests.support.postgres import new_database, postgres_server
from tests.support.running import InThread

DAYS = 90
BATCH = 1000
ARTICLES = {path.stem: sentences(path.read_text()) for path in sorted((DEMO / "articles").glob("*.md"))}
READS = {
    "Insights, all 90 days": "/v1/reports/insights",
    "Insights page, 30 days": "/console/insights",
    "Latest conversations": "/v1/conversations",
    "Search, an order number": "/v1/conversations?q=%23A-4471",
    "Search, a common word": "/v1/conversations?q=order",
    "Search, a phrase": '/v1/conversations?q="business days after"',
    "Search, common words in an order never said": '/v1/conversations?q="order my about"',
    "Search and three filters": "/v1/conversations?q=refund&resolution=unresolved&rating=down&outcome=quoted",
    "One customer's conversations": "/v1/conversations?customer=customer-4471",
    "Search page with its count, a common word": "/console/conversations?q=order",
    "Search page with its count, escalated": "/console/conversations?resolution=escalated",
    "Search page with its count, edited drafts": "/console/conversations?draft=edited",
    "Customers page, searched": "/console/customers?q=447",
}


def rows_of(number):
    """A customer with one conversation of one to three exchanges. One in five ends with a ticket."""
    chance = random.Random(number)
    at, own = now() - timedelta(days=chance.uniform(0.1, DAYS)), {"customer_id": new_id()}
    conversation, ticket = {"conversation_id": new_id()} | own, new_id()
    exchanges = chance.randint(1, 3)
    yield Customer, {"id": own["customer_id"], "name": f"customer-{number}", "anonymous": False}
    yield Conversation, {"id": conversation["conversation_id"], "last_position": 2 * exchanges} | own
    for position in range(1, 2 * exchanges, 2):
        title, said = chance.choice(list(ARTICLES.items()))
        question, answer = (
            f"About my order #A-{number}. {chance.choice(said)}",
            " ".join(chance.sample(said, 3)),
        )
        outcome = chance.choice(["answered", "answered", "quoted", "abstained"])
        step = {"call": {"name": "search_knowledge_base"}, "ran": True, "answers": True, "evidence": said}
        reply = {
            "outcome": outcome,
            "rating": chance.choice(["up", "down", *[None] * 8]),
            "citations": [] if outcome == "abstained" else [{"title": title, "quote": answer}],
            "rounds": [[step]],
            "trace": {"check": said},
            "usage": {"prompt_tokens": 900, "completion_tokens": 60, "cost": 0.0004},
        }
        shared = conversation | {"created_at": at}
        yield Message, shared | {"position": position, "role": "user", "content": question}
        yield Message, shared | {"position": position + 1, "role": "assistant", "content": answer} | reply
    if number % 5 == 0:
        times = {"created_at": at, "first_reply_at": at + timedelta(minutes=chance.uniform(1, 90))}
        yield (
            Ticket,
            conversation | times | {"id": ticket, "reason": "Asked", "summary": answer, "status": "resolved"},
        )
        fate = chance.choice(["unchanged", "edited", "discarded"])
        yield (
            Suggestion,
            own | {"ticket_id": ticket, "position": 1, "text": answer, "citations": [], "fate": fate},
        )


def fill(database, conversations):
    for start in range(0, conversations, BATCH):
        alike = {}  # one statement for the rows of one shape
        for number in range(start, min(start + BATCH, conversations)):
            for table, row in rows_of(number):
                alike.setdefault((table, *row), []).append(row)
        with database.staff() as session:
            for (table, *_), rows in alike.items():
                session.execute(insert(table.__table__), rows)


def milliseconds(work):
    started = time.perf_counter()
    work()
    return round(1000 * (time.perf_counter() - started))


def measure(conversations, **stores):
    with tempfile.TemporaryDirectory() as home:
        front = InThread(home=home, services=["api"], **stores)
        desk, console = front.desk, Console.joined(front)
        fill(desk.database, conversations)
        figures = {"Reading them all, once after an upgrade": milliseconds(desk.digests.make_all)}
        front.http.cookies = console.http.cookies

        def download():
            with front.http.stream("GET", "/console/insights/tickets.csv") as response:
                return sum(map(len, response.raise_for_status().iter_bytes()))

        for name, path in READS.items():
            figures[name] = median(
                milliseconds(lambda path=path: front.http.get(path).raise_for_status()) for _ in range(5)
            )
        figures["Tickets export"] = milliseconds(download)
        tracemalloc.start()
        download()
        figures["Its peak memory, in KB"] = tracemalloc.get_traced_memory()[1] // 1024
        tracemalloc.stop()
        desk.database.scrub()
        desk.privacy.erase(desk.customers.find("customer-0"))
        figures["Clearing the database after an erasure"] = milliseconds(desk.database.scrub)
        front.stop()
        return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=50_000)
    conversations = parser.parse_args().conversations
    sqlite = measure(conversations)
    with postgres_server() as url:
        postgres = measure(conversations, database_url=new_database(url))
    print_table(["ms", "SQLite", "PostgreSQL"], [[name, sqlite[name], postgres[name]] for name in sqlite])


if __name__ == "__main__":
    main()
