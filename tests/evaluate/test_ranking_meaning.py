"""The semantics of rankings, on small cases with explicit expected winners."""

from math import inf, log2

import pytest

from mdlc.corpus.loading import build_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.optimal import compute_tie, compute_ties, warn_about_infinite_ties
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.evaluate.tableau import build_tableau
from mdlc.language.load import parse_grammar
from mdlc.model.diagnostic import LimitError, MdlError

TABLE = """
features {
    cons voice high liquid
  a -    +     -    -
  i -    +     +    -
  b +    +     -    -
  p +    -     -    -
  l +    +     -    +
}
"""
SUBSTITUTE = "gen { insert, delete, substitute }"
VARYING = "*[+cons][+cons] >> Faith >> Dep([-high]) >> Max([-liquid])"


def load_ranking(constraints, rest=""):
    return parse_grammar(f"{TABLE}\n{rest}\nconstraints {{ {constraints} }}")


def read_form(grammar, text):
    return get_segmenter(grammar.table).underlying(text)


def list_outputs(grammar, text):
    return sorted(map(grammar.table.spell, compute_tie(grammar, read_form(grammar, text)).forms()))


def list_rows(grammar, text, *requested):
    tableau = build_tableau(
        grammar, read_form(grammar, text), [read_form(grammar, other) for other in requested]
    )
    return {grammar.table.spell(row.surface): row for row in tableau.candidates}


def count_data_bits(grammar, *words):
    return score(grammar, build_corpus(words, grammar.table)).data


def test_two_repairs_with_the_same_violations_both_win():
    assert list_outputs(load_ranking(VARYING), "pabl") == ["pab", "pabil"]


def test_two_alignments_that_spell_one_string_are_one_winner():
    grammar = load_ranking("*b b >> Dep([]) >> Faith", "wordlist by segments { abbba }")
    assert list_outputs(grammar, "abbba") == ["aba"]
    assert count_data_bits(grammar, "aba") == 0


def test_many_inputs_at_once_each_get_their_own_winners():
    grammar = load_ranking(f"Max([-liquid]) >> {VARYING.rpartition(' >>')[0]}")
    forms = [read_form(grammar, text) for text in ["pa", "pabl", "b" * 900, "pa+b"] * 50]
    actual = [list(map(grammar.table.spell, tie.forms())) for tie in compute_ties(grammar, forms)]
    assert actual == [["pa"], ["pab", "pabil"], ["bi" * 899 + "b"], ["pab"]] * 50


def test_overlapping_matches_each_count():
    assert list_rows(load_ranking("Faith >> *a a"), "aaaa")["aaaa"].violations == (0, 3)


def test_matches_that_end_at_one_position_count_once():
    assert list_rows(load_ranking("Faith >> *a []* b"), "aapb")["aapb"].violations == (0, 1)


def test_there_is_no_limit_on_insertions():
    grammar = load_ranking(
        "Max([]) >> *b [] [] # >> *b [] # >> *b # >> *b i >> *[-cons] i >> *p >> *l >> Faith"
    )
    assert list_outputs(grammar, "b") == ["baaa"]


def test_no_number_of_lower_violations_outweighs_a_higher_one():
    grammar = load_ranking("*b a >> Dep([]) >> Max(a) >> Faith")
    assert list_outputs(grammar, "b" * 999 + "a") == ["a"]


def test_the_lowest_of_very_many_constraints_still_decides():
    inactive = " >> ".join("*" + "p " * size for size in range(1, 80))
    grammar = load_ranking(f"*[+cons][+cons] >> Faith >> {inactive} >> Max([]) >> Dep([-high])")
    assert list_outputs(grammar, "bl") == ["bil"]


def test_a_very_large_tie_is_counted_exactly_without_being_listed():
    lexicon = f"wordlist by segments {{ {'abl' * 200} }}"
    grammar = load_ranking(VARYING, lexicon + "\nmetric { bits = whole }")
    tie = compute_tie(grammar, read_form(grammar, "abl" * 200))
    assert tie.size == 2**200
    assert tie.rank(tie.form(3**100)) == 3**100
    assert count_data_bits(grammar, "ab" * 200) == 200


@pytest.mark.parametrize(("bits", "cost"), [("whole", 2), ("fractional", log2(3))])
def test_a_token_pays_for_its_index_in_a_tie(bits, cost):
    rest = f"wordlist by segments {{ bl }}\nmetric {{ bits = {bits} }}"
    grammar = load_ranking("*[+cons][+cons] >> Faith >> Dep([-high])", rest)
    assert list_outputs(grammar, "bl") == ["b", "bil", "l"]
    assert count_data_bits(grammar, "bil") == pytest.approx(cost)


