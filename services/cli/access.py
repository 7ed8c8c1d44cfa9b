"""Commands that let a customer or an operator in."""

from datetime import timedelta
from typing import Any

import click

from services.cli.output import attributes_option, json_option, show, show_json


@click.command()
@click.argument("customer")
@click.option("--hours", default=24, show_default=True, type=click.IntRange(1, 24 * 3650))
@attributes_option
@json_option
def token(customer: str, hours: int, attributes: dict[str, Any], as_json: bool) -> None:
    """Print a token that lets CUSTOMER chat and reach their own data."""
    from agent.customers.directory import check_name
    from services.access.tokens import Identity, sign
    from services.settings import load_settings

    signed = sign(
        Identity(check_name(customer), attributes=attributes),
        load_settings().key("signing_key"),
        timedelta(hours=hours),
    )
    show_json({"token": signed}) if as_json else show(signed)


@click.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["admin", "agent"]),
    help="Without it, the first account is an admin, a later one an agent, and an existing one keeps its role.",
)
@json_option
def invite(name: str, role: str | None, as_json: bool) -> None:
    """Print a one-time link that lets NAME into the console. It also resets a lost password."""
    from services.cli.remote import Remote

    body = {"name": name, "role": role, "role_if_first": "admin"}
    invitation = Remote().call("POST", "/v1/operators", json=body)
    show_json(invitation) if as_json else show(invitation["link"])
