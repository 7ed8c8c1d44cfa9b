"""Card numbers are masked before a message is stored or sent to a model."""

import re
from collections.abc import Sequence

MASK = "[card number]"
SHORTEST, LONGEST, MOST_GROUPS = 13, 19, 5

# How each issuer's numbers begin, and how long they are. An IMEI passes Luhn's check too, but fits no row.
_ISSUERS = {
    "Visa": ("4", (13, 16, 19)),
    "Mastercard": ("5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720", (16,)),
    "American Express": ("3[47]", (15,)),
    "Diners Club": ("3[0689]", (14, 16, 19)),
    "JCB": ("352[89]|35[3-8]", (16, 17, 18, 19)),
    "Mir": ("220[0-4]", (16, 17, 18, 19)),
    "Discover, UnionPay, RuPay, Elo, Verve and Maestro": ("5[06-8]|6|8[12]", (16, 17, 18, 19)),
    "Maestro's short numbers": ("5018|5020|5038|5893|6304|6759|676[1-3]", (13, 14, 15)),
    "Troy": ("9792", (16,)),
}
_BEGINNINGS = {
    length: re.compile("|".join(start for start, lengths in _ISSUERS.values() if length in lengths))
    for length in range(SHORTEST, LONGEST + 1)
}
_DIGIT_GROUPS = re.compile(r"(?<![0-9A-Za-z])\d{3,19}(?:[ .\u00a0\u2011-]{1,3}\d{2,19})*(?![0-9A-Za-z])")
_DOUBLED = str.maketrans("0123456789", "0246813579")  # twice the digit, with its two digits added
# One order or tracking number in ten passes Luhn's check, so the words beside a number count too.
_OF_AN_ORDER = (
    r"\b(?:orders?|tracking|track|parcels?|packages?|shipments?|consignment|waybill|invoices?|reference|ref|serial"
    r"|ticket|booking|bestell\w*|sendung\w*|paket\w*|pedido|seguimiento|commande|suivi|colis|ordine)\b|注文|追跡|订单|单号"
)
_LABEL = re.compile(rf"(?i)(?:{_OF_AN_ORDER})(?:[\s:#.*-]|\b(?:number|no|nr|id|code|is)\b|番号|号|[は是])*$")
_ORDER = re.compile(_OF_AN_ORDER, re.IGNORECASE)
_CARD = re.compile(
    r"(?i)(?<!gift )card|visa|amex|discover|union ?pay|maestro|rupay|debit|credit|\b(?:cvv|cvc|exp\b|expir)|karte"
    r"|\bcart[ae]|tarjeta|cart[aã]o|kaart|カード|卡"
)
_PAYING = re.compile(r"(?i)\b(?:pa(?:y|id)|charge)")
_OF_FEW_CARDS = re.compile(r"5[06-8]|8|6(?!011|2|4[4-9]|5|304|7[56])")
NEAR = 60  # characters


def mask_cards(text: str) -> str:
    return _DIGIT_GROUPS.sub(lambda run: _mask_run(run[0]) if _may_be_a_card(run) else run[0], text)


def _may_be_a_card(run: re.Match[str]) -> bool:
    if len(run[0]) < SHORTEST:
        return False
    before = run.string[max(run.start() - NEAR, 0) : run.start()].replace(MASK, "")
    around = before + run.string[run.end() : run.end() + NEAR]
    is_like_a_card = not run[0].isdigit() and run[0][0] in "345"  # people type those in groups
    if _LABEL.search(before) and not is_like_a_card and sum(map(str.isdigit, run[0])) <= LONGEST:
        return bool(_CARD.search(re.split(r"[.!?]\s", before)[-1]))
    if _CARD.search(around) or (_PAYING.search(before) and before.endswith(("with ", "using "))):
        return True
    if (run[0][0] == "6" or _OF_FEW_CARDS.match(run[0])) and _ORDER.search(around):
        return False
    return bool(_PAYING.search(around) or not run[0].isdigit() or not _OF_FEW_CARDS.match(run[0]))


def _mask_run(run: str) -> str:
    """A card may stand beside other digits, such as its expiry, so it is looked for from each group on."""
    pieces = re.split(r"(\D+)", run)
    groups, gaps = pieces[::2], [*pieces[1::2], ""]
    plain = groups if run.isascii() else [str(int(group)).zfill(len(group)) for group in groups]
    kept, place = [], 0
    while place < len(groups):
        taken = _groups_of_a_card(plain[place : place + MOST_GROUPS])
        kept.append(MASK if taken else groups[place])
        place += taken or 1
        kept.append(gaps[place - 1])
    return "".join(kept)


def _groups_of_a_card(groups: Sequence[str]) -> int:
    """How many of the first groups make a card number, or 0."""
    digits, taken = "", 0
    for count, group in enumerate(groups, 1):
        digits += group
        if len(digits) in _BEGINNINGS and _BEGINNINGS[len(digits)].match(digits) and _passes_luhn(digits):
            taken = count
        if len(group) >= SHORTEST:  # a whole number, which the next one does not continue
            break
    return taken


def _passes_luhn(digits: str) -> bool:
    counted = digits[-1::-2] + digits[-2::-2].translate(_DOUBLED)
    return (sum(counted.encode()) - ord("0") * len(digits)) % 10 == 0
