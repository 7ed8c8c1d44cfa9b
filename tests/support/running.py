"""Frontdesk as its users meet it: over HTTP, from a thread or from a process of its own."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import quote

import httpx
import openai
import pytest
from sqlalchemy import select

from services.access.tokens import Identity, sign
from services.provision.claims import claim_port
from services.server import Server
from services.settings import Settings
from services.wiring import Desk
from stores.errors import Unavailable
from stores.tables import Job
from stores.tls import trusted
from tests.support.http import free_port

API_KEY = "the-back-end-key-of-the-tests-0123456789"
SIGNING_KEY = "the-signing-key-of-the-tests-0123456789"
FRONTDESK = str(Path(sys.executable).with_name("frontdesk"))
REFUNDS = "# Refunds\n\nRefunds take 5 to 7 business days. The money goes back to the card you paid with.\n"
DOUBTFUL = "How many days until the cash lands?"  # the search alone is not sure that REFUNDS answers it


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def token(name, **known):
    return sign(Identity(name, **known), SIGNING_KEY, timedelta(hours=1))


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


def environment(*, variables=None, **settings):
    """`variables` stand in for all the settings."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FRONTDESK_")}
    if variables:
        return inherited | variables
    settings = {"api_key": API_KEY, "signing_key": SIGNING_KEY, "model": "none"} | settings
    return inherited | {
        f"FRONTDESK_{name.upper()}": str(value) for name, value in settings.items() if value is not None
    }


def frontdesk(*arguments, stdin="", **settings):
    """Runs a command. `stdin` is text, or an open file."""
    given = {"input" if isinstance(stdin, str) else "stdin": stdin}
    line = [FRONTDESK, *map(str, arguments)]
    return subprocess.run(line, env=environment(**settings), capture_output=True, text=True, **given)


def cut_off(front, text, **options):
    """Send a message whose turn does all but store its reply."""
    with (
        patch.object(front.desk.transcripts, "reply", side_effect=Unavailable("The database is away.")),
        pytest.raises(openai.InternalServerError),
    ):
        front.ask(text, **options)


class Client:
    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, verify=trusted(), headers=bearer(API_KEY), timeout=300)
        self.openai = openai.OpenAI(
            base_url=f"{url}/v1",
            api_key=API_KEY,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(verify=trusted()),
        )

    def call(self, method, path, **request):
        response = self.http.request(method, path, **request)
        assert response.is_success, response.text
        return response.json()

    def ask(self, text, user="alice", after=None, **metadata):
        """`after` is an earlier reply, whose conversation goes on."""
        metadata |= {"conversation_id": after.conversation_id} if after else {}
        messages = [{"role": "user", "content": text}]
        reply = self.openai.chat.completions.create(
            model="frontdesk", messages=messages, user=user, metadata=metadata
        )
        return SimpleNamespace(text=reply.choices[0].message.content, usage=reply.usage, **reply.frontdesk)

    def talk(self, *texts, user="alice", after=None):
        """Returns the last reply."""
        for text in texts:
            after = self.ask(text, user, after=after)
        return after

    def own_export(self, user):
        return self.call("GET", f"/v1/customers/{user}/export", headers=bearer(token(user)))

    def ask_with(self, credential, text, **metadata):
        """As a browser does, with a customer's token."""
        body = {"messages": [{"role": "user", "content": text}], "metadata": metadata}
        reply = self.call("POST", "/v1/chat/completions", json=body, headers=bearer(credential))
        return SimpleNamespace(text=reply["choices"][0]["message"]["content"], **reply["frontdesk"])

    def put(self, name, content, **params):
        return self.call(
            "PUT", f"/v1/kb/documents/{quote(name)}", params={"wait": True, **params}, content=content
        )

    def search(self, query, **body):
        return self.call("POST", "/v1/kb/search", json={"query": query, **body})["results"]

    def remember(self, text, user="alice", **fields):
        return self.call("POST", f"/v1/customers/{quote(user)}/memories", json={"text": text, **fields})

    def memories(self, user="alice", **params):
        return [
            row["text"]
            for row in self.call("GET", f"/v1/customers/{quote(user)}/memories", params=params)["memories"]
        ]

    def transcript(self, reply):
        messages = self.call("GET", f"/v1/conversations/{reply.conversation_id}")["messages"]
        return [(message["role"], message["content"]) for message in messages]

    def close(self, reply):
        self.call("POST", f"/v1/conversations/{reply.conversation_id}/close?wait=true")

    def tell(self, *texts, user="alice"):
        """One conversation, closed and learned from."""
        self.close(reply := self.talk(*texts, user=user))
        return reply

    def tickets(self):
        return self.call("GET", "/v1/tickets")["tickets"]

    def ticket_of(self, reply):
        """Its path."""
        return next(
            f"/v1/tickets/{each['id']}"
            for each in self.tickets()
            if each["conversation_id"] == reply.conversation_id
        )


class InThread(Client):
    def __init__(self, *, services=("api", "worker", "ingest"), demo=False, **settings):
        self.desk = Desk(
            Settings(**{"api_key": API_KEY, "signing_key": SIGNING_KEY, "model": "none"} | settings)
        )
        listener, ready = claim_port("127.0.0.1", 0), threading.Event()
        super().__init__(f"http://127.0.0.1:{listener.getsockname()[1]}")
        self._server = Server(self.desk, services, demo=demo)
        self._thread = threading.Thread(
            target=asyncio.run, args=(self._server.run(listener, ready.set),), daemon=True
        )
        self._thread.start()
        eventually(lambda: ready.is_set() or not self._thread.is_alive())
        assert ready.is_set()

    def settle(self):
        """Wait until every job is done."""

        def are_done():
            with self.desk.database.no_customer() as session:
                jobs = session.scalars(select(Job)).all()
            assert [job.error for job in jobs if job.failed] == []
            return not jobs

        eventually(are_done)

    def point_ids(self, kind):
        generation = self.desk.index.live()  # makes the collections, if nothing has needed them yet
        with self.desk.qdrant.client() as client:
            points, _ = client.scroll(f"{kind}_{generation.name}", limit=10_000)
        return {point.id for point in points}

    def stop(self):
        if self._thread.is_alive():
            self.http.close()
            self.openai.close()
            self._server.http.should_exit = True
            self._thread.join()
            self.desk.close()


class InProcess(Client):
    def __init__(self, command, log, launcher=(), **settings):
        self.port = free_port()
        super().__init__(f"http://127.0.0.1:{self.port}")
        self.log = log
        self._line = [*launcher, FRONTDESK, *command.split(), "--port", str(self.port)]
        self._environment = environment(**settings)
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self._line, env=self._environment, stdout=log, stderr=log)
        return self

    def ready(self, seconds=120):
        eventually(self._is_ready, seconds)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.http.get("/readyz", timeout=2).is_success
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.kill()  # one that hangs must not slow the tests that follow
