"""Whether a search result answers a labelled message."""

import math

from stores.text import terms

WORDS_READ = 300
AS_GOOD = 0.7  # of the best overlap with a reference answer


def phrases_in(message, document, text):
    """Which of the message's groups of phrases are in the result's first words. It must be on a right page."""
    read = " ".join(text.split()[:WORDS_READ]).lower() if document in message["gold_docs"] else ""
    return {
        number
        for number, group in enumerate(message["must_contain"])
        if any(phrase.lower() in read or phrase.lower() in read.replace("*", "") for phrase in group)
    }


def rank_of_answer(message, results):
    """One result must have all the phrases. Two questions may be answered by two, and then the later counts."""
    seen = set()
    for rank, (document, text) in enumerate(results, 1):
        own = phrases_in(message, document, text)
        seen = seen | own if message["kind"] == "two_questions" else own
        if len(seen) == len(message["must_contain"]):
            return rank
    return math.inf


def answering(message, results):
    """For each result. Where only the page is labelled, its places that are most like the reference answer count."""
    if "must_contain" in message:
        return [bool(message["must_contain"]) and rank_of_answer(message, [each]) == 1 for each in results]
    answer = set(terms(message["answer"]))
    overlaps = [
        (document in message["gold_docs"]) * (1 + len(answer & set(terms(text))))
        for document, text in results
    ]
    return [each > 0 and each >= AS_GOOD * max(overlaps) for each in overlaps]
