"""Commands that talk to the agent as a customer."""

import sys
from typing import Any

import click

from services.cli.output import attributes_option, json_option, show, show_json

customer_option = click.option("--customer", default="cli", show_default=True, help="Whom to speak as.")


@click.command()
@click.argument("question")
@customer_option
@attributes_option
@click.option("--conversation", help="Continue the conversation with this id.")
@json_option
def ask(
    question: str, customer: str, attributes: dict[str, Any], conversation: str | None, as_json: bool
) -> None:
    """Ask one question; "-" reads it from standard input.

    Example: frontdesk ask "How long do refunds take?"
    """
    reply = _send(
        sys.stdin.read() if question == "-" else question, customer, attributes, conversation, quiet=as_json
    )
    if as_json:
        show_json(reply)


@click.command()
@customer_option
@attributes_option
def chat(customer: str, attributes: dict[str, Any]) -> None:
    """Hold a conversation in the terminal. Ctrl-D ends it."""
    conversation = None
    show("you> ", newline=False, aside=True)
    for line in sys.stdin:
        if line.strip():
            conversation = _send(line.strip(), customer, attributes, conversation, quiet=False)[
                "conversation_id"
            ]
        show("you> ", newline=False, aside=True)


def _send(
    text: str, customer: str, attributes: dict[str, Any], conversation: str | None, *, quiet: bool
) -> dict[str, Any]:
    from services.cli.remote import Remote

    messages = [{"role": "user", "content": text}]
    body = {
        "messages": messages,
        "user": customer,
        "stream": True,
        "metadata": {"conversation_id": conversation, "attributes": attributes},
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
