"""Which segments a corpus is written in, and the rows of a table for them."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from mdlc.corpus import clusters
from mdlc.corpus.listing import Listing, ReadOptions
from mdlc.corpus.loading import LOGGER, list_words, split_listing
from mdlc.corpus.request import CorpusFile
from mdlc.corpus.segmenter import get_segmenter
from mdlc.features.advice import build_unknown_symbol_error, describe_remedy, find_look_alike
from mdlc.features.affricates import UNTIED_AFFRICATES, find_joined_spelling
from mdlc.features.inventory import Inventory
from mdlc.features.orthography import advise_on_spelling_letter, is_spelling_letter
from mdlc.features.prosody import (
    PROSODIC_MARKS,
    attach_marks,
    find_required_modules,
)
from mdlc.features.tables import MAX_SEGMENTS, MAX_SYMBOL_LENGTH
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import LimitError, MdlError, Span
from mdlc.model.syllable_marks import NUCLEUS_PREFIXES
from mdlc.model.table import Table
from mdlc.text.files import TextFile
from mdlc.text.hints import format_names
from mdlc.text.symbols import (
    PRENASAL_MARKS,
    compile_letter_pattern,
    compute_skeleton,
    decompose,
    describe_symbol,
    is_invisible,
    is_mark,
    normalize,
)

type InventoryLoader = Callable[[tuple[str, ...]], Inventory]
"""From the stdlib modules of stress and tone to an inventory that imports them."""

_AMBIGUOUS_PUNCTUATION = "?!"
"""Stand-ins for `ʔ` and `ǃ` that are taken as such only on request."""


@dataclass(frozen=True)
class Survey:
    table: Table
    """The segments of the corpus and those asked for, with every feature."""
    inventory: Inventory
    corpus_words: int
    extra: tuple[str, ...]
    """The segments that were asked for and are not in the corpus."""
    unmarked: dict[str, str]
    """The kept symbols that the inventory cannot compose, each with the part that it lacks."""
    mark_onsets: tuple[tuple[str, ...], ...] | None
    """As in `Table`."""


def survey_corpus(
    source: CorpusFile, load_inventory: InventoryLoader, keep: Sequence[str], options: ReadOptions
) -> Survey:
    keep = parse_kept_symbols(keep, source, load_inventory)
    listing = list_words(source, list_own_symbols(load_inventory, keep), options)
    corpus, table, inventory = segment_listing(listing, load_inventory, keep)
    used = _collect_used_segments(corpus, table)
    table = _select_segments(
        (symbol for symbol in table.segments if symbol in used), inventory, keep
    )
    if inventory.is_ipa:
        _reject_two_spellings(table, source)
    foreign = (symbol for symbol in keep if inventory.compose(symbol) is None)
    unmarked = {
        symbol: rest for symbol in foreign if (rest := _borrow_values(symbol, inventory)[1])
    }
    extra = tuple(symbol for symbol in keep if symbol not in used)
    onsets = get_segmenter(table).find_mark_onsets(listing.entries)
    return Survey(table, inventory, len(corpus.words), extra, unmarked, onsets)


def parse_kept_symbols(
    arguments: Sequence[str], source: TextFile, load_inventory: InventoryLoader
) -> list[str]:
    """Return the symbols of `--keep`. Each must be in the inventory or in `source`."""
    keep = list(dict.fromkeys(normalize(s) for text in arguments for s in _split_symbols(text)))
    if keep:
        text = decompose(source.text)
        inventory = choose_inventory(text, load_inventory, keep)
        for symbol in keep:
            unfit = len(symbol) > MAX_SYMBOL_LENGTH or any(map(is_invisible, symbol))
            if inventory.compose(symbol) is None and (unfit or decompose(symbol) not in text):
                error = inventory.row_errors.get(symbol)
                raise error or build_unknown_symbol_error(
                    symbol, inventory.table.segments, Span("--keep")
                )
    return keep


def list_own_symbols(load_inventory: InventoryLoader, keep: Sequence[str]) -> list[str]:
    """Return the symbols that a reader must know before the corpus's table exists."""
    return [*load_inventory(()).table.segments, *keep]


