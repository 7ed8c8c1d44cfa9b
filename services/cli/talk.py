"""Commands that act as, or for, a person."""

import sys
from datetime import timedelta
from typing import Any

import click

from services.cli.output import json_option, show, show_json

customer_option = click.option("--customer", default="cli", show_default=True, help="Whom to speak as.")


@click.command()
@click.argument("question")
@customer_option
@click.option("--conversation", help="Continue the conversation with this id.")
@json_option
def ask(question: str, customer: str, conversation: str | None, as_json: bool) -> None:
    """Ask one question; "-" reads it from standard input.

    Example: frontdesk ask "How long do refunds take?"
    """
    reply = _send(sys.stdin.read() if question == "-" else question, customer, conversation, quiet=as_json)
    if as_json:
        show_json(reply)


@click.command()
@customer_option
def chat(customer: str) -> None:
    """Hold a conversation in the terminal. Ctrl-D ends it."""
    conversation = None
    show("you> ", newline=False, aside=True)
    for line in sys.stdin:
        if line.strip():
            conversation = _send(line.strip(), customer, conversation, quiet=False)["conversation_id"]
        show("you> ", newline=False, aside=True)


@click.command()
@click.argument("customer")
@click.option("--hours", default=24, show_default=True, type=click.IntRange(1, 24 * 3650))
@json_option
def token(customer: str, hours: int, as_json: bool) -> None:
    """Print a token that lets CUSTOMER chat and reach their own data."""
    from agent.customers.directory import check_name
    from services.access.tokens import Identity, sign
    from services.settings import load_settings

    signed = sign(Identity(check_name(customer)), load_settings().key("signing_key"), timedelta(hours=hours))
    show_json({"token": signed}) if as_json else show(signed)


@click.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["admin", "agent"]),
    help="Without it, a new account is an admin, and others keep theirs.",
)
@json_option
def invite(name: str, role: str | None, as_json: bool) -> None:
    """Print a one-time link that lets NAME into the console. It also resets a lost password."""
    from services.cli.remote import Remote

    body = {"name": name, "role": role, "role_if_new": "admin"}
    invitation = Remote().call("POST", "/v1/operators", json=body)
    show_json(invitation) if as_json else show(invitation["link"])


def _send(text: str, customer: str, conversation: str | None, *, quiet: bool) -> dict[str, Any]:
    from services.cli.remote import Remote

    messages = [{"role": "user", "content": text}]
    body = {
        "messages": messages,
        "user": customer,
        "stream": True,
        "metadata": {"conversation_id": conversation},
    }
    reply: dict[str, Any] = {"answer": ""}
    for chunk in Remote().events("/v1/chat/completions", body):
        words = chunk["choices"][0]["delta"].get("content", "")
        reply |= {"answer": reply["answer"] + words, **chunk.get("frontdesk", {})}
        if not quiet:
            show(words, newline=False)
    if not quiet:
        show("" if reply["answer"] else "(This conversation is with a person.)")
        for number, citation in enumerate(reply["citations"], 1):
            show(f"[{number}] {citation['title']} ({citation['document']})")
    return reply
