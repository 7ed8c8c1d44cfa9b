"""How often the section that answers, or the right page, comes first and in the top 3 and 8, beside plain searches."""

import time
from collections import Counter, defaultdict
from statistics import mean, median

import numpy as np
from fastembed import SparseTextEmbedding
from qdrant_client import QdrantClient, models
from semantic_text_splitter import TextSplitter

from benchmarks.data import (
    CORPORA,
    HELP_CENTRES,
    arguments,
    corpus_desk,
    history,
    is_english,
    messages_of,
    pages_of,
    print_table,
)
from benchmarks.relevance import rank_of_answer
from stores.text import STOPWORDS

TOPS = (1, 3, 8)


class Baseline:
    """900-character chunks, the same embedder, and fastembed's BM25."""

    def __init__(self, data, name, embedder):
        splitter = TextSplitter(900)
        chunks = [
            (str(path.relative_to(data / name / "docs")), text)
            for path in pages_of(data, name)
            for text in splitter.chunks(path.read_text())
        ]
        self.chunks, texts = chunks, [text for _, text in chunks]
        self.embedder, self.vectors = embedder, embedder.embed_passages(texts)
        self.bm25 = SparseTextEmbedding("Qdrant/bm25", specific_model_path=".", stopwords=set(STOPWORDS))
        self.client = QdrantClient(":memory:")
        idf = {"bm25": models.SparseVectorParams(modifier=models.Modifier.IDF)}
        self.client.create_collection("chunks", {}, idf)
        vectors = [{"bm25": models.SparseVector(**each.as_object())} for each in self.bm25.embed(texts)]
        self.client.upsert(
            "chunks", [models.PointStruct(id=n, vector=each) for n, each in enumerate(vectors)]
        )

    def dense(self, query):
        return np.argsort(-(self.vectors @ self.embedder.embed_one(query)))[:50].tolist()

    def words(self, query):
        vector = models.SparseVector(**next(iter(self.bm25.query_embed(query))).as_object())
        return [point.id for point in self.client.query_points("chunks", vector, "bm25", limit=50).points]

    def fused(self, query):
        scores = Counter()
        for ranking in (self.dense(query), self.words(query)):
            scores.update({chunk: 1 / (60 + rank) for rank, chunk in enumerate(ranking)})
        return [chunk for chunk, _ in scores.most_common()]

    def methods(self, question):
        text = question["question"]
        previous = [content for role, content in history(question) if role == "user"][-1:]
        rankings = {
            "Dense": self.dense(text),
            "BM25": self.words(text),
            "Both, fused by rank": self.fused(text),
            "The same, with the previous question prepended": self.fused(" ".join([*previous, text])),
        }
        return {name: [self.chunks[chunk] for chunk in ranking[:8]] for name, ranking in rankings.items()}


def searched(args, name):
    """Each answerable message, with each method's results as pairs of document and text."""
    with corpus_desk(args, name, embedding_model=args.embedder or None) as desk:
        baseline, times = Baseline(args.data, name, desk.index.embedder()), []
        desk.knowledge.vocabulary(desk.index.state())
        for message in messages_of(args.data, name):
            if message["gold_docs"] and message["label"] in ("ANSWERABLE", "PARTIAL"):
                started = time.perf_counter()
                ours = desk.knowledge.search(message["question"], history(message))
                times.append(1000 * (time.perf_counter() - started))
                found = [(each.document, each.section_text) for each in ours]
                yield message, baseline.methods(message) | {"Frontdesk": found}
        print(f"{name}: a search took {median(times):.0f} ms at the median, and {max(times):.0f} at most.\n")


def sections(args, name):
    ranks = defaultdict(lambda: defaultdict(list))
    for message, methods in searched(args, name):
        groups = [f"{message['part']}: English", message["kind"]] if is_english(message) else ["not English"]
        for method, found in methods.items():
            for group in [
                *groups,
                *([f"{name}: all English"] if name == "arduino" and len(groups) > 1 else []),
            ]:
                ranks[group][method].append(rank_of_answer(message, found))
    rows = [
        [group, len(own["Frontdesk"])]
        + [" / ".join(str(sum(rank <= top for rank in each)) for top in TOPS) for each in own.values()]
        for group, own in sorted(ranks.items(), key=lambda item: (":" not in item[0], item[0]))
    ]
    print_table(["First / top 3 / top 8", "Of", *methods], rows)


def pages(args, names):
    shares = defaultdict(list)
    for name in names:
        hits = defaultdict(list)
        for message, methods in searched(args, name):
            for method, found in methods.items():
                hits[method].append(any(document in message["gold_docs"] for document, _ in found[:3]))
        for method, each in hits.items():
            shares[method].append(mean(each))
    print_table(
        ["The page, in the top 3", *names, "Mean"],
        [[name, *each, mean(each)] for name, each in shares.items()],
    )


def main():
    args = arguments(__doc__, embedder="", sets=",".join([*HELP_CENTRES, *CORPORA]))
    names = args.sets.split(",")
    for name in filter(HELP_CENTRES.__contains__, names):
        sections(args, name)
    if others := [name for name in names if name in CORPORA]:
        pages(args, others)


if __name__ == "__main__":
    main()
