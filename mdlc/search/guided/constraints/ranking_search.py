"""Finding the constraints and the ranking that map given inputs to given words.

Learning is driven by errors: rank, run EVAL, and compare each word with the candidate that won
instead. Where no ranking of the constraints so far gets the comparisons right, phonotactics are
induced from them.
"""

import random
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from mdlc.automata.edits import Flags
from mdlc.automata.transducer import Longs
from mdlc.encoding.length import count_constraint_bits, count_phonology_bits
from mdlc.evaluate.alignment import Alignment
from mdlc.evaluate.contest import Contest
from mdlc.evaluate.optimal import build_aligner, get_ranking
from mdlc.evaluate.tie import find_optimal_outputs
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.constraint import Constraint, Faith, Phonotactic, Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.search.guided.constraints.constraint_set import ConstraintSet, instantiate_schemata
from mdlc.search.guided.constraints.demotion import demote_constraints
from mdlc.search.guided.constraints.phonotactics import InducedPattern, PhonotacticInducer
from mdlc.search.problem import get_freedom

Mappings = Mapping[Form, Sequence[int]]
"""For each input, the words of the corpus that should be its winners."""

_MAX_ERRORS = 16
"""The misderived inputs that are compared before the constraints are ranked again."""
_MAX_SAMPLE = 500
_ROUND_WORK = 30_000
_MAX_ROUNDS = 120
_MAX_INDUCTIONS = 16
_MAX_NEW_PHONOTACTICS = 7
_MAX_ARCS = 2500
"""The search makes no ranking whose phonotactics have a larger automaton."""
_NARROW_BEAM, _WIDE_BEAM = 6, 600
"""Beam widths for demotion: while errors are many, and once there were none."""
_NARROW_BUDGET_FACTOR = 1.3
"""The factor by which a ranking from the narrow beam may exceed `max_bits`."""


class Comparison(NamedTuple):
    winner: Alignment
    loser: Alignment


class RankingSearch:
    """The state that all searches for a ranking of one corpus share. `work` counts their work."""

    def __init__(self, start: Grammar, corpus: Corpus) -> None:
        self.start, self.words, self.freedom = start, corpus.words, get_freedom(start)
        self.align_minimally = lru_cache(maxsize=1 << 16)(self._align_minimally)
        self.table, self.ranking = start.table, get_ranking(start)
        self.gen, self.work = self.ranking.gen, 0
        self.contest = Contest(self.table, self.gen, corpus.words)
        self.inducer = PhonotacticInducer(self.table, corpus.words)
        self.schematic = instantiate_schemata(
            self.table, self.ranking.schemata if self.freedom.members else ()
        )
        self.schematic_bits = np.array(list(map(self.count_bits, self.schematic.constraints)))

    def count_bits(self, constraint: Constraint) -> float:
        return count_constraint_bits(constraint, self.ranking, self.table, self.start.metric)

    def find_phonotactics(self, bad: Sequence[Form], match_bits: float) -> list[InducedPattern]:
        """Return the two surface-true patterns of `bad` that save most at `match_bits` each."""
        found = self.inducer.induce_surface_true(bad)
        found.sort(key=lambda p: self.count_bits(p.constraint) - match_bits * p.support)
        return found[:1] + [pattern for pattern in found if pattern.support != found[0].support][:1]

    def _align_minimally(self, underlying: Form, word: Form) -> Alignment | None:
        """Return the alignment with the fewest edits."""
        return build_aligner(self.table, self.ranking.gen, (Faith(),)).align(underlying, word)

    def find_ranking(
        self,
        current: Ranking,
        mappings: Mappings,
        doubtful: set[Form],
        max_bits: float,
        deadline: float,
    ) -> Ranking | None:
        """Return a ranking of at most `max_bits`; conflicting `doubtful` inputs are dropped."""
        if not self.freedom.order:
            return current
        return _ErrorDrivenSearch(self, current, mappings, doubtful).find_ranking(
            max_bits, deadline
        )


