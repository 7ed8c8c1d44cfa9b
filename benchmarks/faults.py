"""Faults under traffic, on loopback and in a seeded order. Afterwards nothing may be lost, doubled or shared."""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from benchmarks.data import print_table
from benchmarks.instant import instant_model, model_settings
from benchmarks.traffic import MARK, Customer
from tests.support.model import Say
from tests.support.postgres import NativePostgres, new_database
from tests.support.qdrant_front import QdrantFront
from tests.support.running import REFUNDS, InProcess

CUSTOMERS = 4
RECOVERY_SECONDS, LONGEST_FAULT_SECONDS = 180, 20
QUICK = {"model_timeout": 2, "learn_after_seconds": 1}


@contextmanager
def separate_services(folder, model):
    """The API, and each fault as what begins and what ends it."""

    def misbehaving(say):
        usual = model.otherwise
        return lambda: setattr(model, "otherwise", lambda _: say), lambda: setattr(model, "otherwise", usual)

    with ExitStack() as stack:
        postgres, qdrant = stack.enter_context(NativePostgres()), stack.enter_context(QdrantFront())
        settings = {
            "database_url": new_database(postgres.url),
            "qdrant_url": qdrant.url,
            **QUICK,
            **model_settings(model),
        }
        services = {
            name: InProcess(f"serve {name}", folder / f"{name}.log", home=folder, **settings)
            for name in ("api", "worker", "ingest")
        }
        faults = {}
        for name, service in services.items():
            stack.callback(service.stop)
            faults[f"{name} killed"] = service.kill, lambda service=service: service.start().ready()
        for service in services.values():
            service.ready()
        yield (
            services["api"],
            faults
            | {
                "PostgreSQL killed": (postgres.crash, postgres.start),
                "Qdrant unreachable": (qdrant.stop, qdrant.start),
                "model server stopped": (model.stop, model.start),
                "model hangs": misbehaving(Say(delay=600)),
                "model rate-limits": misbehaving(Say(status=429)),
                "model stops mid-stream": misbehaving(
                    Say("Refunds take 5 to 7 business days. The money", cut=True)
                ),
            },
        )


@contextmanager
def small_disk(folder, model):
    """`frontdesk up` on a file system of 64 MB, which only it has mounted."""
    (home := folder / "disk").mkdir()
    mount = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs -o size=64m disk "$0" && exec "$@"',
        home,
    ]
    server = InProcess("up", folder / "up.log", mount, home=home, **QUICK, **model_settings(model))
    filler = Path(f"/proc/{server.process.pid}/root{home}/filler")

    def fill():
        with suppress(OSError):
            filler.write_bytes(bytes(64 * 2**20))

    try:
        yield server.ready(), {"disk full": (fill, filler.unlink)}
    finally:
        server.stop()


def run(arrangement, folder, *, seed, rounds, seconds):
    """What went wrong, what was acknowledged, and what customers saw during each fault."""
    with instant_model() as model, arrangement(folder, model) as (api, faults):
        api.put("refunds.md", REFUNDS)
        customers = [Customer(api.url, number, seed) for number in range(CUSTOMERS)]
        for customer in customers:
            customer.start()
        seen = {name: Counter() for name in faults}
        for name in random.Random(seed).sample([*faults] * rounds, len(faults) * rounds):
            time.sleep(1)
            begin, end = faults[name]
            begin()
            seen[name] += watch(customers, seconds)
            end()
        for customer in customers:
            customer.done.set()
        for customer in customers:
            customer.join()
        deadline = time.monotonic() + RECOVERY_SECONDS
        while (wrong := audit(api, customers)) and time.monotonic() < deadline:
            time.sleep(2)
        if api.ask("How long do refunds take, then?", "afterwards").outcome != "answered":
            wrong.append("service did not resume")
        wrong += [prompt for prompt in model.prompts() if len(set(MARK.findall(prompt))) > 1]
    kinds = ("messages", "tickets", "memories", "documents")
    acknowledged = {kind: sum(len(getattr(customer, kind)) for customer in customers) for kind in kinds}
    return wrong + [problem for customer in customers for problem in customer.problems], acknowledged, seen


def watch(customers, seconds):
    """What customers get from now on. On a slow machine it goes on until one has begun and ended a request."""

    def so_far():
        return sum((customer.seen.copy() for customer in customers), Counter())

    before, deadline = so_far(), time.monotonic() + LONGEST_FAULT_SECONDS
    time.sleep(seconds)
    while (so_far() - before).total() <= len(customers) and time.monotonic() < deadline:
        time.sleep(0.1)
    return so_far() - before


def audit(api, customers):
    wrong = [problem for customer in customers for problem in customer.audit(api)]
    findings = [] if wrong else api.call("GET", "/v1/reports/doctor")["findings"]
    return wrong + [
        each for each in findings if each["check"] in ("index", "jobs") and each["status"] != "ok"
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5, help="that each fault lasts")
    options, problems = vars(parser.parse_args()), []
    for arrangement in (separate_services, small_disk):
        with tempfile.TemporaryDirectory() as folder:
            wrong, acknowledged, seen = run(arrangement, Path(folder), **options)
        print_table(
            ["Fault", "What requests got meanwhile"], [[name, dict(counts)] for name, counts in seen.items()]
        )
        print(
            f"Acknowledged: {acknowledged}. Lost, doubled, shared or unclear: {len(wrong)}.", *wrong, sep="\n"
        )
        problems += wrong
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
