"""Whole conversations through the running product, marked by the reply that the customer gets."""

import argparse
import random
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.asking import ask, ask_all, serving
from benchmarks.data import CORPORA, HELP_CENTRES, messages_of, read_lines
from benchmarks.marks import report
from benchmarks.plain_rag import plain_rag
from benchmarks.recorder import Recorder
from services.provision.ollama import local_model
from services.settings import Settings
from tests.support.running import FRONTDESK

COMPANIES = {
    "helpcentre": "Plausible Analytics",
    "arduino": "Arduino",
    "techqa": "IBM",
    "mtrag-cloud": "IBM Cloud",
    "mtrag-govt": "the government's information service",
}
SAMPLE = 40
PARTS = {"with": (False, True), "without": (False,), "only": (True,)}  # whether a message may be held out


def messages_by_set(data):
    """All of the help centres, and always the same sample of the other sets."""
    pool = [each for name in CORPORA for each in messages_of(data, name)]
    sample = random.Random(0).sample(pool, SAMPLE)
    return {name: messages_of(data, name) for name in HELP_CENTRES} | {
        name: [each for each in sample if each["part"] == name] for name in CORPORA
    }


def collect(args, sets):
    with ExitStack() as stack:
        recorder, settings = None, {"model": args.model, "strategy": args.strategy}
        if args.model.startswith("ollama_chat/"):
            served = stack.enter_context(local_model(Settings(model=args.model)))
            recorder = stack.enter_context(Recorder(served.model_api_base, args.replay, only_turns=True))
            settings |= {"model_api_base": recorder.url, "model_threads": served.model_threads}
        settings |= {"model_timeout": 3600} | ({"model_api_base": args.api_base} if args.api_base else {})
        for name, messages in sets.items():
            replies = args.out / f"{name}.jsonl"
            if replies.exists() and {each["id"] for each in messages} <= {
                each["id"] for each in read_lines(replies)
            }:
                continue
            if args.strategy == "plain-rag":
                ask_all(plain_rag(args.data, name, COMPANIES[name], served), messages, replies)
                continue
            profile = args.out / f"{name}.toml"
            profile.write_text(f'company = "{COMPANIES[name]}"')
            home = (args.keep or args.out) / name
            with serving(
                args.program, home, args.data / name / "docs", profile=profile, **settings
            ) as client:
                ask_all(partial(ask, client, recorder), messages, replies, args.at_once)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets; docs/benchmarks.md lists them")
    parser.add_argument("out", type=Path, help="a folder for the replies; a run resumes from those in it")
    parser.add_argument("--model", default="ollama_chat/smollm3-3b", help="a LiteLLM name, or none")
    parser.add_argument("--api-base", help="the address of a model that is not on Ollama")
    parser.add_argument(
        "--at-once", type=int, default=1, help="messages in flight; more than 1 spoils the times"
    )
    parser.add_argument("--held-out", choices=list(PARTS), default="with")
    parser.add_argument("--strategy", default="auto", help="one of ours, or plain-rag")
    parser.add_argument("--sets", nargs="+", default=list(COMPANIES), choices=list(COMPANIES))
    parser.add_argument(
        "--program", default=FRONTDESK, help="the `frontdesk` to run, such as an older release"
    )
    parser.add_argument("--keep", type=Path, help="keep the built indexes here, and reuse them")
    parser.add_argument("--replay", type=Path, help="keep the model's replies here, and reuse them")
    parser.add_argument("--every", type=int, default=1, help="take only every nth message")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    sets = {
        name: [each for each in messages if (each["part"] != name) in PARTS[args.held_out]][:: args.every]
        for name, messages in messages_by_set(args.data).items()
        if name in args.sets
    }
    collect(args, sets)
    report(sets, args.out)


if __name__ == "__main__":
    main()
