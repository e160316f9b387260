"""The cheapest analysis of words whose stems the lexicon does not list.

Under rules, each stem state gains a loop that reads any segments at unigram prices, so the chart
parser undoes the rules inside the stem too. Its best derivations are then repriced by the code's
spelling model. Under a ranking the candidate stems are the substrings of the word.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import batched, combinations

import numpy as np

from mdlc.automata.parses import Parses
from mdlc.automata.transducer import (
    BOUNDARY_SYMBOL,
    END_SYMBOL,
    NOTHING,
    Floats,
    Longs,
    Packed,
    Transducer,
    build_transducer,
    compute_owners,
    filter_items,
    scatter_sequences,
    select_sequences,
    symbols_of,
    unpack_forms,
)
from mdlc.encoding.protocol import SpellingPricer
from mdlc.evaluate.analyse import Analyses, build_grammar_choices, create_parser
from mdlc.evaluate.frequencies import compute_fixed_prices, get_option_counts
from mdlc.evaluate.rules import RuleParser
from mdlc.model.choices import get_entry_point
from mdlc.model.constraint import Ranking
from mdlc.model.form import FIRST, Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm

MARGIN_BITS = 24.0
MAX_DERIVATIONS = 128
"""A word's derivations are repriced if they are among so many, within the margin of its best."""
BATCH_SIZE = 2048

type Batch = tuple[Grammar, Sequence[Form], Analyses]


@dataclass(frozen=True)
class NewStemTask:
    grammar: Grammar
    hmm: Hmm
    """The lexicon of `grammar`."""
    stem_states: Sequence[int]
    price_spellings: SpellingPricer

    def compute_escape_bits(self) -> Floats:
        """Return the price of a new stem in each stem state, by the Good-Turing estimate."""
        choices = build_grammar_choices(self.grammar)
        counts, first = get_option_counts(self.grammar, choices), choices.first
        rows = [
            counts[first[point] : first[point + 1]]
            for point in map(get_entry_point, self.stem_states)
        ]
        return np.log2([(row.sum() + 2) / ((row == 1).sum() + 1) for row in rows])

    def append_stems(self, stems: Iterable[tuple[int, Form]]) -> Grammar:
        """Return the grammar with one more lexical option for each state index and stem.

        Each is in a copy of its state, which serves only to spell derivations.
        """
        states = self.hmm.states
        copies = (
            replace(states[index], morphemes=(stem,), successors=(), tags=())
            for index, stem in stems
        )
        return replace(self.grammar, lexicon=Hmm(self.hmm.initial, (*states, *copies)))


def analyse_new_stems(task: NewStemTask, words: Sequence[Form]) -> Iterator[Batch]:
    """Yield batches of `words` in order, each with a grammar that lists its new stems."""
    batches = batched(words, BATCH_SIZE, strict=False)
    if isinstance(task.grammar.phonology, Ranking):
        return map(partial(_analyse_substrings, task), batches)
    return map(_OpenRuleParser(task).analyse_words, batches)


def _analyse_substrings(task: NewStemTask, words: Sequence[Form]) -> Batch:
    """Each word is parsed with a lexicon of its own, and its options are then renumbered."""
    listed, escape_bits = build_grammar_choices(task.grammar), task.compute_escape_bits()
    point_prices = np.split(compute_fixed_prices(task.grammar, listed), listed.first[1:-1])
    stem_points = {get_entry_point(index): index for index in task.stem_states}
    new_stems: list[tuple[int, Form]] = []
    options, first, word_bits, tie_bits = [], [0], [], []
    for word in words:
        stems = sorted({word[start:end] for start, end in combinations(range(len(word) + 1), 2)})
        states, spelling_bits = list(task.hmm.states), task.price_spellings(stems)
        for index, bits in zip(task.stem_states, escape_bits, strict=True):
            states[index] = replace(states[index], morphemes=tuple(stems), tags=())
            point_prices[get_entry_point(index)] = bits + spelling_bits
        grammar = replace(task.grammar, lexicon=Hmm(task.hmm.initial, tuple(states)))
        choices = build_grammar_choices(grammar)
        parses = create_parser(grammar, choices, [word]).parse(np.concatenate(point_prices))
        for option in parses.options.items.tolist():
            point = bisect_right(choices.first, option) - 1
            if point in stem_points:
                options.append(len(listed.morphemes) + len(new_stems))
                new_stems.append((stem_points[point], choices.morphemes[option]))
            else:
                options.append(listed.first[point] + option - choices.first[point])
        first.append(len(options))
        word_bits.append(parses.bits[0])
        tie_bits.append(parses.tie_bits[0])
    grammar = task.append_stems(new_stems)
    packed = Packed(np.array(first, np.int64), np.array(options, np.int32))
    return _build_batch(grammar, words, Parses(np.array(word_bits), packed, np.array(tie_bits)))


