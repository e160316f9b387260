"""Affixes for a table, with no rules: a mismatch is paid for by its edit distance."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import reduce
from itertools import product
from math import inf

from mdlc.automata.transducer import Longs
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.inflection import ParadigmLexicon, Slot
from mdlc.search.guided.paradigms.settings import SETTINGS
from mdlc.search.guided.paradigms.tasks import TaskBuilder, cut_stem
from mdlc.search.guided.rules.evaluation import Evaluator, read_form

type Affixes = dict[tuple[Slot, str], Form]

_SIDES: tuple[Slot, ...] = ("prefix", "suffix")
_CUT_WORDS = 2
"""The forms of a row from which candidate stems are cut."""


def _find_common_substring(first: Form, second: Form) -> Form:
    start, _, size = SequenceMatcher(None, first, second, autojunk=False).find_longest_match()
    return first[start : start + size]


class Segmenter:
    def __init__(self, builder: TaskBuilder, given: ParadigmLexicon, mismatch_price: float) -> None:
        self._builder = builder
        self._given = given
        self._words: dict[str, list[Form]] = {cell: [] for cell in builder.cells}
        for row in builder.rows.values():
            for cell, word in row:
                self._words[cell].append(word)
        self._free_keys = [
            (side, cell)
            for side, cell in product(_SIDES, builder.cells)
            if self._words[cell] and cell not in given.get_forms(side)
        ]
        longest = {
            lexeme: max((word for _, word in row), key=len) for lexeme, row in builder.rows.items()
        }
        task = builder.build_task(ParadigmLexicon(longest), ())
        self._evaluator = evaluator = Evaluator(replace(task, count_lexicon_bits=None), 0, inf)
        evaluator.prices = evaluator.prices._replace(
            exception=mismatch_price * min(task.segment_bits),
            distance_share=1.0,
            max_distance=inf,
        )
        self._bits: dict[tuple[Form, ...], float] = {}

    @property
    def work(self) -> int:
        return self._evaluator.work

    def find_lexicon(self) -> ParadigmLexicon:
        """Hill-climb from what the rows do not share, and from what the columns share."""
        starts = (self._find_row_overhangs(), self._find_column_edges())
        return self._build_lexicon(min(map(self._climb_affixes, starts), key=self._count_bits))

    def find_invariant_lexicon(self) -> ParadigmLexicon:
        """Take as affixes only what the columns share, leaving all alternations in the stems."""
        return self._build_lexicon(self._find_column_edges())

    def _climb_affixes(self, affixes: Affixes) -> Affixes:
        previous = None
        while affixes != previous:
            previous = affixes
            for key in self._free_keys:
                variants = [affixes | {key: form} for form in self._list_edges(key, affixes, 2)]
                affixes = min([affixes, *variants], key=self._count_bits)
            affixes = min([affixes, *self._list_shifts(affixes)], key=self._count_bits)
        return affixes

    def shift_boundary(self, lexicon: ParadigmLexicon, rank: int) -> ParadigmLexicon:
        """Take the shift of one segment between stems and affixes that is `rank`-th shortest."""
        affixes = {key: lexicon.get_forms(key[0]).get(key[1], "") for key in self._list_keys()}
        variants = list(self._list_shifts(affixes))
        for key in self._free_keys:
            variants += [affixes | {key: form} for form in self._list_edges(key, affixes, 1)]
        distinct = {tuple(v.values()): v for v in variants if v != affixes}
        ranked = sorted(distinct.values(), key=self._count_bits)
        limit = SETTINGS.max_shift_cost * self._count_bits(affixes)
        if not (ranked := [variant for variant in ranked if self._count_bits(variant) <= limit]):
            return lexicon
        return self._build_lexicon(ranked[rank % len(ranked)])

    def _list_keys(self) -> list[tuple[Slot, str]]:
        return list(product(_SIDES, self._builder.cells))

    def _find_row_overhangs(self) -> Affixes:
        overhangs: dict[tuple[Slot, str], Counter[Form]] = {k: Counter() for k in self._list_keys()}
        for row in self._builder.rows.values():
            core = reduce(_find_common_substring, (word for _, word in row))
            for cell, word in row if core and len(row) > 1 else ():
                prefix, _, suffix = word.partition(core)
                overhangs["prefix", cell][prefix] += 1
                overhangs["suffix", cell][suffix] += 1
        return {
            (side, cell): self._given.get_forms(side).get(
                cell, max(counts, key=counts.__getitem__, default="")
            )
            for (side, cell), counts in overhangs.items()
        }

    def _find_column_edges(self) -> Affixes:
        """Return the longest edges that most words of each cell have, if it has several words."""
        affixes = {key: self._given.get_forms(key[0]).get(key[1], "") for key in self._list_keys()}
        for key in self._free_keys:
            words = self._words[key[1]]
            has_edge = str.startswith if key[0] == "prefix" else str.endswith
            for length in range(1, min(map(len, words))):
                (edge,) = self._list_common_edges(key, length, 1)
                if sum(has_edge(word, edge) for word in words) <= max(1, len(words) / 2):
                    break
                affixes[key] = edge
        return affixes

    def _list_common_edges(self, key: tuple[Slot, str], length: int, count: int) -> list[Form]:
        """Return the commonest beginnings or ends of `length` segments in the words of a cell."""
        side, cell = key
        words = (word for word in self._words[cell] if 0 <= length <= len(word))
        edges = (w[:length] if side == "prefix" else w[len(w) - length :] for w in words)
        return [edge for edge, _ in Counter(edges).most_common(count)]

    def _list_edges(self, key: tuple[Slot, str], affixes: Affixes, radius: int) -> Iterator[Form]:
        for length in range(len(affixes[key]) - radius, len(affixes[key]) + radius + 1):
            yield from self._list_common_edges(key, length, 1 + (length == len(affixes[key])))

    def _list_shifts(self, affixes: Affixes) -> Iterator[Affixes]:
        """Lengthen or shorten, on one side, the affixes of all cells that share rows with one."""
        rows = [{cell for cell, _ in row} for row in self._builder.rows.values()]
        groups = dict.fromkeys(
            frozenset[str]().union(*(row for row in rows if cell in row)) for cell in self._words
        )
        for cells, side, step in product((self._words, *groups), _SIDES, (-1, 1)):
            keys = (key for key in self._free_keys if key[0] == side and key[1] in cells)
            yield affixes | {
                key: edge
                for key in keys
                for edge in self._list_common_edges(key, len(affixes[key]) + step, 1)
            }

    def _select_stems(self, affixes: Affixes) -> tuple[float, Longs]:
        builder, evaluator = self._builder, self._evaluator
        candidates = [[""] for _ in evaluator.candidates]
        for index, (slot, label) in enumerate(builder.keys):
            if slot != "stem":
                candidates[index] = [affixes[slot, label].replace(BOUNDARY, "")]
            elif label in self._given.stems:
                candidates[index] = evaluator.candidates[index]
            else:
                row = builder.rows[label]
                cuts = (
                    cut_stem(
                        word, len(affixes["prefix", cell]) + i, len(affixes["suffix", cell]) + j
                    )
                    for i, j in ((0, 0), (-1, 0), (0, -1), (1, 0), (0, 1))
                    for cell, word in row[:: max(1, len(row) // _CUT_WORDS)]
                )
                candidates[index] = list(dict.fromkeys(cuts))
        evaluator.add_work(8 * len(builder.keys))
        evaluator.replace_candidates(candidates)
        hypothesis = evaluator.evaluate_cascade((), evaluator.pack_initial_forms())
        return hypothesis.bits, hypothesis.forms

    def _count_bits(self, affixes: Affixes) -> float:
        if (key := tuple(affixes.values())) not in self._bits:
            self._bits[key] = self._select_stems(affixes)[0]
        return self._bits[key]

    def _build_lexicon(self, affixes: Affixes) -> ParadigmLexicon:
        forms = self._select_stems(affixes)[1]
        return self._builder.build_lexicon(
            [read_form(forms, i) for i in range(len(self._builder.keys))]
        )
