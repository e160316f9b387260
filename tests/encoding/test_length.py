import subprocess
import sys
from fractions import Fraction
from itertools import product
from math import factorial, log2, prod

import pytest

from mdlc.encoding.adaptive.spelling import Spelling
from mdlc.encoding.codes import get_code, list_symbol_strings
from mdlc.encoding.length import (
    count_constraint_bits,
    count_lexicon_bits,
    count_phonology_bits,
    count_rule_bits,
)
from mdlc.language.load import parse_grammar

EIGHT_SEGMENT_TABLE = """features {
    cons voice velar back
  a -    +     -     -
  k +    -     +     +
  d +    +     -     -
  o -    +     -     +
  t +    -     -     -
  g +    +     +     +
  s +    -     -     +
  z +    +     -     0
}
"""
THREE_SEGMENT_TABLE = "features {\n cons cont\n a - +\n b + -\n s + +\n}\n"
PAPER_LEXICON = (
    "lexicon {\n start -> stem\n stem { dog kat } -> suffix, end\n suffix { z } -> end\n}"
)
HARMONY = "rules { [-cons] -> [-back] / _ [+cons]* [-cons -back] optional }"


def load_body(body, table=EIGHT_SEGMENT_TABLE, metric="bits = whole"):
    return parse_grammar(f"{table}{body}\nmetric {{ {metric} }}")


def measure_lexicon(grammar):
    return count_lexicon_bits(grammar.lexicon, grammar.table, grammar.metric)


def measure_phonology(grammar):
    return count_phonology_bits(grammar.phonology, grammar.table, grammar.metric)


def list_state_bits(grammar):
    return [
        section.bits
        for section in get_code(grammar.metric).describe_lexicon(grammar.lexicon, grammar.table)
    ]


def list_symbols(grammar, part):
    return [c.symbol for s in list_symbol_strings(grammar) if s.part == part for c in s.symbols]


def format_binary(string):
    return "".join(f"{byte:08b}" for byte in string.data)[: string.length]


def test_the_harmony_rule_is_the_papers_73_bits_symbol_for_symbol():
    grammar = load_body(HARMONY)
    published = (
        "0100 0110 0010 0100 1001 0010 0010 0011 0110 0101 0001 "
        "0100 0110 0000 0100 1001 0010 1 0010"
    )
    spelled = "- cons #rc - back #rc #rc + cons * #b - cons #f - back #rc 1 #rc"
    *_, rule, end = list_symbol_strings(grammar)
    assert rule.symbols == list(zip(spelled.split(), published.split(), strict=True))
    assert rule.bits == count_rule_bits(grammar.phonology[0], grammar.table, grammar.metric) == 73
    assert end.symbols == [("#rc", "0010")]
    assert (
        format_binary(get_code(grammar.metric).encode_phonology(grammar.phonology, grammar.table))
        == published.replace(" ", "") + "0010"
    )


def test_fractional_bits_do_not_round_a_symbol_up():
    assert measure_phonology(load_body(HARMONY, metric="")) == pytest.approx(19 * log2(10) + 1)


def test_reserved_codes_widen_every_symbol():
    assert measure_phonology(load_body(HARMONY, metric="bits = whole, reserved = 7")) == 19 * 5 + 1


def test_an_empty_rule_system_still_has_its_terminator():
    assert measure_phonology(load_body("")) == 4


def test_the_papers_lexicon_is_86_bits():
    grammar = load_body(PAPER_LEXICON)
    spelled = "q0 q1 #S #w #w q1 q2 qf #S d o g #w k a t #w #w q2 qf #S z #w #w"
    assert list_symbols(grammar, "lexicon") == spelled.split()
    assert measure_lexicon(grammar) == 86
    assert list_state_bits(grammar) == [17, 48, 21]
    assert format_binary(
        get_code(grammar.metric).encode_lexicon(grammar.lexicon, grammar.table)
    ).startswith("001 010 000 0000 0000".replace(" ", ""))


