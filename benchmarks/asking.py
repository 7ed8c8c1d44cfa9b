"""Putting messages to a running Frontdesk as customers do, and keeping each reply as it comes."""

import json
import os
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import asdict

import httpx

from benchmarks.data import read_lines
from tests.support.http import free_port
from tests.support.running import API_KEY, bearer, environment, eventually


@contextmanager
def serving(program, home, documents, **settings):
    """A client of `frontdesk up`, which has read the documents. `program` may be any release."""
    home.mkdir(parents=True, exist_ok=True)
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    # The worker's prompts would be counted as a turn's, and would evict its prefix.
    variables = environment(home=home, url=url, learn_after_seconds=10**6, **settings)
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen([program, "up", "--port", str(port)], env=variables, stdout=log, stderr=log)
    try:
        eventually(lambda: server.poll() is not None or "is ready" in (home / "server.log").read_text(), 900)
        # It exits with 1 if a page is a draft.
        subprocess.run([program, "ingest", documents], env=variables, capture_output=True)
        with httpx.Client(base_url=url, headers=bearer(API_KEY), timeout=900, trust_env=False) as client:
            yield client
    finally:
        server.terminate()
        server.wait()


def ask_all(ask, messages, path, at_once=1):
    """Adds to the replies in `path`, so that a run which was stopped goes on where it was."""
    done = {reply["id"] for reply in read_lines(path)} if path.exists() else set()
    with ThreadPoolExecutor(at_once) as pool:
        for asked in as_completed([pool.submit(ask, each) for each in messages if each["id"] not in done]):
            with path.open("a") as file:
                file.write(json.dumps(reply := asked.result(), ensure_ascii=False) + os.linesep)
            print(reply["id"], reply["outcome"], f"{reply['seconds']:.1f} s", file=sys.stderr, flush=True)


def ask(client, recorder, message):
    customer = uuid.uuid4().hex
    said = [*message["history"], {"role": "user", "content": message["question"]}]
    text, first_word, started = "", None, time.perf_counter()
    with client.stream(
        "POST", "/v1/chat/completions", json={"messages": said, "user": customer, "stream": True}
    ) as stream:
        for line in stream.raise_for_status().iter_lines():
            if line.startswith("data: {"):
                chunk = json.loads(line.removeprefix("data: "))
                if words := chunk["choices"][0]["delta"].get("content"):
                    text, first_word = text + words, first_word or time.perf_counter() - started
    seconds, details = time.perf_counter() - started, chunk["frontdesk"]
    trace = client.get(f"/v1/messages/{details['message_id']}/trace").json()
    client.delete(f"/v1/customers/{customer}").raise_for_status()  # with the answer that was cached from it
    return {
        "id": message["id"],
        "answer": text,
        "outcome": details["outcome"],
        "awaits": details.get("awaits"),
        "choices": details.get("choices", []),
        "retrieved": list(dict.fromkeys(citation["document"] for citation in details["citations"])),
        "first_word_seconds": first_word,
        "seconds": seconds,
        "model_calls": [asdict(call) for call in recorder.take_calls()] if recorder else [],
        "trace": trace,
    }
