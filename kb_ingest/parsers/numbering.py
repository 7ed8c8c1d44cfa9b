"""The numbers and letters that a list shows."""

from string import ascii_lowercase

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def numeral(number: int, kind: str) -> str:
    """`kind` is how the list shows its first item, as in HTML: 1, a, A, i or I."""
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if kind in "aA":
        rounds, letter = divmod(number - 1, 26)
        text = ascii_lowercase[letter] * (rounds + 1)
    else:
        text = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if kind.isupper() else text
