"""What an audience costs a search at full size, and whether the answer is still found.

The library is that of `scale`. Each of the demo's articles is added with its real vectors, for the audience that is
measured. The viewers take turns at each query, in a rotating order, so that none gets a warmer cache.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

from sqlalchemy import select, update

from agent.knowledge import sentence_vectors
from benchmarks.data import add_documents, empty_desk, print_table
from benchmarks.scale import add_chunks, text
from services.demo.samples import HERE, SAMPLES
from stores.audiences import Viewer
from stores.index import mark_knowledge_changed
from stores.tables import Document

SHARES = (1, 10, 50, 75, 90, 99)  # of a hundred documents, those that a viewer may be told of
SEARCHES = 60


def give_audiences(desk):
    """The nth document of each hundred is for the shares above n. The real ones are for all of them."""
    with desk.database.no_customer() as session:
        mark_knowledge_changed(session)
        rows = session.execute(select(Document.id, Document.digest)).all()
        for number, row in enumerate(rows):
            shares = [str(share) for share in (*SHARES, 100) if row.digest or number % 100 < share]
            audience = f"share={','.join(shares)}"
            session.execute(update(Document).where(Document.id == row.id).values(full_audience=audience))


def measure(desk):
    viewers = {share: desk.knowledge.seen_by(Viewer({"share": str(share)})) for share in (100, *SHARES)}
    known = [
        (turn["says"], f"{turn['article']}.md")
        for each in SAMPLES
        for turn in each["turns"][:1]
        if "article" in turn
    ]
    found = {
        share: sum(each.search(asked)[0].document == page for asked, page in known)
        for share, each in viewers.items()
    }
    times = {(share, kind): [] for share in viewers for kind in ("whole", "index")}
    embedder, index, order = desk.index.embedder(), desk.index.live().knowledge, list(viewers)
    for _ in range(SEARCHES):
        query, order = text(8), [*order[1:], order[0]]
        views = [dict.fromkeys(query.split(), 1.0), embedder.embed_one(query)]
        for share in order:
            sentence_vectors._kept.cache_clear()
            for kind, search in (
                ("whole", lambda: viewers[share].search(query)),  # noqa: B023
                ("index", lambda: index.search(views, 30, viewers[share].shelf().in_the_index)),  # noqa: B023
            ):
                started = time.perf_counter()
                search()
                times[share, kind].append((time.perf_counter() - started) * 1000)
    ms = {key: median(each) for key, each in times.items()}
    print_table(
        [
            "Documents of 100",
            "Median ms",
            "Times the unfiltered",
            "Of which Qdrant's first pass",
            f"Right page first, of {len(known)}",
        ],
        [
            [
                share,
                round(ms[share, "whole"]),
                ms[share, "whole"] / ms[100, "whole"],
                round(ms[share, "index"]),
                found[share],
            ]
            for share in viewers
        ],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="of chunks; 2,000 or more")
    with tempfile.TemporaryDirectory() as scratch, empty_desk(Path(scratch)) as desk:
        add_chunks(desk, parser.parse_args().size)
        add_documents(desk, sorted((HERE / "articles").glob("*.md")))
        give_audiences(desk)
        measure(desk)
