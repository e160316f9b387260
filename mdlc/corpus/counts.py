"""How often a word occurs, as people and spreadsheets write it."""

import re
from collections.abc import Callable
from decimal import Decimal

from mdlc.model.diagnostic import LimitError, MdlError, Span

MAX_COUNT = 10**12

NUMBER = re.compile(r"[-+−]?[.,]?[0-9][0-9.,'’]*(?:[eE][-+]?[0-9]+)?%?")
"""Anything that was meant as a number."""

_PLAIN = re.compile(r"[1-9][0-9]{0,11}")
_EXPONENT = re.compile(r"[1-9](?:\.[0-9]{1,15})?[eE]\+?[0-9]{1,2}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.'’\s])[0-9]{3}(?:\1[0-9]{3})*")
_ZERO_DECIMALS = re.compile(r"[.,](?:0{1,2}|0{4,})$")


def read_counts(
    numbers: list[str], locate: Callable[[int], Span], decimal_comma: bool = False
) -> list[int]:
    """The counts, each distinct spelling read once. `locate` finds one for an error."""
    values = {}
    for written in dict.fromkeys(numbers):
        try:
            values[written] = read_count(written, None, decimal_comma)
        except MdlError as error:
            found = error.diagnostic
            raise type(error)(found.message, locate(numbers.index(written)), found.hint) from None
    return list(map(values.__getitem__, numbers))


def read_count(written: str, span: Span | None, decimal_comma: bool = False) -> int:
    """A positive whole number, perhaps with its thousands grouped or with decimals that are 0.

    `1.234` is refused, and so is `1,234` in a file that may use the comma for decimals.
    """
    if _PLAIN.fullmatch(written):
        return int(written)
    plain = f"{Decimal(written):f}" if _EXPONENT.fullmatch(written) else written
    digits = _ZERO_DECIMALS.sub("", plain).removeprefix("+")
    if grouped := _GROUPED.fullmatch(digits):
        mark = grouped[1]
        if written.count(mark) == 1 and digits == written and mark in ".,"[: 1 + decimal_comma]:
            raise MdlError(
                f"the count `{written}` could have decimals or thousands",
                span,
                "write counts as whole numbers, with no separator",
            )
        digits = digits.replace(mark, "")
    if not (digits.isascii() and digits.isdigit()):
        raise MdlError(
            f"the count `{written[:30]}` is not a whole number above 0",
            span,
            "a count is how many times the word occurs: round it, or leave the counts out",
        )
    digits = digits.lstrip("0")
    if not digits:
        raise MdlError("a count of 0", span, "remove the word, or give it a count of 1 or more")
    if len(digits) > len(str(MAX_COUNT)) or int(digits) > MAX_COUNT:
        raise LimitError(f"the count passes the limit of {MAX_COUNT:,}", span)
    return int(digits)
