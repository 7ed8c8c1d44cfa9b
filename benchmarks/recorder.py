"""A proxy in front of Ollama. It meters each model call, and can keep the replies on disk by request."""

import hashlib
import json
from dataclasses import dataclass
from threading import Lock

import httpx

from agent.answer import translate, vote
from agent.llm.instructions import ROLE
from tests.support.http import StandIn

OF_A_TURN = (ROLE.partition("{")[0], translate.ROLE, vote.INSTRUCTIONS)


@dataclass(frozen=True)
class ModelCall:
    """By Ollama's own count, which says nothing of a call that was cut short."""

    prompt_tokens: int | None
    reading_seconds: float | None
    replayed: bool


class Recorder(StandIn):
    def __init__(self, ollama, folder=None, *, only_turns=False):
        """With `only_turns`, the worker's prompts are refused, so that they neither count nor delay a turn."""
        self._only_turns = only_turns
        self._calls = []
        self._client = httpx.Client(base_url=ollama, timeout=None, trust_env=False)
        self._folder = folder
        self._busy = Lock()

    def take_calls(self):
        """Those since the last time. One that was cut short is noticed only at Ollama's next word, so this waits."""
        with self._busy:
            calls, self._calls = self._calls, []
        return calls

    def handle(self, exchange):
        if exchange.path != "/api/chat":
            passed = self._client.request(exchange.command, exchange.path, content=exchange.body)
            return exchange.answer(passed.content, passed.status_code)
        if self._only_turns and not exchange.json()["messages"][0]["content"].startswith(OF_A_TURN):
            return exchange.answer({"error": "Only turns are measured."}, 503)
        with self._busy:
            return self._chat(exchange)

    def _chat(self, exchange):
        request = exchange.json()
        kept = self._folder and self._folder / f"{_key(request)}.jsonl"
        replayed, lines = bool(kept and kept.exists()), []
        try:
            if replayed:
                lines = kept.read_text().splitlines()
                return exchange.answer(kept.read_bytes(), content_type="application/x-ndjson")
            with self._client.stream("POST", "/api/chat", content=exchange.body) as response:
                exchange.begin(response.status_code, "application/x-ndjson")
                for line in response.iter_lines():
                    lines.append(line)
                    exchange.wfile.write(f"{line}\n".encode())
            if kept and response.is_success:
                self._folder.mkdir(parents=True, exist_ok=True)
                kept.write_text("".join(f"{line}\n" for line in lines))
        finally:
            last = json.loads(lines[-1]) if lines else {}
            reading_seconds = last.get("prompt_eval_duration", 0) / 1e9 or None
            self._calls.append(ModelCall(last.get("prompt_eval_count"), reading_seconds, replayed))


def _key(request):
    options = {name: value for name, value in request.get("options", {}).items() if name != "num_thread"}
    return hashlib.sha256(json.dumps(request | {"options": options}, sort_keys=True).encode()).hexdigest()
