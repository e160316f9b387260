"""Feature tables: their file readers, the IPA inventory, and tables for a corpus."""
