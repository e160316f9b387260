"""The added rule notation from text to outputs, against explicit expected forms."""

import pytest

import mdlc
from mdlc.model.diagnostic import LimitError

HEADER = "import features.ipa\nkeep segments a ã i u p t k b d m n ŋ s r\n"


def derive_outputs(rules, underlying, header=HEADER):
    return mdlc.derive(mdlc.loads(f"{header}rules {{\n{rules}\n}}"), underlying)[underlying]


@pytest.mark.parametrize(
    ("rules", "underlying", "expected"),
    [
        ("C C -> 2 1", "apkta", "akpta"),
        ("C C -> 2 1 right-to-left", "apkta", "aptka"),
        ("C C -> 2 1", "attka", "atkta"),
        ("V N -> [+nasal] 0 / _ #", "tan", "tã"),
        ("V N -> [+nasal] 0 / _ #", "tin", "tin"),
        ("t + s -> 2 1\nt -> d / + _", "at+sa", "asda"),
        ("N -> [αplace] / _ [-sonorant αplace]", "anpanka", "ampaŋka"),
        ("N -> 0 / _ C unless [αplace] _ [αplace]", "anta", "ata"),
        ("[+nasal αplace] -> 0 / _ [-sonorant -αplace]", "antanpa", "antapa"),
        ("d -> t / _.", "adbad", "atbat"),
        ("a -> i / t_t.", "tatata+t", "tatatit"),
        ("V -> 0 / V.C_.C V left-to-right", "patakatapa", "patkatpa"),
        ("0 -> i / _ # in <x>", "tak<x>+0<gloss>", "taki"),
        ("a -> i / _ C*<plural>", 'pat<"to go", y>+0<dual>+0<plural>', "pit"),
        ("r: t t -> 1", "at<-r>+ta<-r>+tt<-r>", "atatt"),
        ("t -> d in <x>", '"ta+ta"<x>+ta', "dadata"),
    ],
)
def test_a_rule_derives_the_expected_form(rules, underlying, expected):
    assert derive_outputs(rules, underlying) == [expected]


def test_a_sequence_rule_runs_on_the_uncut_ipa_table():
    rules = "C V -> 1 2 1 2 / <future> _\nC 1 -> 1 / _ #\nN -> [αplace] / _ [-sonorant αplace]"
    assert derive_outputs(rules, "0<future>+banpatt", "import features.ipa\n") == ["babampat"]


def test_a_segment_of_the_table_takes_precedence_over_the_notation():
    header = "features {\n syl f\n a + +\n 1 - +\n . - -\n in + -\n}\n"
    assert derive_outputs("a 1 -> in 01 / _ . ..", "a1.", header) == ["ina."]


def test_a_rule_past_the_limit_is_refused_by_name():
    with pytest.raises(LimitError, match="rule `reversal` would need more than") as raised:
        derive_outputs("reversal: [] [] [] [] [] [] [] [] -> 8 7 6 5 4 3 2 1", "pata")
    assert raised.value.diagnostic.span.line == 4


def test_a_gloss_and_the_name_of_a_tag_cost_nothing():
    def score_grammar(tag, gloss):
        lexicon = f"lexicon {{ start -> stem\n stem {{ tad<{tag}> pad{gloss} }} -> end }}\n"
        grammar = mdlc.loads(f"{HEADER}{lexicon}rules {{ d -> t in <{tag}> }}")
        return mdlc.score(grammar, ["tat", "pad"]).total

    assert score_grammar("x", "") == score_grammar("devoicing_class", "<path>") < float("inf")
