"""What a customer wrote now, without the e-mail history that they pasted under it."""

import quotequail

from stores.text import is_question, terms

MOST_LINES = 100  # in which the history's start is looked for; quotequail slows down on more


def own_text(message: str) -> str:
    """Empty if the message is nothing but a quotation."""
    lines = message.splitlines()
    unquoted = [line for line in lines if not line.lstrip().startswith(">")]
    (_, above), *history = quotequail.quote("\n".join(unquoted[:MOST_LINES]), quote_intro_line=True)
    if not history:
        return "\n".join(unquoted).strip()
    parts = quotequail.unwrap(message) if len(lines) <= MOST_LINES else None
    return f"{above.strip()}\n{(parts or {}).get('text_bottom', '')}".strip()


def new_text(message: str) -> str:
    """What is to be answered. Above "What does this mean?", or alone, the quotation is the subject."""
    own = own_text(message)
    return own if own and not (is_question(own) and len(terms(own)) <= 1) else message
