"""Decodes sets of morphemes under the adaptive code of format 1.

A set is a trie. Each node gives the number of morphemes that continue with each kind of symbol and
then with each segment, under a Dirichlet-multinomial distribution with Krichevsky-Trofimov weights.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property

from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.encoding.coder import Weights
from mdlc.encoding.errors import DamageError
from mdlc.encoding.migrations.format1.decoder import Format1Decoder
from mdlc.model.form import FIRST, Form
from mdlc.model.table import Table

_END, _NUCLEUS, _MARGIN = range(3)
_SIGNS = "+-0"


class MorphemeSetDecoder:
    def __init__(self, decoder: Format1Decoder, table: Table) -> None:
        self._decoder, self._table = decoder, table
        self._weights: dict[Hashable, list[int]] = {}

    @cached_property
    def _kinds(self) -> list[int]:
        """The kind of each code point, decoded when the first morpheme needs it."""
        column, sign = divmod(self._decoder.code_uniform(3 * len(self._table.features)), 3)
        kinds = [_NUCLEUS if row[column] == _SIGNS[sign] else _MARGIN for row in self._table.rows]
        return [_END] * FIRST + kinds

    def decode_set(self) -> tuple[Form, ...]:
        size = self._decoder.code_gamma() - 1
        self._decoder.require_bits(size - 3)
        morphemes: list[Form] = []
        nodes = [("", 0, 0, size)] if size else []
        while nodes:
            prefix, nucleus, nucleus_count, count = nodes.pop()
            if len(prefix) > MAX_WORD_SEGMENTS:
                raise DamageError("a morpheme does not end")
            for symbol, share in self._decode_children(prefix, nucleus, nucleus_count, count):
                if self._kinds[symbol] == _NUCLEUS:
                    nodes.append((prefix + chr(symbol), symbol, min(nucleus_count + 1, 2), share))
                elif symbol:
                    nodes.append((prefix + chr(symbol), nucleus, nucleus_count, share))
                elif share > 1:
                    raise DamageError("a morpheme is listed twice")
                else:
                    morphemes.append(prefix)
        return tuple(sorted(morphemes))

    def _decode_children(
        self, prefix: Form, nucleus: int, nucleus_count: int, count: int
    ) -> Iterator[tuple[int, int]]:
        kinds = self._kinds
        before, previous = map(ord, prefix[-2:].rjust(2, "\0"))
        weights = self._weights.setdefault((previous, kinds[before], nucleus_count), [1, 1, 1])
        for kind, share in self._decode_draws(weights, count):
            if kind == _END:
                yield 0, share
                continue
            if kind not in kinds:
                raise DamageError("a morpheme has a kind of segment that the table lacks")
            context = (nucleus, kinds[previous] == _NUCLEUS) if kind == _NUCLEUS else previous
            initial = [int(other == kind) for other in kinds]
            yield from self._decode_draws(self._weights.setdefault(context, initial), share)

    def _decode_draws(self, weights: list[int], count: int) -> list[tuple[int, int]]:
        shares = list(self._decode_shares(weights, 0, len(weights), count))
        for outcome, share in shares:
            weights[outcome] += 2 * share
        return shares

    def _decode_shares(
        self, weights: list[int], low: int, high: int, count: int
    ) -> Iterator[tuple[int, int]]:
        if count and high - low == 1:
            yield low, count
        elif count == 1:
            yield low + self._decoder.code_weighted(Weights(weights[low:high])), 1
        elif count:
            middle = (low + high) // 2
            halves = sum(weights[low:middle]), sum(weights[middle:high])
            lower = self._decoder.code_split(count, halves, 2, 0)
            yield from self._decode_shares(weights, low, middle, lower)
            yield from self._decode_shares(weights, middle, high, count - lower)
