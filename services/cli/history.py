"""Commands that bring a company's history in, and take it out."""

import json
from pathlib import Path
from typing import Any

import click

from services.cli.output import json_option, show, show_json


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--zone", default="UTC", show_default=True, help="Of the times that name none, such as Europe/Berlin."
)
@click.option(
    "--questions",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write questions for `frontdesk eval` to this file, as JSON Lines.",
)
@json_option
def import_tickets(file: Path, zone: str, questions: Path | None, as_json: bool) -> None:
    """Import past tickets from a CSV or JSON Lines FILE. Those whose id is there already are skipped.

    Example: frontdesk import tickets.csv --questions questions.jsonl
    """
    from services.cli.remote import Remote

    if questions and not questions.parent.is_dir():
        raise click.BadParameter(f"there is no folder {questions.parent}", param_hint="--questions")
    remote = Remote()
    show("Importing…", aside=True)
    counts = remote.call("POST", "/v1/history/tickets", content=file.read_bytes(), params={"zone": zone})
    show_json(counts) if as_json else show("{imported} imported, {skipped} skipped".format(**counts))
    if questions:
        proposed = remote.call("GET", "/v1/history/questions")["questions"]
        questions.write_text(
            "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in proposed), "utf-8"
        )
        show(
            f"Wrote {len(proposed)} questions to {questions}. Read them before you rely on them.", aside=True
        )


@click.command()
@click.argument("kind", type=click.Choice(["conversations", "tickets", "ratings"]))
@click.option(
    "--cursor",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="A file that remembers how far the last run came. Keep one for each kind.",
)
def export(kind: str, cursor: Path | None) -> None:
    """Print what is new or has changed, as JSON Lines.

    Example: frontdesk export tickets --cursor tickets.cursor >> tickets.jsonl
    """
    from services.cli.remote import Remote

    if cursor and not cursor.parent.is_dir():
        raise click.BadParameter(f"there is no folder {cursor.parent}", param_hint="--cursor")
    remote = Remote()
    page: dict[str, Any] = {
        "more": True,
        "next": cursor.read_text().strip() if cursor and cursor.exists() else "",
    }
    while page["more"]:
        page = remote.call("GET", f"/v1/history/changes/{kind}", params={"after": page["next"]})
        for row in page["rows"]:
            click.echo(json.dumps(row))
    if cursor:
        cursor.write_text(page["next"])
