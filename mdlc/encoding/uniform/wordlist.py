"""A word list as symbols, after Rasin (2014), sections 3.1.1, 3.3 and 3.5."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from operator import itemgetter

from mdlc.encoding.errors import DamageError
from mdlc.encoding.uniform.morphemes import build_segment_alphabet, join_delimited, read_delimited
from mdlc.encoding.uniform.symbols import BIT, Alphabet, Deferred, Run, Symbol, SymbolReader
from mdlc.model.form import END, Form, segment_form, segment_row
from mdlc.model.grammar import Metric
from mdlc.model.lexicon import Entry, WordList
from mdlc.model.table import Table

_VALUES = Alphabet({"+": "+", "-": "-", END: "#", "0": "0"})


@lru_cache(maxsize=256)
def _build_inventory_alphabet(table: Table, inventory: Form | None = None) -> Alphabet:
    rows = range(len(table.segments)) if inventory is None else map(segment_row, inventory)
    return build_segment_alphabet(table, "#", rows)


def lay_out_wordlist(words: WordList, table: Table, metric: Metric) -> dict[str, list[Run]]:
    """The runs of each section, by its title."""
    underlying: tuple[Form, ...] = tuple(map(itemgetter(0), words.entries))
    pointers = sum(map(len, filter(None, map(itemgetter(1), words.entries))))
    suffixes = words.suffixes if pointers and metric.suffixes == "charged" else ()
    lists = {"URs": underlying} | ({"suffixes": suffixes} if suffixes else {})
    layout: dict[str, list[Run]] = {}
    if words.spelling == "features":
        layout = {title: [_spell_by_features(forms, table)] for title, forms in lists.items()}
    else:
        inventory = "".join(sorted(set("".join(underlying + suffixes))))
        layout["inventory"] = [Run(_build_inventory_alphabet(table), inventory + END)]
        alphabet = _build_inventory_alphabet(table, inventory)
        layout |= {title: [Run(alphabet, join_delimited(forms))] for title, forms in lists.items()}
    if suffixes:
        bits = Deferred(
            len(underlying) * len(suffixes), partial(_generate_pointer_bits, words, suffixes)
        )
        layout["pointers"] = [Run(BIT, bits)]
    return layout


def _generate_pointer_bits(words: WordList, suffixes: Sequence[Form]) -> Iterator[Symbol]:
    for entry in words.entries:
        pointed = set(entry.suffixes)
        yield from (int(suffix in pointed) for suffix in suffixes)


def _spell_by_features(forms: Sequence[Form], table: Table) -> Run:
    text, delimiters = join_delimited(forms), len(forms) + 1

    def generate_values() -> Iterator[Symbol]:
        return chain.from_iterable(END if s == END else table.rows[segment_row(s)] for s in text)

    length = (len(text) - delimiters) * len(table.features) + delimiters
    return Run(_VALUES, Deferred(length, generate_values))


def read_wordlist(source: SymbolReader, kind: WordList, table: Table) -> WordList:
    """A word list that is spelled as `kind` is. Suffixes follow if the string goes on."""
    read_list = _build_list_reader(source, kind, table)
    underlying = read_list()
    if source.is_exhausted:
        return WordList(kind.spelling, tuple(map(Entry, underlying)))
    suffixes = read_list()
    if list(suffixes) != sorted(set(suffixes) - {""}):
        raise DamageError("the suffixes are out of order")
    count = len(underlying) * len(suffixes)
    bits = (source.read_symbol(BIT) for _ in range(count))
    entries = (
        Entry(form, tuple(s for s, bit in zip(suffixes, bits, strict=False) if bit))
        for form in underlying
    )
    return WordList(kind.spelling, tuple(entries))


def _build_list_reader(
    source: SymbolReader, kind: WordList, table: Table
) -> Callable[[], tuple[Form, ...]]:
    def read_symbols(alphabet: Alphabet) -> Iterator[str]:
        while True:
            yield str(source.read_symbol(alphabet))

    def read_by_features() -> Iterator[Form]:
        segments = {values: segment_form(row) for row, values in enumerate(table.rows)}
        values = read_symbols(_VALUES)
        for first in values:
            if first == END:
                yield END
            elif (row := first + "".join(islice(values, len(table.features) - 1))) in segments:
                yield segments[row]
            else:
                raise DamageError("a segment is not in the table")

    if kind.spelling == "features":
        segments = read_by_features()
    else:
        inventory = "".join(iter(read_symbols(_build_inventory_alphabet(table)).__next__, END))
        segments = read_symbols(_build_inventory_alphabet(table, inventory))

    def read_list() -> tuple[Form, ...]:
        first = next(segments)
        return () if source.is_exhausted else read_delimited(first, segments.__next__)

    return read_list
