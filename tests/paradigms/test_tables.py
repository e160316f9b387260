"""Paradigm tables through score, parse, compare, check, encode, generate and learn."""

from math import factorial, inf, log2

import pytest

import mdlc
from tests.paradigms.grammars import (
    DEVOICING,
    RANKING,
    ROWS,
    STEMS,
    TABLE,
    build_grammar,
    write_rows,
)

END_OF_EXCEPTIONS_BITS = -log2(1 - 2**-7)
IRREGULAR_ROWS = [*ROWS, ["child", "dit", "pata"]]
IRREGULAR_STEMS = STEMS + " dit<child>"
CIRCUMFIXES = """
lexicon {
  start -> prefix, exception
  prefix { 0<sg> a<pl> } -> stem
  stem { lub<club> dit<child> } -> suffix
  suffix { 0<sg> i<pl> } -> end
  exception { pata<child, pl> } -> end
}
"""


def test_the_lexicon_costs_its_symbols_and_derived_forms_cost_nothing(tmp_path):
    score = mdlc.score(build_grammar(), write_rows(tmp_path, ROWS))
    # Eleven inventory flags and one for no tags. Each of the stems' four steps is the same four
    # times. Three affixes end at once, and one after a vowel. The vowels are u u o a i, and the
    # consonants l l l b t p d s.
    shapes = (1 / 3 * 3 / 5 * 5 / 7 * 7 / 9) ** 4 * (1 / 3 * 3 / 5 * 5 / 7 * 1 / 9) * (1 / 3)
    vowels = factorial(3) * factorial(2) / factorial(8)
    consonants = factorial(5) * factorial(3) / factorial(13)
    assert score.lexicon == pytest.approx(12 - log2(shapes * vowels * consonants))
    assert score.data == pytest.approx(END_OF_EXCEPTIONS_BITS)


def test_an_exception_costs_its_flag_its_index_and_its_spelling(tmp_path):
    grammar, table = build_grammar(IRREGULAR_STEMS), write_rows(tmp_path, IRREGULAR_ROWS)
    expected = 7 + log2(10) + 5 * log2(11) + END_OF_EXCEPTIONS_BITS
    assert mdlc.score(grammar, table).data == pytest.approx(expected)
    assert [parse.word for parse in mdlc.parse(grammar, table) if parse.exception] == ["pata"]
    assert "`pata` (the grammar gives `diti`)" in mdlc.check(grammar, table).warnings[0].message


def test_an_adaptive_rule_for_one_form_beats_an_exception_and_an_emptied_stem(tmp_path):
    table = write_rows(tmp_path, ROWS[:3])
    metric = "\nmetric { bits = adaptive }"
    rivals = [
        build_grammar("lub<club> tup<body>", phonology=DEVOICING + metric),
        build_grammar("lub<club> tup<body>", phonology=metric),
        build_grammar("0<club> tup<body>", phonology=metric),
    ]
    comparison = mdlc.compare(rivals, table, names=["rule", "exception", "emptied"])
    totals = [rival.score.total for rival in comparison.rivals]
    assert totals == sorted(totals) == [mdlc.score(rival, table).total for rival in rivals]
    assert comparison.words[0].word in ("lup", "lubi")


@pytest.mark.parametrize("phonology", [DEVOICING, RANKING], ids=["rules", "ranking"])
def test_parse_gives_each_form_its_labels_and_an_argument_for_derive(tmp_path, phonology):
    grammar = build_grammar(phonology=phonology)
    parses = mdlc.parse(grammar, write_rows(tmp_path, ROWS)).json()
    assert [parse["word"] for parse in parses] == [form for row in ROWS[1:] for form in row[1:]]
    expected = {"lexeme": "club", "cell": "sg", "stem": "lub", "exception": False}
    assert parses[0].items() >= (expected | {"morphemes": ["lub"], "pieces": ["lup"]}).items()
    for parse in parses:
        assert mdlc.derive(grammar, parse["underlying"])[parse["underlying"]] == [parse["word"]]


