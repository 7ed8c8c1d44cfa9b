"""A message as the gate plans it, with nothing run."""

from datetime import date

from agent.context import Context
from agent.conversations.transcript import Turn
from agent.conversations.window import Earlier, Window
from stores.tables import Message


def planned(desk, text, last_outcome=None):
    """A first message, or one after a reply with that outcome."""
    reply = Message(
        role="assistant", content="…", outcome=last_outcome, citations=[{"title": "Refunds"}], choices=[]
    )
    window = Window(
        date.today(), [], False, "", [Earlier(reply, [])] if last_outcome else [], [], False, None
    )
    context = Context(Turn("", "", "", 1, text), window, "en")
    reading, settled = desk.strategies.rules.read(context)
    return settled or desk.strategies.reader.plan(context, reading)