def test_the_thesis_ranking_is_23_symbols():
    ranking = "Dep([-cons]) >> Max([+cont]) >> *[+cons][-cons +cont] >> Ident([-cont])"
    grammar = load_body(f"constraints {{ {ranking} }}", THREE_SEGMENT_TABLE)
    spelled = "D - cons # M + cont # P + cons # - cons + cont # # I - cont # #"
    assert list_symbols(grammar, "phonology") == spelled.split()
    assert measure_phonology(grammar) == 23 * 4


def test_a_word_list_by_features_is_the_thesis_string():
    grammar = load_body("wordlist by features { asa ba bsab }", THREE_SEGMENT_TABLE)
    assert "".join(list_symbols(grammar, "lexicon")) == "-+++-+#+--+#+-++-++-##"
    assert format_binary(
        get_code(grammar.metric).encode_lexicon(grammar.lexicon, grammar.table)
    ).startswith("010000000100100001010010")
    assert measure_lexicon(grammar) == 2 * (9 * 2 + 3 + 1)


def test_a_word_list_by_segments_pays_only_for_the_segments_that_it_uses():
    grammar = load_body("wordlist by segments { kat tak a }")
    assert "".join(list_symbols(grammar, "lexicon")) == "akt#kat#tak#a##"
    assert measure_lexicon(grammar) == 4 * 4 + 2 * 11


def test_suffixes_share_the_inventory_and_cost_a_bit_for_each_pair():
    body = "wordlist by segments { kat{-s, -a} tak{-s} }"
    assert "".join(list_symbols(load_body(body), "lexicon")) == "akts#kat#tak##a#s##1101"
    assert measure_lexicon(load_body(body)) == 4 * 5 + 3 * (9 + 5) + 4
    assert measure_lexicon(load_body(body, metric="bits = whole, suffixes = free")) == 4 * 4 + 2 * 9


@pytest.mark.parametrize(
    ("context", "spelled"),
    [
        ("#", "+ + #rc 0"),
        ("+", "- - #rc 0"),
        ("[]*", "- + * #rc 0"),
        ("[0back]", "+ - back #rc 0"),
        ("[αback -βvoice]", "+ * back #f - #f voice #rc 0"),
        ("[θback]", "+ #rc - back #rc 0"),
        ("([+back]) #", "* + back - #b + + #rc 0"),
        ("{[+back], #}", "#f + back + + + - #rc 0"),
        ("[+back] left-to-right", "+ back #rc 0 +"),
        ("[+back] optional right-to-left", "+ back #rc 1 -"),
    ],
)
def test_rule_notation_beyond_the_paper_has_the_expected_symbols(context, spelled):
    grammar = load_body(f"rules {{ [+cons] -> 0 / _ {context} }}")
    assert list_symbols(grammar, "phonology") == f"+ cons #rc #rc #rc {spelled} #rc #rc".split()


@pytest.mark.parametrize(
    ("constraint", "spelled"),
    [
        ("Faith", "F #"),
        ("Max([])", "M - + #"),
        ("*[0back] #", "P + - back # + + # #"),
        ("*[+back][+cons]*", "P + back # + cons F # #"),
        ("*[+back]([+cons])", "P + back # F + cons # # # #"),
        ("*[+back]{[+cons], #}", "P + back # P + cons # # + + + # # # #"),
        ("Agree(voice)", "Agree voice #"),
    ],
)
def test_constraint_notation_beyond_the_thesis_has_the_expected_symbols(constraint, spelled):
    grammar = load_body(
        f"schema Agree(f) = *[+f][-f] | *[-f][+f]\nconstraints {{ {constraint} }}", metric=""
    )
    assert list_symbols(grammar, "phonology") == [*spelled.split(), "#"]
    bits = count_constraint_bits(
        grammar.phonology.constraints[0], grammar.phonology, grammar.table, grammar.metric
    )
    assert bits == pytest.approx(len(spelled.split()) * log2(6 + 4 + 3))


