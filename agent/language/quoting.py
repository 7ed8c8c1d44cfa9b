"""What a customer wrote now, without the e-mail history that they pasted under it."""

import quotequail


def new_text(message: str) -> str:
    """A message that is nothing but a quotation is kept whole."""
    unquoted = "\n".join(line for line in message.splitlines() if not line.lstrip().startswith(">"))
    (_, own), *_ = quotequail.quote(unquoted, quote_intro_line=True)
    below = (quotequail.unwrap(message) or {}).get("text_bottom", "") if own != unquoted else ""
    return f"{own.strip()}\n{below}".strip() or message
