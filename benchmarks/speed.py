"""A turn's own cost, through `frontdesk up` over HTTP, beside the obvious build. The two take turns."""

import shutil
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from benchmarks.data import arguments, print_table
from benchmarks.instant import instant_model, model_settings
from benchmarks.obvious import Obvious
from benchmarks.population import contents, populate, questions
from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder
from tests.support.running import InProcess

SIZES = [(2000, 200), (20_000, 200)]
CACHED = "What is a service ID?"


def prepared(args, folder, chunks, customers):
    home = (args.keep or folder) / f"{chunks}-{customers}"
    populate(args.data, home, chunks=chunks, customers=customers)
    return home


@contextmanager
def serving(home, model):
    """On a copy, so that every run starts from the same data."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(home, Path(scratch, "home"))
        settings = model_settings(model)
        server = InProcess("up", Path(scratch, "log"), home=copy, **settings)
        try:
            yield server.ready(600)
        finally:
            server.stop()


def say(server, text, user):
    body = {"messages": [{"role": "user", "content": text}], "user": user}
    return server.call("POST", "/v1/chat/completions", json=body)


def megabytes(server):
    return round(psutil.Process(server.process.pid).memory_info().rss / 2**20)


def timed(work, *inputs):
    time.sleep(0.05)  # lets the other side's threads stop spinning
    started = time.perf_counter()
    return work(*inputs), (time.perf_counter() - started) * 1000


def measure(home, asked):
    embedder, times = load_embedder(DEFAULT_EMBEDDING_MODEL), defaultdict(list)
    with instant_model() as model, serving(home, model) as server, tempfile.TemporaryDirectory() as folder:
        obvious = Obvious(folder, lambda text: embedder.embed([text])[0], f"{model.url}/v1")
        for collection, rows in contents(home).items():
            obvious.load(collection, rows)
        say(server, CACHED, "first")
        for number, text in enumerate(asked):
            user = f"customer-{number}"
            reply, ms = timed(say, server, text, user)
            calls = reply["frontdesk"]["tool_calls"]
            if {"search_knowledge_base", "search_customer_memory"} <= set(calls) and reply["usage"][
                "prompt_tokens"
            ]:
                times["full"].append(ms)
                times["obvious"].append(timed(obvious.ask, text, user)[1])
            reply, ms = timed(say, server, CACHED, f"customer-{100 + number}")
            assert reply["frontdesk"]["cache"] == "exact"
            times["cached"].append(ms)
            times["greeting"].append(timed(say, server, "Hello", user)[1])
        medians = [round(median(times[kind])) for kind in ("obvious", "full", "cached", "greeting")]
        return [len(times["full"]), *medians, megabytes(server)]


def main():
    args = arguments(__doc__, sizes=len(SIZES))
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            [*size, *measure(prepared(args, Path(folder), *size), questions(args.data))]
            for size in SIZES[: args.sizes]
        ]
    header = ["Obvious build, ms", "Full turn, ms", "Cached, ms", "Greeting, ms", "Resident MB"]
    print_table(["Chunks", "Customers", "Turns", *header], rows)


if __name__ == "__main__":
    main()
