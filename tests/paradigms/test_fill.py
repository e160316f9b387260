"""Predictions for the gaps of a table."""

import csv
from itertools import product
from random import Random

import pytest

import mdlc
from tests.paradigms.grammars import DEVOICING, RANKING, ROWS, STEMS, build_grammar, write_rows

SEGMENTS = "aioupbtdsl"
OPAQUE_RULES = """rules {
  o -> u / _ [-son +voice] #
  [-son] -> [-voice] / _ #
  t -> s / _ i
}"""


@pytest.mark.parametrize("phonology", [DEVOICING, RANKING], ids=["rules", "ranking"])
def test_a_neutralized_stem_gives_each_form_and_the_commoner_type_first(tmp_path, phonology):
    grammar = build_grammar(STEMS + " pad<lip> sod<pond>", phonology=phonology)
    rows = [ROWS[0], ["new", "dat", ""], ["other", "", "tobi"], ["body", "tup", ""]]
    assert mdlc.fill(grammar, write_rows(tmp_path, rows)).json() == [
        {"lexeme": "new", "cell": "pl", "forms": ["dadi", "dati"]},
        {"lexeme": "other", "cell": "sg", "forms": ["top"]},
        {"lexeme": "body", "cell": "pl", "forms": ["tupi", "tubi"]},
    ]


def test_the_predictions_are_those_of_every_stem_that_derives_the_known_form(tmp_path):
    grammar = build_grammar(suffixes="0<sg> i<pl>", phonology=OPAQUE_RULES)
    stems = list(map("".join, product(SEGMENTS, repeat=3)))
    outputs = mdlc.derive(grammar, *stems, *(f"{stem}+i" for stem in stems))
    paradigms = [(outputs[stem][0], outputs[f"{stem}+i"][0]) for stem in stems]
    sample = Random(0).sample([p for p in paradigms if p[0][1] in "ou" and p[0][2] in "pts"], 12)
    for cell in (0, 1):
        rows = [
            [f"w{n}", *(f * (i == cell) for i, f in enumerate(p))] for n, p in enumerate(sample)
        ]
        gaps = mdlc.fill(grammar, write_rows(tmp_path, [ROWS[0], *rows]))
        for gap, known in zip(gaps, sample, strict=True):
            assert set(gap.forms) == {p[1 - cell] for p in paradigms if p[cell] == known[cell]}


def test_a_stem_is_composed_from_cells_that_each_show_one_of_its_vowels(tmp_path):
    rules = (
        "rules {\n[+syl] -> a / _ [-syl] + i\n[+syl] -> a / # [-syl] _ [-syl] [+syl] [-syl] #\n}"
    )
    grammar = build_grammar("tolup<old>", "0<sg> i<pl> u<du>", rules)
    rows = [["gloss", "sg", "pl", "du"], ["new", "palos", "pilasi", ""]]
    assert mdlc.fill(grammar, write_rows(tmp_path, rows))[0].forms == ["pilosu"]


def test_a_cell_that_the_grammar_lacks_gets_no_prediction_and_a_warning(tmp_path):
    rows = [["gloss", "sg", "pl", "du"], ["club", "lup", "lubi", ""]]
    filled = mdlc.fill(build_grammar(), write_rows(tmp_path, rows))
    assert filled.json() == [{"lexeme": "club", "cell": "du", "forms": []}]
    assert "`club` `du`" in filled.messages()[0].message


def test_the_completed_table_reads_back_and_its_labels_are_not_formulas(tmp_path):
    table, output = write_rows(tmp_path, [*ROWS, ["=1+1", "", "tobi"]]), tmp_path / "full.csv"
    mdlc.fill(build_grammar(), table, output=output)
    with output.open(encoding="utf-8-sig") as stream:
        *known, (label, *forms) = list(csv.reader(stream))[1:]
    assert (known, forms) == (ROWS[1:], ["top", "tobi"])
    assert not label.startswith("=")
    assert mdlc.parse(build_grammar(), output)[-1].lexeme == "=1+1"
    with pytest.raises(mdlc.MdlError, match="is an input"):
        mdlc.fill(build_grammar(), table, output=table)


def test_a_word_list_has_no_gaps_to_fill():
    with pytest.raises(mdlc.MdlError, match="needs a paradigm table"):
        mdlc.fill(build_grammar(), ["lup"])
