"""Opening the stores from a command, with no server."""

from contextlib import AbstractContextManager, closing

from services.settings import Settings
from services.wiring import Desk


def opened_desk(settings: Settings) -> AbstractContextManager[Desk]:
    """With no model, and with whichever embedding model built the index."""
    return closing(Desk(settings.model_copy(update={"model": "none", "embedding_model": None})))
