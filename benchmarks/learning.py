"""What is remembered after model-labelled conversations, and the prompt tokens spent.

With --model, that model reads and compares where the classifier is in doubt. With --banking, the lasting facts
that are taken from banking77's questions are counted: few of those state one.
"""

import argparse
import asyncio
import tomllib
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from agent.memory.kinds import Fact
from benchmarks.data import empty_desk, print_table, read_lines
from benchmarks.recorder import Recorder
from services.provision.ollama import local_model
from services.settings import Settings
from stores.errors import ModelUnavailable
from stores.tables import now


async def learn(desk, name, case, tally):
    customer = desk.customers.find_or_add(name)
    for text in case.get("known", []):
        desk.memories.add(customer, Fact(text, "user", "plan", "staff"))
    for said in case["said"]:
        messages = [("user", text) for text in said.split(" | ")]
        conversation_id, _ = desk.archive.bring_in(customer, messages, now())
        try:
            await desk.learner.learn(customer, conversation_id)
        except ModelUnavailable:
            tally["failed"] += 1
        usage = desk.transcripts.read(customer, conversation_id)[0].background_usage
        tally.update(conversations=1, calls=usage.get("model_calls", 0), tokens=usage.get("prompt_tokens", 0))
    return desk.recall.ranked(customer)


def score(kind, case, memories, tally):
    keep, held = case.get("keep", []), [memory.text for memory in memories]
    kept = sum(any(phrase.lower() in text.lower() for text in held) for phrase in keep)
    stale = sum(
        any(phrase in text and not text.startswith("Resolved") for phrase in case.get("stale", []))
        for text in held
    )
    invented = sum(memory.quote not in " ".join(case["said"]) for memory in memories)
    surplus = 0 if kind == "retracted" else max(len(held) - len(keep), 0)
    right = kept == len(keep) and not (stale or invented or surplus)
    tally.update(
        cases=1, wanted=len(keep), kept=kept, stale=stale, invented=invented, surplus=surplus, right=right
    )
    if not right:
        print(f"{kind}: {case['said']} left {held}", flush=True)


async def measure(desk, path):
    tally = Counter()
    for kind, cases in tomllib.loads(path.read_text()).items():
        for number, case in enumerate(cases):
            score(kind, case, await learn(desk, f"{path.stem}-{kind}-{number}", case, tally), tally)
    counts = [tally[name] for name in ("invented", "stale", "surplus", "failed", "calls")]
    kept, right = f"{tally['kept']} of {tally['wanted']}", f"{tally['right']} of {tally['cases']}"
    return [path.stem, right, kept, *counts, round(tally["tokens"] / tally["conversations"])]


async def count_strays(desk, messages):
    strays = 0
    for number, message in enumerate(messages):
        for memory in await learn(desk, f"banking-{number}", {"said": [message["text"]]}, Counter()):
            if memory.kind != "project":
                print(f"stray {memory.topic}: {memory.text}", flush=True)
                strays += 1
    print(f"{strays} stray facts from {len(messages)} messages\n")


async def report(desk, args):
    rows = [await measure(desk, path) for path in args.cases]
    header = ["Stores right", "Facts kept", "Invented", "Stale", "Surplus", "Failed jobs", "Model calls"]
    print_table(["Cases", *header, "Prompt tokens per conversation"], rows)
    if args.banking:
        await count_strays(desk, read_lines(args.banking)[:: args.every])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="*", help="such as benchmarks/memory_cases_held_out.toml")
    parser.add_argument("--model", default="none")
    parser.add_argument("--replies", type=Path, help="keep the model's replies here, and reuse them")
    parser.add_argument("--banking", type=Path, help="banking77's messages.jsonl")
    parser.add_argument("--every", type=int, default=1, help="take only every nth of those messages")
    args = parser.parse_args()
    with ExitStack() as stack:
        settings = {}
        if args.model != "none":
            served = stack.enter_context(local_model(Settings(model=args.model)))
            recorder = stack.enter_context(Recorder(served.model_api_base, args.replies))
            settings = {"model": served.model, "model_api_base": recorder.url, "model_timeout": 600}
        asyncio.run(report(stack.enter_context(empty_desk(**settings)), args))


if __name__ == "__main__":
    main()
