"""Lists of morphemes under the uniform codes: each closed by a delimiter, and one more at the end.

Two delimiters in a row end the list, so only its first morpheme can be empty.
"""

from collections.abc import Callable, Iterable, Sequence

from mdlc.encoding.uniform.symbols import Alphabet, Symbol
from mdlc.model.form import END, Form, segment_form
from mdlc.model.table import Table


def build_segment_alphabet(table: Table, delimiter: str, rows: Iterable[int]) -> Alphabet:
    labels: dict[Symbol, str] = {END: delimiter}
    return Alphabet(labels | {segment_form(row): table.segments[row] for row in rows})


def join_delimited(morphemes: Sequence[Form]) -> str:
    return END.join([*morphemes, END])


def read_delimited(first: Form, read: Callable[[], Form]) -> tuple[Form, ...]:
    """A list that is not empty, given its first segment or delimiter and a way to read more."""
    morphemes: list[Form] = []
    segment = first
    while segment != END or not morphemes:
        segments = []
        while segment != END:
            segments.append(segment)
            segment = read()
        morphemes.append("".join(segments))
        segment = read()
    return tuple(morphemes)
