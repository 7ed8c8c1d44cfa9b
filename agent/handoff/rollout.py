"""The share of customers whom the agent answers itself. For the others it only drafts."""

import hashlib

from stores.sql import Database
from stores.tables import Customer, SharedValue

SHARE = "rollout_share"


class Rollout:
    def __init__(self, database: Database) -> None:
        self._database = database

    def share(self) -> float:
        return float(self._database.shared_value(SHARE) or 1)

    def set(self, share: float) -> None:
        row = self._database.insert(SharedValue).values(name=SHARE, value=str(share))
        with self._database.no_customer() as session:
            session.execute(row.on_conflict_do_update(index_elements=["name"], set_={"value": str(share)}))

    def includes(self, customer_id: str) -> bool:
        """Each name has a fixed place between 0 and 1, so a larger share only adds customers."""
        if (share := self.share()) == 1:
            return True
        with self._database.customer(customer_id) as session:
            customer = session.get(Customer, customer_id)
        return customer is not None and _place(customer) < share


def _place(customer: Customer) -> float:
    """A hash of the name, from 0 to 1. An e-mail sender's threads, "mailto:ADDRESS (THREAD)", share one."""
    name = customer.name.partition(" (")[0] if customer.anonymous else customer.name
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48
