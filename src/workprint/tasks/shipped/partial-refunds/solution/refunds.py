from collections import Counter

from money import share_out


def refund(order, earlier, returning):
    """The cents to pay back for `returning`, given the `earlier` returns from the same order."""
    return _owed(order, [*earlier, *returning]) - _owed(order, earlier)


def _owed(order, returns):
    """Everything that is owed once all of `returns` has come back."""
    back = Counter()
    for sku, quantity in returns:
        if quantity < 1:
            raise ValueError(f"cannot return {quantity} of {sku}")
        back[sku] += quantity
    if too_many := back - Counter({line.sku: line.quantity for line in order.lines}):
        raise ValueError(f"more than was ordered: {sorted(too_many)}")

    discounts = share_out(order.discount, [0 if line.is_gift_card else line.value for line in order.lines])
    owed = 0
    for line, discount in zip(order.lines, discounts, strict=True):
        each, spare = divmod(line.value - discount, line.quantity)
        owed += each * back[line.sku] + min(spare, back[line.sku])
    if back and all(line.is_gift_card or back[line.sku] == line.quantity for line in order.lines):
        owed += order.shipping
    return owed
