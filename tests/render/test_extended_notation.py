"""Sequences, `unless`, nodes, tags and syllables in reports, comparisons and exports."""

import json

import pytest

import mdlc
from tests.render.export.test_documents import draw_with_graphviz, typeset_text

TABLE = """import features.ipa
keep segments a i u p b t d k ɡ s z m n ŋ r
syllables { nucleus = V, onset = {C, Stop r} }
"""
LEXICON = """lexicon {
  start -> prefix
  prefix { 0 in<"a&b"> 0<actor> } -> stem
  stem { pat<cat> kad bad<-devoicing> tis<voicing> ka+pit } -> suffix
  suffix { 0<sg> i<plural> sa } -> end
}
"""
RULES = [
    "assimilation: N -> [αplace] / _ [-sonorant αplace]",
    "infixation: 0 -> u r / <actor> C _",
    "metathesis: t + s -> 2 1",
    "s -> z / _ <plural> in <voicing>",
    "t -> s / _ i unless # _",
    "devoicing: Obstruent -> [-voice] / _ .",
]


def load_grammar(rules=RULES, lexicon=LEXICON):
    return mdlc.loads(TABLE + lexicon + "rules {\n" + "\n".join(rules) + "\n}")


def export_json(grammar):
    return json.loads(mdlc.export(grammar, to="json").text)


@pytest.fixture(scope="module")
def words():
    return [generated.word for generated in mdlc.generate(load_grammar())]


def test_a_report_states_each_rule_with_its_examples_exceptions_and_orderings(words):
    text = mdlc.report(load_grammar(), words, to="text").text
    for rule in RULES:
        assert rule.replace("->", "→").replace("0 ", "∅ ") in text
    assert "/pat+sa/ → [pasta]" in text
    assert "/0<actor>+pat<cat>+0<sg>/ → [purat]" in text
    assert "Exceptions: /bad/" in text
    assert "(3) metathesis before (6) devoicing" in text


def test_tags_stay_text_in_html(words):
    page = mdlc.report(load_grammar(), words, to="html").text
    assert "&lt;actor&gt;" in page
    assert "<actor>" not in page


@pytest.mark.parametrize("engine", ["xelatex", "pdflatex"])
def test_latex_typesets_the_rules_and_a_derivation(engine, words, tmp_path):
    exported = mdlc.export(load_grammar(), 'in<"a&b">+pat+sa', to="latex").text
    text = typeset_text(engine, exported, tmp_path)
    assert all(part in text for part in ("a&b", "[impasta]", "unless", "actor", "nucleus"))
    report = mdlc.report(load_grammar(), words, to="latex").text
    assert "metathesis" in typeset_text(engine, report, tmp_path)


def test_graphviz_draws_tags_and_composite_entries():
    labels, _ = draw_with_graphviz(TABLE + LEXICON)
    assert {"∅<actor>", "in<a&b>", "bad<-devoicing>", "ka+pit"} <= set(labels)


def test_a_comparison_names_the_words_that_need_metathesis(words):
    ablated = load_grammar([rule for rule in RULES if "metathesis" not in rule])
    comparison = mdlc.compare([load_grammar(), ablated], words, names=["with", "without"])
    assert comparison.winner == "with"
    assert "without cannot derive 6 words: pasta" in str(comparison)


def test_json_holds_the_structure_of_each_extension():
    document = export_json(load_grammar())
    assimilation, infixation, metathesis, voicing, assibilation, devoicing = document["rules"]
    assert assimilation["change"] == {"bundle": [{"feature": "place", "value": "α"}]}
    assert "place" in document["nodes"]
    assert infixation["left"][0] == {"tag": "actor"}
    assert [item["position"] for item in metathesis["change"]["sequence"]] == [2, 1]
    assert voicing["in"] == "voicing"
    assert assibilation["unless"] == [{"left": [{"mark": "#"}], "right": []}]
    assert devoicing["right"] == [{"mark": "."}]
    assert document["syllables"]["nucleus"]["name"] == "V"
    assert ["k", "a", "+", "p", "i", "t"] in document["lexicon"]["states"][1]["morphemes"]


def test_json_has_version_2_only_if_a_reader_of_version_1_would_misinterpret_it():
    plain_rule = "devoicing: Obstruent -> [-voice] / _ #"
    without_composite = LEXICON.replace("ka+pit", "")
    glossed = without_composite.replace("<-devoicing>", "")
    assert export_json(load_grammar([plain_rule], glossed))["version"] == 1
    extended = [load_grammar([rule], glossed) for rule in RULES]
    extended += [load_grammar([plain_rule], without_composite), load_grammar([])]
    assert {export_json(grammar)["version"] for grammar in extended} == {2}
