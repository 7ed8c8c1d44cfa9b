"""What is remembered after the model-labelled conversations of memory_cases.toml, and the prompt tokens spent.

With --model, facts are also extracted by that model, however small, and stock Mem0's prompts are counted.
"""

import argparse
import asyncio
import math
import tomllib
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import litellm
from qdrant_client import QdrantClient

from agent.language.claims import read_claim
from benchmarks.data import empty_desk, print_table
from benchmarks.obvious import stock_mem0
from services.provision.ollama import local_model
from services.settings import Settings
from stores.errors import ModelUnavailable
from stores.tables import now

CASES = tomllib.loads(Path(__file__).with_name("memory_cases.toml").read_text())


def conversations(case):
    for said in case["said"]:
        yield [turn for text in said.split(" | ") for turn in (("user", text), ("assistant", "Understood."))]


async def learn(desk, name, case, tally):
    customer = desk.customers.find_or_add(name)
    for messages in conversations(case):
        conversation_id, _ = desk.archive.bring_in(customer, messages, now())
        try:
            await desk.learner.learn(customer, conversation_id)
        except ModelUnavailable:
            tally["failed"] += 1
        tally["conversations"] += 1
        tally["tokens"] += desk.transcripts.read(customer, conversation_id)[0].background_usage.get(
            "prompt_tokens", 0
        )
    return [memory.text for memory in desk.recall.ranked(customer, None, 100)]


def score(kind, case, held, tally):
    keep, said = case.get("keep", []), read_claim(" ".join(case["said"]))
    kept = sum(any(phrase.lower() in text.lower() for text in held) for phrase in keep)
    stale = sum(
        any(phrase in text and not text.startswith("Resolved") for phrase in case.get("stale", []))
        for text in held
    )
    # A name or a code that the customer never gave.
    invented = sum(
        bool(claim.codes - said.codes or claim.names - said.words) for claim in map(read_claim, held)
    )
    surplus = 0 if kind == "retracted" else max(len(held) - len(keep), 0)
    right = kept == len(keep) and not (stale or invented or surplus)
    tally.update(
        cases=1, wanted=len(keep), kept=kept, stale=stale, invented=invented, surplus=surplus, right=right
    )
    if not right:
        print(f"{kind}: {case['said']} left {held}", flush=True)


async def measure(desk):
    tally = Counter()
    for kind, cases in CASES.items():
        for number, case in enumerate(cases):
            score(kind, case, await learn(desk, f"{kind}-{number}", case, tally), tally)
    counts = [tally[name] for name in ("invented", "stale", "surplus", "failed")]
    kept, right = f"{tally['kept']} of {tally['wanted']}", f"{tally['right']} of {tally['cases']}"
    return [right, kept, *counts, round(tally["tokens"] / tally["conversations"])]


def stock_tokens(desk):
    """Its prompts are counted and not sent: each would take minutes on a CPU."""
    mem0, sizes = stock_mem0(QdrantClient(":memory:"), desk.index.embedder().embed_one), []
    mem0.llm = SimpleNamespace(
        generate_response=lambda messages, **_: sizes.append(litellm.token_counter(messages=messages)) or "{}"
    )
    every = [messages for cases in CASES.values() for case in cases for messages in conversations(case)]
    for number, messages in enumerate(every):
        mem0.add([{"role": role, "content": text} for role, text in messages], user_id=str(number))
    return round(sum(sizes) / len(every))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    model = parser.parse_args().model
    with empty_desk() as desk:
        rows = [["Own sentences, as with a small model or none", *asyncio.run(measure(desk))]]
    if model:
        with ExitStack() as stack:
            served = stack.enter_context(local_model(Settings(model=model)))
            desk = stack.enter_context(empty_desk(model=served.model, model_api_base=served.model_api_base))
            desk.models._size = math.inf, True
            rows.append([f"Extracted by {model}", *asyncio.run(measure(desk))])
            rows.append(["Stock Mem0", *[""] * 6, stock_tokens(desk)])
    print_table(
        [
            "Method",
            "Stores right",
            "Facts kept",
            "Invented",
            "Stale",
            "Surplus",
            "Failed jobs",
            "Prompt tokens per conversation",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
