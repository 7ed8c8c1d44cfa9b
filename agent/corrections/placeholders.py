"""What stands for a customer's details in a text that is to be published."""

import re

from agent.language.cards import MASK
from agent.language.secrets import WITHHELD
from stores.errors import InvalidInput

NAME, EMAIL, LINK, NUMBER = "[name]", "[e-mail]", "[link]", "[number]"
PLACEHOLDER = re.compile(
    rf"(?:{'|'.join(map(re.escape, (NAME, EMAIL, LINK, NUMBER, MASK, WITHHELD)))})(?!\()"
)


def refuse_placeholders(*texts: str) -> None:
    if left := PLACEHOLDER.search(" ".join(texts)):
        raise InvalidInput(f"{left[0]} stands for a customer's detail. Reword that part, or take it out.")
