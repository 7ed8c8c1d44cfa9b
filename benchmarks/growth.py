"""What ten times the work costs, in the server's processor time, and what an import does to live replies."""

import argparse
import random
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from benchmarks.data import print_table
from benchmarks.speed import timed
from tests.support.running import REFUNDS, InProcess

THINGS = [
    "lamp",
    "router",
    "printer",
    "invoice",
    "parcel",
    "camera",
    "charger",
    "speaker",
    "tablet",
    "kettle",
]
FAULTS = ["is broken", "shows an error", "arrived damaged", "has stopped working", "is missing a part"]
TRANSCRIPTS, MESSAGES = 150, 10  # in each


@contextmanager
def serving():
    with tempfile.TemporaryDirectory() as folder:
        server = InProcess("up", Path(folder, "log"), home=Path(folder, "home"), backend_rate="100000/minute")
        try:
            server.ready().put("refunds.md", REFUNDS)
            server.tell("My lamp is broken", "How long do refunds take?", user="first")
            yield server
        finally:
            server.stop()


def complaint(chance):
    return f"My {chance.choice(THINGS)} X{chance.randrange(10**5)} {chance.choice(FAULTS)}."


def bring_in(server, user, chance, *, wait):
    messages = [{"role": "user", "content": complaint(chance)} for _ in range(MESSAGES)]
    path = f"/v1/customers/{user}/conversations"
    server.call("POST", path, json={"messages": messages}, params={"wait": wait})


def importing(server, count):
    chance = random.Random(count)
    for _ in range(count // MESSAGES):
        bring_in(server, f"imported-{count}", chance, wait=True)


def talking(server, count):
    chance = random.Random(-count)
    texts = [complaint(chance) if n % 2 else f"How long does refund {n} take?" for n in range(count)]
    reply = None
    for text in texts:
        reply = server.ask(text, f"talker-{count}", after=reply)
        if reply.outcome == "escalated":  # or the agent would be silent from here on
            server.call("POST", f"{server.ticket_of(reply)}/resolve", json={})
    server.close(reply)


def processor_seconds(server, work, count):
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    work(server, count)
    return sum(process.cpu_times()[:2]) - before


def live_replies(server):
    """Milliseconds, before an import and until the worker has learned from all of it."""

    def ask():
        return timed(server.ask, f"How long does refund {time.time_ns()} take?", f"live-{time.time_ns()}")[1]

    before, during, chance = [ask() for _ in range(20)], [], random.Random(0)
    for number in range(TRANSCRIPTS):
        bring_in(server, f"old-{number}", chance, wait=False)
    while not server.memories(f"old-{TRANSCRIPTS - 1}"):
        during.append(ask())
    return [
        [name, len(each), round(median(each)), round(max(each))]
        for name, each in (("Idle", before), ("Importing", during))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100)
    size, rows = parser.parse_args().size, []
    with serving() as server:
        for name, work in (
            ("Imported messages of one customer", importing),
            ("Turns of one conversation", talking),
        ):
            few, many = (processor_seconds(server, work, count) for count in (size, 10 * size))
            rows.append([name, f"{few:.1f}", f"{many:.1f}", f"{many / few:.1f}"])
        print_table(["Processor seconds for", size, 10 * size, "Times as much"], rows)
        print_table(["Live replies", "Number", "Median ms", "Worst ms"], live_replies(server))


if __name__ == "__main__":
    main()
