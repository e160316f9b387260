"""`parse` with a grammar's counts, and `parse --open`."""

from dataclasses import replace
from itertools import product
from math import log2

import pytest

import mdlc
from mdlc.corpus.loading import build_corpus
from mdlc.evaluate.frequencies import attach_counts
from mdlc.model.counts import Counts

HEADER = "import features.ipa\nkeep segments a i u p b t d k ɡ n s\nmetric { bits = adaptive }\n"
LEXICON = """lexicon {
  start -> stem
  stem { tab kid pun sak+it bad<-devoicing> } -> suffix
  suffix { 0<sg> an<pl> u } -> end
}
"""
DEVOICING = "rules { devoicing: [-sonorant] -> [-voice] / _ # }\n"
WORDS = ["tap", "taban", "tabu", "kit", "kidan", "pun", "sakitu", "bad"]


def load_grammar(body=LEXICON + DEVOICING):
    return mdlc.loads(HEADER + body)


def load_counted_grammar():
    grammar = load_grammar()
    return mdlc.loads(attach_counts(grammar, build_corpus(WORDS, grammar.table)).source())


def test_counts_price_each_choice_by_the_krichevsky_trofimov_estimate():
    grammar = load_counted_grammar()
    assert grammar.counts.morphemes["suffix"] == {"": 4, "an": 2, "u": 2}
    expected = -log2(3.5 / 10.5) - log2(2.5 / 9.5)
    assert mdlc.parse(grammar, ["taban"])[0].bits == pytest.approx(expected)


def test_a_grammar_without_counts_has_uniform_prices():
    assert mdlc.parse(load_grammar(), WORDS)[1].bits == pytest.approx(log2(5 * 3))


def test_counts_do_not_change_a_score():
    assert mdlc.score(load_counted_grammar(), WORDS) == mdlc.score(load_grammar(), WORDS)


def test_counts_of_deleted_morphemes_and_states_are_ignored():
    counts = "counts { stem { tab=2 zzz=9 }  gone { a=1 }  rule 7 { applied=1 } }"
    parse = mdlc.parse(load_grammar(LEXICON + DEVOICING + counts), ["tabu"])[0]
    assert parse.bits == pytest.approx(log2(4.5 / 2.5 * 3))


def test_an_optional_rule_keeps_its_counts():
    grammar = load_grammar(LEXICON + DEVOICING.replace("_ #", "_ # optional"))
    counted = attach_counts(grammar, build_corpus(["tap", "kit", "kid"], grammar.table))
    assert mdlc.loads(counted.source()).counts.sites == {"devoicing": {"applied": 2, "skipped": 1}}


def test_counts_with_special_keys_are_printed_and_read_back():
    counts = Counts({"end": {"": 1, "0": 2, "-a": 3, "a b": 4, "x=": 5}}, {"start": {"end": 6}})
    assert mdlc.loads(replace(load_grammar(), counts=counts).source()).counts == counts


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stem { tab }", "is not a count"),
        ("stem { tab=-1 }", "is not a count"),
        ("stem { tab=1 tab=2 }", "counted twice"),
        ("stem { tab=1 } stem { kid=1 }", "listed twice"),
        ("rule 1 { often=1 }", "only `applied` and `skipped`"),
    ],
)
def test_a_malformed_count_is_an_error(line, message):
    with pytest.raises(mdlc.MdlError, match=message):
        load_grammar(f"{LEXICON}counts {{ {line} }}")


@pytest.mark.parametrize("is_open", [False, True])
def test_a_parse_does_not_depend_on_the_other_words(is_open):
    grammar = load_counted_grammar()
    words = [*WORDS, "nusan", "sip", "sib", "tut", *["ʒuman", "lot"] * is_open]
    expected = [mdlc.parse(grammar, [word], open=is_open)[0] for word in words]
    assert list(mdlc.parse(grammar, words, open=is_open)) == expected