def test_a_lexeme_without_a_stem_is_underivable_and_named(tmp_path):
    score = mdlc.score(build_grammar(), write_rows(tmp_path, IRREGULAR_ROWS))
    assert (score.total, score.underivable) == (inf, ("dit", "pata"))
    assert "`child`" in score.messages()[0].message


def test_two_stems_for_one_lexeme_are_an_error(tmp_path):
    with pytest.raises(mdlc.MdlError, match="more than one stem has the tag `club`"):
        mdlc.score(build_grammar(STEMS + " lup<club>"), write_rows(tmp_path, ROWS))


def test_a_cell_takes_its_affixes_from_several_states_in_their_order(tmp_path):
    grammar = mdlc.loads(
        TABLE
        + """lexicon {
          start -> noun
          case { 0<sg, pl> s<"sg gen", "pl gen"> } -> end
          number { a<sg, "sg gen"> i<pl, "pl gen"> } -> case
          noun { lub<club> } -> number
        }"""
    )
    rows = [["gloss", "sg", "pl", "sg gen", "pl gen"], ["club", "luba", "lubi", "lubas", "lubis"]]
    parses = mdlc.parse(grammar, write_rows(tmp_path, rows))
    assert not any(parse.exception for parse in parses)
    assert parses[3].morphemes == ("lub", "i", "s")


@pytest.mark.parametrize("bits", ["whole", "adaptive"])
@pytest.mark.parametrize(
    ("stems", "phonology"),
    [
        (IRREGULAR_STEMS, DEVOICING),
        (IRREGULAR_STEMS, RANKING),
        (IRREGULAR_STEMS.replace("lub<", "lu+b<"), DEVOICING.replace("#", "# optional")),
        (IRREGULAR_STEMS.replace("<ice>", "<ice, -devoicing>"), DEVOICING),
        (IRREGULAR_STEMS, "rules { [-son] -> [-voice] / _ <sg> }"),
    ],
    ids=["rule", "ranking", "optional", "exempt", "tagged"],
)
def test_a_message_has_the_length_of_the_score_and_gives_the_table_back(
    tmp_path, stems, phonology, bits
):
    rows = [
        *IRREGULAR_ROWS[:3],
        ["ice", "lod, lot", "lodi"],
        ["salt", "", "sali"],
        IRREGULAR_ROWS[-1],
    ]
    grammar = build_grammar(stems, phonology=f"{phonology}\nmetric {{ bits = {bits} }}")
    table = write_rows(tmp_path, rows)
    score, encoded = mdlc.score(grammar, table), mdlc.encode(grammar, table)
    assert score.total <= encoded.total < score.total + 4
    decoded = mdlc.decode(encoded.message, corpus=tmp_path / "decoded.csv")
    assert decoded.rows[1:] == rows[1:]
    reloaded = mdlc.loads(decoded.grammar.source())
    assert mdlc.score(reloaded, tmp_path / "decoded.csv").total == pytest.approx(score.total)


def test_generate_pairs_a_prefix_with_its_own_suffix_and_prefers_a_listed_form():
    grammar = mdlc.loads(TABLE + CIRCUMFIXES + DEVOICING)
    expected = ["lup", "alubi", "dit", "pata"]
    assert [word.word for word in mdlc.generate(grammar)] == expected
    assert {word.word for word in mdlc.generate(grammar, 60, seed=1)} == set(expected)


@pytest.mark.parametrize("phonology", ["", "constraints { Faith }\ngen { substitute }"])
def test_learn_finds_the_stems_under_either_theory(tmp_path, phonology):
    table = write_rows(tmp_path, [*ROWS, ["lip", "pat", "padi"], ["oak", "dop", "dobi"]])
    start = mdlc.loads(f"{TABLE}{phonology}\nmetric {{ bits = adaptive }}")
    learned = mdlc.learn(start, table, jobs=1, steps=800)
    parses = mdlc.parse(mdlc.loads(learned.grammar.source()), table)
    assert [parse.stem for parse in parses[::2]] == ["lub", "tup", "lod", "sal", "pad", "dob"]
    assert not any(parse.exception for parse in parses)
    assert "Underlying forms" in repr(learned)
