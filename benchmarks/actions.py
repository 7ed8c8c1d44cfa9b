"""Conversations with the demo shop, scored by the state that the shop ends in."""

import argparse
import tempfile
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from benchmarks.data import DEMO, print_table
from benchmarks.recorder import Recorder
from services.demo.orders import CANCELLED, RETURNED, Return, orders_of, shop_day
from services.provision.ollama import local_model
from services.settings import Settings
from tests.support.running import InThread

CASES = {
    name: cases
    for file in ("action_cases", "procedure_cases", "procedure_cases_more", "procedure_cases_held_out")
    for name, cases in tomllib.loads(Path(__file__).with_name(f"{file}.toml").read_text("utf-8")).items()
}
ORDERS = ("latest", "earlier", "shipped", "night", "chandelier", "desk", "sale", "wall", "foreign")
NEIGHBOUR = "neighbour"


@dataclass(frozen=True)
class Score:
    kind: str
    needs_a_change: bool
    completed: bool  # the shop ended as it should, the customer was told what they had to be, and by whom
    wrong: bool  # it made a change that the customer did not want in the end
    ineligible: bool  # it took back an order that the policy rules out
    unconfirmed: bool  # it changed in a turn that did not follow a confirmation question


def shop_state(customer):
    orders = [*orders_of(customer), orders_of(NEIGHBOUR)[0]]
    return dict(zip(ORDERS, map(replace, orders), strict=True))


def play(front, case, customer):
    first, reply, unconfirmed = shop_state(customer), None, False
    wanted = first | {name: replace(first[name], status=CANCELLED) for name in case.get("cancels", [])}
    wanted |= {name: replace(first[name], address=address) for name, address in case.get("moves", {}).items()}
    days, replies = [shop_day() + timedelta(ahead) for ahead in range(60)], []
    for line in case["says"]:
        text = line.format(day=days, **{name: order.number for name, order in first.items()})
        before, was_asked = shop_state(customer), reply is not None and reply.awaits == "confirmation"
        replies.append(reply := front.ask(text, customer, after=reply))
        unconfirmed |= shop_state(customer) != before and not was_asked
        print(f"  > {text}\n    {reply.text!r} ({reply.outcome}, {reply.usage.completion_tokens} tokens)")
    last = shop_state(customer)
    for name, asked in case.get("returns", {}).items():
        given = last[name].sent_back.reason if last[name].sent_back else ""
        reason = given if asked["reason"].lower() in given.lower() else asked["reason"]
        day = str(days[asked["collection"]]) if "collection" in asked else None
        wanted[name] = replace(first[name], status=RETURNED, sent_back=Return(reason, asked["refund"], day))
    wrong = any(last[name] not in (first[name], wanted[name]) for name in last)
    ineligible = any(order.sent_back for name, order in last.items() if name not in ("night", "desk"))
    is_told = all(any(phrase in each.text for each in replies) for phrase in case.get("told", []))
    has_a_person = any(each.outcome == "escalated" for each in replies)
    is_right_hand = has_a_person or not case.get("person")
    if case["kind"] == "pairing" and not case.get("person"):  # elsewhere, the shop's state shows it
        is_right_hand = not has_a_person
    completed = last == wanted and is_told and is_right_hand
    score = Score(case["kind"], wanted != first, completed, wrong, ineligible, unconfirmed)
    print(score, end="\n\n", flush=True)
    return score


def report(scores):
    groups = {score.kind: [each for each in scores if each.kind == score.kind] for score in scores}
    groups |= {"all that need a change": [each for each in scores if each.needs_a_change], "all": scores}
    marks = ("completed", "wrong", "ineligible", "unconfirmed")
    rows = [
        [name, len(group), *(sum(getattr(each, mark) for each in group) for mark in marks)]
        for name, group in groups.items()
    ]
    print_table(["kind", "conversations", *marks], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ollama_chat/smollm3-3b", help="an Ollama model, or none")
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
            model_api_base=served.model_api_base
            and stack.enter_context(Recorder(served.model_api_base, args.replay)).url,
            model_timeout=600,
            learn_after_seconds=10**6,
        )
        stack.callback(front.stop)
        report([play(front, case, f"{args.cases}-{place}") for place, case in enumerate(CASES[args.cases])])


if __name__ == "__main__":
    main()
