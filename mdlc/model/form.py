"""Strings of segments.

A form is a `str` with one character a segment: row `i` of the feature table is `chr(FIRST + i)`.
Forms therefore hash, slice and join at the speed of text, and a list of them becomes an array in
one call. Only the table can spell a form for display. Some of these characters are whitespace, so
never `strip` a form or `split` it without naming the separator.
"""

from collections.abc import Iterator, Sequence

Form = str

END = "\x00"
"""Closes a form in packed arrays, and is the symbol that a transducer reads last."""

BOUNDARY = "\x01"
"""Stands between two morphemes that are not empty."""

FIRST = 2


def segment_form(row: int) -> Form:
    return chr(FIRST + row)


def segment_row(segment: Form) -> int:
    return ord(segment) - FIRST


def collect_segments(form: Form) -> int:
    """Return the set of rows in `form`, which may hold boundaries and end symbols."""
    return sum(1 << ord(symbol) for symbol in set(form)) >> FIRST


def join_morphemes(morphemes: tuple[Form, ...] | list[Form]) -> Form:
    """The input to the phonology. An empty morpheme leaves no boundary behind."""
    return BOUNDARY.join(filter(None, morphemes))


def generate_single_edits(form: Form, alphabet: Sequence[Form]) -> Iterator[Form]:
    """Yield the nonempty results of one insertion, substitution or deletion, from the left."""
    for index in range(len(form) + 1):
        head, tail = form[:index], form[index:]
        yield from (head + segment + tail for segment in alphabet)
        if tail:
            yield from (head + segment + tail[1:] for segment in alphabet)
            if len(form) > 1:
                yield head + tail[1:]
