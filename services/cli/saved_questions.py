"""`frontdesk eval` without a file: the server asks its saved questions."""

import time
from typing import Any

import click

from services.cli.output import show, show_json


def run_saved_questions(*, as_json: bool) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from services.cli.remote import Remote

    remote = Remote()
    standing = remote.call("POST", "/v1/saved-questions/run")
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Asking")
        while standing["waiting"]:
            total = len(standing["questions"])
            progress.update(bar, total=total, completed=total - standing["waiting"])
            time.sleep(0.5)
            standing = remote.call("GET", "/v1/saved-questions")
    show_json(standing) if as_json else _show(standing)
    if standing["error"]:
        raise click.ClickException(f"The run stopped. {standing['error']}")
    if standing["right"] < len(standing["questions"]):
        raise click.ClickException("Some saved questions are not answered as corrected.")


def _show(standing: dict[str, Any]) -> None:
    questions = standing["questions"]
    for each in questions:
        if each["mark"] and (each["mark"] != "right" or each["change"] not in (None, "new")):
            show(f"{each['change'] or 'unchanged'}, {each['mark']}: {each['question']}")
            for label, reply in (("before", each["reply_before"]), ("now", each["reply"])):
                if reply:
                    show(f"  {label}: {' '.join(reply.split())[:200]}")
    if questions:
        show(f"{standing['right']} of {len(questions)} saved questions are answered as corrected.")
    else:
        show("There are no saved questions. Write a correction in the console, or give a file of questions.")
