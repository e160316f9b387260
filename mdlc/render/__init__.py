"""Results for terminals, pages and other tools."""
