"""Version 0.1.0 kept its vectors in qdrant-client's local mode. They are copied, and not embedded again."""

import json
import logging
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from qdrant_client.local.persistence import load_point

from stores.edge.collection import build
from stores.edge.translation import to_point
from stores.errors import SetupError
from stores.progress import with_progress

log = logging.getLogger(__name__)


def upgrade_local_mode(old: Path, new: Path) -> None:
    """The old files are the truth until their list is deleted, so an upgrade that is cut off starts again."""
    listing, stored = old / "meta.json", old / "collection"
    if listing.exists():
        log.warning("Upgrading the search index, once. It is safe to interrupt.")
        try:
            for name, config in json.loads(listing.read_text())["collections"].items():
                file, sparse = stored / name / "storage.sqlite", list(config["sparse_vectors"] or ())
                _copy(file, new / name, config["vectors"]["size"], sparse)
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise SetupError(
                f"The old search index cannot be read ({error}); delete {old} and run `frontdesk reindex`."
            ) from error
        listing.unlink()
    if stored.exists():
        shutil.rmtree(stored)


def _copy(file: Path, folder: Path, dimensions: int, sparse: list[str]) -> None:
    with closing(sqlite3.connect(file)) as old:
        [total] = old.execute("SELECT count(*) FROM points").fetchone()
        rows = old.execute("SELECT point FROM points ORDER BY rowid")
        points = (to_point(load_point(point)) for [point] in rows)
        build(folder, dimensions, sparse, with_progress(points, total, "Points copied"))
    log.warning("Upgraded %s: %s points.", folder.name, f"{total:,}")
