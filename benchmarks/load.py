"""Many streams on a slow model, memory over many turns, and one API replica beside two on PostgreSQL."""

import json
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from subprocess import PIPE, Popen

import httpx
import psutil

from benchmarks.data import arguments, print_table
from benchmarks.instant import instant_model, model_settings
from benchmarks.population import populate, questions
from benchmarks.speed import SIZES, megabytes, prepared, say, serving
from tests.support.postgres import NativePostgres, new_database
from tests.support.qdrant_front import QdrantFront
from tests.support.running import API_KEY, InProcess, bearer

STREAMS, MODEL_SECONDS = 200, 30
CLIENTS, REPLICA_TURNS = 8, 300


def varied(asked, count, start=0):
    """No two are alike, so that no cache answers them."""
    return [
        (f"{text} (case {n})", f"customer-{n % 200}")
        for n, text in enumerate(islice(cycle(asked), count), start)
    ]


def streams(home, asked):
    def stream(text, user):
        body = {"messages": [{"role": "user", "content": text}], "user": user, "stream": True}
        last = json.loads(client.post("/v1/chat/completions", json=body).text.split("data: ")[-2])
        return last["frontdesk"]["outcome"] if "frontdesk" in last else "error"

    with (
        instant_model(MODEL_SECONDS) as model,
        serving(home, model) as server,
        ThreadPoolExecutor(STREAMS) as pool,
    ):
        client = httpx.Client(
            base_url=server.url, headers=bearer(API_KEY), timeout=300, limits=httpx.Limits()
        )
        line = [sys.executable, "-m", "benchmarks.probes", server.url]
        with Popen(line, stdin=PIPE, stdout=PIPE) as probing:
            probing.stdout.readline()
            outcomes = dict(Counter(pool.map(stream, *zip(*varied(asked, STREAMS), strict=True))))
            waits = json.loads(probing.communicate()[0])
        probes = [f"{median(times):.0f} / {max(times):.0f}" for times in waits.values()]
        print_table(
            ["Streams", "Outcomes", *(f"{path}, median / worst ms" for path in waits), "Resident MB"],
            [[STREAMS, outcomes, *probes, megabytes(server)]],
        )


def soak(home, asked, turns):
    rows = []
    with instant_model() as model, serving(home, model) as server:
        for number, turn in enumerate(varied(asked, turns), 1):
            say(server, *turn)
            model.requests.clear()
            if number % (turns // 10) == 0:
                rows.append((number, megabytes(server)))
    print_table(
        ["Turns", *(str(number) for number, _ in rows)], [["Resident MB", *(size for _, size in rows)]]
    )


def replicas(args, folder, asked):
    with ExitStack() as stack:
        model, postgres, qdrant = map(stack.enter_context, (instant_model(), NativePostgres(), QdrantFront()))
        stores = {"database_url": new_database(postgres.url), "qdrant_url": qdrant.url}
        populate(args.data, folder, chunks=200, customers=200, **stores)
        apis = [
            InProcess("serve api", folder / "log", home=folder, **stores, **model_settings(model))
            for _ in range(2)
        ]
        for api in apis:
            stack.callback(api.stop)
        for api in apis:
            say(api.ready(), asked[0], "first")

        def processor_seconds():
            return sum(sum(psutil.Process(api.process.pid).cpu_times()[:2]) for api in apis)

        rows = []
        for place, count in enumerate((1, 2, 1, 2)):
            texts, users = zip(*varied(asked, REPLICA_TURNS, place * REPLICA_TURNS), strict=True)
            started, used = time.perf_counter(), processor_seconds()
            with ThreadPoolExecutor(CLIENTS) as pool:
                list(pool.map(say, cycle(apis[:count]), texts, users))
            rate = REPLICA_TURNS / (time.perf_counter() - started)
            rows.append([count, f"{rate:.1f}", round((processor_seconds() - used) / REPLICA_TURNS * 1000)])
        print_table(["API replicas", "Turns per second", "API processor ms per turn"], rows)


def main():
    args = arguments(__doc__, turns=5000)
    with tempfile.TemporaryDirectory() as folder:
        home, asked = prepared(args, Path(folder), *SIZES[0]), questions(args.data)
        streams(home, asked)
        replicas(args, Path(folder), asked)
        soak(home, asked, args.turns)


if __name__ == "__main__":
    main()
