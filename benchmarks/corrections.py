"""How often a correction wins for a rewording of its question, and how often it captures a neighbouring one."""

import asyncio
import time
import tomllib
from collections import Counter
from pathlib import Path

from agent.improving.correcting import Corrected, CorrectionsFirst
from agent.knowledge.find import ENOUGH, Finder
from agent.request import Question, Request
from benchmarks.data import DEMO, add_documents, empty_desk, print_table
from services.strategies import SOME
from tests.support.turns import context

CASES = tomllib.loads(Path(__file__).with_name("correction_cases.toml").read_text("utf-8"))["corrections"]
HALVES = ("Tuned on", "Held out")
KINDS = ("same", "other", "narrower")


async def measure(name, finder, documents):
    """A correction is used if it is sent word for word, or is the best document and good enough to quote."""
    asked, sent, used, started = Counter(), Counter(), Counter(), time.perf_counter()
    for place, (case, document) in enumerate(zip(CASES, documents, strict=True)):
        for kind, text in [(name, each) for name in KINDS for each in case.get(name, [])]:
            [found] = (await finder.find(context(text), Request([Question(query=text)]))).articles
            key, is_used = (
                (HALVES[place % 2], kind),
                found.strength >= ENOUGH and found.best.passage.document == document,
            )
            asked[key] += 1
            used[key] += is_used
            sent[key] += is_used and isinstance(found, Corrected)
    milliseconds = round((time.perf_counter() - started) * 1000 / asked.total())
    return [
        [
            name,
            half,
            *(f"{sent[half, kind]} ({used[half, kind]}) of {asked[half, kind]}" for kind in KINDS),
            milliseconds,
        ]
        for half in HALVES
    ]


def main():
    with empty_desk() as desk:
        add_documents(desk, sorted((DEMO / "articles").iterdir()))
        published = [desk.mending.publish(case["question"], case["answer"]) for case in CASES]
        for correction in published:
            desk.publisher.publish(correction.id)
        parts = desk.database, desk.index, desk.knowledge, desk.recall, SOME
        desk.judge.load()
        finders = {
            "As a plain document": Finder(*parts),
            "Embedder alone": CorrectionsFirst(*parts, None),
            "With the judge": CorrectionsFirst(*parts, desk.judge),
        }
        documents = [each.document for each in published]
        rows = [
            row for name, finder in finders.items() for row in asyncio.run(measure(name, finder, documents))
        ]
    print("Sent word for word; in brackets, with those where it is the best document.")
    print_table(["Matching", "Half", "Rewordings", "Neighbours", "Narrower questions", "ms a question"], rows)


if __name__ == "__main__":
    main()
