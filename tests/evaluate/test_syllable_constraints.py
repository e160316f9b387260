"""Syllable edges in constraints, from the text of a grammar to its message."""

import pytest

import mdlc
from mdlc.language.load import parse_grammar
from mdlc.language.printing.formatter import format_source
from mdlc.language.printing.printer import print_grammar
from mdlc.model.diagnostic import LimitError

TABLE = "import features.ipa\nimport prosody\nkeep segments a k l t d\n"
CLUSTERS = "syllables { nucleus = V, onset = {C, Stop L} }\n"
ONSET_VOICING = "schema IdentOnset(F) = F -> !F / . _\n"


@pytest.mark.parametrize(
    ("statements", "ranking", "expected"),
    [
        ("", "NoCoda >> Max >> Dep", {"takla": "takala", "ak": "aka"}),
        (CLUSTERS, "NoCoda >> Max >> Dep", {"takla": "takla", "talka": "talaka"}),
        (CLUSTERS, "NoComplex >> Max >> Dep", {"takla": "takala", "talka": "talka"}),
        ("", "Onset >> Dep >> Max", {"ata": "ta", "ta+a": "ta", "at+a": "ta"}),
        (
            ONSET_VOICING,
            "Max >> Dep >> Ident(Obstruent) >> IdentOnset([+voice]) >> *d >> Ident",
            {"dad": "dat", "dad+a": "dada", "dad+la": "datla"},
        ),
    ],
)
def test_textbook_rankings_repair_syllables(statements, ranking, expected):
    grammar = parse_grammar(f"{TABLE}{statements}constraints {{ {ranking} }}")
    assert mdlc.derive(grammar, *expected).json() == {k: [v] for k, v in expected.items()}


@pytest.mark.parametrize("bits", ["whole", "fractional", "adaptive"])
def test_a_ranking_with_syllable_edges_is_printed_and_decoded(bits):
    grammar = parse_grammar(
        f"{TABLE}{CLUSTERS}{ONSET_VOICING}wordlist by segments {{ takl{{-a}} dalk }}\n"
        "constraints { *C. >> *.{l, V} >> IdentOnset([+voice]) >> Max >> Ident >> Dep }\n"
        f"metric {{ bits = {bits} }}"
    )
    text = print_grammar(grammar)
    assert (parse_grammar(text), format_source(text)) == (grammar, text)
    words = [word.word for word in mdlc.generate(grammar)]
    decoded = mdlc.decode(mdlc.encode(grammar, words).message)
    assert (decoded.grammar.phonology, decoded.grammar.table) == (grammar.phonology, grammar.table)
    assert sorted(decoded.words) == sorted(words)
    for name in ("latex", "otsoft", "json", "att", "dot"):
        assert mdlc.export(grammar, to=name).text


def test_a_phonotactic_whose_count_is_delayed_without_bound_is_refused_by_name():
    grammar = parse_grammar(f"{TABLE}syllables {{ onset = C* }}\nconstraints {{ *. C* C }}")
    with pytest.raises(LimitError, match=r"`\*\. C\* C` makes the ranking too large"):
        mdlc.derive(grammar, "ta")
