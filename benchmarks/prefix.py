"""How much of each prompt Ollama reads again, by its own clock: with the worker idle, and while it learns."""

import argparse
import tempfile
import time
from contextlib import ExitStack

from benchmarks.data import DEMO, print_table
from benchmarks.recorder import Recorder
from services.provision.ollama import local_model
from services.settings import Settings
from stores.tables import now
from tests.support.running import InThread

QUESTIONS = [
    "How long do refunds take?",
    "Can it go to a different card?",
    "And how long is the warranty on it?",
]
TO_LEARN = [("user", f"Ich habe seit {year} ein Segelboot.") for year in range(2001, 2021)]
TYPING_SECONDS = 10


def converse(front, recorder, worker):
    rows, reply = [], None
    for turn, question in enumerate(QUESTIONS, 1):
        time.sleep(TYPING_SECONDS)
        reply = front.ask(question, worker, after=reply)
        for call in recorder.take_calls():
            reading = f"{call.reading_seconds:.1f}" if call.reading_seconds else "cut short"
            rows.append(
                [worker, turn, call.opening, call.purpose, call.prompt_tokens, call.uncached_tokens, reading]
            )
    front.call("DELETE", f"/v1/customers/{worker}")  # with the answer that was cached from it
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ollama_chat/smollm3-3b")
    with ExitStack() as stack:
        served = stack.enter_context(local_model(Settings(model=parser.parse_args().model)))
        recorder = stack.enter_context(Recorder(served.model_api_base))
        home = stack.enter_context(tempfile.TemporaryDirectory())
        front = InThread(
            home=home,
            model=served.model,
            strategy="tools",
            model_api_base=recorder.url,
            profile=DEMO / "profile.toml",
        )
        stack.callback(front.stop)
        for path in (DEMO / "articles").iterdir():
            front.put(path.name, path.read_bytes())
        rows = converse(front, recorder, "idle")
        front.desk.archive.bring_in(front.desk.customers.find_or_add("another"), TO_LEARN, now())
        rows += converse(front, recorder, "learning")
    print_table(
        ["Worker", "Turn", "Prompt", "Asks for", "Prompt tokens", "Of which new", "Seconds of reading"], rows
    )


if __name__ == "__main__":
    main()