def _build_batch(grammar: Grammar, words: Sequence[Form], parses: Parses) -> Batch:
    choices = build_grammar_choices(grammar)
    return grammar, words, Analyses(choices, parses, float(parses.bits.sum()))


class _OpenRuleParser:
    """The loops' labels follow the grammar's options: one for each symbol, then each stem state.

    A new stem has the labels of its state, of its segments, and of `END_SYMBOL`.
    """

    def __init__(self, task: NewStemTask) -> None:
        self._task, self._choices = task, build_grammar_choices(task.grammar)
        self._symbol_count = FIRST + len(task.grammar.table.segments)
        self._first_symbol_label = self._choices.first[-1]
        self._first_state_label = self._first_symbol_label + self._symbol_count
        stems = [form for index in task.stem_states for form in task.hmm.states[index].morphemes]
        weights = np.bincount(symbols_of(stems), minlength=self._symbol_count) + 0.5
        self._symbol_prices = np.log2(weights.sum() / weights[: self._symbol_count])
        option_prices = compute_fixed_prices(task.grammar, self._choices)
        self._prices = np.concatenate(
            [option_prices, self._symbol_prices, task.compute_escape_bits()]
        )

    def analyse_words(self, words: Sequence[Form]) -> Batch:
        grammar = self._task.grammar
        parser = RuleParser(grammar.table, grammar.rules, self._choices, words)
        parser.lexicon = self._add_loops(parser.lexicon)
        found = parser.near_cheapest(self._prices, MARGIN_BITS, MAX_DERIVATIONS)
        # Rounding keeps the result independent of the other words in the batch.
        bits = np.round(found.bits + self._compute_corrections(found.options), 6)
        order = np.lexsort((bits, found.words))
        derived, starts = np.unique(found.words[order], return_index=True)
        best: Longs = order[starts]
        grammar, options = self._list_new_stems(select_sequences(found.options, best))
        word_bits = np.full(len(words), np.inf)
        word_bits[derived] = bits[best]
        options = scatter_sequences(options, derived, len(words))
        return _build_batch(grammar, words, Parses(word_bits, options, np.zeros(len(words))))

    def _add_loops(self, lexicon: Transducer) -> Transducer:
        arcs: list[tuple[int, ...]] = []

        def add_arc(source: int, target: int, symbol: int = NOTHING, label: int = NOTHING) -> None:
            arcs.append((source, symbol, NOTHING, symbol, label, target))

        state_count = len(lexicon.first) - 1
        for label, index in enumerate(self._task.stem_states, self._first_state_label):
            entered, empty, nonempty = range(state_count, state_count + 3)
            add_arc(get_entry_point(index), entered, label=label)
            add_arc(entered, empty, BOUNDARY_SYMBOL)
            add_arc(
                nonempty, get_entry_point(index) + 1, label=self._first_symbol_label + END_SYMBOL
            )
            state_count += 3
            for symbol in range(FIRST, self._symbol_count):
                add_arc(empty, state_count, symbol)
                add_arc(nonempty, state_count, symbol)
                add_arc(state_count, nonempty, label=self._first_symbol_label + symbol)
                state_count += 1
        return build_transducer(
            np.concatenate([lexicon.arcs, np.array(arcs, np.int32)]), state_count
        )

    def _extract_stems(self, labels: Packed) -> Packed:
        """Return the symbols of each derivation's new stems, each closed by `END_SYMBOL`."""
        items = labels.items - np.int32(self._first_symbol_label)
        return filter_items(
            Packed(labels.first, items), (items >= 0) & (items < self._symbol_count)
        )

    def _compute_corrections(self, labels: Packed) -> Floats:
        """Return each derivation's spelling bits, less the unigram bits that the parser charged."""
        symbols = self._extract_stems(labels)
        corrections, stems = -self._symbol_prices[symbols.items], unpack_forms(symbols.items)
        if distinct := list(dict.fromkeys(stems)):
            prices = dict(zip(distinct, self._task.price_spellings(distinct).tolist(), strict=True))
            corrections[symbols.items == END_SYMBOL] += list(map(prices.__getitem__, stems))
        return np.bincount(compute_owners(symbols), corrections, len(labels.first) - 1).astype(
            np.float64
        )

    def _list_new_stems(self, labels: Packed) -> tuple[Grammar, Packed]:
        """Return a grammar with a copy of a state for each new stem, and its options."""
        task, items = self._task, labels.items
        is_stem = items >= self._first_state_label
        indices = (items[is_stem] - self._first_state_label).tolist()
        stems = unpack_forms(self._extract_stems(labels).items)
        states = [task.stem_states[index] for index in indices]
        grammar = task.append_stems(zip(states, stems, strict=True))
        lexical_count = len(self._choices.morphemes)
        options = items + np.int32(len(stems)) * (items >= lexical_count)
        options[is_stem] = lexical_count + np.arange(len(stems))
        is_kept = is_stem | (items < self._first_symbol_label)
        return grammar, filter_items(Packed(labels.first, options), is_kept)
