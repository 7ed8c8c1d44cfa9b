"""LoCoMo, each turn stored as a memory: the share of evidence turns in the top 10, beside plain baselines."""

import json
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from statistics import mean

import numpy as np

from agent.memory.kinds import Fact
from benchmarks.data import arguments, empty_desk, print_table
from stores.scoring import bm25
from stores.text import terms

TOP = 10


def turns(conversation):
    for name, session in conversation.items():
        if isinstance(session, list):
            began = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            for place, turn in enumerate(session):
                yield turn["dia_id"], f"{turn['speaker']}: {turn['text']}", began + timedelta(seconds=place)


def baselines(question, ids, vectors, words, embedder):
    dense = [ids[place] for place in np.argsort(-(vectors @ embedder.embed_one(question)))]
    keywords = [id_ for id_, _ in Counter(bm25(set(terms(question)), words)).most_common()]
    fused = Counter()
    for ranking in (dense, keywords):
        fused.update({id_: 1 / (60 + rank) for rank, id_ in enumerate(ranking[:50])})
    return {"Dense": dense, "BM25": keywords, "Both, fused by rank": [id_ for id_, _ in fused.most_common()]}


def main():
    args, shares = arguments(__doc__), defaultdict(list)
    with empty_desk() as desk:
        embedder = desk.index.embedder()
        for record in json.loads((args.data / "locomo" / "locomo.json").read_text()):
            customer, said = (
                desk.customers.find_or_add(record["sample_id"]),
                list(turns(record["conversation"])),
            )
            stored = {
                desk.memories.add(
                    customer, Fact(text, "user", "preference", topic="personal", stated_at=moment)
                ).id: id_
                for id_, text, moment in said
            }
            ids, words = list(stored.values()), {id_: terms(text) for id_, text, _ in said}
            vectors = np.array([embedder.embed_one(text) for _, text, _ in said])
            for asked in record["qa"]:
                # Category 5 has no answer to find.
                if asked["category"] != 5 and (evidence := set(asked["evidence"]) & set(ids)):
                    ours = [
                        stored[memory.id] for memory in desk.recall.ranked(customer, asked["question"])[:TOP]
                    ]
                    rankings = baselines(asked["question"], ids, vectors, words, embedder) | {
                        "Frontdesk": ours
                    }
                    for name, ranking in rankings.items():
                        shares[name].append(len(evidence & set(ranking[:TOP])) / len(evidence))
    print_table(
        ["Method", "Questions", "Evidence in the top 10"],
        [[name, len(each), mean(each)] for name, each in shares.items()],
    )


if __name__ == "__main__":
    main()
