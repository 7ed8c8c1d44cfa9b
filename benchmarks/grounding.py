"""The check's two errors: on whole drafts, and on sentences that are falsified on purpose."""

import asyncio
import random
import re
from collections import defaultdict
from dataclasses import replace
from statistics import mean

from agent.answer.judge import Case
from agent.events import Usage
from benchmarks.data import arguments, empty_desk, print_table, read_lines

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


async def checked(checker, draft, text=None):
    case = Case.of_passages(draft["question"], draft["passages"])
    earlier = [(each["role"], each["content"]) for each in draft.get("history", [])]
    return await checker.check(text or draft["draft"], replace(case, earlier=earlier), Usage(), in_full=True)


async def measure(checker, args):
    rows, stopped, chance, at_once = [], defaultdict(list), random.Random(0), asyncio.Semaphore(args.at_once)

    async def report_on(draft):
        async with at_once:
            return await checked(checker, draft)

    for name in args.sets.split(","):
        drafts = read_lines(args.data / name / "drafts.jsonl")[:: args.every]
        reports = list(zip(drafts, await asyncio.gather(*map(report_on, drafts)), strict=True))
        for faithful in (True, False):
            own = [report for draft, report in reports if draft["faithful"] == faithful]
            share = mean(verdict.passes for report in own for verdict in report.verdicts)
            kind = f"`{name}`, {'faithful' if faithful else 'not faithful'}"
            rows.append([kind, f"{sum(not report.faults for report in own)} of {len(own)}", f"{share:.0%}"])
        for draft, report in reports if not args.judge else []:
            passed = [
                each.sentence
                for each in report.verdicts
                if draft["faithful"] and each.standing == "supported"
            ]
            for kind, false in (
                each for text in passed for each in falsehoods(text, " ".join(draft["passages"]), chance)
            ):
                stopped[kind].append(bool((await checked(checker, draft, false)).faults))
    print_table(["Drafts", "Go out whole", "Their sentences"], rows)
    print_table(
        ["Falsified sentences", "Stopped"],
        [[kind, f"{sum(each)} of {len(each)}"] for kind, each in stopped.items()],
    )


def main():
    args = arguments(__doc__, judge="", sets=",".join(SETS), every=1, at_once=1)
    with empty_desk(check_model=args.judge or None, model_timeout=3600) as desk:
        asyncio.run(measure(desk.parts.checker(writes=False), args))


if __name__ == "__main__":
    main()