def segment_listing(
    listing: Listing, load_inventory: InventoryLoader, keep: Sequence[str]
) -> tuple[Corpus, Table, Inventory]:
    """Split the entries by a table that is built for them, or raise for unknown symbols."""
    inventory = choose_inventory(" ".join(listing.entries), load_inventory, keep)
    table = build_corpus_table(listing.entries, listing.spaced, inventory, keep)
    if not inventory.is_ipa:
        _reject_invalid_rows(listing, inventory, keep)
        table = _resolve_clusters(listing, table, keep)
    known = [*table.segments, *inventory.table.segments]
    corpus = split_listing(
        listing, get_segmenter(table), lambda symbol, _: _advise_on_symbol(symbol, known, inventory)
    )
    return corpus, table, inventory


def _reject_invalid_rows(listing: Listing, inventory: Inventory, keep: Sequence[str]) -> None:
    """Raise the error of an invalid row whose symbol is in `listing` or `keep`."""
    if not inventory.row_errors:
        return
    text = normalize(" ".join([*listing.entries, *keep]))
    for symbol, error in inventory.row_errors.items():
        if symbol and symbol in (text.split() if listing.spaced else text):
            raise error
    lines = [
        str(e.diagnostic.span.line) for e in inventory.row_errors.values() if e.diagnostic.span
    ]
    LOGGER.info("ignored invalid rows of the table that no word uses: line %s", format_names(lines))


def _resolve_clusters(listing: Listing, table: Table, keep: Sequence[str]) -> Table:
    """Return `table` without its clusters, unless it was made for this language."""
    found = [] if listing.spaced else clusters.find_clusters(table, listing.entries)
    if not (found := [symbol for symbol in found if symbol not in keep]):
        return table
    if not clusters.is_multilingual(table, listing.entries):
        LOGGER.info(clusters.describe_joined_clusters(found))
        return table
    LOGGER.info(clusters.describe_split_clusters(found))
    rows = dict(zip(table.segments, table.rows, strict=True))
    for symbol in found:
        del rows[symbol]
    return replace(table, segments=tuple(rows), rows=tuple(rows.values()))


def choose_inventory(
    text: str, load_inventory: InventoryLoader, keep: Sequence[str] = ()
) -> Inventory:
    """Return the inventory with stress or tone, if `text` has marks that the table does not."""
    plain = load_inventory(())
    text = decompose(" ".join([text, *keep]))
    # The caron of `č` and the acute of `ś` mark neither tone nor stress.
    text = re.sub(
        "[cjnlrstdz][\u0301\u030c]", lambda m: m[0] * (not is_spelling_letter(m[0])), text
    )
    own = decompose("".join([*plain.table.segments, *(s for s in keep if len(decompose(s)) == 1)]))
    marks = "".join(mark for mark in PROSODIC_MARKS if mark in text and mark not in own)
    return load_inventory(tuple(find_required_modules(marks))) if marks else plain


def build_corpus_table(
    entries: Sequence[str], spaced: bool, inventory: Inventory, keep: Sequence[str] = ()
) -> Table:
    """Return a table of `keep` and the segments of `entries`, and perhaps some unused ones.

    It raises no error for a symbol that `inventory` lacks: an entry with one cannot be split.
    """
    movable = "".join(mark for mark in inventory.movable_marks if mark not in keep)
    text = attach_marks(decompose("\n".join(entries)), movable)
    if not inventory.is_ipa:
        marked = _list_composable(_list_letters(text, keep), inventory) if inventory.added else []
        return _select_segments([*inventory.table.segments, *marked], inventory, keep)
    # Where the corpus ties an affricate, that spelling also stands for the untied ones.
    for untied in UNTIED_AFFRICATES:
        if untied not in "".join(keep) and (joined := find_joined_spelling(untied, text)):
            text = text.replace(untied, joined)
    symbols: list[str] = []
    if spaced:
        tokens = set(text.split())
        symbols = _list_composable(tokens, inventory)
        text = " ".join(token for token in tokens if normalize(token) not in symbols)
    symbols += _list_composable(_list_letters(text, keep), inventory)
    # Only a transcription is both segmented and full of IPA letters.
    if not spaced or all(symbol.isascii() or is_spelling_letter(symbol) for symbol in symbols):
        is_tonal = "high_tone" in inventory.added
        symbols = [s for s in symbols if not is_spelling_letter(s) or (is_tonal and s == "ń")]
    return _select_segments(symbols, inventory, keep)


