"""The text of a `.mdl` file, and the syntax tree that points into it."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from mdlc.model.diagnostic import MdlError, Span


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    text: str = field(repr=False)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self._lines), initial=0))

    def span(self, start: int, end: int) -> Span:
        """The span of `text[start:end]`, truncated at the end of its first line."""
        number = bisect_right(self._line_starts, start)
        line, offset = self._lines[number - 1], start - self._line_starts[number - 1]
        return Span(
            self.name, number, offset + 1, max(1, min(end - start, len(line) - offset)), line
        )


@dataclass(frozen=True, eq=False)
class Node:
    """A rule or a terminal of grammar/mdl.lark, under its name there."""

    kind: str
    source: Source
    start: int
    end: int
    children: tuple[Node, ...] = ()

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def span(self) -> Span:
        return self.source.span(self.start, self.end)

    @property
    def line(self) -> str:
        """Its file and line, for a message that points somewhere else."""
        return f"{self.source.name}:{self.span.line}"

    def all(self, *kinds: str) -> list[Node]:
        return [child for child in self.children if child.kind in kinds]

    def find(self, *kinds: str) -> Node | None:
        return next(iter(self.all(*kinds)), None)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def part(self, kind: str, start: int, end: int) -> Node:
        """Return a node of `kind` for `text[start:end]`."""
        return Node(kind, self.source, self.start + start, self.start + end)

    def error(self, message: str, hint: str = "") -> MdlError:
        return MdlError(message, self.span, hint)
