"""Words with IPA segments that a grammar's table lacks, for `parse --open`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from mdlc.corpus.listing import Listing
from mdlc.corpus.loading import split_listing
from mdlc.corpus.segmenter import get_segmenter
from mdlc.corpus.survey import InventoryLoader, build_corpus_table, choose_inventory
from mdlc.model.form import Form
from mdlc.model.table import Table


def split_with_new_segments(
    listing: Listing, table: Table, load_inventory: InventoryLoader
) -> list[tuple[Table, Form]]:
    """Return each distinct word, with `table` extended by the segments that this word needs.

    Only a table whose features are all IPA features is extended. Any other symbol is an error.
    """

    def find_missing_rows(entries: Sequence[str]) -> tuple[tuple[str, str], ...]:
        inventory = choose_inventory(" ".join([*table.segments, *entries]), load_inventory)
        ipa = build_corpus_table(entries, listing.spaced, inventory)
        if not ipa.column.keys() >= set(table.features):
            return ()
        return tuple(
            (symbol, "".join(row[ipa.column[feature]] for feature in table.features))
            for symbol, row in zip(ipa.segments, ipa.rows, strict=True)
            if not get_segmenter(table).split_all([symbol])[0]
        )

    @cache
    def extend_table(missing: tuple[tuple[str, str], ...]) -> Table:
        segments, rows = (symbol for symbol, _ in missing), (row for _, row in missing)
        return replace(table, segments=(*table.segments, *segments), rows=(*table.rows, *rows))

    entries = list(dict.fromkeys(listing.entries))
    forms = get_segmenter(table).split_all(entries)
    unknown = [entry for entry, form in zip(entries, forms, strict=True) if not form]
    # This reports what was read, and raises for any entry that still cannot be split.
    split_listing(
        listing, get_segmenter(extend_table(find_missing_rows(unknown) if unknown else ()))
    )
    words = []
    for entry, form in zip(entries, forms, strict=True):
        own_table = table if form else extend_table(find_missing_rows([entry]))
        words.append((own_table, form or get_segmenter(own_table).split(entry, listing.locate(0))))
    return list(dict.fromkeys(words))