def _select_segments(symbols: Iterable[str], inventory: Inventory, keep: Sequence[str]) -> Table:
    foreign = {s: _borrow_values(s, inventory)[0] for s in keep if inventory.compose(s) is None}
    known = [s for s in dict.fromkeys([*symbols, *keep]) if s not in foreign]
    if len(known) > MAX_SEGMENTS:
        raise LimitError(
            f"the corpus has more than {MAX_SEGMENTS:,} segments",
            hint="remove diacritics with `mdlc convert --strip diacritics`",
        )
    table = inventory.select((symbol, None) for symbol in known)
    rows = (*table.rows, *foreign.values())
    return replace(table, segments=(*table.segments, *foreign), rows=rows)


def _borrow_values(symbol: str, inventory: Inventory) -> tuple[str, str]:
    """Return the values of the longest prefix of `symbol` in the table, and the remainder."""
    if similar := find_look_alike(symbol, inventory.table.segments):
        return inventory.table.rows[inventory.table.row[similar]], ""
    letters = decompose(symbol)[:MAX_SYMBOL_LENGTH]
    for end in range(len(letters) - 1, 0, -1):
        if composed := inventory.compose(normalize(letters[:end])):
            return composed[1], letters[end:]
    return "0" * len(inventory.table.features), symbol


def _split_symbols(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _list_composable(symbols: Iterable[str], inventory: Inventory) -> list[str]:
    short = (normalize(s) for s in symbols if 0 < len(s) <= MAX_SYMBOL_LENGTH)
    return [s for s in short if s[0] not in _AMBIGUOUS_PUNCTUATION and inventory.compose(s)]


def _list_letters(text: str, keep: Sequence[str]) -> set[str]:
    """Return what might be the segments of the unspaced words in `text`."""
    pattern = compile_letter_pattern(text, ":")
    letters = set(map(itemgetter(0), pattern.finditer(text)))
    longer = (decompose(s) for s in keep if len(s) > 1 and not is_mark(s[-1]))
    for start in (*UNTIED_AFFRICATES, *longer):
        if start in text:
            head = f"[{NUCLEUS_PREFIXES}{PRENASAL_MARKS}]?{re.escape(start[:-1])}"
            letters.update(re.findall(f"{head}(?={re.escape(start[-1])}){pattern.pattern}", text))
    # A mark that is kept as a segment leaves its base bare.
    kept_marks = "".join(s for s in keep if is_mark(s[0]) or s[0] in PROSODIC_MARKS)
    return letters | {letter.strip(kept_marks) for letter in letters}


def _collect_used_segments(corpus: Corpus, table: Table) -> set[str]:
    return set(table.symbols("".join(set("".join(corpus.words)))))


def _advise_on_symbol(symbol: str, segments: Sequence[str], inventory: Inventory) -> str:
    if inventory.is_ipa and is_spelling_letter(symbol):
        return advise_on_spelling_letter(symbol, inventory.compose(symbol) is not None)
    if inventory.is_ipa:
        otherwise = "use an IPA symbol, or a table of your own with --features"
    else:
        otherwise = "add a row for it to the table"
    remedy = describe_remedy(symbol, segments, otherwise)
    if any(map(is_invisible, symbol)) or is_mark(decompose(symbol)[0]):
        return remedy
    stop = "" if remedy.endswith("?") else "."
    argument = shlex.quote(symbol) if symbol.isascii() else symbol
    aim = "keep this spelling of it" if find_look_alike(symbol, segments) else "make it a segment"
    return f"{remedy}{stop} To {aim}, add `--keep {argument}`"


def _sort_marks(symbol: str) -> str:
    """Return the same text for every order of the combining marks on one letter."""
    return re.sub(
        "[\u0300-\u036f]+", lambda marks: "".join(sorted(marks[0])), compute_skeleton(symbol)
    )


def _reject_two_spellings(table: Table, source: TextFile) -> None:
    seen: dict[str, str] = {}
    for symbol in table.segments:
        other = seen.setdefault(_sort_marks(symbol), symbol)
        if other != symbol:
            rare, usual = sorted((symbol, other), key=normalize(source.text).count)
            lines = (n for n, line in enumerate(source.lines, 1) if rare in normalize(line))
            line = next(lines, 0)
            raise MdlError(
                "one segment is written in two ways: "
                f"{describe_symbol(rare)} and {describe_symbol(usual)}",
                source.span(line, rare) if line else Span("--keep"),
                f"write `{usual}` throughout",
            )
