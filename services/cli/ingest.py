"""`frontdesk ingest`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from services.cli.output import json_option, show, show_json

if TYPE_CHECKING:
    from rich.progress import Progress

    from services.cli.remote import Remote


@click.command()
@click.argument("location", metavar="PATH|URL")
@click.option("--zendesk", is_flag=True, help="The URL is a Zendesk Guide help centre.")
@click.option(
    "--every", type=click.IntRange(1), metavar="MINUTES", help="Sync again this often. URLs: daily."
)
@click.option(
    "--link-base",
    metavar="URL",
    help="Where the folder is published, so that citations lead there. It may hold front matter's fields, as in {id}.",
)
@click.option(
    "--audience",
    help='Whom it is for, as in "plan=business,enterprise", "staff" or "everyone". Without it, what is there keeps its own.',
)
@json_option
def ingest(
    location: str,
    zendesk: bool,
    every: int | None,
    link_base: str | None,
    audience: str | None,
    as_json: bool,
) -> None:
    """Add a file, a folder, a website or a sitemap. Exits with 1 if anything failed.

    A path is uploaded once. With --every, the server reads that folder itself and keeps it in sync;
    FRONTDESK_SOURCE_ROOTS must allow that.
    """
    from rich.console import Console
    from rich.progress import Progress

    from services.cli.remote import Remote
    from stores.audiences import given_audience

    audience = None if audience is None else given_audience(audience)
    remote, is_url = Remote(), location.startswith(("http://", "https://"))
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        if is_url or every or zendesk:
            kind = "zendesk" if zendesk else "website" if is_url else "folder"
            source = {"kind": kind, "location": location if is_url else str(Path(location).resolve())}
            options = {"every_minutes": every, "link_base": link_base, "audience": audience}
            report = _sync(
                remote,
                source | {name: value for name, value in options.items() if value is not None},
                progress,
            )
        else:
            report = _upload(remote, Path(location), link_base, audience, progress)
        notes = report.pop("notes", []) + _await_indexing(remote, report, progress)
    for note in notes:
        show(note, aside=True)
    if as_json:
        show_json(report)
    else:
        for name, cause in report["failed"].items():
            show(f"{name}: {cause}")
        for name in report["changed"] if not (is_url or every) else []:
            show(f"{name}: replaced the document of that name")
        show(", ".join(f"{len(names)} {change}" for change, names in report.items()))
    if report["failed"]:
        raise SystemExit(1)


def _upload(
    remote: "Remote", path: Path, link_base: str | None, audience: str | None, progress: "Progress"
) -> dict[str, Any]:
    from kb_ingest.links import check_link_base
    from kb_ingest.sources.entry import Entry, Note, Unpublished, new_report
    from kb_ingest.sources.folder import read_path
    from services.cli.remote import Refused

    if not path.exists():
        raise click.BadParameter(f"{path} does not exist.", param_hint="PATH")
    if link_base:
        check_link_base(link_base)
    report = new_report()
    held = {each["name"] for each in remote.call("GET", "/v1/kb/documents")["documents"]}
    for entry in progress.track(read_path(path, link_base), description="Uploading"):
        if isinstance(entry, Note):
            report.setdefault("notes", []).append(entry.text)
            continue
        if isinstance(entry, Unpublished):
            if entry.name in held:
                remote.call("DELETE", f"/v1/kb/documents/{quote(entry.name)}")
                report["removed"].append(entry.name)
            continue
        if not isinstance(entry, Entry):
            report["failed"][entry.name] = entry.cause
            continue
        try:
            given = {"link": entry.link or None, "audience": audience}
            options = {name: value for name, value in given.items() if value is not None}
            reply = remote.call(
                "PUT", f"/v1/kb/documents/{quote(entry.name)}", content=entry.content, params=options
            )
            report[reply["change"]].append(entry.name)
        except Refused as error:
            if error.status in (401, 403):
                raise
            report["failed"][entry.name] = str(error)
    if not any(report.values()):
        raise click.ClickException(f"{path} holds no document that we can read.")
    return report


def _sync(remote: "Remote", source: dict[str, Any], progress: "Progress") -> dict[str, Any]:
    from kb_ingest.sources.entry import new_report
    from services.cli.remote import Refused

    progress.add_task("Fetching", total=None)
    added = remote.call("POST", "/v1/kb/sources", json=source)
    remote.wait_for_job(added["job_id"])
    [synced] = [each for each in remote.call("GET", "/v1/kb/sources")["sources"] if each["id"] == added["id"]]
    if synced["error"]:
        raise Refused(synced["error"])
    return new_report() | dict(synced["report"])  # in our order, whatever the database's


def _await_indexing(remote: "Remote", report: dict[str, Any], progress: "Progress") -> list[str]:
    """Moves what could not be read to the report's failures, and returns the warnings about the rest."""
    warnings = []
    waiting = {name: change for change in ("added", "changed") for name in report[change]}
    task = progress.add_task("Indexing", total=len(waiting))
    while waiting:
        documents = {each["name"]: each for each in remote.call("GET", "/v1/kb/documents")["documents"]}
        busy = {name for name, each in documents.items() if each["status"] == "pending" and not each["error"]}
        for name in [name for name in waiting if name not in busy]:
            change = waiting.pop(name)
            progress.advance(task)
            if cause := documents.get(name, {}).get("error"):
                report[change].remove(name)
                report["failed"][name] = cause
            else:
                warnings += [f"{name}: {each}" for each in documents.get(name, {}).get("warnings", [])]
        time.sleep(min(len(waiting) * 0.1, 2))
    return warnings
