"""Segments that never surface, and that an analysis needs for underlying forms."""

from collections.abc import Iterator
from dataclasses import replace

from mdlc.features.inventory import Inventory
from mdlc.features.prosody import is_nucleus, split_prosody
from mdlc.model.table import Table
from mdlc.text.symbols import compute_skeleton, decompose, normalize

_DERIVED_MARKS = frozenset("ːˑ\u0303ʲʷʰ\u0325\u0329\u031a")


def add_counterparts(table: Table, inventory: Inventory) -> Table:
    """Return `table` with each segment that lacks one mark of a segment in it.

    Where vowel length is contrastive, each vowel also gets its long counterpart.
    """
    known = [symbol for symbol in table.segments if inventory.compose(symbol)]
    taken = set(table.rows)

    def add_segment(symbol: str) -> None:
        composed = inventory.compose(normalize(symbol))
        if composed and composed[1] not in taken:
            taken.add(composed[1])
            known.append(normalize(symbol))

    # The list grows during the loop, so counterparts get their own counterparts.
    for symbol in known:
        for plainer in _remove_each_mark(decompose(symbol), inventory.is_ipa):
            add_segment(plainer)
    for symbol in list(_list_long_vowels(table)):
        add_segment(symbol)
    completed = inventory.select((symbol, None) for symbol in known)
    foreign = [row for row, symbol in enumerate(table.segments) if symbol not in completed.row]
    return replace(
        completed,
        segments=(*completed.segments, *(table.segments[row] for row in foreign)),
        rows=(*completed.rows, *(table.rows[row] for row in foreign)),
    )


def _remove_each_mark(symbol: str, is_ipa: bool) -> Iterator[str]:
    """Yield `symbol` without stress and tone, and without each mark that a rule may have added."""
    bare, marks = split_prosody(symbol)
    if marks:
        yield bare
        yield symbol.lstrip("ˈˌ")
    for index, mark in enumerate(symbol if is_ipa else ""):
        if compute_skeleton(mark) in _DERIVED_MARKS:
            yield symbol[:index] + symbol[index + 1 :]


def _list_long_vowels(table: Table) -> Iterator[str]:
    vowels = [
        decompose(symbol)
        for symbol, values in zip(table.segments, table.rows, strict=True)
        if is_nucleus(table, symbol, values)
    ]
    plain = [split_prosody(vowel)[0] for vowel in vowels]
    for mark in "ː:":
        if any(vowel + mark in plain for vowel in plain):
            yield from (vowel + mark for vowel in plain if len(vowel) == 1)
