"""The adaptive code: `bits = adaptive`."""
