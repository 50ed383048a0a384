"""One module for each section of the model card, found by name. Each has `measure(data: DataSets) -> list[Figure]`."""
