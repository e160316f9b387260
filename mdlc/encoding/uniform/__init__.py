"""The uniform codes of the papers: `bits = whole` and `bits = fractional`."""
