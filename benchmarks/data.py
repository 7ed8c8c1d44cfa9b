"""What the benchmarks share: the public data sets, a throwaway Frontdesk, and tables."""

import argparse
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

from services.settings import Settings
from services.wiring import Desk

DEMO = Path(__file__).parents[1] / "services" / "demo"
FOREIGN = ("german", "spanish", "french", "italian", "portuguese")
HELP_CENTRES = ("helpcentre", "arduino")
CORPORA = ("techqa", "mtrag-cloud", "mtrag-govt")


def arguments(description, **options):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets; docs/benchmarks.md lists them")
    parser.add_argument("--keep", type=Path, help="keep the built indexes here, and reuse them")
    for name, default in options.items():
        parser.add_argument(f"--{name.replace('_', '-')}", default=default, type=type(default))
    return parser.parse_args()


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def history(question):
    return [(message["role"], message["content"]) for message in question["history"]]


@contextmanager
def empty_desk(home=None, **settings):
    with tempfile.TemporaryDirectory() as scratch:
        chosen = Settings(**{"home": home or scratch, "model": "none"} | settings)
        with closing(Desk(chosen)) as desk:
            yield desk


def add_documents(desk, files, folder=None):
    """Each is named by its path within `folder`, or by its own name."""
    jobs = [
        desk.jobs.get(job_id)
        for path in files
        if (
            job_id := desk.documents.put(
                str(path.relative_to(folder or path.parent)), path.read_bytes()
            ).job_id
        )
    ]
    with ThreadPoolExecutor(2) as pool:
        for job in pool.map(lambda job: desk.publisher.publish(**job.arguments) or job, jobs):
            desk.jobs.finish(job)


def pages_of(data, name):
    return sorted(path for path in (data / name / "docs").rglob("*") if path.is_file())


def messages_of(data, name):
    """Each with its `part`. Every third of `arduino` is held out: nothing is fitted on it."""
    messages = read_lines(data / name / ("messages.jsonl" if name in HELP_CENTRES else "questions.jsonl"))
    return [
        each | {"part": f"{name}, held out" if name == "arduino" and number % 3 == 2 else name}
        for number, each in enumerate(messages)
    ]


def is_english(message):
    return message.get("kind") not in FOREIGN


@contextmanager
def corpus_desk(args, corpus, **settings):
    with empty_desk(args.keep and args.keep / corpus, **settings) as desk:
        add_documents(desk, pages_of(args.data, corpus), args.data / corpus / "docs")
        yield desk


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
    print(flush=True)
