"""How the gate routes single messages that it was not trained on, and how the semantic cache fares on banking77."""

import json
import time
from collections import defaultdict
from statistics import mean, median

from agent.answer.sameness import ALIKE, meaning
from agent.tools.escalate import Escalate
from agent.tools.recall import Recollect
from agent.tools.search import Search
from benchmarks.data import arguments, empty_desk, print_table, read_lines
from tests.support.turns import planned

IS_RIGHT = {
    "small_talk": lambda plan: not any(plan.all(kind) for kind in (Search, Recollect, Escalate)),
    "knowledge": lambda plan: bool(plan.all(Search)) and not plan.all(Escalate),
    "human": lambda plan: bool(plan.all(Escalate)),
}
GROUPS = ("All", "Real users (HINT3)")


def routing(desk, messages):
    right, times = defaultdict(list), []
    desk.warm_up()
    for message in messages:
        started = time.perf_counter()
        plan = planned(desk, message["text"])
        times.append(time.perf_counter() - started)
        for group, belongs in zip(GROUPS, (True, message["source"] == "hint3"), strict=True):
            if belongs:
                right[group, message["intent"]].append(IS_RIGHT[message["intent"]](plan))
    rows = [
        [group, *(f"{mean(right[group, intent]):.3f} of {len(right[group, intent])}" for intent in IS_RIGHT)]
        for group in GROUPS
    ]
    print_table(["Messages", "Small talk searches nothing", "Questions search", "Requests escalate"], rows)
    print(f"Median time: {median(times) * 1000:.1f} ms\n")


def caching(embedder, messages):
    """Each message is looked up among those before it that missed."""
    vectors = [embedder.embed_one(message["text"]) for message in messages]
    keys = [json.dumps(meaning(message["text"])) for message in messages]
    methods = {
        "Cosine of 0.90 alone": lambda a, b: vectors[a] @ vectors[b] >= 0.9,
        "Cosine of 0.95 alone": lambda a, b: vectors[a] @ vectors[b] >= 0.95,
        "Frontdesk": lambda a, b: keys[a] == keys[b] and vectors[a] @ vectors[b] >= ALIKE,
    }
    rows = []
    for name, matches in methods.items():
        kept, hits = [], []
        for place, message in enumerate(messages):
            found = next((other for other in kept if matches(place, other)), None)
            kept.append(place) if found is None else hits.append(
                messages[found]["intent"] != message["intent"]
            )
        rows.append([name, f"{len(hits)} of {len(messages)}", sum(hits)])
    print_table(["Semantic cache", "Hits", "With another intent"], rows)


def main():
    args = arguments(__doc__)
    with empty_desk() as desk:
        routing(desk, read_lines(args.data / "routing" / "messages.jsonl"))
        caching(desk.index.embedder(), read_lines(args.data / "banking77" / "messages.jsonl"))


if __name__ == "__main__":
    main()
