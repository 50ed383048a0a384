def share_out(amount, weights):
    """Splits `amount` into whole cents, in proportion to `weights`."""
    total = sum(weights)
    return [round(amount * weight / total) for weight in weights]
