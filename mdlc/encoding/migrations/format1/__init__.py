"""Message format 1. Its uniform codes are the current ones; its adaptive code is frozen here."""
