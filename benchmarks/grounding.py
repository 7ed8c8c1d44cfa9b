"""The check's two errors on reference answers, and how well weak evidence is recognised.

A reference sentence counts as faithful. Its evidence is the three passages of its right documents that share
the most words with the whole answer. Each kind of falsehood is made from the sentences that passed.
"""

import random
import re
from collections import Counter, defaultdict
from statistics import mean

from sqlalchemy import select

from agent.evidence import Evidence
from agent.grounding.check import Checker, Standing
from agent.knowledge.search import ENOUGH, confidence
from benchmarks.data import CORPORA, arguments, corpus_desk, history, print_table, read_lines
from stores.scoring import bm25
from stores.tables import Chunk, Document
from stores.text import sentences, terms

POLICIES = [
    "every customer gets a lifetime discount",
    "we waive all penalties for students",
    "a courier collects it overnight",
]
LINK = r"https?://[^\s\])]+\w"


def falsehoods(sentence, passages, others, chance):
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
    if negation := re.search(r" not\b|n't\b", sentence):
        yield "A “not” removed", changed(negation, "")
    elif verb := re.search(r"\b(?:is|are|can|will|must|should)\b", sentence):
        yield "A “not” added", changed(verb, f"{verb[0]} not")
    yield "An invented policy appended", f"{sentence.rstrip('.')}, and {chance.choice(POLICIES)}."
    yield "A sentence of another answer", chance.choice(others)


def evidence_for(desk, question):
    with desk.database.no_customer() as session:
        chunks = {
            c.id: c
            for c in session.scalars(
                select(Chunk).join(Document).where(Document.name.in_(question["gold_docs"]))
            )
        }
    scores = Counter(
        bm25(set(terms(question["answer"])), {id_: terms(chunk.text) for id_, chunk in chunks.items()})
    )
    best = [chunks[id_] for id_, _ in scores.most_common(3)]
    return [Evidence("passage", chunk.text, f"{chunk.title} {chunk.section}") for chunk in best]


def check_answers(desk, questions, tally, chance):
    answered = [question for question in questions if question["label"] == "ANSWERABLE"]
    for question in answered:
        evidence = evidence_for(desk, question)
        checker = Checker(desk.index.embedder(), question["question"], evidence)
        unrelated = [other for other in answered if not set(other["gold_docs"]) & set(question["gold_docs"])]
        others = [
            each
            for each in sentences(" ".join(o["answer"] for o in chance.sample(unrelated, 5)))
            if len(terms(each)) > 4
        ]
        for sentence in sentences(question["answer"]):
            verdict = checker.check(sentence)
            tally["Faithful sentences"].append(verdict.standing != Standing.UNSUPPORTED)
            if verdict.standing == Standing.SUPPORTED:
                for kind, false in falsehoods(
                    sentence, " ".join(item.text for item in evidence), others, chance
                ):
                    tally[kind].append(
                        checker.check(false).standing in (Standing.SUPPORTED, Standing.HARMLESS)
                    )


def judge_evidence(desk, questions, scores):
    for question in questions:
        if question["label"] in ("ANSWERABLE", "UNANSWERABLE"):
            passages = desk.knowledge.search(question["question"], history(question))
            scores["Top passage's cosine", question["answerable"]].append(passages[0].similarity)
            scores["Frontdesk", question["answerable"]].append(confidence(question["question"], passages))


def abstention_rows(scores):
    """The baseline's threshold is set to answer as many answerable questions as Frontdesk does."""
    kept = sum(score >= ENOUGH for score in scores["Frontdesk", True])
    for name in ("Top passage's cosine", "Frontdesk"):
        can, cannot = scores[name, True], scores[name, False]
        threshold = sorted(can, reverse=True)[kept - 1]
        separation = mean(a > b for a in can for b in cannot)
        yield [
            name,
            separation,
            f"{kept} of {len(can)}",
            f"{sum(score < threshold for score in cannot)} of {len(cannot)}",
        ]


def main():
    args, tally, scores, chance = arguments(__doc__), defaultdict(list), defaultdict(list), random.Random(0)
    for corpus in CORPORA:
        questions = read_lines(args.data / corpus / "questions.jsonl")
        with corpus_desk(args, corpus) as desk:
            check_answers(desk, questions, tally, chance)
            judge_evidence(desk, questions, scores)
    print_table(
        ["Sentences", "Count", "Passed"],
        [[kind, len(each), float(mean(each))] for kind, each in tally.items()],
    )
    print_table(
        ["Evidence judged by", "AUC", "Answerable, answered", "Unanswerable, abstained"],
        list(abstention_rows(scores)),
    )


if __name__ == "__main__":
    main()
