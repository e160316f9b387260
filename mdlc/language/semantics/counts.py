"""The `counts` block, from syntax to model and back."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from mdlc.language.syntax.source import Node
from mdlc.language.syntax.tokens import (
    NOTHING,
    get_name,
    iterate_pieces,
    list_piece_texts,
    quote_if_needed,
    quote_list_entry,
    unquote_word,
)
from mdlc.model.counts import APPLIED, SKIPPED, Counts
from mdlc.text.symbols import normalize

_ENTRY = re.compile(r"(.+)=([0-9]{1,15})")


def resolve_counts(node: Node | None) -> Counts:
    tables: dict[str, dict[str, dict[str, int]]] = {
        kind: {} for kind in ("morpheme_counts", "successor_counts", "site_counts")
    }
    for line in node.children if node else ():
        *head, name, block = line.children
        if head and head[0].text != "rule":
            raise head[0].error(
                f"`{head[0].text}` has no list of counts",
                "write `stem { kat=4 }`, `stem -> { end=4 }` or `rule 1 { applied=3 skipped=1 }`",
            )
        if get_name(name) in tables[line.kind]:
            raise name.error(
                f"the counts of `{get_name(name)}` are listed twice", "merge the lists"
            )
        counts = tables[line.kind][get_name(name)] = _resolve_entries(block)
        if head and counts.keys() - {APPLIED, SKIPPED}:
            raise block.error(f"a rule counts only `{APPLIED}` and `{SKIPPED}` sites")
    return Counts(*tables.values())


def _resolve_entries(block: Node) -> dict[str, int]:
    counts: dict[str, int] = {}
    for index, word in enumerate(list_piece_texts(block)):
        entry = _ENTRY.fullmatch(unquote_word(word))
        key = entry and ("" if word.rpartition("=")[0] in NOTHING else normalize(entry[1]))
        if entry is None or key is None or key in counts:
            node = next(islice(iterate_pieces(block), index, None))
            if entry:
                raise node.error(f"`{entry[1]}` is counted twice", "delete one")
            hint = "write a whole number of up to 15 digits after `=`, with no spaces: `kat=4`"
            raise node.error(f"`{word}` is not a count", hint)
        counts[key] = int(entry[2])
    return counts


def print_counts(counts: Counts) -> Iterator[str]:
    """Yield the lines of the block, state by state."""
    for state in dict.fromkeys([*counts.successors, *counts.morphemes]):
        name = state if state == "start" else quote_if_needed(state)
        if state in counts.morphemes:
            yield f"{name} {_print_entries(counts.morphemes[state])}"
        if state in counts.successors:
            yield f"{name} -> {_print_entries(counts.successors[state])}"
    for rule, sites in counts.sites.items():
        yield f"rule {quote_if_needed(rule)} {_print_entries(sites)}"


def _print_entries(counts: Mapping[str, int]) -> str:
    def print_entry(key: str) -> str:
        entry = f"{key or NOTHING[0]}={counts[key]}"
        return f'"{entry}"' if key in NOTHING else quote_list_entry(entry)

    return f"{{ {' '.join(map(print_entry, sorted(counts, key=lambda key: -counts[key])))} }}"
