"""Questions with their answers, as sheets and JSON exports hold them."""

import re
from collections.abc import Sequence

from kb_ingest.parsers.html_to_markdown import markdown_of
from kb_ingest.parsers.rows import column_key
from stores.text import normalise

QUESTIONS = ("question", "q", "frage", "pregunta", "pergunta", "domanda", "vraag", "问题", "質問", "title")
ANSWERS = (
    "answer",
    "a",
    "response",
    "reply",
    "antwort",
    "reponse",
    "respuesta",
    "resposta",
    "risposta",
    "antwoord",
    "答案",
    "回答",
    "body",
)
_HTML = re.compile(r"</(?:p|div|ul|ol|table|h\d|a|strong|b)>|<br ?/?>|<!--")


def pair_columns(names: Sequence[str]) -> tuple[int, int] | None:
    plain = [column_key(normalise(name)).removesuffix("text") for name in names]
    question, answer = (
        next((plain.index(name) for name in known if name in plain), None) for known in (QUESTIONS, ANSWERS)
    )
    return None if question is None or answer is None else (question, answer)


def pair_to_markdown(question: str, answer: str, details: Sequence[str] = ()) -> str:
    if _HTML.search(answer):  # as help desks export their articles
        answer = re.sub(r"(?m)^#{1,3} ", "#### ", markdown_of(answer))
    if not answer.strip():
        return ""
    return "\n\n".join([f"### {' '.join(question.split())}", answer.strip(), *details])
