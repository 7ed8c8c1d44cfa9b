"""Fits the weights of the search's score, and shows how they do on sets that they were not fitted on."""

import random
from dataclasses import dataclass, replace

import numpy as np

from agent.knowledge.asks import asks_of
from agent.knowledge.candidates import by_place, hits_for
from agent.knowledge.signals import WEIGHTS_FILE, chances, signals_of
from benchmarks.data import (
    CORPORA,
    HELP_CENTRES,
    add_documents,
    arguments,
    corpus_desk,
    empty_desk,
    history,
    is_english,
    messages_of,
    pages_of,
    print_table,
)
from benchmarks.relevance import answering

HELP_CENTRE_WEIGHT = 3  # they are few, and the kind of input that matters
SMALL_LIBRARIES = (
    1,
    1,
    2,
    3,
    5,
    8,
    12,
    20,
)  # in pages; a new installation has few, and its score must hold too
RIDGE = 0.05


@dataclass(frozen=True)
class Case:
    set: str
    kind: str  # of weights: meaning, or words_alone
    signals: list
    answers: list
    is_small: bool = False


def cases(desk, name, messages, *, is_small=False):
    vocabulary = desk.knowledge.vocabulary(desk.index.state())
    for message in messages:
        if len(asks := asks_of(message["question"], history(message))) > 1:
            continue  # its labels do not say which phrase answers which question
        query, hits = desk.knowledge.hits(asks[0])
        bare = replace(query, vector=None, subject=None)
        bare_hits, _ = hits_for(desk.database, desk.index.live().knowledge, bare, 0)
        for kind, own_query, own in (("meaning", query, hits), ("words_alone", bare, bare_hits)):
            if places := [(each[0].document, each[0].place_text) for each in by_place(own)]:
                signals = signals_of(desk.index.embedder(), vocabulary, own_query, own)
                yield Case(name, kind, signals, answering(message, places), is_small)


def small_library_cases(args, name, messages):
    chance, folder = random.Random(0), args.data / name / "docs"
    asked_about = [page for page in pages_of(args.data, name) if is_asked_about(page, folder, messages)]
    for size in SMALL_LIBRARIES:
        pages = chance.sample(asked_about, size)
        own = [each for each in messages if any(is_asked_about(page, folder, [each]) for page in pages)]
        others = chance.sample([each for each in messages if each not in own], max(len(own) // 2, 3))
        with empty_desk() as desk:
            add_documents(desk, pages, folder)
            yield from cases(desk, name, [*own, *others], is_small=True)


def is_asked_about(page, folder, messages):
    return any(str(page.relative_to(folder)) in each["gold_docs"] for each in messages)


def all_cases(args):
    for name in (*HELP_CENTRES, *CORPORA):
        messages = [
            each
            for each in messages_of(args.data, name)
            if each["part"] == name
            and is_english(each)
            and each["label"] in ("ANSWERABLE", "PARTIAL", "UNANSWERABLE")
        ]
        with corpus_desk(args, name) as desk:
            yield from cases(desk, name, messages)
        if name in HELP_CENTRES:
            yield from small_library_cases(args, name, messages)


def fitted(among, names=None):
    """A softmax over a case's places and "none of them", by Newton's method in short steps."""
    names = names or list(among[0].signals[0])
    most = max(len(case.signals) for case in among) + 1
    signals = np.zeros((len(among), most, len(names)))
    exists, is_right = np.zeros((2, len(among), most), bool)
    for row, case in enumerate(among):
        count = len(case.signals)
        signals[row, :count] = [[each[name] for name in names] for each in case.signals]
        exists[row, : count + 1], is_right[row, : count + 1] = True, [*case.answers, not any(case.answers)]
    counts = np.array([HELP_CENTRE_WEIGHT if c.set in HELP_CENTRES and not c.is_small else 1 for c in among])
    weights, ridge = np.zeros(len(names)), RIDGE * np.eye(len(names))
    for _ in range(60):
        odds = exists * np.exp(signals @ weights)
        given, wanted = (each / each.sum(axis=1, keepdims=True) for each in (odds, odds * is_right))
        slope = np.einsum("n,nk,nkd->d", counts, wanted - given, signals) - ridge @ weights
        centred = signals - np.einsum("nk,nkd->nd", given, signals)[:, None]
        spread = (centred * np.sqrt(given * counts[:, None])[..., None]).reshape(-1, len(names))
        step = np.linalg.solve(spread.T @ spread + ridge, slope)
        weights += step / max(1, np.abs(step).max() / 2)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def show(among):
    """Each set is scored with weights that were fitted on the others."""
    rows, firsts = [], []
    for name in dict.fromkeys(case.set for case in among):
        weights, ranks = fitted([case for case in among if case.set != name]), []
        for case in (each for each in among if each.set == name):
            order = sorted(zip(chances(case.signals, weights), case.answers, strict=True), reverse=True)
            firsts += order[:1] if name in HELP_CENTRES else []
            if any(case.answers) and not case.is_small:
                ranks.append([is_right for _, is_right in order].index(True) + 1)
        rows.append([name, len(ranks), *(sum(rank <= top for rank in ranks) for top in (1, 3, 8))])
    print_table(
        ["Left out of the fit", "With the answer among the candidates", "First", "Top 3", "Top 8"], rows
    )
    bands = [[each for each in firsts if low <= each[0] < low + 0.2] for low in (0, 0.2, 0.4, 0.6, 0.8)]
    calibration = [[len(band), *np.mean(band, axis=0).tolist()] for band in bands if band]
    print_table(["First results on the help centres", "Mean score", "Share that answer"], calibration)


def main():
    every, text = list(all_cases(arguments(__doc__))), "# Written by `python -m benchmarks.fit`.\n"
    for kind in ("meaning", "words_alone"):
        print(kind, end="\n\n")
        show(among := [case for case in every if case.kind == kind])
        text += f"\n[{kind}]\n" + "".join(f"{name} = {weight}\n" for name, weight in fitted(among).items())
    WEIGHTS_FILE.write_text(text)


if __name__ == "__main__":
    main()
