"""A grammar with an HMM lexicon, and the derivation that it gives each word."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from mdlc.automata.parses import Parses
from mdlc.automata.transducer import Floats, Packed, filter_items, unpack_forms
from mdlc.encoding.codes import get_code
from mdlc.encoding.protocol import SpellingPricer
from mdlc.evaluate.analyse import Analyses
from mdlc.evaluate.parse import split_surfaces
from mdlc.evaluate.rules import build_underlying_forms
from mdlc.model.choices import Choices, get_entry_point
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm, Input
from mdlc.search.guided.edits import Edit, list_edits
from mdlc.search.guided.lexicon.candidates import CandidateLexicon
from mdlc.search.guided.lexicon.slots import Entry, Path, find_stem_states, group_slots

EPSILON = 1e-6
"""Costs that differ by less are equal."""


@dataclass(frozen=True, eq=False)
class Hypothesis:
    grammar: Grammar
    """Its metric is the one that steers, and every option of its HMM is used."""
    corpus: Corpus
    choices: Choices
    options: Packed
    """For each word, the options of its derivation."""
    option_counts: Floats
    cost: float
    is_parsed: bool = False
    """Whether the derivations are those that `score` finds, rather than a selection's."""

    @property
    def hmm(self) -> Hmm:
        assert isinstance(self.grammar.lexicon, Hmm)
        return self.grammar.lexicon

    def copy_lexicon(self) -> CandidateLexicon:
        return self._lexicon.copy()

    @cached_property
    def _lexicon(self) -> CandidateLexicon:
        code = get_code(self.grammar.metric)
        prices = code.compute_option_prices(self.choices, self.option_counts)
        return CandidateLexicon.from_hmm(self.hmm, prices.tolist())

    @cached_property
    def stem_states(self) -> list[str]:
        return find_stem_states(self.hmm)

    @cached_property
    def slots(self) -> list[list[str]]:
        return group_slots(self.hmm)

    @cached_property
    def spelling_pricer(self) -> SpellingPricer:
        morphemes = [form for state in self.hmm.states for form in state.morphemes]
        return get_code(self.grammar.metric).build_spelling_pricer(morphemes, self.grammar.table)

    @cached_property
    def paths(self) -> list[Path]:
        """For each word, its entries, empty morphemes included."""
        return self._map_entries(
            [[(s.name, form) for form in s.morphemes] for s in self.hmm.states]
        )

    @cached_property
    def tagged_inputs(self) -> list[Input]:
        return self._map_entries([state.list_morphemes() for state in self.hmm.states])

    def _map_entries[Value](self, values: list[list[Value]]) -> list[tuple[Value, ...]]:
        """Return for each word the `values` of its entries, which are given by state."""
        entries = {
            option: value
            for index, listed in enumerate(values)
            for option, value in enumerate(listed, self.choices.first[get_entry_point(index)])
        }
        is_entry = np.zeros(len(self.option_counts), np.bool_)
        is_entry[list(entries)] = True
        first, options = filter_items(self.options, is_entry[self.options.items])
        flat = list(map(entries.__getitem__, options.tolist()))
        return [tuple(flat[start:stop]) for start, stop in pairwise(first.tolist())]

    @cached_property
    def words_by_entry(self) -> dict[Entry, list[int]]:
        words: dict[Entry, list[int]] = {}
        for word, path in enumerate(self.paths):
            for entry in path:
                words.setdefault(entry, []).append(word)
        return words

    @cached_property
    def inputs(self) -> list[Form]:
        """For each word, its underlying form with morpheme boundaries."""
        return unpack_forms(build_underlying_forms(self.choices, self.options).items)

    @cached_property
    def edits(self) -> list[Edit]:
        """The edits that turn `inputs` into the words, commonest first."""
        return list_edits(self.inputs, self.corpus.words) if self.grammar.phonology else []

    @cached_property
    def surface_paths(self) -> list[Path]:
        """`paths`, with the piece of the word that each morpheme surfaces as."""
        if not self.grammar.phonology:
            return self.paths
        zeros = np.zeros(len(self.paths))
        analyses = Analyses(self.choices, Parses(zeros, self.options, zeros), 0)
        outputs = split_surfaces(self.grammar, self.corpus, analyses)
        return [
            path if output == underlying else _assign_pieces(path, output)
            for path, underlying, output in zip(self.paths, self.inputs, outputs, strict=True)
        ]


def _assign_pieces(path: Path, output: Form) -> Path:
    """A composite entry takes one piece for each part, and an empty morpheme takes none."""
    pieces = iter(output.split(BOUNDARY))
    return tuple(
        (state, form and BOUNDARY.join([next(pieces, "") for _ in form.split(BOUNDARY)]))
        for state, form in path
    )


def get_shortest(hypotheses: Iterable[Hypothesis | None]) -> Hypothesis | None:
    return min(filter(None, hypotheses), key=lambda hypothesis: hypothesis.cost, default=None)


def keep_shorter(current: Hypothesis, rival: Hypothesis | None) -> Hypothesis:
    return rival if rival and rival.cost < current.cost - EPSILON else current
