"""What commands share. Results go to stdout, side notes to stderr."""

import json
import re
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def _attributes(_: object, __: object, given: str | None) -> dict[str, Any]:
    from stores.audiences import attributes_in

    return attributes_in(given) if given else {}


attributes_option = click.option(
    "--attributes",
    callback=_attributes,
    metavar="TEXT",
    help='The customer\'s, as in "plan=business;country=DE".',
)


def show(text: str, *, newline: bool = True, aside: bool = False) -> None:
    # A document's text must not be able to drive the terminal.
    plain = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)
    click.secho(plain, nl=newline, err=aside, dim=aside or None)


def show_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False, default=str))
