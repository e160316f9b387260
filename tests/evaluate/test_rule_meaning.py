"""The semantics of rules. The figures are those of Rasin, Berger, Lan and Katzir (2018)."""

import pytest

from mdlc.corpus.loading import build_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.derive import derive
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.language.load import parse_grammar
from tests.oracles import rules as oracle

FEATURES = """
features {
    cons voice son nasal lateral labial velar high low back
  a -    +     +   -     -       -      -     -    +   +
  e -    +     +   -     -       -      -     -    -   -
  i -    +     +   -     -       -      -     +    -   -
  o -    +     +   -     -       -      -     -    -   +
  u -    +     +   -     -       -      -     +    -   +
  p +    -     -   -     -       +      -     -    -   -
  t +    -     -   -     -       -      -     -    -   -
  d +    +     -   -     -       -      -     -    -   -
  k +    -     -   -     -       -      +     -    -   -
  n +    +     +   +     -       -      -     -    -   -
  l +    +     +   -     +       -      -     -    -   -
}
"""

ENGLISH = """
features {
    cons voice velar cont low
  æ -    +     -     +    +
  ɔ -    +     -     +    -
  t +    -     -     -    -
  d +    +     -     -    -
  k +    -     +     -    -
  g +    +     +     -    -
  s +    -     -     +    -
  z +    +     -     +    -
}
metric { bits = whole }
"""


def build_grammar(rules, lexicon=""):
    return parse_grammar(f"{FEATURES}\nlexicon {{\n{lexicon}\n}}\nrules {{\n{rules}\n}}")


def derive_text(grammar, text):
    return derive(grammar, get_segmenter(grammar.table).underlying(text))


def parse_texts(grammar, *words):
    return parse(grammar, build_corpus(words, grammar.table))


def check_outputs(rules, text, expected):
    """Assert that the engine and the oracle both derive `expected` from `text`."""
    grammar = build_grammar(rules)
    result = derive_text(grammar, text)
    spell = grammar.table.spell
    assert [spell(column.surface) for column in result.columns] == expected.split()
    brute_force = oracle.list_surfaces(grammar.table, grammar.phonology, result.underlying)
    assert sorted(map(spell, brute_force)) == expected.split()


def test_cats_costs_sixteen_bits_when_spelled_segment_by_segment():
    grammar = parse_grammar(ENGLISH + "lexicon {\n start -> q\n q { æ ɔ t d k g s z } -> q, end\n}")
    assert parse_texts(grammar, "kæts")[0].bits == 16


def test_cats_costs_two_bits_with_morphemes_and_assimilation():
    grammar = parse_grammar(
        ENGLISH
        + """
        lexicon {
          start -> stem
          stem { dɔg kæt } -> plural, end
          plural { z } -> end
        }
        rules { [+cons] -> [-voice] / [-voice] _ }
        """
    )
    (result,) = parse_texts(grammar, "kæts")
    assert (result.bits, result.morphemes, result.pieces) == (2, ("kæt", "z"), ("kæt", "s"))
    assert score(grammar, build_corpus(["kæts"], grammar.table)).lexicon == 86


def test_the_harmony_rule_costs_73_bits_and_the_end_of_the_rules_four_more():
    rule = "rules { [-cons] -> [-back] / _ [+cons]* [-cons -back] optional }"
    grammar = parse_grammar(FEATURES + rule + "\nmetric { bits = whole }")
    assert oracle.count_phonology_bits(grammar.phonology, grammar.table, grammar.metric) == 73 + 4


def test_a_star_backtracks_so_that_the_rest_of_the_context_matches():
    check_outputs("a -> e / _ []* u", "palotu", "pelotu")


def test_sites_are_found_on_the_input_unless_a_direction_is_given():
    check_outputs("e -> i / _ [+cons] i", "tekeleni", "tekelini")
    check_outputs("e -> i / _ [+cons] i left-to-right", "tekeleni", "tekelini")
    check_outputs("e -> i / _ [+cons] i right-to-left", "tekeleni", "tikilini")


def test_adjacent_sites_are_all_rewritten():
    check_outputs("t -> 0", "atta", "aa")
    check_outputs("t -> 0 / t _", "attta", "ata")


