"""`Max`, `Dep` and `Ident` with no argument, and the default of `gen`."""

import pytest

import mdlc
from mdlc.corpus.loading import build_corpus
from mdlc.evaluate.message import decode, encode
from mdlc.language.load import parse_grammar
from mdlc.language.printing.printer import print_grammar

TABLE = "import features.ipa\nkeep segments a i p t k b d g\n"
DEVOICING = "*[-sonorant +voice] # >> Max >> Dep"


def load_ranking(ranking, rest=""):
    return parse_grammar(f"{TABLE}constraints {{ {ranking} }}\n{rest}")


def test_ident_prefers_the_substitution_that_changes_fewest_features():
    grammar = load_ranking(f"{DEVOICING} >> Ident")
    expected = {"tad": ["tat"], "bab": ["bap"], "tad+a": ["tada"]}
    assert mdlc.derive(grammar, *expected).json() == expected


@pytest.mark.parametrize(
    ("ranking", "substitutes"),
    [("Faith", False), ("Max >> Dep", False), ("Ident", True), ("Ident([+voice])", True)],
)
def test_gen_substitutes_by_default_if_a_constraint_counts_substitutions(ranking, substitutes):
    assert load_ranking(ranking).phonology.gen.substitute is substitutes


@pytest.mark.parametrize("gen", ["", "gen { insert, delete }", "gen { delete, substitute }"])
@pytest.mark.parametrize("bits", ["whole", "fractional", "adaptive"])
def test_a_ranking_keeps_its_gen_when_printed_and_when_decoded(gen, bits):
    rest = f"{gen}\nwordlist by segments {{ tat pa }}\nmetric {{ bits = {bits} }}"
    grammar = load_ranking(f"{DEVOICING} >> Ident([+voice]) >> Ident", rest)
    assert "Max >> Dep >> Ident([+voice]) >> Ident" in print_grammar(grammar)
    assert parse_grammar(print_grammar(grammar)) == grammar
    message = encode(grammar, build_corpus(["tat", "pa"], grammar.table))
    assert decode(message.data, "message")[0].phonology == grammar.phonology


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [
        (DEVOICING, "no constraint tells them apart: inserting p, t, k, i, a."),
        (f"{DEVOICING} >> Ident([+voice])", "no constraint counts them: substituting t with p, b"),
        ("*[-sonorant +voice] # >> Dep", "deleting t, a. Rank `Max`"),
    ],
)
def test_a_tableau_with_a_large_tie_names_the_free_edits(ranking, expected):
    assert expected in " ".join(str(mdlc.derive(load_ranking(ranking), "tad")).split())
