from money import share_out
def refund(order, earlier, returning):
    shares = share_out(order.discount, [line.value for line in order.lines])
    lines = {line.sku: (line, share) for line, share in zip(order.lines, shares)}
    total = 0
    for sku, quantity in returning:
        if sku not in lines or not 0 < quantity <= lines[sku][0].quantity - dict(earlier).get(sku, 0):
            raise ValueError(sku)
        line, share = lines[sku]
        total += round((line.value - share) * quantity / line.quantity)
    everything = sum(n for _, n in earlier + returning) == sum(line.quantity for line in order.lines)
    return total + order.shipping * everything
