"""The ingest service: everything slow about documents."""

from functools import partial

from agent.knowledge.ahead import embed_ahead
from kb_ingest.documents import PUBLISH
from kb_ingest.sources.registry import SYNC
from services.jobs.runner import Chores, Handlers, Runner
from services.wiring import Desk
from stores.reindex import REINDEX, reindex, replace_raw_index
from stores.tables import Job


def ingest_runners(desk: Desk) -> list[Runner]:
    def show_failure(job: Job, cause: str) -> None:
        if job.kind == PUBLISH:
            desk.publisher.mark_failed(job.arguments["document_id"], cause)
        elif job.kind == SYNC:
            desk.sources.mark_failed(job.arguments["source_id"], cause)

    handlers: Handlers = {
        PUBLISH: desk.publisher.publish,
        SYNC: desk.sync.run,
        REINDEX: partial(reindex, desk.database, desk.index),
    }
    chores: Chores = {
        desk.sources.schedule: 30,
        desk.publisher.reread_outdated: 5,
        partial(embed_ahead, desk.database, desk.index): 2,
        partial(replace_raw_index, desk.database, desk.index): 60,
    }
    # While one job waits for SQL, Qdrant or a website, another keeps the embedder busy.
    return [Runner(desk.jobs, handlers, chores, show_failure, concurrency=3)]
