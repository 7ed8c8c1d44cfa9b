"""How long Ollama reads a new customer's first prompt, by its own clock: when cold, and after other prompts."""

import argparse
import tempfile
import time
from contextlib import ExitStack

from agent.llm.background import LULL_SECONDS
from benchmarks.data import DEMO, print_table
from benchmarks.recorder import Recorder
from services.provision.ollama import local_model
from services.settings import Settings
from stores.tables import now
from tests.support.running import InThread

QUESTIONS = {
    "nothing": "How long do refunds take?",
    "another customer's turn": "How long is the warranty?",
    "the worker": "What does shipping cost?",
}
TO_LEARN = [("user", "Ich habe seit 2001 ein Segelboot.")]


def first_call(front, recorder, before):
    if before == "the worker":
        front.desk.archive.bring_in(front.desk.customers.find_or_add("another"), TO_LEARN, now())
        front.settle()
    time.sleep(3 * LULL_SECONDS)
    between = recorder.take_calls()  # waits for the one that is under way
    front.ask(QUESTIONS[before], before)
    call = recorder.take_calls()[0]
    in_the_lull = sum(each.reading_seconds or 0 for each in between)
    return [before, call.prompt_tokens, f"{call.reading_seconds:.1f}", f"{in_the_lull:.1f}"]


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
            model_timeout=600,
            model_api_base=recorder.url,
            profile=DEMO / "profile.toml",
        )
        stack.callback(front.stop)
        for path in (DEMO / "articles").iterdir():
            front.put(path.name, path.read_bytes())
        rows = [first_call(front, recorder, before) for before in QUESTIONS]
    print_table(["After", "Prompt tokens", "Seconds of reading", "And before the customer came"], rows)


if __name__ == "__main__":
    main()
