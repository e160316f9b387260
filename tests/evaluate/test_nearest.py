from random import Random

import pytest
from rapidfuzz.distance.Levenshtein import distance

from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.nearest import find_nearest_forms
from mdlc.language.load import parse_grammar
from tests.cli.sample_grammars import TABLE
from tests.oracles import rules as oracle
from tests.oracles.samples import draw_form, draw_grammar, draw_word_list


def find_nearest(text, word):
    grammar = parse_grammar(TABLE + text)
    [nearest] = find_nearest_forms(grammar, [get_segmenter(grammar.table).split(word)])
    return nearest and grammar.table.spell(nearest)


@pytest.mark.parametrize("seed", range(30))
def test_in_a_small_language_no_word_is_nearer(seed):
    rng = Random(seed)
    grammar = draw_grammar(rng, draw_word_list(rng))
    language = set(oracle.enumerate_language(grammar)) - {""}
    words = [word for word in (draw_form(rng, 1, 6) for _ in range(5)) if word not in language]
    for word, nearest in zip(words, find_nearest_forms(grammar, words), strict=True):
        assert nearest in language or not language
        if 0 < len(language) <= 64:
            assert distance(word, nearest) == min(distance(word, other) for other in language)


def test_the_nearest_form_may_traverse_a_loop_many_times():
    loop = "lexicon {\n start -> s\n s { ta du } -> s, end\n}"
    assert find_nearest(loop, "tadutabutadutapa") == "tadutadutadutata"


def test_a_form_one_edit_away_is_found_however_unlike_its_underlying_form():
    distractors = " ".join(f"tata{a}{b}{c}" for a in "tdpb" for b in "tdpb" for c in "tdpb")
    lexicon = f"lexicon {{\n start -> s\n s {{ {distractors} zzzzzztzazztzzzu }} -> end\n}}\n"
    assert find_nearest(lexicon + "rules { z -> 0 }", "tata") == "tatu"


def test_the_work_on_a_very_long_word_is_bounded():
    nearest = find_nearest("lexicon {\n start -> s\n s { 0 a t } -> s, end\n}", "ta" * 499 + "z")
    assert distance(nearest, "ta" * 499 + "z") == 1
