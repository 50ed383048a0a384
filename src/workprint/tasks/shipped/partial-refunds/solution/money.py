def share_out(amount, weights):
    """Splits `amount` into whole cents that add up to it, in proportion to `weights`."""
    total = sum(weights) or 1
    shares = [amount * weight // total for weight in weights]
    by_loss = sorted(range(len(weights)), key=lambda index: -(amount * weights[index] % total))
    for index in by_loss[: amount - sum(shares)]:
        shares[index] += 1
    return shares
