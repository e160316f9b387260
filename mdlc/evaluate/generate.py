"""The words of a grammar's language: the cheapest, or a random sample.

Every choice is priced uniformly, under the adaptive code too.
"""

from functools import cache
from itertools import islice
from random import Random
from typing import NamedTuple

from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.evaluate.analyse import build_grammar_choices, compute_initial_prices
from mdlc.evaluate.runners import create_runner
from mdlc.evaluate.runners.protocol import Word
from mdlc.evaluate.underlying import DIGITS, Paths
from mdlc.model.alphabet import build_alphabet
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar

EXTRA_FORM_COUNT = 10_000
"""Forms that are tried, beyond four for each requested word, before the search stops."""

MAX_FORM_LENGTH = 4 * MAX_WORD_SEGMENTS


class Cheapest(NamedTuple):
    words: list[Word]
    whole: bool
    """The language has no other word."""
    certain: bool
    """No word left out is cheaper than one listed; false if the bound on work came first."""


class Language:
    """Its words are those that a corpus could hold: not empty, and not too long."""

    def __init__(self, grammar: Grammar) -> None:
        choices = build_grammar_choices(grammar)
        self._prices = compute_initial_prices(grammar, choices)
        self.runner = create_runner(grammar, choices)
        self.alphabet = build_alphabet(grammar.table, choices.active_tags)
        self.paths = Paths(grammar.table, choices, self._prices.tolist())

    def list_cheapest_words(self, count: int) -> Cheapest:
        """A word costs at least what its underlying form does, so those are tried in order."""
        forms = self.paths.iterate_by_cost()
        found: dict[Form, Word] = {}
        rounded = cache(lambda bits: round(bits, DIGITS))

        def list_best_words() -> list[Word]:
            return sorted(found.values(), key=lambda word: rounded(word.bits))[:count]

        remaining, tried, cut = 4 * count + EXTRA_FORM_COUNT, 0, False
        size = 16
        while batch := list(islice(forms, size)):
            tried += len(batch)
            outputs = []
            for surfaces in self.runner.list_outputs([form for _, form in batch]):
                outputs.append(list(islice(surfaces, max(remaining, 1))))
                remaining -= len(outputs[-1])
                cut |= remaining <= 0
            for word in self.runner.price_outputs(batch, outputs, self._prices):
                if _is_word(word) and word.bits < found.setdefault(word.surface, word).bits:
                    found[word.surface] = word
            frontier, last = batch[-1]
            if cut or len(last) > MAX_FORM_LENGTH:
                return Cheapest(list_best_words(), whole=False, certain=False)
            if len(found) > count and rounded((words := list_best_words())[-1].bits) <= frontier:
                return Cheapest(words, whole=False, certain=True)
            # Batches grow while many words are missing, and then overshoot by little.
            size = max(16, min(tried // 2, count - len(found)), tried // 16)
        return Cheapest(list_best_words(), whole=len(found) <= count, certain=True)

    def sample_words(self, count: int, seed: int) -> list[Word]:
        """Tokens, with each choice made uniformly; fewer if few draws give a word."""
        random = Random(seed)
        words: list[Word] = []
        while len(words) < count:
            drawn = (self.paths.draw_form(random, MAX_FORM_LENGTH) for _ in range(1000))
            kept = list(
                filter(_is_word, self.runner.sample_outputs(list(filter(None, drawn)), random))
            )
            if not kept:
                break
            words += kept
        return words[:count]


def _is_word(word: Word) -> bool:
    return 0 < len(word.surface) <= MAX_WORD_SEGMENTS
