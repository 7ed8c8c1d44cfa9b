"""Card numbers are masked before a message is stored or sent to a model."""

import re

_DIGIT_GROUPS = re.compile(r"(?<![0-9A-Za-z])\d{3,19}(?:[ .\u00a0\u2011-]{1,3}\d{2,19})*(?![0-9A-Za-z])")
MASK = "[card number]"


def mask_cards(text: str) -> str:
    return _DIGIT_GROUPS.sub(lambda run: _mask_run(run[0]), text)


def _mask_run(run: str) -> str:
    """A card may stand beside other digits, such as its expiry, so each stretch of groups is tried."""
    groups = list(re.finditer(r"\d+", run))
    kept, position = [], 0
    for first, start in enumerate(groups):
        for last in range(min(first + 5, len(groups)), first, -1):
            if start.start() >= position and _is_card("".join(group[0] for group in groups[first:last])):
                kept += [run[position : start.start()], MASK]
                position = groups[last - 1].end()
    return "".join(kept) + run[position:]


def _is_card(digits: str) -> bool:
    if not 13 <= len(digits) <= 19 or not 2 <= int(digits[0]) <= 6:
        return False
    luhn = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(luhn) % 10 == 0
