from dataclasses import replace

import pytest

from mdlc.evaluate.listing import clear_lexicon, list_forms
from mdlc.evaluate.score import score
from mdlc.evaluate.word_listing import score_word_listing
from tests.search.small import DEVOICING, LEXICON, WORDS, load_case


@pytest.mark.parametrize("bits", ["whole", "fractional", "adaptive"])
@pytest.mark.parametrize("lexicon", [LEXICON, "wordlist by segments { bad{-a} }"])
def test_a_listing_scores_without_a_parser_as_it_does_with_one(lexicon, bits):
    words = {word: 1 + index % 4 for index, word in enumerate(WORDS)}
    grammar, corpus = load_case(lexicon, DEVOICING, f"metric {{ bits = {bits} }}", words=words)
    listing = list_forms(clear_lexicon(replace(grammar, phonology=())), corpus.words)
    assert score_word_listing(grammar, corpus) == score(listing, corpus)
