"""A server that takes posts, and the signature on a webhook."""

import hashlib
import hmac

from tests.support.http import StandIn


class Receiver(StandIn):
    def __init__(self):
        self.posts = []
        self.fail_at = set()
        self._attempts = 0

    def handle(self, exchange):
        self._attempts += 1
        if self._attempts in self.fail_at:
            return exchange.answer({}, 500)
        self.posts.append(exchange)
        return exchange.answer({})


def signed(timestamp, body, secret=b"secret"):
    return "sha256=" + hmac.new(secret, f"{timestamp}.".encode() + body, hashlib.sha256).hexdigest()
