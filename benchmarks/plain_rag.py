"""What a user would build instead: the top five chunks, the same model, and no check."""

import time

from ollama import Client

from benchmarks.retrieval import Baseline
from services.settings import DEFAULT_EMBEDDING_MODEL
from services.wiring import load_embedder

INSTRUCTIONS = (
    "You are the support assistant of {company}. Answer briefly, from the context alone. "
    "If the context does not have the answer, say: I don't know."
)


def plain_rag(data, name, company, served):
    """A function that asks it, and gives a reply in the shape of ours."""
    baseline, ollama = (
        Baseline(data, name, load_embedder(DEFAULT_EMBEDDING_MODEL)),
        Client(served.model_api_base),
    )

    def ask(message):
        text, first_word, started = "", None, time.perf_counter()
        context = "\n\n".join(
            baseline.chunks[number][1] for number in baseline.dense(message["question"])[:5]
        )
        messages = [
            {"role": "system", "content": INSTRUCTIONS.format(company=company)},
            *message["history"],
            {"role": "user", "content": f"Context:\n{context}\n\nQuestion: {message['question']}"},
        ]
        options = {"temperature": 0, "num_ctx": served.model_context, "num_predict": 300}
        for part in ollama.chat(served.model.partition("/")[2], messages, stream=True, options=options):
            text, first_word = text + part.message.content, first_word or time.perf_counter() - started
        return {
            "id": message["id"],
            "answer": text,
            "outcome": "abstained" if "don't know" in text.lower() else "answered",
            "first_word_seconds": first_word,
            "seconds": time.perf_counter() - started,
            "model_calls": [],
        }

    return ask
