"""The replies of a run of benchmarks.answers, marked: as tables, and as a page to read."""

import asyncio
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median

from jinja2 import Template

from benchmarks.data import empty_desk, print_table, read_lines
from services.evaluation.marking import Mark, mark
from services.evaluation.questions import Label, Question
from services.evaluation.scores import is_wanted

MARKS = [each for each in Mark if each != Mark.ANSWERED]
FOREIGN = ("german", "spanish", "french")
GROUPS = {
    Label.ANSWER: "Answerable",
    Label.DECLINE: "Unanswerable",
    Label.ASK_BACK: "Vague",
    Label.HAND_OVER: "Requests to act",
}


def marked(sets, folder):
    with empty_desk() as desk:

        def check(body):
            text, _ = asyncio.run(desk.verifier.check(**body))
            return {"text": text}

        for name, messages in sets.items():
            by_id = {message["id"]: message for message in messages}
            for reply in read_lines(folder / f"{name}.jsonl"):
                if not (message := by_id.get(reply["id"])):
                    continue
                question = Question.model_validate(message)
                given = mark(question, reply, check)
                yield reply | {
                    "set": "helpcentre" if name == "helpcentre" else "MTRAG and TechQA",
                    "kind": message.get("kind", name),
                    "asked": question,
                    "mark": given,
                    "is_wanted": is_wanted(question, given),
                }


def print_marks(rows):
    groups = defaultdict(list)
    for row in rows:
        group = GROUPS[row["asked"].label]
        groups[group, ""].append(row)
        if row["asked"].label == Label.ANSWER:
            groups[group, row["kind"]].append(row)
            if row["set"] == "helpcentre" and row["kind"] not in FOREIGN:
                groups[group, " in English"].append(row)
    table = []
    for (group, kind), each in sorted(groups.items()):
        counts = Counter(row["mark"] for row in each)
        table.append(
            [
                f"{group}: {kind.strip()}".rstrip(": "),
                len(each),
                *(counts[name] for name in MARKS),
                *costs(each),
            ]
        )
    header = ["Messages", "Count", *MARKS, "First word, s", "Whole, s", "Model calls", "Uncached tokens"]
    print_table(header, [*table, ["All", len(rows), *[""] * len(MARKS), *costs(rows)]])


def costs(rows):
    """Median times, of the turns in which no reply was replayed; mean calls and tokens, of all."""
    timed = [row for row in rows if not any(call["replayed"] for call in row["model_calls"])]
    return [
        *(
            f"{median(row[name] or 0 for row in timed):.1f}" if timed else ""
            for name in ("first_word_seconds", "seconds")
        ),
        f"{mean(len(row['model_calls']) for row in rows):.1f}",
        round(mean(sum(call["uncached_tokens"] for call in row["model_calls"]) for row in rows)),
    ]


def print_shares(rows):
    calls = [call for row in rows for call in row["model_calls"]]
    right = sum(row["mark"] == Mark.RIGHT for row in rows)
    if calls and right and not any(call["replayed"] for call in calls):
        print(
            f"The model worked {sum(call['seconds'] for call in calls) / right:.0f} s for each right answer."
        )
    readings = [
        row["model_calls"][0]
        for row in rows
        if "understand" in row["trace"]["record"]["ms"] and row["model_calls"]
    ]
    if seconds := [call["seconds"] for call in readings if not call["replayed"]]:
        print(
            f"The understanding call was made for {len(readings)} of {len(rows)}, in a median of {median(seconds):.1f} s."
        )
    times = [
        row["trace"]["record"]["ms"]
        for row in rows
        if not any(call["replayed"] for call in row["model_calls"])
    ]
    if checked := [each for each in times if "check" in each]:
        share = sum(each["check"] for each in checked) / sum(each["total"] for each in checked)
        print(f"The check took {share:.0%} of the {len(checked)} turns that had one.\n")


def report(sets, folder):
    rows = list(marked(sets, folder))
    for name in dict.fromkeys(row["set"] for row in rows):
        print(name, end="\n\n")
        print_marks(own := [row for row in rows if row["set"] == name])
        print_shares(own)
    page = Template(Path(__file__).with_name("replies.html").read_text(), autoescape=True)
    (folder / "replies.html").write_text(page.render(rows=rows))
    print(f"Every reply is in {folder / 'replies.html'}.")