def test_an_infinite_tie_names_the_segment_and_costs_infinity():
    grammar = load_ranking("Max([]) >> Dep([+cons]) >> Dep([-high])", "wordlist by segments { ba }")
    with pytest.raises(MdlError, match="/ba/: `i` can be inserted"):
        list_outputs(grammar, "ba")
    assert count_data_bits(grammar, "ba") == inf
    assert "`i`" in warn_about_infinite_ties(grammar)[0].message


def test_an_infinite_tie_names_a_whole_syllable_where_no_one_segment_is_free():
    grammar = load_ranking("Max([]) >> *i >> *p >> *l >> *a a >> *b b")
    with pytest.raises(MdlError, match=r"`(ab|ba)` can be inserted"):
        list_outputs(grammar, "ba")


def test_a_ranking_past_the_size_limit_is_refused_with_the_constraint_that_exceeds_it():
    wide = [f"*{segment} {'[] ' * 9}" for segment in "abp"]
    with pytest.raises(LimitError, match=r"`\*p.*makes the ranking too large") as raised:
        list_outputs(load_ranking(" >> ".join([*wide, "Faith"])), "a")
    assert raised.value.diagnostic.span.line == 12


def test_a_lexicon_with_a_loop_is_refused_with_the_loop():
    lexicon = "lexicon {\nstart -> stem\nstem { ba } -> link, end\nlink { i } -> stem\n}"
    with pytest.raises(MdlError, match=r"stem -> link -> stem|link -> stem -> link"):
        count_data_bits(load_ranking("Faith", lexicon), "ba")


def test_an_unreachable_loop_is_ignored():
    lexicon = "lexicon {\nstart -> stem\nstem { ba pa } -> end\nidle { i } -> idle, end\n}"
    assert count_data_bits(load_ranking("Faith", lexicon), "ba") == 1


def test_a_word_takes_its_cheapest_derivation_and_an_inserted_segment_joins_the_suffix():
    lexicon = "lexicon {\nstart -> stem\nstem { pab ba } -> suffix\nsuffix { 0 la } -> end\n}"
    grammar = load_ranking("Max([]) >> *[+cons][+cons] >> Dep([-high]) >> Faith", lexicon)
    actual, missing = parse(grammar, build_corpus(["pabila", "pabla"], grammar.table))
    assert (actual.bits, actual.morphemes, actual.pieces) == (2, ("pab", "la"), ("pab", "ila"))
    assert missing.bits is None


@pytest.mark.parametrize(
    ("constraints", "underlying", "expected"),
    [
        ("Agree(voice) >> Ident([-voice]) >> Max([]) >> Dep([]) >> Faith", "bp", ["pp"]),
        ("OCP([-cons]) >> Dep([]) >> MaxInitial([]) >> Ident([-cons]) >> Faith", "ai", ["a"]),
        ("OCP([-cons]) >> Dep([]) >> MaxFinal([]) >> Ident([-cons]) >> Faith", "ai", ["i"]),
        ("NoFinal([+cons]) >> Dep([]) >> IdentFeature(cons) >> Faith", "bap", ["ba"]),
        ("NoInitial([-cons]) >> DepInitial([]) >> Ident([-cons]) >> Faith", "ap", ["p"]),
        (
            "IdentBefore(b, [-cons]) >> Max([]) >> *b >> *l >> Ident([+cons])>> Faith",
            "bab",
            ["bap"],
        ),
        (
            "IdentAfterBoundary(b) >> Max([]) >> *b >> *l >> Ident([+cons]) >> Faith",
            "ba+b",
            ["pab"],
        ),
    ],
)
def test_the_library_schemata_select_the_expected_winners(constraints, underlying, expected):
    assert (
        list_outputs(load_ranking(constraints, f"import schemata\n{SUBSTITUTE}"), underlying)
        == expected
    )


def test_a_tableau_finds_a_loser_for_each_constraint_and_marks_where_it_loses():
    actual = list_rows(load_ranking(VARYING), "pabl")
    assert {surface: row.cells for surface, row in actual.items()} == {
        "pab": ("", "*", "", ""),
        "pabil": ("", "*", "", ""),
        "pal": ("", "*", "", "*!"),
        "pabal": ("", "*", "*!", ""),
        "pabl": ("*!", "", "", ""),
    }
    assert [row.shaded_from for row in actual.values()] == [4, 4, 4, 3, 1]


def test_the_fatal_mark_is_the_first_beyond_the_winners():
    row = list_rows(load_ranking(VARYING), "pabl", "pibilii")["pibilii"]
    assert row.cells[1] == "**!***"


def test_a_candidate_that_gen_cannot_make_is_an_error():
    with pytest.raises(MdlError, match=r"cannot make the candidate \[bal\]"):
        list_rows(load_ranking("Faith", "gen { delete }"), "ba", "bal")
