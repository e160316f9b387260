"""The breakdown of a lexicon's or a phonology's length that `mdlc show` prints."""

from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple, override

from mdlc.encoding.coder import BitCounter


class CodedSymbol(NamedTuple):
    symbol: str
    code: str
    """The code word under `bits = whole`; empty if the symbol has no fixed code word."""


class CodedSection(NamedTuple):
    """One state, list, rule or constraint."""

    title: str
    symbols: Iterable[CodedSymbol]
    """Lazy: it can be iterated once."""
    bits: float


class SymbolString(NamedTuple):
    """A `CodedSection` of the `part` "lexicon" or "phonology", with its symbols listed."""

    part: str
    title: str
    symbols: list[CodedSymbol]
    bits: float


class SectionRecorder(BitCounter):
    """Counts bits by section. Bits before the first `begin_section` belong to the first section."""

    def __init__(self) -> None:
        super().__init__()
        self._titles: list[str] = []
        self._offsets: list[float] = []
        self._labels: list[list[Iterable[str]]] = []

    @override
    def begin_section(self, title: str) -> None:
        self._offsets.append(self.bits if self._titles else 0.0)
        self._titles.append(title)
        self._labels.append([])

    @override
    def annotate_section(self, labels: Iterable[str]) -> None:
        self._labels[-1].append(labels)

    def get_sections(self) -> list[CodedSection]:
        spans = pairwise([*self._offsets, self.bits])
        return [
            CodedSection(title, (CodedSymbol(label, "") for label in chain(*labels)), end - start)
            for title, labels, (start, end) in zip(self._titles, self._labels, spans, strict=True)
        ]
