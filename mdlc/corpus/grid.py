"""A table of text cells, whatever file it came from."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

from mdlc.corpus.counts import NUMBER
from mdlc.corpus.headings import Role, classify_heading, is_position, match_heading
from mdlc.model.diagnostic import MdlError, Span
from mdlc.text.files import TextFile
from mdlc.text.hints import format_names, suggest_name
from mdlc.text.numbers import format_count
from mdlc.text.symbols import normalize


@dataclass(frozen=True)
class Grid:
    source: TextFile
    header: list[str]
    """One name for each column; all are empty if the file has no header."""
    header_line: int
    """0 if the file has no header."""
    lines: Sequence[int]
    """The line number of each row."""
    columns: list[list[str]]
    """The trimmed cells, by column."""
    ignored: tuple[str, ...] = ()
    decimal_comma: bool = False

    def locate_row(self, row: int, part: str = "") -> Span:
        return self.source.span(self.lines[row], part)

    def locate_header(self) -> Span:
        return self.source.span(self.header_line or next(iter(self.lines), 1))

    def format_columns(self, indices: Iterable[int]) -> str:
        names = [self.header[index] or str(index + 1) for index in indices]
        return f"column{'s' * (len(names) > 1)} {format_names(names)}"

    def list_filled_columns(self) -> list[int]:
        return [index for index, cells in enumerate(self.columns) if any(cells)]

    def find_columns(self, *roles: Role) -> list[int]:
        return [i for i, name in enumerate(self.header) if classify_heading(name) in roles]

    def is_numeric(self, column: int) -> bool:
        """Whether the first filled cell of `column` is a number."""
        return NUMBER.match(first := next(filter(None, self.columns[column]), "")) is not None and (
            not any(map(str.isalpha, first.lower().replace("e", "")))
        )

    def resolve_column(self, column: str) -> int:
        """Return the index of the column with this name or this position from 1."""
        if is_position(column):
            if not 1 <= int(column) <= len(self.columns):
                raise MdlError(
                    f"there is no column {column}",
                    self.locate_header(),
                    f"give a position from 1 to {len(self.columns)}",
                )
            return int(column) - 1
        indices = match_heading(self.header, column)
        if not indices:
            hint = suggest_name(column, filter(None, self.header))
            raise MdlError(f"no column is named `{column}`", self.locate_header(), hint)
        if len(indices) > 1:
            raise self.build_ambiguity_error(indices)
        return indices[0]

    def build_ambiguity_error(self, indices: Sequence[int]) -> MdlError:
        names = [self.header[index] for index in indices]
        options = [f"--column {index + 1}" for index in indices]
        return MdlError(
            f"the columns {format_names(names)} could each hold the words",
            self.locate_header(),
            f"choose with {format_names(options, 'or')}",
        )

    def filter_rows(self, mask: Sequence[object], reason: str = "") -> Self:
        """Keep the rows at which `mask` is true. A `reason` adds the others to `ignored`."""
        lines = list(compress(self.lines, mask))
        dropped_count = len(self.lines) - len(lines)
        if not dropped_count:
            return self
        phrases = [f"{format_count(dropped_count, 'row')} {reason}"] if reason else []
        columns = [list(compress(cells, mask)) for cells in self.columns]
        return replace(self, lines=lines, columns=columns, ignored=(*self.ignored, *phrases))

    def apply_filters(self, where: Sequence[tuple[str, str]]) -> Self:
        """Keep the rows that match `where`, and raise if they are in several languages."""
        accepted: dict[int, set[str]] = {}
        for name, value in where:
            column = self.resolve_column(name)
            values = dict.fromkeys(map(normalize, self.columns[column]))
            if normalize(value) not in values:
                hint = suggest_name(value, filter(None, values))
                raise MdlError(f"no row has `{value}` in `{name}`", self.locate_header(), hint)
            accepted.setdefault(column, set()).add(normalize(value))
        grid = self
        for column, allowed in accepted.items():
            mask = [normalize(cell) in allowed for cell in grid.columns[column]]
            grid = grid.filter_rows(mask, f"with another value in {self.format_columns([column])}")
        language_columns = grid.find_columns(Role.LANGUAGE)
        if accepted.keys().isdisjoint(language_columns):
            for column in language_columns:
                grid._check_one_language(column)
        return grid

    def _check_one_language(self, column: int) -> None:
        languages = list(filter(None, dict.fromkeys(self.columns[column])))
        if len(languages) > 1:
            name = self.header[column]
            raise MdlError(
                f"the column `{name}` has {len(languages):,} languages: {format_names(languages)}",
                self.locate_row(self.columns[column].index(languages[1]), languages[1]),
                f"choose one with {format_convert_hint('--where', f'{name}={languages[0]}')}; "
                "repeat --where to pool several",
            )


def format_convert_hint(*arguments: str) -> str:
    return f"`mdlc convert FILE {shlex.join(arguments)} -o OUT`"
