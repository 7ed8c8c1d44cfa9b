"""Each customer's made-up orders, kept in this process's memory."""

import zlib
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

MOST_CUSTOMERS = 10_000
OPEN, SHIPPED, CANCELLED = "is being prepared", "has shipped", "is cancelled"
DELIVERED, RETURNED = "was delivered", "is being returned"


@dataclass(frozen=True)
class Return:
    reason: str
    refund: str
    collection: str | None


@dataclass
class Order:
    number: str
    item: str
    status: str
    total: int
    days_here: int | None = None  # since its delivery
    on_sale: bool = False
    address: str = "1 Mill Lane, Leeds"
    sent_back: Return | None = None

    def __str__(self) -> str:
        when = f" {self.days_here} days ago" if self.status == DELIVERED else ""
        if self.status in (OPEN, SHIPPED):
            when = f" and should arrive in {2 + int(self.number[2:]) % 3} days"
        return f"Your order {self.number}, {self.item}, {self.status}{when}."


@lru_cache(maxsize=MOST_CUSTOMERS)
def orders_of(customer: str) -> list[Order]:
    """Newest first."""
    seed = zlib.crc32(customer.encode())
    bought: list[tuple[Any, ...]] = [
        ("one Halo lamp", OPEN, 79),
        ("two spare bulbs", OPEN, 18),
        ("one desk stand", SHIPPED, 25),
        ("Dot night light", DELIVERED, 29, 5),
        ("Aurora chandelier", DELIVERED, 640, 8),
        ("Arc desk lamp", DELIVERED, 89, 12),
        ("Glow lantern", DELIVERED, 19, 20, True),
        ("Beam wall lamp", DELIVERED, 59, 45),
    ]
    return [Order(f"L-{1000 + (seed - 1237 * age) % 9000}", *each) for age, each in enumerate(bought)]


def find_order(customer: str, number: str) -> Order | None:
    """Only among this customer's own."""
    wanted = number.upper().removeprefix("L-")
    return next((order for order in orders_of(customer) if order.number[2:] == wanted), None)


def shop_day() -> date:
    return datetime.now(ZoneInfo("America/New_York")).date()
