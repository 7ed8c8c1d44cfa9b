"""The company's id for a customer, and the opaque one that everything else uses."""

import re

from sqlalchemy import select

from stores.errors import Conflict, InvalidInput, NotFound
from stores.sql import Database
from stores.tables import Customer
from stores.text import has_control_character

MAX_NAME = 200
# How the names begin that we give to people who have not signed in.
GIVEN_BY_US = ("visitor-", "chatwoot-", "mailto:")
WIDGET_VISITOR = re.compile(r"visitor-[0-9a-f]{24}")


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

    def is_visitor(self, name: str) -> bool:
        """Whom a bare name means. A token says so itself; the back end has only the name that we reported."""
        if not name.startswith(GIVEN_BY_US):
            return False
        with self._database.staff() as session:
            kinds = session.scalars(select(Customer.anonymous).where(Customer.name == name)).all()
        if len(kinds) > 1:
            raise Conflict(
                "A visitor and a signed-in customer both have this name. "
                "Use the token of the one you mean, or erase one of them in the console."
            )
        return kinds[0] if kinds else bool(WIDGET_VISITOR.fullmatch(name))

    def find(self, name: str, *, anonymous: bool = False) -> str:
        named = select(Customer.id).where(Customer.name == check_name(name), Customer.anonymous == anonymous)
        with self._database.staff() as session:
            if customer_id := session.scalar(named):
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
