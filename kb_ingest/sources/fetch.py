"""HTTP for sources: public addresses only, bounded in size and time, and patient with rate limits."""

import ipaddress
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import httpx

from kb_ingest.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from kb_ingest.sources.entry import SourceError

USER_AGENT = "Frontdesk"
MAX_REQUESTS = 10  # redirects and waits, for one address
MAX_WAIT_SECONDS = 120
MAX_SECONDS = 60

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class OffLimits(SourceError):
    """The address, or one that it redirects to, is not ours to fetch."""


@dataclass(frozen=True)
class Fetched:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    content: bytes


class Fetcher:
    def __init__(self, private_networks: Sequence[Network]) -> None:
        self._private_networks = private_networks

    def get(self, url: httpx.URL, allowed: Callable[[httpx.URL], bool] = lambda _: True) -> Fetched:
        for _ in range(MAX_REQUESTS):
            if url.scheme not in ("http", "https") or not allowed(url):
                raise OffLimits(f"{url} is outside the site, or its robots.txt forbids it.")
            try:
                fetched = self._request(url)
                if fetched.status in (301, 302, 303, 307, 308) and "location" in fetched.headers:
                    url = url.join(fetched.headers["location"])
                    continue
            except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
                raise SourceError(f"Could not fetch {url}: {error}") from error
            wait = fetched.headers.get("retry-after", "")
            if fetched.status != 429 and not (fetched.status == 503 and wait):
                return fetched
            time.sleep(min(int(wait) if wait.isdecimal() else 10, MAX_WAIT_SECONDS))
        raise SourceError(f"{url} kept redirecting, or kept asking us to wait.")

    def _request(self, url: httpx.URL) -> Fetched:
        # Connect to the address that was checked, so that DNS rebinding cannot swap it.
        pinned = url.copy_with(host=self._checked_address(url))
        headers = {"Host": url.netloc.decode(), "User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
        name = {"sni_hostname": url.raw_host.decode()}
        content, deadline = bytearray(), time.monotonic() + MAX_SECONDS
        with (
            httpx.Client(verify=_certificates(), trust_env=False, timeout=20) as client,
            client.stream("GET", pinned, headers=headers, extensions=name) as response,
        ):
            for part in response.iter_raw():
                content += part
                if len(content) > MAX_DOCUMENT_BYTES or time.monotonic() > deadline:
                    raise SourceError(
                        TOO_LARGE if len(content) > MAX_DOCUMENT_BYTES else f"{url} is too slow."
                    )
        return Fetched(url, response.status_code, response.headers, _unzipped(bytes(content)))

    def _checked_address(self, url: httpx.URL) -> str:
        found = socket.getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
        addresses = sorted(
            (ipaddress.ip_address(entry[4][0]) for entry in found), key=lambda each: each.version
        )
        for address in addresses:
            plain = getattr(address, "ipv4_mapped", None) or address
            if plain.is_global or any(plain in network for network in self._private_networks):
                return str(address)
        raise SourceError(
            f"{url.host} is a private address ({addresses[0]}); to allow it, set FRONTDESK_CRAWL_PRIVATE_NETWORKS."
        )


def _unzipped(content: bytes) -> bytes:
    """Undo gzip, of the transfer or of a sitemap, without letting a small file fill the memory."""
    if content.startswith(b"\x1f\x8b"):
        content = zlib.decompressobj(wbits=31).decompress(content, MAX_DOCUMENT_BYTES + 1)
    if len(content) > MAX_DOCUMENT_BYTES:
        raise SourceError(TOO_LARGE)
    return content


@cache
def _certificates() -> ssl.SSLContext:
    return ssl.create_default_context()
