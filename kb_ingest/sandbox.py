"""Parsing in a child process, under a cap on time and memory, so that one bad file stops nothing else."""

import json
import math
import resource
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from multiprocessing.connection import Connection
from typing import Any

from kb_ingest.blocks import Block
from kb_ingest.outline import Outline, outline
from kb_ingest.parsers import parse
from kb_ingest.parsers.parsed import Parsed, Part
from stores.errors import Unavailable, Unreadable
from stores.text import UNSTORABLE

OUT_OF_MEMORY = "Too large: parsing ran out of memory. Split the file."
CHILD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "ORT_DISABLE_TELEMETRY": "1"}


class Sandbox:
    def __init__(self, seconds: float, megabytes: int) -> None:
        self._seconds = seconds
        self._megabytes = megabytes
        # A child serves many files, since starting it costs more than most of them do.
        self._idle: list[_Child] = []
        self._busy: set[_Child] = set()
        self._closed = False

    def parse(self, suffix: str, content: bytes) -> Parsed:
        reply = self._ask(suffix, content, as_outline=False)
        return Parsed([Part(**part) for part in reply["parts"]], reply["title"], reply["warnings"])

    def outline(self, suffix: str, content: bytes) -> Outline:
        reply = self._ask(suffix, content, as_outline=True)
        return Outline([Block(**block) for block in reply["blocks"]], reply["title"], reply["warnings"])

    def _ask(self, suffix: str, content: bytes, *, as_outline: bool) -> Any:
        self._busy.add(child := self._take())
        try:
            child.pipe.send((suffix, content, as_outline))
            reply = json.loads(child.pipe.recv_bytes()) if child.pipe.poll(self._seconds) else None
        except (EOFError, OSError):
            reply = {"error": OUT_OF_MEMORY}
        self._busy.discard(child)
        if self._closed:  # the file is not to blame
            child.stop()
            raise Unavailable("The service is stopping.")
        reply = reply or {"error": f"Too large: parsing took over {self._seconds:g} seconds. Split the file."}
        if reply.get("error", "").startswith("Too large"):
            child.stop()
        else:
            self._idle.append(child)
        if "error" in reply:
            raise Unreadable(reply["error"])
        return reply

    def _take(self) -> "_Child":
        """Never one that is busy, so that no file waits behind a slow one."""
        with suppress(IndexError):
            while (child := self._idle.pop()).process.poll() is not None:
                child.stop()
            return child
        return _Child(self._seconds, self._megabytes)

    def close(self) -> None:
        self._closed = True
        for child in self._busy.copy():
            child.kill()  # the thread that waits on its pipe closes it
        while self._idle:
            self._idle.pop().stop()


class _Child:
    def __init__(self, seconds: float, megabytes: int) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            arguments = [theirs.fileno(), math.ceil(seconds), megabytes]
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, arguments)],
                pass_fds=[theirs.fileno()],
                env=CHILD_ENVIRONMENT,  # and none of our keys
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        self.pipe = Connection(ours.detach())

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        self.kill()
        self.pipe.close()


def _outcome(suffix: str, content: bytes, as_outline: bool) -> object:
    try:
        parsed = parse(suffix, content)
        return asdict(outline(parsed) if as_outline else parsed)
    except Unreadable as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": OUT_OF_MEMORY}


def _serve(pipe: Connection, seconds: int, megabytes: int) -> None:
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
    while True:  # until the parent closes the pipe
        request = pipe.recv()
        signal.alarm(seconds + 5)  # ends this process if the parent has died and cannot stop it
        reply = json.dumps(_outcome(*request), ensure_ascii=False)
        signal.alarm(0)
        pipe.send_bytes(UNSTORABLE.sub("", reply).encode())


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3]))
