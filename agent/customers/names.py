"""What people call a customer, and finding one by that."""

import re

from sqlalchemy import ColumnElement, and_, case, false, func, or_, select
from sqlalchemy.orm import aliased

from stores.tables import Customer
from stores.text import normalise

VISITOR, SENDER = "visitor-", "mailto:"
LABEL_CHARACTERS = 6  # of a visitor's id

_IS_A_VISITOR = and_(Customer.anonymous, Customer.name.startswith(VISITOR))


def display_name(customer: Customer) -> str:
    if customer.full_name and customer.email:
        return f"{customer.full_name} ({customer.email})"
    if given := customer.full_name or customer.email or customer.left_address:
        return given
    if customer.anonymous and customer.name.startswith(VISITOR):
        return f"Visitor {customer.name[-LABEL_CHARACTERS:]}"
    return customer.name.removeprefix(SENDER) if customer.anonymous else customer.name


def thread_name(address: str, digest: str) -> str:
    """An address alone proves nothing, so each thread from it is a customer of its own."""
    return f"{SENDER}{address or 'unknown@invalid'} ({digest[:12]})"


def is_a_sender(customer: Customer) -> bool:
    return customer.anonymous and customer.name.startswith(SENDER)


def person(customer: type[Customer] = Customer) -> ColumnElement[str]:
    """The same for all threads of an e-mail's sender, each of which is a customer to the agent."""
    is_a_thread = and_(customer.anonymous, customer.name.startswith(SENDER))
    return func.coalesce(case((is_a_thread, customer.left_address)), customer.id)


def is_same_person(id_or_name: str) -> ColumnElement[bool]:
    meant = aliased(Customer)
    return person().in_(select(person(meant)).where(or_(meant.id == id_or_name, meant.name == id_or_name)))


def is_called(query: str, *, in_part: bool = True) -> ColumnElement[bool]:
    """Each word is in their name, id or address: anywhere `in_part`, and else at the start of a word or of an address's part."""
    if not (words := re.findall(r'[^\s()<>,"“”]+', query.lower())[:10]):
        return false()
    label = "visitor " + func.substr(Customer.name, func.length(Customer.name) - LABEL_CHARACTERS + 1)
    # An order's number would be found in many random ids.
    own_id = Customer.name if in_part else case((_IS_A_VISITOR, label), else_=Customer.name)
    known_as = " " + own_id
    for column in (Customer.plain_name, Customer.email, Customer.left_address):
        known_as = known_as + " " + func.coalesce(column, "")

    def has(word: str) -> ColumnElement[bool]:
        escaped = re.sub(r"[/%_]", r"/\g<0>", word)
        patterns = [f"%{escaped}%"] if in_part else [f"% {escaped}%", f"%.{escaped}%@%"]
        return or_(*(func.lower(known_as).like(each, escape="/") for each in patterns))

    has_each = (or_(*map(has, {word, normalise(word)})) for word in words)
    return or_(Customer.name == query.strip(), and_(*has_each))
