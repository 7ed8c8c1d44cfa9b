"""The certificates that outgoing requests trust."""

import ssl
from functools import cache

import httpx


@cache
def trusted() -> ssl.SSLContext:
    """A client that is given none reads them all again, which holds the event loop up for 25 ms."""
    return httpx.create_ssl_context()
