"""Times a server's probes until standard input ends. In the process that makes the load, they would wait for it."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx

PATHS = ("/healthz", "/readyz")


def milliseconds(client, path, ended):
    times = []
    while not ended.wait(0.1):
        times.append(client.get(path).raise_for_status().elapsed.total_seconds() * 1000)
    return times


if __name__ == "__main__":
    with httpx.Client(base_url=sys.argv[1], timeout=60) as client, ThreadPoolExecutor(len(PATHS)) as pool:
        ended = Event()
        probing = {path: pool.submit(milliseconds, client, path, ended) for path in PATHS}
        print("Probing", flush=True)
        sys.stdin.read()
        ended.set()
        print(json.dumps({path: times.result() for path, times in probing.items()}))
