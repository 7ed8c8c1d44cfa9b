"""Answering without a model: the evidence, word for word and marked as a quotation."""

from agent.evidence import Evidence
from agent.knowledge.excerpts import excerpt
from agent.knowledge.sections import Match, as_evidence
from agent.writing.words import Words

MOST_WORDS = 150
MOST_WORDS_BESIDE_MORE = 90
UNSPACED_CHARACTERS_A_WORD = 8  # or a text in Chinese would count as a few words


def quote_article(match: Match, question: str, lead: str, more: str, words: int) -> Words:
    """A readable part of the best section under its title, and a link if there is more."""
    passage, section = match.passage, match.section
    text = excerpt(section, question, words, _count_words, matched=passage.text)
    item = as_evidence(passage, text)
    link = f"\n\n[{more}]({passage.link.replace(')', '%29')})" if passage.link and text != section else ""
    title = " › ".join(filter(None, [passage.title, passage.section.rpartition(" › ")[2]]))
    cited = [item.citation] if item.citation else []
    return Words(_quoted(lead.replace("{title}", title), text) + link, cited, opens_a_paragraph=True)


def quote_record(item: Evidence, lead: str) -> Words:
    """A memory, the result of a look-up, or lines of the customer's own file."""
    return Words(
        _quoted(lead.replace("{title}", item.label).replace("{date}", item.label), item.text),
        may_be_shared=False,
        opens_a_paragraph=True,
    )


def _quoted(lead: str, text: str) -> str:
    return f"{lead}\n\n" + "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _count_words(text: str) -> int:
    return sum(
        1 + (not word.isascii()) * (len(word) // UNSPACED_CHARACTERS_A_WORD * 4) for word in text.split()
    )
