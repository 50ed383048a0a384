def refund(order, earlier, returning):
    """The cents to pay back for `returning`, given the `earlier` returns from the same order."""
    raise NotImplementedError