def test_a_new_stem_takes_known_affixes_and_costs_more_than_any_listed_word():
    *listed, new = mdlc.parse(load_counted_grammar(), [*WORDS, "pidan"], open=True)
    assert listed == list(mdlc.parse(load_counted_grammar(), WORDS))
    assert (new.morphemes, new.states) == (("pid", "an"), ("stem", "suffix"))
    assert new.bits > max(parse.bits for parse in listed)


def test_a_rule_is_undone_inside_a_new_stem():
    lexicon = "lexicon { start -> stem\n stem { kin tin nit } -> x\n x { 0 u } -> end }\n"
    grammar = load_grammar(lexicon + "rules { i -> a / _ n }")
    assert mdlc.parse(grammar, ["panu"], open=True)[0].morphemes == ("pin", "u")


def test_every_short_word_has_a_price_and_an_input_that_derives_it():
    grammar = load_counted_grammar()
    words = [*WORDS, *map("".join, product("abut", repeat=3))]
    for parse in mdlc.parse(grammar, words, open=True):
        assert "".join(parse.pieces) == parse.word
        assert list(mdlc.derive(grammar, parse.underlying).outputs.values()) == [[parse.word]]


def test_a_word_that_violates_a_rule_is_a_costlier_exception():
    regular, irregular = mdlc.parse(load_counted_grammar(), ["pit", "pid"], open=True)
    assert irregular.underlying == '"pid"<-devoicing>'
    assert irregular.bits > regular.bits


def test_an_exception_to_an_unnamed_rule_has_an_input_that_derives_it():
    grammar = load_grammar(LEXICON + "rules { u -> i / _ s\n [-sonorant] -> [-voice] / _ # }")
    underlying = mdlc.parse(grammar, ["pid"], open=True)[0].underlying
    assert underlying == '"pid"<-1, -2>'
    assert list(mdlc.derive(grammar, underlying, "pid").outputs.values()) == [["pid"], ["pit"]]


def test_counts_of_a_renamed_state_give_a_warning():
    grammar = load_counted_grammar()
    assert not list(mdlc.parse(grammar, ["tap"]).messages())
    renamed = replace(
        load_grammar(LEXICON.replace("suffix", "ending") + DEVOICING), counts=grammar.counts
    )
    for warnings in (mdlc.parse(renamed, ["tap"]).messages(), mdlc.check(renamed).warnings):
        assert any("no state `suffix`" in warning.message for warning in warnings)


def test_the_parts_of_a_composite_entry_share_its_state():
    parse = mdlc.parse(load_grammar(), ["sakitan"])[0]
    assert (parse.morphemes, parse.states) == (("sak", "it", "an"), ("stem", "stem", "suffix"))
    assert parse.underlying == "sak+it+an<pl>"


def test_a_new_stem_may_have_an_ipa_segment_that_the_table_lacks():
    assert mdlc.parse(load_counted_grammar(), ["ʒoman"], open=True)[0].morphemes == ("ʒom", "an")
    with pytest.raises(mdlc.MdlError, match="%"):
        mdlc.parse(load_grammar(), ["ta%"], open=True)


def test_a_new_stem_is_found_under_a_ranking():
    lexicon = "lexicon { start -> stem\n stem { tab kid } -> x\n x { 0 sk } -> end }\n"
    ranking = "constraints { *C C C >> Max([]) >> *[+low] >> Faith }"
    (parse,) = mdlc.parse(load_grammar(lexicon + ranking), ["pisk"], open=True)
    # The ranking inserts the vowel, so the stem need not spell it.
    assert parse.morphemes == ("p", "sk")


@pytest.mark.parametrize("lexicon", ["", "wordlist by segments { tab{-an} kid }"])
def test_a_word_list_and_a_starting_point_accept_new_stems(lexicon):
    (parse,) = mdlc.parse(load_grammar(lexicon), ["pitan"], open=True)
    assert parse.morphemes == (("pit", "an") if lexicon else ("pitan",))
