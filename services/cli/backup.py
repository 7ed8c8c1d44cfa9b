"""`frontdesk backup` and `frontdesk restore`. Both open the stores themselves."""

import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, cast

import click

from services.cli.output import json_option, show, show_json
from stores.errors import FrontdeskError, SetupError, Unavailable

PARTIAL = ".frontdesk-partial-"


@click.command()
@click.argument("path", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--keep", type=click.IntRange(1), help="In a folder, delete all but this many newest backups.")
@json_option
def backup(path: Path, keep: int | None, as_json: bool) -> None:
    """Write everything to PATH: a file, a folder, or "-". The server may go on running."""
    from services.settings import load_settings
    from services.wiring import open_database
    from stores.backup import write_backup

    if keep and not path.is_dir():
        raise click.BadParameter("PATH must be a folder.", param_hint="--keep")
    database = open_database(load_settings(), migrate=False)
    if str(path) == "-":
        write_backup(database, sys.stdout.buffer)
        return
    target = path / f"frontdesk-{datetime.now(UTC):%Y%m%d-%H%M%S}.jsonl.gz" if path.is_dir() else path
    try:
        with _whole_or_nothing(target) as file:
            counts = write_backup(database, file)
    except OSError as error:
        raise SetupError(f"Cannot write {target} ({error.strerror}).") from error
    for old in sorted(path.glob("frontdesk-????????-??????.jsonl.gz"))[:-keep] if keep else []:
        old.unlink()
    _report(f"Wrote {target}", counts, as_json)


@contextmanager
def _whole_or_nothing(target: Path) -> Iterator[BinaryIO]:
    """The file has no name while it is written, so a kill leaves no copy of the data.

    Only a kill during the last, quick step leaves one, and the next backup to that folder removes it.
    """
    for leftover in target.parent.glob(f"{PARTIAL}*"):
        leftover.unlink(missing_ok=True)
    partial = target.with_name(PARTIAL + secrets.token_hex(4))
    with tempfile.TemporaryFile(dir=target.parent) as nameless:
        yield nameless
        nameless.seek(0)
        try:
            partial.touch(0o600)
            with partial.open("wb") as file:
                shutil.copyfileobj(nameless, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Overwrite the data that is there.")
@click.option("--erased", type=click.File("rb"), help="The saved reply of GET /v1/erasures, to apply again.")
@json_option
def restore(file: BinaryIO, replace: bool, erased: BinaryIO | None, as_json: bool) -> None:
    """Load a backup, or "-", and rebuild the search index from it. Stop the API and the worker first."""
    from services.provision.claims import claim_home
    from services.provision.offline import opened_desk
    from services.settings import load_settings
    from stores.backup import restore_backup
    from stores.recovery import finish_restore
    from stores.tables import IndexState

    settings, erasures = load_settings(), _read_erasures(erased) if erased else []
    with claim_home(settings), opened_desk(settings) as desk:
        # A Qdrant that does not answer, or a model that does not load, stops this before anything is changed.
        desk.qdrant.collections("")
        if model := settings.embedding_model:
            desk.index.embedder(IndexState(embedding_model=model)).embed(["dimensions"])
        counts = restore_backup(desk.database, file, replace=replace, erased=erasures, embedding_model=model)
        try:
            finish_restore(desk.database, desk.index)
        except FrontdeskError as error:
            raise Unavailable(
                f"The data is restored, and the API's next start will index it. {error}"
            ) from error
    _report("Restored", counts, as_json)


def _read_erasures(file: BinaryIO) -> list[str]:
    try:
        ids = json.load(file)["erasures"]
        if isinstance(ids, list) and all(isinstance(each, str) for each in ids):
            return cast(list[str], ids)
    except (ValueError, LookupError, TypeError):
        pass
    raise click.BadParameter("give the JSON that GET /v1/erasures returns.", param_hint="--erased")


def _report(what: str, counts: Mapping[str, int], as_json: bool) -> None:
    main = ", ".join(f"{counts[name]} {name}" for name in ("documents", "customers", "messages", "memories"))
    show_json({"rows": counts}) if as_json else show(f"{what}: {main}.")
