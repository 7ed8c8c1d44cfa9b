"""Faults under traffic, on loopback and in a seeded order. Afterwards nothing may be lost, doubled or shared."""

import argparse
import logging
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from benchmarks.arrangements import separate_services, small_disk
from benchmarks.data import print_table
from benchmarks.errands import outside_world
from benchmarks.instant import instant_model
from benchmarks.traffic import MARK, PATIENCE_SECONDS, Customer
from tests.support.running import DOUBTFUL, REFUNDS, eventually

CUSTOMERS = 4  # beside those of the outside world
KINDS = {"messages", "tickets", "memories", "documents", "actions", "mails"}
SLOW_FAULT_SECONDS = 20


def run(arrangement, folder, *, seed, rounds, seconds):
    """What went wrong, what was acknowledged, and what customers saw during each fault."""
    with (
        instant_model() as model,
        outside_world(folder) as world,
        arrangement(folder, model, world) as (api, faults),
    ):
        api.put("refunds.md", REFUNDS)
        kinds = [Customer] * CUSTOMERS + world.kinds
        customers = [kind(api.url, number, seed) for number, kind in enumerate(kinds)]
        seen = {name: Counter() for name in faults}
        with traffic(customers):
            for name in random.Random(seed).sample([*faults] * rounds, len(faults) * rounds):
                time.sleep(1)
                seen[name] += suffer(faults[name], customers, seconds)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (wrong := audit(api, customers)) and time.monotonic() < deadline:
            time.sleep(2)
        wrong += [prompt for prompt in model.prompts() if len(set(MARK.findall(prompt))) > 1]
    return (
        wrong + [each for customer in customers for each in customer.problems],
        acknowledged(customers),
        seen,
    )


def acknowledged(customers):
    return sum((customer.acknowledged() for customer in customers), Counter())


@contextmanager
def traffic(customers):
    """It begins once there is something of every kind to lose."""
    for customer in customers:
        customer.start()
    try:
        eventually(lambda: acknowledged(customers).keys() >= KINDS, PATIENCE_SECONDS)
        yield
    finally:
        for customer in customers:
            customer.done.set()
    for customer in customers:
        customer.join()


def suffer(fault, customers, seconds):
    """What customers get meanwhile. On a slow machine it goes on until one has begun and ended a request."""

    def so_far():
        return sum((customer.seen.copy() for customer in customers), Counter())

    fault.begin()
    try:
        before, deadline = so_far(), time.monotonic() + SLOW_FAULT_SECONDS
        time.sleep(seconds)
        while (so_far() - before).total() <= len(customers) and time.monotonic() < deadline:
            time.sleep(0.1)
        eventually(lambda: fault.has_shown(so_far() - before), PATIENCE_SECONDS)
        return so_far() - before
    finally:
        fault.end()


def audit(api, customers):
    if wrong := [problem for customer in customers for problem in customer.audit(api)]:
        return wrong
    if api.ask(DOUBTFUL, "afterwards").outcome != "answered":
        return ["service did not resume"]
    findings = api.call("GET", "/v1/reports/doctor")["findings"]
    return [each for each in findings if each["check"] in ("index", "jobs") and each["status"] != "ok"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5, help="that each fault lasts")
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # aiosmtpd warns of itself at each sign-in
    options, problems = vars(parser.parse_args()), []
    for arrangement in (separate_services, small_disk):
        with tempfile.TemporaryDirectory() as folder:
            wrong, counts, seen = run(arrangement, Path(folder), **options)
        print_table(
            ["Fault", "What requests got meanwhile"], [[name, dict(got)] for name, got in seen.items()]
        )
        print(
            f"Acknowledged: {dict(counts)}. Lost, doubled, shared or unclear: {len(wrong)}.", *wrong, sep="\n"
        )
        problems += wrong
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
