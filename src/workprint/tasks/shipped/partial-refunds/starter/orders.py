"""Orders, as the checkout stores them. Every amount is in cents."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    sku: str
    quantity: int
    unit_price: int

    @property
    def value(self):
        return self.quantity * self.unit_price

    @property
    def is_gift_card(self):
        return self.sku.startswith("GIFT-")


@dataclass(frozen=True)
class Order:
    lines: list
    discount: int = 0
    shipping: int = 0

    @property
    def paid(self):
        return sum(line.value for line in self.lines) - self.discount + self.shipping
