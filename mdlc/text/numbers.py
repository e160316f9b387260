"""Numbers and counted nouns, formatted for messages."""

from math import isinf


def format_bits(bits: float) -> str:
    """Format `bits` to two decimals, or to none if they are both 0."""
    return "∞" if isinf(bits) else f"{bits:,.2f}".removesuffix(".00")


def format_count(count: float, noun: str, plural: str = "") -> str:
    """Return `count` and `noun`, whose default plural adds `s`."""
    return f"{format_bits(count)} {noun if count == 1 else plural or noun + 's'}"
