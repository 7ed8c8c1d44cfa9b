"""How often a correction wins for a rewording of its question, and how often it captures a neighbouring one."""

import tomllib
from collections import Counter
from pathlib import Path

from agent.knowledge.asks import Ask
from agent.knowledge.search import NEAR
from benchmarks.data import DEMO, add_documents, empty_desk, print_table

CASES = tomllib.loads(Path(__file__).with_name("correction_cases.toml").read_text("utf-8"))["corrections"]
HALVES = ("Tuned on", "Held out")
KINDS = ("same", "other", "narrower")


def measure(name, find, documents):
    asked, sent, first = Counter(), Counter(), Counter()
    for place, (case, document) in enumerate(zip(CASES, documents, strict=True)):
        for kind, text in [(name, each) for name in KINDS for each in case.get(name, [])]:
            key, best = (HALVES[place % 2], kind), find(Ask(text))[0]
            asked[key] += 1
            first[key] += best.document == document and best.score >= NEAR
            sent[key] += best.document == document and best.score == 1
    return [
        [name, half, *(f"{sent[half, kind]} ({first[half, kind]}) of {asked[half, kind]}" for kind in KINDS)]
        for half in HALVES
    ]


def main():
    with empty_desk() as desk:
        add_documents(desk, sorted((DEMO / "articles").iterdir()))
        published = [desk.mending.publish(case["question"], case["answer"]) for case in CASES]
        for correction in published:
            desk.publisher.publish(correction.id)
        documents = [each.document for each in published]
        ways = {"As a correction": desk.knowledge.find, "As a plain document": desk.knowledge.places}
        rows = [row for name, find in ways.items() for row in measure(name, find, documents)]
    print("Sent word for word; in brackets, with those where it is the first result, and worth offering.")
    print_table(["Matching", "Half", "Rewordings", "Neighbours", "Narrower questions"], rows)


if __name__ == "__main__":
    main()
