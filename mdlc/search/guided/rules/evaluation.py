"""A task in arrays, and the price of a cascade with the underlying forms that suit it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import accumulate, chain, repeat
from math import inf, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.transducer import Floats, Longs
from mdlc.encoding.codes import get_code
from mdlc.model.bundle import Bundle
from mdlc.model.form import FIRST, Form
from mdlc.model.grammar import Metric
from mdlc.model.natural_classes import match_constants
from mdlc.model.rule import Rule
from mdlc.model.table import Table, iterate_rows
from mdlc.search.guided.rules.alignment import compute_substitution_distances
from mdlc.search.guided.rules.candidates import list_initial_candidates
from mdlc.search.guided.rules.form_selection import Editor, select_forms
from mdlc.search.guided.rules.losses import (
    FORM_PRICE,
    LENGTH,
    SYMBOLS,
    Derivations,
    PackedWords,
    Prices,
)
from mdlc.search.guided.rules.naturalness import compute_tie_breaker
from mdlc.search.guided.rules.packing import RulePacker
from mdlc.search.guided.rules.rewriting import (
    MAX_LENGTH,
    MEMORY_SIZE,
    OUTPUT_FORM,
    SYMBOL_MASK,
    WORK,
    WRONG_WORD,
)
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.task import RuleTask

MIN_GAIN = 1e-6
_KERNEL_STEPS_PER_WORK = 18
_FORM_UNIT = 2.0**-12
_RANK_UNITS = 32
_NEW_FORM_RANK = 2
"""Of equally short forms, the commonest allomorph (rank 0) wins, then the others (rank 1)."""
_SPARE_SEGMENTS = 4
"""How much longer than the longest initial candidate a later one may be."""


@dataclass(frozen=True, eq=False)
class PackedRule:
    rule: Rule
    offset: int
    task: RuleTask = field(repr=False)

    @cached_property
    def bits(self) -> float:
        """Its weighted length and a tie-breaker."""
        table = self.task.table
        bits = count_weighted_rule_bits(table, self.task.metric, self.rule)
        return bits + compute_tie_breaker(table, self.rule)

    @cached_property
    def input_symbols(self) -> list[int]:
        """The symbols that it may rewrite, which need not surface."""
        bundles = [item for item in self.rule.focus_items if isinstance(item, Bundle)]
        masks = (match_constants(self.task.table, bundle) for bundle in bundles)
        return [FIRST + row for mask in masks for row in iterate_rows(mask)]


type Cascade = tuple[PackedRule, ...]


class Hypothesis(NamedTuple):
    cascade: Cascade
    forms: Longs
    errors: Floats
    """By morpheme; 0 for an affix."""
    stem_bits: Floats
    shared_bits: float
    """The bits of the affixes, and the correction of the stems' estimates to their exact bits."""
    bits: float


class CandidateTable(NamedTuple):
    """The candidates of morpheme `m` are `rows[first[m] : first[m + 1]]`."""

    rows: Longs
    first: Longs


def splice_rules(cascade: Cascade, start: int, stop: int, *rules: PackedRule) -> Cascade:
    return (*cascade[:start], *rules, *cascade[stop:])


def count_weighted_rule_bits(table: Table, metric: Metric, rule: Rule) -> float:
    return float(metric.phonology * get_code(metric).count_rule_bits(rule, table))


def read_form(forms: Longs, morpheme: int) -> Form:
    row = forms[morpheme].tolist()
    return "".join(map(chr, row[SYMBOLS : SYMBOLS + row[LENGTH]]))


def _pack_rows(rows: Sequence[Sequence[int]]) -> Longs:
    packed = np.zeros((len(rows), 1 + max(map(len, rows), default=0)), np.int64)
    for target, row in zip(packed, rows, strict=True):
        target[: len(row) + 1] = len(row), *row
    return packed


