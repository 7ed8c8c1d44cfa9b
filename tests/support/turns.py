"""What a stage is given, for trying one alone."""

from datetime import date

from agent.context import Context
from agent.conversations.transcript import Turn
from agent.conversations.window import Earlier, Window
from stores.tables import Message


def context(text, last_outcome=None):
    """A first message, or one after a reply with that outcome."""
    reply = Message(role="assistant", content="…", outcome=last_outcome, citations=[{"title": "Refunds"}])
    earlier = [Earlier(reply, [])] if last_outcome else []
    return Context(Turn("", "", "", 1, text), Window(date.today(), [], False, "", earlier, [], False, None))
