"""The company's id for a customer, and the opaque one that everything else uses."""

import re

from sqlalchemy import bindparam, select, update

from agent.customers.names import SENDER, VISITOR, is_same_person
from stores.errors import InvalidInput, NotFound
from stores.sql import Database
from stores.tables import Customer
from stores.text import has_control_character, normalise

MAX_NAME = 200
# Prefixes of the names that we give to people who have not signed in.
GIVEN_BY_US = (VISITOR, "chatwoot-", SENDER)
WIDGET_VISITOR = re.compile(r"visitor-[0-9a-f]{24}")
_NAMED = select(Customer.id).where(
    Customer.name == bindparam("name"), Customer.anonymous == bindparam("anonymous")
)


def check_name(name: str) -> str:
    if not 0 < len(name) <= MAX_NAME or name in (".", "..") or "/" in name or has_control_character(name):
        raise InvalidInput(
            f"A customer id is 1 to {MAX_NAME} characters with no slash or control character, "
            "and is not '.' or '..'."
        )
    return name


class Customers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, customer_id: str) -> Customer:
        with self._database.customer(customer_id) as session:
            if customer := session.get(Customer, customer_id):
                return customer
        raise NotFound("No such customer.")

    def same_person(self, customer_id: str) -> list[Customer]:
        """This one, or all threads of an e-mail's sender."""
        theirs = (
            select(Customer).where(is_same_person(self.get(customer_id).id)).order_by(Customer.created_at)
        )
        with self._database.staff() as session:
            return list(session.scalars(theirs))

    def describe(self, customer_id: str, **known: str | None) -> None:
        """Notes their `full_name`, `email` or `left_address`. One that is not given stays."""
        if given := {name: value for name, value in known.items() if value}:
            if "full_name" in given:
                given["plain_name"] = normalise(given["full_name"])
            known_so_far = self.get(customer_id)
            if any(getattr(known_so_far, name) != value for name, value in given.items()):
                with self._database.customer(customer_id) as session:
                    session.execute(update(Customer).where(Customer.id == customer_id).values(given))

    def known_as(self, name: str) -> list[Customer]:
        """The company's customer of that name, and any visitor to whom we gave it."""
        with self._database.staff() as session:
            named = session.scalars(select(Customer).where(Customer.name == check_name(name))).all()
        return [each for each in named if not each.anonymous or name.startswith(GIVEN_BY_US)]

    def is_visitor(self, name: str) -> bool:
        """The company's own customer comes first. A visitor who has not written yet is known by the name's form."""
        if not name.startswith(GIVEN_BY_US):
            return False
        if known := self.known_as(name):
            return all(each.anonymous for each in known)
        return bool(WIDGET_VISITOR.fullmatch(name))

    def find(self, name: str, *, anonymous: bool = False) -> str:
        with self._database.staff() as session:
            if customer_id := session.scalar(_NAMED, {"name": check_name(name), "anonymous": anonymous}):
                return customer_id
        raise NotFound("No such customer.")

    def find_or_add(self, name: str, *, anonymous: bool = False) -> str:
        try:
            return self.find(name, anonymous=anonymous)
        except NotFound:
            with self._database.staff() as session:
                row = self._database.insert(Customer).values(name=name, anonymous=anonymous)
                session.execute(row.on_conflict_do_nothing())
            return self.find(name, anonymous=anonymous)