def test_a_directional_rule_feeds_itself_and_has_one_output():
    check_outputs("t -> d / d _ left-to-right", "dttt", "dddd")
    check_outputs("t -> d / d _", "dttt", "ddtt")


def test_a_directional_rule_bleeds_itself():
    check_outputs("t -> d / t _ left-to-right", "tttt", "tdtd")
    check_outputs("t -> d / _ t right-to-left", "tttt", "dtdt")


def test_each_gap_takes_at_most_one_insertion():
    check_outputs("0 -> i", "t+k", "itiki")
    check_outputs("0 -> i / i _ left-to-right", "it", "iit")


def test_an_optional_site_costs_one_bit_whether_it_applies_or_not():
    rule = "0 -> i / [+cons] _ optional"
    check_outputs(rule, "t", "t ti")
    grammar = build_grammar(rule, "start -> q\n q { t } -> end")
    assert [result.bits for result in parse_texts(grammar, "t", "ti", "tii")] == [1, 1, None]


def test_a_position_where_nothing_would_change_is_not_a_site():
    grammar = build_grammar("[+cons] -> [+voice] optional", "start -> q\n q { dapat } -> end")
    assert parse_texts(grammar, "dapat")[0].bits == 1


def test_a_change_that_leaves_the_table_is_blocked_and_marked():
    (column,) = derive_text(build_grammar("[+cons] -> [+voice]"), "pat").columns
    assert (column.steps[0].applied, column.steps[0].blocked) == ((2,), (0,))


def test_contexts_skip_boundaries_unless_they_name_one():
    check_outputs("t -> d / a _ a", "ata+ta", "adada")
    check_outputs("t -> d / a + _ a", "ata+ta", "atada")


def test_an_empty_morpheme_leaves_no_boundary():
    grammar = build_grammar("t -> d / _ +", "start -> q\n q { pat } -> r\n r { 0 a } -> end")
    assert [result.bits for result in parse_texts(grammar, "pat", "pada", "pad")] == [1, 1, None]


def test_a_segment_inserted_at_a_boundary_joins_the_morpheme_after_it():
    grammar = build_grammar("0 -> i / t _ d", "start -> q\n q { pat } -> r\n r { d } -> end")
    assert parse_texts(grammar, "patid")[0].pieces == ("pat", "id")


def test_a_variable_carries_one_value_through_the_rule():
    harmony = "[-cons] -> [αback] / [-cons αback] [+cons]* _ left-to-right"
    check_outputs(harmony, "tok+lin+e", "tokluno")
    check_outputs(harmony, "tek+lun+o", "tekline")
    check_outputs("[-cons] -> [-αhigh] / [-cons αhigh] [+cons] _ #", "tiki", "tike")


def test_order_decides_whether_one_deletion_feeds_another():
    nasal, stop = "[+nasal] -> 0 / _ #", "[-son] -> 0 / [+nasal] _ #"
    check_outputs(f"{nasal}\n{stop}", "kalent", "kalen")
    check_outputs(f"{stop}\n{nasal}", "kalent", "kale")


def test_a_word_is_parsed_through_any_amount_of_deleted_material():
    chain = "\n".join(f"q{n} {{ tttttt }} -> q{n + 1}" for n in range(20))
    grammar = build_grammar("t -> 0", f"start -> q0\n{chain}\nq20 {{ a t }} -> q0, end")
    assert [result.bits for result in parse_texts(grammar, "a", "aaa", "at")] == [2, 6, None]


def test_a_repeated_word_is_paid_for_each_time_and_an_underivable_one_is_named():
    grammar = build_grammar("", "start -> q\n q { pa ta ka } -> end")
    once, repeated = (score(grammar, build_corpus({"pa": n}, grammar.table)) for n in (1, 7))
    assert repeated.data == pytest.approx(7 * once.data)
    failed = score(grammar, build_corpus(["pa", "na", "ta", "la"], grammar.table))
    assert (failed.total, failed.underivable) == (float("inf"), ("na", "la"))


def test_forty_optional_sites_are_scored_and_their_outputs_counted_without_listing_them():
    grammar = build_grammar("t -> d optional", f"start -> q\n q {{ {'ta' * 40} }} -> end")
    assert parse_texts(grammar, "tada" * 20)[0].bits == 40
    result = derive_text(grammar, "ta" * 40)
    assert result.count == 2**40
    assert 0 < len(result.columns) < 10_000
