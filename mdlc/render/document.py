"""What a result looks like. Views build these; a terminal or HTML draws them.

Text here is only ever text: emphasis is a `Style` beside it, never markup inside it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from math import isinf
from typing import Literal, NamedTuple, Protocol, runtime_checkable

Style = Literal["plain", "strong", "faint", "good", "bad", "warning", "shaded"]

EMPTY = "∅"


class Styled(NamedTuple):
    text: str
    style: Style = "plain"


Cell = str | Styled


@dataclass(frozen=True)
class Heading:
    text: str
    aside: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Style = "plain"


@dataclass(frozen=True)
class Listing:
    """Text whose line breaks and spaces matter."""

    text: str


@dataclass(frozen=True)
class Items:
    """Many short items, run on over as many lines as they need."""

    items: Sequence[str]


@dataclass(frozen=True)
class Interlinear:
    """Pairs of texts, the first of each set over the second."""

    pairs: Sequence[tuple[str, str]]


@runtime_checkable
class BulkLayout(Protocol):
    """Rows of a plain `Grid` with a header that lay themselves out (see `bulk_grid.BulkRows`)."""

    def format_lines(
        self,
        min_widths: Sequence[int],
        max_width: int,
        numeric: Collection[int],
        measure: Callable[[Sequence[str]], Sequence[int]],
    ) -> tuple[list[int], Iterator[str]]: ...


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    """Empty for none."""
    rows: Sequence[Sequence[Cell]]
    numeric: Collection[int] = ()
    """The columns that are set flush right."""
    footed: bool = False
    """A line stands above the last row."""
    boxed: bool = False
    """Lines stand between the columns."""


Block = Heading | Paragraph | Listing | Items | Interlinear | Grid
Document = list[Block]


def format_truncated(items: Sequence[str], max_items: int) -> str:
    more = f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    return ", ".join(items[:max_items]) + more


def serialize_bits(bits: float | None) -> float | None:
    """Infinity is null, and a whole number has no point."""
    if bits is None or isinf(bits):
        return None
    return int(bits) if bits == int(bits) else bits