class _ErrorDrivenSearch:
    def __init__(
        self, search: RankingSearch, current: Ranking, mappings: Mappings, doubtful: set[Form]
    ) -> None:
        self._search, self._current, self._doubtful = search, current, doubtful
        self._mappings = dict(sorted(mappings.items()))
        self._random = random.Random(search.start.search.seed)
        self._candidates = list(
            dict.fromkeys([*current.constraints, *[Faith()] * search.freedom.members])
        )
        self._comparisons: list[Comparison] = []
        self._schematic_excess = np.zeros((0, len(search.schematic.constraints)), np.int64)
        self._inductions = 0

    def find_ranking(self, max_bits: float, deadline: float) -> Ranking | None:
        search, beam_width, best = self._search, _NARROW_BEAM, None
        self._record_ties()
        for _ in range(_MAX_ROUNDS):
            search.work += _ROUND_WORK + 30 * len(self._mappings) + 500 * beam_width
            constraints = self._rank_constraints(beam_width)
            if constraints is None or time.time() > deadline:
                break
            ranking = replace(self._current, constraints=constraints)
            bits = count_phonology_bits(ranking, search.table, search.start.metric)
            if bits > max_bits * (_NARROW_BUDGET_FACTOR if beam_width == _NARROW_BEAM else 1):
                break
            if self._is_too_complex(constraints):
                break
            if not self._add_comparisons(self._sample_errors(constraints)):
                if bits <= max_bits:
                    best, max_bits = ranking, bits
                if beam_width == _WIDE_BEAM or not search.freedom.members:
                    break
                beam_width = _WIDE_BEAM
        return best

    def _is_too_complex(self, constraints: tuple[Constraint, ...]) -> bool:
        """Many new phonotactics at once list words; they state no process, and are slow to run."""
        new = set(constraints) - set(self._current.constraints)
        if sum(isinstance(constraint, Phonotactic) for constraint in new) > _MAX_NEW_PHONOTACTICS:
            return True
        arcs, before = (
            len(LoweredRanking(self._search.table, self._current.gen, each).markedness.marks)
            for each in (constraints, self._current.constraints)
        )
        return arcs > max(_MAX_ARCS, before)

    def _record_ties(self) -> None:
        """Record the words that must tie, and add phonotactics against the inputs that change."""
        search = self._search
        self._ties: list[Comparison] = []
        changed = []
        for underlying, words in self._mappings.items():
            joined = underlying.replace(BOUNDARY, "")
            if any(search.words[word] != joined for word in words):
                changed.append(joined)
            if len(words) > 1:
                first, *others = (
                    search.align_minimally(underlying, search.words[w]) for w in words
                )
                self._ties += [Comparison(first, other) for other in others if first and other]
        if search.freedom.members and changed:
            self._add_candidates(
                search.inducer.induce_surface_true(changed[:: 1 + len(changed) // _MAX_SAMPLE])
            )

    def _add_candidates(self, induced: Iterable[InducedPattern]) -> bool:
        new = [
            pattern.constraint for pattern in induced if pattern.constraint not in self._candidates
        ]
        self._candidates += dict.fromkeys(new)
        return bool(new)

    def _rank_constraints(self, beam_width: int) -> tuple[Constraint, ...] | None:
        search = self._search
        while True:
            candidates = ConstraintSet(search.table, self._candidates)
            constraints = candidates.constraints + search.schematic.constraints
            excess = np.hstack(
                [_count_excess(candidates, self._comparisons), self._schematic_excess]
            )
            bits = np.append(list(map(search.count_bits, self._candidates)), search.schematic_bits)
            if not search.freedom.members:
                # What no constraint tells apart is left to tie.
                is_decided = np.asarray(excess.any(axis=1))
                order, unresolved = demote_constraints(excess[is_decided], bits, beam_width)
                if not unresolved.any():
                    return tuple(dict.fromkeys([*(constraints[c] for c in order), *constraints]))
                is_decided[is_decided] = unresolved
                if not self._drop_doubtful_input(is_decided):
                    return None
                continue
            if self._ties:
                breaks_tie = [
                    _count_excess(r, self._ties).any(axis=0) for r in (candidates, search.schematic)
                ]
                excess[:, np.concatenate(breaks_tie)] = 0
            # Faith is always there, at the bottom if nowhere else, so that ties are finite.
            bits[self._candidates.index(Faith())] = 0
            order, unresolved = demote_constraints(excess, bits, beam_width)
            if not unresolved.any():
                return tuple(dict.fromkeys([*(constraints[c] for c in order), Faith()]))
            if not (self._induce_phonotactics(unresolved) or self._drop_doubtful_input(unresolved)):
                return None

    def _induce_phonotactics(self, unresolved: Flags) -> bool:
        self._inductions += 1
        self._search.work += 3 * _ROUND_WORK
        if self._inductions > _MAX_INDUCTIONS:
            return False
        conflicts = [self._comparisons[row] for row in np.flatnonzero(unresolved)]
        pairs = [(winner.surface, loser.surface) for winner, loser in conflicts]
        inducer = self._search.inducer
        return self._add_candidates(
            [*inducer.induce_surface_true([b for _, b in pairs]), *inducer.induce_preferring(pairs)]
        )

    def _drop_doubtful_input(self, unresolved: Flags) -> bool:
        """Drop the doubtful input that is in the most conflicts."""
        inputs = [comparison.winner.underlying for comparison in self._comparisons]
        conflicts = [
            inputs[row] for row in np.flatnonzero(unresolved) if inputs[row] in self._doubtful
        ]
        if not conflicts or self._inductions > 2 * _MAX_INDUCTIONS:
            return False
        worst = max(conflicts[::-1], key=conflicts.count)
        del self._mappings[worst]
        kept = [row for row, underlying in enumerate(inputs) if underlying != worst]
        self._comparisons = [self._comparisons[row] for row in kept]
        self._ties = [pair for pair in self._ties if pair.winner.underlying != worst]
        self._schematic_excess = self._schematic_excess[kept]
        return True

    def _sample_errors(self, constraints: tuple[Constraint, ...]) -> list[Comparison]:
        search, gen, inputs = self._search, self._current.gen, list(self._mappings)
        ties, matched_inputs, words, *_ = search.contest.run(
            constraints, search.contest.prepare_inputs(inputs)
        )
        for index, word in zip(matched_inputs.tolist(), words.tolist(), strict=True):
            ties[index] -= word in self._mappings[inputs[index]]
        wrong = np.flatnonzero(ties).tolist()
        finite = tuple(dict.fromkeys([*constraints, Faith()]))
        aligner, errors = build_aligner(search.table, gen, finite), []
        for index in self._random.sample(wrong, min(_MAX_ERRORS, len(wrong))):
            underlying = inputs[index]
            expected = [search.words[word] for word in self._mappings[underlying]]
            winner, tie = (
                search.align_minimally(underlying, expected[0]),
                find_optimal_outputs(search.table, gen, finite, underlying),
            )
            drawn = (tie.form(self._random.randrange(tie.size)) for _ in range(8))
            for form in islice(dict.fromkeys(f for f in drawn if f not in expected), 2):
                if winner and (loser := aligner.align(underlying, form)):
                    errors.append(Comparison(winner, loser._replace(violations=())))
        return errors

    def _add_comparisons(self, errors: list[Comparison]) -> bool:
        known = set(self._comparisons)
        new = [error for error in errors if error not in known]
        self._comparisons += new
        added = _count_excess(self._search.schematic, new)
        self._schematic_excess = np.vstack([self._schematic_excess, added])
        return bool(new)


def _count_excess(constraint_set: ConstraintSet, comparisons: Sequence[Comparison]) -> Longs:
    marks = constraint_set.count_violations(
        [candidate for pair in comparisons for candidate in pair]
    )
    return marks[1::2] - marks[::2]