def compute_spelling_probability(words, table, inventory=(), vowels="ao"):
    """Return the probability of spelling `words`, step by step; `vowels` are the nuclei."""
    inventory, size = set("".join(inventory or words)), len(table.segments)
    history = []
    probability = Fraction(1, 3 * len(table.features) * 2**size)

    def get_kind(symbol):
        return "#" if symbol == "#" else "V" if symbol in vowels else "C"

    for word in words:
        for index, symbol in enumerate(word + "#"):
            *_, before, previous = "##" + word[:index]
            nuclei = [s for s in word[:index] if s in vowels]
            steps = [((previous, get_kind(before), min(len(nuclei), 2)), get_kind(symbol), 3)]
            if get_kind(symbol) == "V":
                steps.append(
                    (("V", nuclei[-1:], previous in vowels), symbol, len(inventory & set(vowels)))
                )
            elif get_kind(symbol) == "C":
                steps.append((previous, symbol, len(inventory - set(vowels))))
            for (context, outcome, size), prior in zip(steps, [Fraction(1, 2), 1], strict=False):
                context_count = sum(other == context for other, _ in history)
                probability *= Fraction(
                    history.count((context, outcome)) + prior, context_count + size * prior
                )
                history.append((context, outcome))
    return probability


def test_the_adaptive_code_spells_all_states_with_one_model_and_pays_for_no_order():
    grammar = load_body(
        PAPER_LEXICON.replace("dog kat", "dog kat tag dot"), metric="bits = adaptive"
    )
    spelling = -log2(compute_spelling_probability(["dog", "kat", "tag", "dot", "z"], grammar.table))
    states = 3 + 2 * log2(3) + 3 * 3
    stems = (5 + 1) + 5 - log2(Fraction(1 * 3 * 5 * 7, 2 * 4 * 6 * 8)) - log2(factorial(4))
    suffix = (1 + 1) + 1 + 1
    expected = states + stems + suffix + spelling
    assert measure_lexicon(grammar) == pytest.approx(expected)
    assert sum(list_state_bits(grammar)) == pytest.approx(expected)


def test_a_state_pays_what_its_morphemes_add_to_those_before_them():
    grammar = load_body(
        PAPER_LEXICON.replace("dog kat", "dog kat tag dot"), metric="bits = adaptive"
    )
    stems = ["dog", "kat", "tag", "dot"]
    added = -log2(
        compute_spelling_probability([*stems, "z"], grammar.table)
        / compute_spelling_probability(stems, grammar.table, [*stems, "z"])
    )
    assert list_state_bits(grammar)[-1] == pytest.approx(3 + 4 + added)


def test_a_lexicon_without_an_allophone_is_shorter():
    words = ["".join(parts) for parts in product("dgkts", "ao", "dgkts", "ao")]
    surface = [word[:2] + word[2:].replace("d", "z") for word in words]
    underlying, listed = (
        load_body(f"wordlist by segments {{ {' '.join(forms)} }}", metric="bits = adaptive")
        for forms in (words, surface)
    )
    assert measure_lexicon(underlying) < measure_lexicon(listed) - 10


def test_adaptive_pointers_are_one_sequence():
    grammar = load_body("wordlist by features { kat{-s} tak{-s} a }", metric="bits = adaptive")
    spelling = -log2(compute_spelling_probability(["kat", "tak", "a", "s"], grammar.table))
    pointers = -log2(prod([Fraction(1, 2), Fraction(3, 4), Fraction(1, 6)]))
    assert measure_lexicon(grammar) == pytest.approx(5 + 1 + 3 + spelling - log2(6) + pointers)


def test_the_spelling_prices_give_what_one_more_morpheme_adds():
    grammar = load_body(PAPER_LEXICON)
    dog, kat = grammar.lexicon.states[0].morphemes
    before, after = (
        Spelling([dog, kat, dog + kat, *extra], grammar.table) for extra in ([], [kat])
    )
    assert after.bits() == pytest.approx(before.bits() + before.prices([dog, kat])[1])


def test_the_uniform_codes_are_counted_without_numpy():
    script = (
        "import sys; from mdlc.encoding.codes import list_symbol_strings;"
        "from mdlc.model.grammar import Grammar, Table;"
        "list_symbol_strings(Grammar(Table(('f',), ('a',), ('+',))));"
        "sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
