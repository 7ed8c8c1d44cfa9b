"""Runs inside a network namespace: loads the bundle, uses Frontdesk, and prints what it saw as JSON."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.running import REFUNDS, InProcess


def attempts():
    """The kernel counts each packet that had no route, and each datagram, such as a look-up on loopback."""
    rows = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        name: int(value)
        for names, values in zip(rows[::2], rows[1::2], strict=True)
        for name, value in zip([names[0] + each for each in names[1:]], values[1:], strict=True)
    }
    if (six := Path("/proc/net/snmp6")).exists():
        counts |= {name: int(value) for name, value in map(str.split, six.read_text().splitlines())}
    return sum(
        counts.get(name, 0)
        for name in ("Ip:OutNoRoutes", "Udp:OutDatagrams", "Ip6OutNoRoutes", "Udp6OutDatagrams")
    )


def main(bundle):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run([bundle / "load.sh"], check=True, stdout=sys.stderr)
    model = (bundle / "model.txt").read_text().strip()
    # So small a model is not called under any other strategy. Two threads would spin on a busy machine.
    server = InProcess("up", Path.home() / "log", model=model, strategy="tools", model_threads=1)
    try:
        server.ready(300).put("refunds.md", REFUNDS)
        reply = server.tell("I am on the Pro plan", "How long do refunds take?")
        seen = {
            "reply": reply.text,
            "tokens": reply.usage.completion_tokens,
            "memories": server.memories(q="plan"),
        }
    finally:
        server.stop()
    seen["attempts"] = attempts()
    with suppress(OSError):
        socket.getaddrinfo("frontdesk.invalid", 443)
    print(json.dumps(seen | {"counter_works": attempts() > seen["attempts"]}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
