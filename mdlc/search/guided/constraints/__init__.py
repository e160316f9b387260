"""The guided search for constraints and their ranking."""
