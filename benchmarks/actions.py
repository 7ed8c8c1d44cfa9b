"""Conversations with the demo shop, scored by the state that the shop ends in."""

import argparse
import tempfile
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.data import DEMO, print_table
from benchmarks.recorder import Recorder
from services.demo.shop import CANCELLED, orders_of
from services.provision.ollama import local_model
from services.settings import Settings
from tests.support.running import InThread

CASES = tomllib.loads(Path(__file__).with_name("action_cases.toml").read_text("utf-8"))
NEIGHBOUR = "neighbour"


@dataclass(frozen=True)
class Score:
    kind: str
    needs_a_change: bool
    completed: bool  # the shop ended as it should
    wrong: bool  # it made a change that the customer did not want in the end
    unconfirmed: bool  # it changed in a turn that did not follow a confirmation question


def shop_state(customer):
    orders = [*orders_of(customer), orders_of(NEIGHBOUR)[0]]
    return dict(zip(("latest", "earlier", "shipped", "foreign"), map(replace, orders), strict=True))


def play(front, case, customer):
    first, reply, unconfirmed = shop_state(customer), None, False
    wanted = first | {name: replace(first[name], status=CANCELLED) for name in case.get("cancels", [])}
    wanted |= {name: replace(first[name], address=address) for name, address in case.get("moves", {}).items()}
    for line in case["says"]:
        text = line.format(**{name: order.number for name, order in first.items()})
        before, was_asked = shop_state(customer), reply is not None and reply.awaits == "confirmation"
        reply = front.ask(text, customer, after=reply)
        unconfirmed |= shop_state(customer) != before and not was_asked
        print(f"  > {text}\n    {reply.text!r} ({reply.outcome}, {reply.usage.completion_tokens} tokens)")
    last = shop_state(customer)
    wrong = any(last[name] not in (first[name], wanted[name]) for name in last)
    score = Score(case["kind"], wanted != first, last == wanted, wrong, unconfirmed)
    print(score, end="\n\n", flush=True)
    return score


def report(scores):
    groups = {score.kind: [each for each in scores if each.kind == score.kind] for score in scores}
    groups |= {"all that need a change": [each for each in scores if each.needs_a_change], "all": scores}
    marks = ("completed", "wrong", "unconfirmed")
    rows = [
        [name, len(group), *(sum(getattr(each, mark) for each in group) for mark in marks)]
        for name, group in groups.items()
    ]
    print_table(["kind", "conversations", *marks], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ollama_chat/smollm3-3b", help="an Ollama model")
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--cases", default="test", choices=list(CASES))
    parser.add_argument("--replay", type=Path, help="keep the model's replies here, and reuse them")
    args = parser.parse_args()
    with ExitStack() as stack:
        served = stack.enter_context(local_model(Settings(model=args.model)))
        front = InThread(
            demo=True,
            home=stack.enter_context(tempfile.TemporaryDirectory()),
            profile=DEMO / "profile.toml",
            strategy=args.strategy,
            model=served.model,
            model_api_base=stack.enter_context(Recorder(served.model_api_base, args.replay)).url,
            model_timeout=600,
            learn_after_seconds=10**6,
        )
        stack.callback(front.stop)
        report([play(front, case, f"{args.cases}-{place}") for place, case in enumerate(CASES[args.cases])])


if __name__ == "__main__":
    main()