class Evaluator:
    """Prices hypotheses, and keeps the budget.

    Each word is priced with one *stem*, whose form is chosen anew for each cascade. All other
    morphemes are *affixes*, whose forms a hypothesis holds fixed. Empty morphemes follow those
    of the task: one for each word without a stem, one for each split, and the *probe*, through
    which a single word is derived.
    """

    def __init__(self, task: RuleTask, max_work: float, deadline: float) -> None:
        self.task = task
        self.rule_weight = 1.0
        """Multiplies the price of rules, and that of the splits that could replace them."""
        self._lexicon_bits: dict[bytes, float] = {}
        self.packer = RulePacker(task.table)
        self.max_work, self._deadline, self._python_work = max_work, deadline, 0
        self._packed_rules: dict[Rule, PackedRule] = {}
        self.candidates = [list_initial_candidates(task, morpheme) for morpheme in task.morphemes]
        self._initial_counts = list(map(len, self.candidates))
        longest = max(map(len, chain([""], *self.candidates)))
        self.max_form_length = longest + _SPARE_SEGMENTS
        self._assign_words()
        self._candidate_table: CandidateTable | None = None
        self.words = self._pack_words()
        self.memory = np.zeros(MEMORY_SIZE, np.int64)
        row_count = len(task.table.segments)
        uniform = (task.metric.lexicon * log2(row_count + 1),) * row_count
        segment_bits = np.array(task.segment_bits or uniform, np.float64)
        self._symbol_prices = np.append([0] * FIRST, segment_bits // _FORM_UNIT).astype(np.int64)
        self.prices = self._compute_prices(float(np.median(segment_bits)))
        self._no_edits = self._build_disabled_editor()

    def _assign_words(self) -> None:
        task = self.task
        self.occurrences: list[list[int]] = [[] for _ in task.morphemes]
        is_stem = [morpheme.is_stem for morpheme in task.morphemes]
        for word, sequence in enumerate(task.sequences):
            for morpheme in dict.fromkeys(sequence):
                self.occurrences[morpheme].append(word)
            for morpheme in [m for m in sequence if task.morphemes[m].is_stem][1:]:
                is_stem[morpheme] = False
        stems = [morpheme for morpheme, flag in enumerate(is_stem) if flag]
        self.affixes = np.flatnonzero(~np.array(is_stem, np.bool_))
        self.free_affixes = [m for m in self.affixes.tolist() if not task.morphemes[m].is_fixed]
        self.alternating_affixes = [m for m in self.free_affixes if len(self.candidates[m]) > 1]
        for word, sequence in enumerate(task.sequences):
            if not any(is_stem[morpheme] for morpheme in sequence):
                stems.append(len(self.occurrences))
                self.occurrences.append([word])
        self.stems = np.array(stems, np.int64)
        self.splits = np.arange(len(task.splits)) + len(self.occurrences)
        self.occurrences += [list(split.words) for split in task.splits]
        self.occurrences.append([0])
        self.candidates += [[""] for _ in range(len(self.occurrences) - len(self.candidates))]

    def _pack_words(self) -> PackedWords:
        task, defaults = self.task, np.arange(len(self.occurrences))
        sequences = list(map(list, task.sequences))
        for morpheme, split in zip(self.splits.tolist(), task.splits, strict=True):
            defaults[morpheme] = split.affix
            for word in split.words:
                sequences[word][sequences[word].index(split.affix)] = morpheme
        return PackedWords(
            _pack_rows(sequences),
            _pack_rows([list(map(ord, word[:MAX_LENGTH])) for word in task.words]),
            float(task.metric.data) * np.array(task.counts or [1] * len(task.words), np.float64),
            np.array(list(accumulate(map(len, self.occurrences), initial=0)), np.int64),
            np.array(list(chain(*self.occurrences)), np.int64),
            compute_substitution_distances(task.table),
            defaults,
        )

    def _build_disabled_editor(self) -> Editor:
        """Its alphabets hold the segments of each morpheme's allomorphs."""
        alphabets = np.zeros((len(self.candidates), len(self._symbol_prices)), np.bool_)
        for alphabet, morpheme in zip(alphabets, self.task.morphemes, strict=False):
            alphabet[[0, *map(ord, chain(*morpheme.allomorphs))]] = not morpheme.is_fixed
        prices = np.append(_RANK_UNITS * _NEW_FORM_RANK, self._symbol_prices[1:])
        origin = np.zeros((1, SYMBOLS + self.max_form_length), np.int64)
        lengths = np.array([max(map(len, forms)) for forms in self.candidates], np.int64)
        return Editor(alphabets, prices, origin, -1.0, lengths, False)

    def build_editor(self, cascade: Cascade, max_error_share: float) -> Editor:
        """Also permit the segments that `cascade` may rewrite, and the loss of those it inserts.

        A form may exceed its longest initial candidate by one segment, and only while rules have
        their true price. Segments that never surface would otherwise switch wrong rules off.
        """
        alphabets: NDArray[np.bool_] = self._no_edits.alphabets.copy()
        alphabets[:, list({s for rule in cascade for s in rule.input_symbols})] = alphabets[:, :1]
        self.add_work(SETTINGS.python_work // 2)
        return self._no_edits._replace(
            alphabets=alphabets,
            max_error_share=max_error_share,
            max_lengths=self._no_edits.max_lengths + (self.rule_weight == 1),
            shortens_forms=any(len(r.rule.change_items) > len(r.rule.focus_items) for r in cascade),
        )

    def _compute_prices(self, segment_bits: float) -> Prices:
        task = self.task
        lengths = [len(self.candidates[stem][0]) for stem in self.stems.tolist()]
        stem_bits = segment_bits * (1 + max(3, sum(lengths) / max(len(lengths), 1)))
        return Prices(
            form_unit=_FORM_UNIT,
            exception=float(stem_bits if task.exception_bits is None else task.exception_bits),
            allomorph=float(stem_bits if task.allomorph_bits is None else task.allomorph_bits),
            excess_error=float(SETTINGS.search_excess_error_bits * task.metric.data),
            distance_share=SETTINGS.distance_share,
            max_distance=SETTINGS.max_distance,
        )

    @property
    def work(self) -> int:
        return self._python_work + int(self.memory[WORK]) // _KERNEL_STEPS_PER_WORK

    @property
    def is_exhausted(self) -> bool:
        return self.work >= self.max_work or time.time() >= self._deadline

    @property
    def uncapped_prices(self) -> Prices:
        """The prices under which a morpheme pays for each of its wrong words."""
        exception_bits = min(self.prices.exception, self.prices.allomorph)
        return self.prices._replace(exception=exception_bits, allomorph=inf)

    @property
    def candidate_table(self) -> CandidateTable:
        if self._candidate_table is None:
            allomorphs = chain((m.allomorphs for m in self.task.morphemes), repeat(("",)))
            ranks = [
                int(form != shapes[0]) if form in shapes else _NEW_FORM_RANK
                for forms, shapes in zip(self.candidates, allomorphs, strict=False)
                for form in forms
            ]
            self._candidate_table = self.pack_candidates(self.candidates, ranks)
        return self._candidate_table

    @cached_property
    def split_table(self) -> CandidateTable:
        """The candidates of each split: an empty form of price 0, which joins it, and its own."""
        candidates: list[Sequence[Form]] = [()] * len(self.candidates)
        ranks: list[int] = []
        for morpheme, split in zip(self.splits.tolist(), self.task.splits, strict=True):
            candidates[morpheme] = ("", *split.forms)
            ranks += [0] + [1 + int(split.bits / _FORM_UNIT) // _RANK_UNITS] * len(split.forms)
        return self.pack_candidates(candidates, ranks)

    def add_work(self, work: int) -> None:
        self._python_work += work

    def replace_candidates(self, candidates: list[list[Form]]) -> None:
        self.candidates, self._candidate_table = candidates, None

    def add_candidate(self, morpheme: int, form: Form) -> None:
        """Remember `form`; at the capacity, it replaces the oldest form that was added."""
        forms = self.candidates[morpheme]
        if form not in forms:
            if len(forms) >= SETTINGS.max_candidates:
                del forms[self._initial_counts[morpheme]]
            forms.append(form)
            self._candidate_table = None

    def add_changed_forms(self, old_forms: Longs, new_forms: Longs) -> None:
        count = len(self.task.morphemes)
        is_changed = (old_forms[:count, LENGTH:] != new_forms[:count, LENGTH:]).any(axis=1)
        for morpheme in is_changed.nonzero()[0].tolist():
            self.add_candidate(morpheme, read_form(new_forms, morpheme))

    def pack_forms(
        self, forms: Sequence[Form], ranks: Sequence[int] | int = _NEW_FORM_RANK
    ) -> Longs:
        """Return a row for each form. Its rank is added to its price, to break ties."""
        width = self.max_form_length
        text = "".join([f"\0\0{chr(len(form))}{form:\0<{width}}" for form in forms])
        symbols = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
        rows = symbols.astype(np.int64).reshape(len(forms), SYMBOLS + width)
        rows[:, FORM_PRICE] = self._symbol_prices[rows[:, SYMBOLS:]].sum(axis=1)
        rows[:, FORM_PRICE] += _RANK_UNITS * np.asarray(ranks, np.int64)
        self.add_work(len(forms) // 2)
        return rows

    def pack_candidates(
        self, candidates: Sequence[Sequence[Form]], ranks: Sequence[int] | int = _NEW_FORM_RANK
    ) -> CandidateTable:
        first = np.array(list(accumulate(map(len, candidates), initial=0)), np.int64)
        return CandidateTable(self.pack_forms(list(chain(*candidates)), ranks), first)

    def pack_initial_forms(self) -> Longs:
        rows, first = self.candidate_table
        return rows.take(np.append(first[:-1], 0), axis=0)

    def pack_rule(self, rule: Rule) -> PackedRule | None:
        """Return None if the kernel cannot run `rule`."""
        if (packed := self._packed_rules.get(rule)) is None:
            self.add_work(SETTINGS.python_work)
            if (offset := self.packer.pack_rule(rule)) is not None:
                packed = self._packed_rules[rule] = PackedRule(rule, offset, self.task)
        return packed

    def build_derivations(self, cascade: Cascade, forms: Longs, prices: Prices) -> Derivations:
        offsets = np.array([rule.offset for rule in cascade], np.int64)
        return Derivations(self.words, self.packer.code, self.memory, offsets, forms, prices)

    def evaluate_cascade(self, cascade: Cascade, forms: Longs) -> Hypothesis:
        """Choose the best form of each stem, starting from `forms`."""
        forms = forms.copy()
        self.add_work(SETTINGS.python_work)
        results = self.select_among(cascade, forms, self.stems, self.candidate_table, self.prices)
        return self._build_hypothesis(cascade, forms, results)

    def evaluate_against(
        self,
        reference: Hypothesis,
        cascade: Cascade,
        forms: Longs,
        bound: float,
        min_rule_bits: float | None = None,
        editor: Editor | None = None,
    ) -> Hypothesis | None:
        """Like `evaluate_cascade`, but return None unless the total is below `bound`.

        The evaluation also gives up once the stems so far are clearly worse than in `reference`.
        With `min_rule_bits`, a lower estimate, the rules are priced only if the stems allow it.
        """
        self.add_work(SETTINGS.python_work)
        forms, results = forms.copy(), np.zeros((len(forms), 2))
        results[:, 0] = reference.stem_bits
        rule_bits = self.count_cascade_bits(cascade) if min_rule_bits is None else min_rule_bits
        # What the stems may cost if the shared bits stay as they are in `reference`.
        stem_bound = bound - reference.shared_bits - rule_bits
        slack = stem_bound - float(reference.stem_bits.sum())
        error_count = min(reference.errors.sum() + 0.2, SETTINGS.race_errors)
        slack = max(slack, 0.0) + error_count * self.uncapped_prices.exception
        derivations = self.build_derivations(cascade, forms, self.prices)
        table, editor = self.candidate_table, editor or self._no_edits
        if not select_forms(derivations, self.stems, *table, editor, results, float(slack)):
            return None
        if min_rule_bits is not None:
            if results[:, 0].sum() >= stem_bound:
                return None
            self.add_work(3 * SETTINGS.python_work)
        hypothesis = self._build_hypothesis(cascade, forms, results)
        return hypothesis if hypothesis.bits < bound else None

    def keep_better(self, hypothesis: Hypothesis, cascade: Cascade, forms: Longs) -> Hypothesis:
        """Return the better of `hypothesis` and the alternative."""
        bound = hypothesis.bits - MIN_GAIN
        return self.evaluate_against(hypothesis, cascade, forms, bound) or hypothesis

    def list_wrong_affixes(self) -> list[int]:
        """Return the free affixes of the word at which the last evaluation gave up."""
        sequence = () if (word := self.memory[WRONG_WORD]) < 0 else self.task.sequences[word]
        return [affix for affix in self.free_affixes if affix in sequence]

    def count_cascade_bits(self, cascade: Cascade) -> float:
        return self.rule_weight * sum([rule.bits for rule in cascade])

    def count_error_bits(self, hypothesis: Hypothesis) -> float:
        form_bits = _FORM_UNIT * hypothesis.forms[self.stems, FORM_PRICE].sum()
        return float(hypothesis.stem_bits.sum() - form_bits)

    def _count_shared_bits(self, forms: Longs) -> float:
        task = self.task
        if task.count_lexicon_bits is None:
            units = self.rule_weight * int(forms[self.splits, FORM_PRICE].sum())
            return _FORM_UNIT * (units + int(forms[self.affixes, FORM_PRICE].sum()))
        rows = forms[: len(task.morphemes), FORM_PRICE:]
        if (
            bits := self._lexicon_bits.get(key := blake2b(rows.tobytes(), digest_size=16).digest())
        ) is None:
            spelled = [read_form(forms, morpheme) for morpheme in range(len(task.morphemes))]
            self.add_work(6 * (len(spelled) + sum(map(len, spelled))))
            bits = self._lexicon_bits[key] = task.count_lexicon_bits(spelled)
        # The stems' estimates are counted elsewhere. Only their ranks stay, to break ties.
        symbols = forms[self.stems, SYMBOLS:]
        is_used = np.arange(self.max_form_length) < forms[self.stems, LENGTH, None]
        estimate = _FORM_UNIT * int(self._symbol_prices[symbols[is_used]].sum())
        return task.metric.lexicon * bits - estimate

    def _build_hypothesis(self, cascade: Cascade, forms: Longs, results: Floats) -> Hypothesis:
        (stem_bits, errors), shared_bits = results.T, self._count_shared_bits(forms)
        bits = self.count_cascade_bits(cascade) + shared_bits + float(stem_bits.sum())
        return Hypothesis(cascade, forms, errors, stem_bits, shared_bits, bits)

    def select_among(
        self,
        cascade: Cascade,
        forms: Longs,
        morphemes: Sequence[int] | Longs,
        table: CandidateTable,
        prices: Prices,
        editor: Editor | None = None,
    ) -> Floats:
        """Write to `forms` the best candidate of each morpheme in turn; return bits and errors."""
        self.add_work(SETTINGS.python_work // 3)
        results = np.zeros((len(forms), 2))
        derivations = self.build_derivations(cascade, forms, prices)
        morphemes, editor = np.asarray(morphemes, np.int64), editor or self._no_edits
        select_forms(derivations, morphemes, *table, editor, results, inf)
        return results

    def derive_word(self, cascade: Cascade, forms: Longs, word: int) -> Form:
        """Return `word` if the rules derive it, and otherwise one of their outputs."""
        probe = len(self.occurrences) - 1
        self.words.occurrences[-1] = word
        if not self.select_among(cascade, forms, [probe], self.candidate_table, self.prices)[
            probe, 1
        ]:
            return self.task.words[word]
        cells = self.memory[OUTPUT_FORM + 1 : OUTPUT_FORM + 1 + self.memory[OUTPUT_FORM - 1]]
        return "".join(map(chr, (cells & SYMBOL_MASK).tolist()))
