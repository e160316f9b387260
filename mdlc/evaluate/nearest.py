"""The nearest form that a grammar derives, for a word that it does not.

The first guess is the best among the outputs of the underlying forms that look most like the word.
If that is more than one edit away, every form at one edit is tried.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress, islice

import numpy as np
from rapidfuzz.distance import Levenshtein

from mdlc.encoding.prices import compute_uniform_prices
from mdlc.evaluate.analyse import build_grammar_choices, create_parser
from mdlc.evaluate.generate import Language
from mdlc.evaluate.listing import get_alphabet
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar

MAX_NEIGHBOUR_SEGMENTS = 100_000
"""Segments in all of one word's neighbours; a word with more has them passed over."""

MAX_UNDERLYING_FORMS = 40
OUTPUTS = 64


def find_nearest_forms(grammar: Grammar, words: Sequence[Form]) -> list[Form | None]:
    """None where no form is found at all."""
    language = Language(grammar)
    guesses = {word: _guess_from_lexicon(language, word) for word in words}
    alphabet = list(get_alphabet(grammar.table))
    neighbours = {
        word: list(_generate_neighbours(word, alphabet))
        for word, guess in guesses.items()
        if (guess is None or Levenshtein.distance(word, guess) > 1)
        and 2 * len(alphabet) * len(word) ** 2 <= MAX_NEIGHBOUR_SEGMENTS
    }
    derivable = _filter_derivable(grammar, list(dict.fromkeys(chain(*neighbours.values()))))
    return [
        next((form for form in neighbours.get(word, ()) if form in derivable), guesses[word])
        for word in words
    ]


def _generate_neighbours(word: Form, alphabet: list[Form]) -> Iterator[Form]:
    """Substitutions, insertions and deletions, from the end, where most alternations are."""
    for kept, segments in ((1, alphabet), (0, alphabet), (1, [""])):
        for index in reversed(range(len(word) + 1 - kept)):
            yield from (word[:index] + segment + word[index + kept :] for segment in segments)


def _filter_derivable(grammar: Grammar, forms: list[Form]) -> set[Form]:
    if not forms:
        return set()
    choices = build_grammar_choices(grammar)
    parses = create_parser(grammar, choices, forms).parse(
        compute_uniform_prices(choices, grammar.metric)
    )
    return set(compress(forms, np.isfinite(parses.bits))) - {""}


def _guess_from_lexicon(language: Language, word: Form) -> Form | None:
    candidates: list[Form] = []
    # A form with infinitely many outputs, or too many to list, ends the search.
    with suppress(MdlError):
        forms = list(language.paths.iterate_by_distance(word, MAX_UNDERLYING_FORMS))
        for surfaces in language.runner.list_outputs(forms) if forms else ():
            candidates += filter(None, islice(surfaces, OUTPUTS))
    return min(candidates, key=lambda form: Levenshtein.distance(word, form), default=None)
