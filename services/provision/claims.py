"""Taking the port and the data folder first, so that a clash stops start-up at once."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from services.settings import Settings
from stores.errors import SetupError


def claim_port(host: str, port: int, option: str = "--port") -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise SetupError(
            f"Cannot listen on {host} port {port} ({cause}); choose another with {option}."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def claim_home(settings: Settings) -> Iterator[None]:
    """The embedded index belongs to one process."""
    if settings.qdrant_url:
        yield
        return
    try:
        lock = FileLock(settings.make_home() / "lock").acquire(blocking=False)
    except Timeout as error:
        raise SetupError(
            f"Another Frontdesk is using {settings.home}; stop it, or set FRONTDESK_HOME to another folder."
        ) from error
    with lock:
        yield
