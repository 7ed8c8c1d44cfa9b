"""English as it is typed in a chat."""

import re

_SHORT_FOR = {
    "please": "pls plz plse pleas",
    "thanks": "thx thnx thanx tnx ty tks",
    "you": "u",
    "yes": "ye yea yeh ya yah yas yess",
    "ok": "k kk okk okey oki",
    "that's": "thats",
    "it's": "its",
    "let's": "lets",
    "i'm": "im",
    "today": "2day tdy",
    "tomorrow": "tmrw tmr tmw tmro tomoz tomo 2moro 2morrow tommorow tommorrow tomorow",
    "next": "nxt",
    "week": "wk",
    "wednesday": "weds",
}
_IN_FULL = {short: full for full, shorts in _SHORT_FOR.items() for short in shorts.split()}
_STRETCHED = re.compile(r"(?i)([a-z])\1{2,}")


def in_full(text: str) -> str:
    """With "yesss pls" as "yes please"."""
    plain = _STRETCHED.sub(r"\1", text)
    return re.sub(r"[\w'’]+", lambda word: _IN_FULL.get(word[0].lower(), word[0]), plain)
