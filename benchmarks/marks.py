"""The replies of a run of benchmarks.answers, marked: as tables, and as a page to read."""

import asyncio
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median

from jinja2 import Template

from agent.answer.quote import without_menu
from benchmarks.data import CORPORA, empty_desk, is_english, print_table, read_lines
from services.api.checks import Draft, check_draft
from services.evaluation.marking import Mark, mark
from services.evaluation.questions import Label, Question
from services.evaluation.scores import is_wanted

MARKS = [each for each in Mark if each != Mark.ANSWERED]
GROUPS = {
    Label.ANSWER: "Answerable",
    Label.DECLINE: "Unanswerable",
    Label.ASK_BACK: "Vague",
    Label.HAND_OVER: "Requests to act",
}


def marked(sets, folder):
    with empty_desk() as desk:

        def check(body):
            return asyncio.run(check_draft(Draft(**body), desk)).model_dump()

        for name, messages in sets.items():
            by_id = {message["id"]: message for message in messages}
            for reply in read_lines(folder / f"{name}.jsonl"):
                if message := by_id.get(reply["id"]):
                    yield reply | marks(message, reply, check)


def marks(message, reply, check):
    """The list of choices is no part of an answer. A tap adds one choice's lines to what was sent."""
    question, choices = Question.model_validate(message), reply.get("choices", [])
    said = without_menu(reply["answer"]) if choices else reply["answer"]
    given = mark(question, reply | {"answer": said}, check)
    beside = said if message.get("kind") == "two_questions" else ""
    taps = [{"outcome": "quoted", "answer": f"{beside}\n{each['lines']}"} for each in choices]
    return {
        "set": "MTRAG and TechQA" if message["part"] in CORPORA else message["part"],
        "kind": message.get("kind", message["part"]),
        "is_english": is_english(message),
        "asked": question,
        "mark": given,
        "is_a_tap_away": given != Mark.RIGHT
        and any(mark(question, tap, check) == Mark.RIGHT for tap in taps),
        "is_wanted": is_wanted(question, given),
    }


def print_marks(rows):
    groups = defaultdict(list)
    for row in rows:
        label = row["asked"].label
        names = [GROUPS[label], *([f"{GROUPS[label]}, in English"] if row["is_english"] else [])]
        for name in [*names, *([f"Answerable: {row['kind']}"] if label == Label.ANSWER else [])]:
            groups[name].append(row)
    table = []
    for name, own in [*sorted(groups.items()), ("All", rows)]:
        counts, taps = Counter(row["mark"] for row in own), sum(row["is_a_tap_away"] for row in own)
        table.append([name, len(own), *(counts[each] for each in MARKS), taps, *costs(own)])
    print_table(["Messages", "Count", *MARKS, "one tap away", "First word, s", "Model calls"], table)


def costs(rows):
    """The median time, of the turns in which no reply was replayed; and the mean calls, of all."""
    timed = [
        row["first_word_seconds"] or 0
        for row in rows
        if not any(call["replayed"] for call in row["model_calls"])
    ]
    return f"{median(timed):.2f}" if timed else "", f"{mean(len(row['model_calls']) for row in rows):.1f}"


def report(sets, folder):
    rows = list(marked(sets, folder))
    for name in dict.fromkeys(row["set"] for row in rows):
        print(name, end="\n\n")
        print_marks([row for row in rows if row["set"] == name])
    page = Template(Path(__file__).with_name("replies.html").read_text(), autoescape=True)
    (folder / "replies.html").write_text(page.render(rows=rows))
    print(f"Every reply is in {folder / 'replies.html'}.")
