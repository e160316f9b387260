from dataclasses import replace

from hypothesis import HealthCheck, given, settings

from mdlc.language.load import load_grammar, parse_grammar
from mdlc.language.printing.formatter import format_source
from mdlc.language.printing.printer import print_grammar
from mdlc.language.syntax.notation import print_rule
from mdlc.model.bundle import Bundle, Spec
from tests.oracles.grammars import grammar_strategy

TABLE = """features {
     cons voice cont
  a  -    +     +
  t  +    -     -
  d  +    +     -
  s  +    -     +
  ts +    -     0
}
"""


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(grammar_strategy())
def test_a_printed_grammar_loads_as_the_same_grammar(grammar):
    text = print_grammar(grammar)
    reloaded = parse_grammar(text)
    assert reloaded == grammar
    assert print_grammar(reloaded) == text == format_source(text)


def test_a_grammar_prints_as_its_author_would_write_it():
    text = (
        TABLE
        + """
implies {
  [-cons] => [+voice]
}

class V = [-cons]

lexicon {
  start -> stem
  stem { tat tsa "t s a" } -> suffix, end
  suffix { 0 a } -> end
}

rules {
  "intervocalic voicing": t -> d / V _ (+) {V, #} optional
  [+cons -cont] -> [-αvoice] / [αvoice] []* _ right-to-left
}

metric { data = 2.5, bits = whole }

search { fixed = lexicon rules, states = 2 }
"""
    )
    assert print_grammar(parse_grammar(text)) == text


def test_a_printed_grammar_needs_no_other_file(tmp_path):
    shared = TABLE + "class V = [-cons]\nclass Unused = [+cons]\nschema NoFinal(F) = *F #"
    (tmp_path / "shared.mdl").write_text(shared)
    (tmp_path / "main.mdl").write_text('import "shared.mdl"\nconstraints { NoFinal(V) >> Max(V) }')
    grammar = load_grammar(tmp_path / "main.mdl")
    text = print_grammar(grammar)
    assert parse_grammar(text) == grammar
    assert "class V" in text and "schema NoFinal" in text
    assert "Unused" not in text and "schema Max" not in text and "import" not in text


def test_a_name_that_no_longer_fits_its_bundle_is_not_printed():
    grammar = parse_grammar(TABLE + "rules { t -> d }")
    wider = replace(grammar.phonology[0], focus=Bundle((Spec("-", "voice"),), "t"))
    text = print_grammar(replace(grammar, phonology=(wider,)))
    assert "[-voice] -> [+voice]" in text


def test_variables_print_in_greek():
    (rule,) = parse_grammar(TABLE + "rules { [+cons] -> [-beta voice] / _ [beta voice] }").phonology
    assert print_rule(rule) == "[+cons] -> [-βvoice] / _ [βvoice]"
