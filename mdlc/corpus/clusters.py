"""Rows of a user's table, such as `nd` and `ai`, that an unspaced word may mean as a sequence."""

from collections.abc import Sequence

from mdlc.features.affricates import UNTIED_AFFRICATES
from mdlc.model.table import Table
from mdlc.text.hints import format_names
from mdlc.text.symbols import compile_letter_pattern, decompose, normalize


def find_clusters(table: Table, entries: Sequence[str]) -> list[str]:
    """Return the segments in `entries` that consist of several segments with no tie bar."""
    pattern = compile_letter_pattern(decompose("".join(table.segments)))
    candidates = [
        symbol
        for symbol in table.segments
        if len(symbol) > 1
        and not symbol.startswith(UNTIED_AFFRICATES)
        and len(letters := pattern.findall(decompose(symbol))) > 1
        and all(normalize(letter) in table.row for letter in letters)
    ]
    if not candidates:
        return []
    text = normalize("\n".join(entries))
    characters = set(text)
    spelled_out = {token for line in text.split("\n") if " " in line for token in line.split()}
    return [s for s in candidates if characters >= set(s) and s not in spelled_out and s in text]


def is_multilingual(table: Table, entries: Sequence[str]) -> bool:
    """Whether most rows of `table` have a character that `entries` lack, as in PHOIBLE's table."""
    characters = set(decompose("".join(entries)))
    usable_count = sum(characters >= set(decompose(symbol)) for symbol in table.segments)
    return 2 * usable_count < len(table.segments)


def describe_split_clusters(clusters: Sequence[str]) -> str:
    return (
        f"read as sequences, although the table has a row for each: "
        f"{format_names(clusters, max_names=20)}; "
        f"to read one as a segment, add `--keep {clusters[0]}`"
    )


def describe_joined_clusters(clusters: Sequence[str]) -> str:
    return (
        f"read as one segment each, since the table has such rows: "
        f"{format_names(clusters, max_names=20)}; "
        "to read one as a sequence, leave its row out, or put spaces between segments"
    )
