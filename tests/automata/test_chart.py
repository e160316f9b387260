from itertools import pairwise
from random import Random

import numpy as np
import pytest

from mdlc.automata.derivations import MIN_SORTED_WORDS
from mdlc.evaluate.analyse import build_grammar_choices
from mdlc.evaluate.rules import RuleParser
from tests.oracles import samples


@pytest.mark.parametrize("seed", range(30))
def test_a_word_has_the_same_derivations_in_a_batch_as_alone(seed):
    rng = Random(seed)
    grammar = samples.draw_grammar(rng, samples.draw_hmm(rng, loops=seed % 2))
    choices = build_grammar_choices(grammar)
    prices = np.array([rng.uniform(0.5, 3) for _ in range(choices.first[-1])])

    def list_derivations(words):
        parser = RuleParser(grammar.table, grammar.phonology, choices, words)
        word_indices, bits, (first, options) = parser.near_cheapest(prices, 4.0, 6)
        derivations = [[] for _ in words]
        for word, cost, (start, end) in zip(word_indices, bits, pairwise(first), strict=True):
            derivations[word].append((cost, options[start:end].tolist()))
        assert sorted(word_indices) == list(word_indices)
        return derivations

    distinct = samples.list_short_forms(2) + [samples.draw_form(rng, 3, 6) for _ in range(100)]
    expected = {word: list_derivations([word])[0] for word in distinct}
    words = rng.choices(distinct, k=MIN_SORTED_WORDS)
    assert list_derivations(words) == [expected[word] for word in words]
