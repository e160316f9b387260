"""The lines of a grid with very many rows, laid out in arrays and never as separate strings."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mdlc.automata.texts import LazySequence, TextColumn, count_bytes
from mdlc.automata.transducer import compute_offsets

_GAP_WIDTH = 2
_LINES_PER_STRING = 64


@dataclass(frozen=True, eq=False)
class BulkRows(LazySequence[Sequence[str]]):
    """The rows of a `Grid`, which a terminal can print without listing them."""

    columns: Sequence[TextColumn]

    def __len__(self) -> int:
        return len(self.columns[0])

    def _compute_items(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns, strict=True))

    def format_lines(
        self,
        min_widths: Sequence[int],
        max_width: int,
        numeric: Collection[int],
        measure: Callable[[Sequence[str]], Sequence[int]],
    ) -> tuple[list[int], Iterator[str]]:
        """Return the width of each column, and the lines, of which each string holds several."""
        column_widths, cell_starts = [], []
        cursors, line_ends = np.zeros((2, len(self)), np.int64)
        for index, column in enumerate(self.columns):
            widths, sizes = column.measure_texts(measure), column.measure_texts(count_bytes)
            column_widths.append(min(max(int(widths.max()), min_widths[index]), max_width))
            padding = np.maximum(column_widths[-1] - widths, 0)
            cell_starts.append(cursors + padding * (index in numeric))
            line_ends = np.where(sizes > 0, cell_starts[-1] + sizes, line_ends)
            cursors += sizes + padding + _GAP_WIDTH
        line_starts = compute_offsets(line_ends + 1)
        buffer = np.full(line_starts[-1], ord(" "), np.uint8)
        buffer[line_starts[1:] - 1] = ord("\n")
        for column, starts in zip(self.columns, cell_starts, strict=True):
            column.write_texts(buffer, line_starts[:-1] + starts)
        cuts = [*line_starts[:-1:_LINES_PER_STRING].tolist(), len(buffer)]
        chunks = (buffer.data[start : stop - 1] for start, stop in pairwise(cuts))
        return column_widths, (str(chunk, "utf-8", "surrogatepass") for chunk in chunks)
