"""Feature tables for tests in which only the segments' symbols matter."""

from mdlc.model.table import Table


def build_table(symbols):
    """Return a table of the space-separated `symbols`, which all have the same feature value."""
    segments = tuple(symbols.split())
    return Table(("f",), segments, ("+",) * len(segments))
