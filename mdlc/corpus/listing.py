"""What every reader takes and returns: the options, and the words before segmentation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from mdlc.model.diagnostic import LimitError, Span

MAX_ENTRIES = 5_000_000

type ColumnChoice = str | int | Sequence[str | int] | None
"""One or several columns, each by name or by position from 1."""


@dataclass(frozen=True)
class ReadOptions:
    columns: tuple[str, ...] = ()
    """Names or positions of the word columns; empty to choose by the header."""
    spaced: bool | None = None
    """Whether spaces separate segments or words; None to decide from the tokens."""
    where: tuple[tuple[str, str], ...] = ()
    """(column, value) filters. Values for one column are alternatives."""
    skip_invalid: bool = False
    """Skip rows with no word, and paradigm forms of several words, instead of raising."""
    strip_tone_numbers: bool = False
    """Drop numbers that may be tones, instead of raising."""

    @classmethod
    def from_arguments(cls, column: ColumnChoice, spaced: bool | None = None) -> Self:
        columns = [column] if isinstance(column, str | int) else column or ()
        return cls(tuple(map(str, columns)), spaced)


DEFAULT_OPTIONS = ReadOptions()


class Labels(NamedTuple):
    lexemes: tuple[str, ...]
    cells: tuple[str, ...]
    pairs: list[tuple[int, int]]
    """For each entry, its indices into `lexemes` and `cells`."""
    is_wide: bool = False
    """Whether the file has one lexeme a row."""


@dataclass(frozen=True)
class Listing:
    entries: list[str]
    """The words as written, in order, repeats included."""
    counts: list[int] | None
    spaced: bool
    """Whether spaces in an entry separate its segments."""
    locate: Callable[[int], Span]
    """Maps the index of an entry to its line."""
    labels: Labels | None = None
    strict: bool = True
    """Whether a token of several segments in a spaced entry is an error, or is split further."""
    description: str = ""
    """The file, its format and its columns; empty for words that come from no file."""
    ignored: tuple[str, ...] = ()
    """Noun phrases for the parts of the file that are not in `entries`."""

    def select_entries(self, indices: Sequence[int]) -> Self:
        """Return a listing of the entries at `indices`, which may repeat."""
        labels = self.labels
        return replace(
            self,
            entries=[self.entries[index] for index in indices],
            counts=self.counts and [self.counts[index] for index in indices],
            locate=lambda index: self.locate(indices[index]),
            labels=labels and labels._replace(pairs=[labels.pairs[index] for index in indices]),
        )

    def add_ignored(self, *phrases: str) -> Self:
        return replace(self, ignored=(*self.ignored, *phrases))


def check_size(entry_count: int, file_name: str) -> None:
    if entry_count > MAX_ENTRIES:
        raise LimitError(
            f"the corpus passes the limit of {MAX_ENTRIES:,} words",
            Span(file_name),
            "list each distinct word once, with its count",
        )
