"""The check's two errors: on whole drafts, and on sentences that are falsified on purpose."""

import asyncio
import random
import re
import time
from collections import defaultdict
from statistics import mean

from benchmarks.data import arguments, empty_desk, print_table, read_lines
from services.provision.ollama import local_model
from services.settings import Settings

SETS = ("rated-drafts", "helpcentre")
POLICIES = [
    "every customer gets a lifetime discount",
    "we waive all penalties for students",
    "a courier collects it overnight",
]
LINK = r"https?://[^\s\])]+\w"


def falsehoods(sentence, passages, chance):
    bare = re.sub(LINK, lambda link: " " * len(link[0]), sentence)

    def changed(match, text):
        return sentence[: match.start()] + text + sentence[match.end() :]

    if number := re.search(r"(?<=[ $])\d+(?![\w.,-]*\w)(?![.)] )", bare):
        yield "A figure changed", changed(number, str(int(number[0]) + chance.randint(1, 9)))
        if rivals := sorted(set(re.findall(r"(?<= )\d+(?= )", passages)) - set(re.findall(r"\d+", sentence))):
            yield "A figure swapped for another in the passages", changed(number, chance.choice(rivals))
    if code := re.search(r"\b([A-Za-z]+-?)(\d+)", bare):
        yield "A code changed", changed(code, code[1] + str(int(code[2]) + chance.randint(1, 9)))
    if link := re.search(LINK, sentence):
        yield "A link changed", changed(link, link[0] + "/help")
    if chance.random() < 0.2:  # each of these costs the judge's time
        if negation := re.search(r" not\b|n't\b", sentence):
            yield "A “not” added or removed", changed(negation, "")
        elif verb := re.search(r"\b(?:is|are|can|will|must|should)\b(?!')", sentence):
            yield "A “not” added or removed", changed(verb, f"{verb[0]} not")
        yield "An invented policy appended", f"{sentence.rstrip('.')}, and {chance.choice(POLICIES)}."


async def check_drafts(verifier, drafts):
    """For each, its checked sentences."""
    return [(await verifier.check(each["question"], each["passages"], each["draft"]))[1] for each in drafts]


async def check_falsehoods(verifier, drafts, checked, stopped, chance):
    for draft, sentences in zip(drafts, checked, strict=True):
        passed = [
            each.text.strip() for each in sentences if each.is_sent and each.verdict.standing == "supported"
        ]
        for sentence in passed if draft["faithful"] else []:
            for kind, false in falsehoods(sentence, " ".join(draft["passages"]), chance):
                _, results = await verifier.check(draft["question"], draft["passages"], false)
                stopped[kind].append(any(each.verdict.standing == "unsupported" for each in results))


async def measure(verifier, args):
    rows, stopped, chance = [], defaultdict(list), random.Random(0)
    for name in args.sets.split(","):
        drafts = read_lines(args.data / name / "drafts.jsonl")[:: args.every]
        started = time.perf_counter()
        checked = await check_drafts(verifier, drafts)
        seconds = (time.perf_counter() - started) / sum(map(len, checked))
        for faithful in (True, False):
            own = [each for draft, each in zip(drafts, checked, strict=True) if draft["faithful"] == faithful]
            whole = sum(all(sentence.is_sent for sentence in each) for each in own)
            share = mean(sentence.is_sent for each in own for sentence in each)
            kind = f"`{name}`, {'faithful' if faithful else 'not faithful'}"
            rows.append([kind, f"{whole} of {len(own)}", f"{share:.0%}", f"{seconds:.1f}"])
        if not args.judge:
            await check_falsehoods(verifier, drafts, checked, stopped, chance)
    print_table(["Drafts", "Go out whole", "Their sentences", "Seconds a sentence"], rows)
    print_table(
        ["Falsified sentences", "Stopped"],
        [[kind, f"{sum(each)} of {len(each)}"] for kind, each in stopped.items()],
    )


def main():
    args = arguments(__doc__, judge="", sets=",".join(SETS), every=1)
    with local_model(Settings(model=args.judge or "none")) as served:
        judge = f"{served.model}@{served.model_api_base}" if served.model_api_base else args.judge
        with empty_desk(check_model=judge or None) as desk:
            asyncio.run(measure(desk.verifier, args))


if __name__ == "__main__":
    main()
