"""Randomly mutated grammars: each loads or raises `MdlError`, and formatting preserves it."""

import random
import re

import pytest

from mdlc.language.load import parse_grammar
from mdlc.language.printing.formatter import format_source
from mdlc.language.printing.printer import print_grammar
from mdlc.language.semantics.warnings import list_grammar_warnings
from mdlc.model.diagnostic import MdlError

TABLE = """features {
     cons voice long
  a  -    +     -  // a vowel
  t  +    -     -
  d  +    +     -
  "k+" + -    0
}
class V = [-cons]
class T = {t, d}
implies { [-cons] => [+voice] }
"""
SEED_GRAMMARS = [
    TABLE
    + """lexicon {
  start -> stem
  stem { ta "d a" } -> suffix, end
  suffix { 0 a } -> end
}
rules {
  name: t -> d / V _ (+) {V, #} optional
  T -> [αvoice] / [alpha voice] []* _ left-to-right
  0 -> a / T_T
}
metric { data = 2.5, bits = whole }
""",
    TABLE
    + """diacritics { ː [-cons] => [+long] rare }
keep segments a aː t d
keep features { cons voice long }
wordlist by segments { ta{-t, -a} daː }
schema Agree(f) = *[+f][-f] | *[-f][+f]
schema Last(F) = F -> !F / _ #
constraints { *T T* # >> Faith
  >> Agree(voice) >> Last(V) >> Max([]) }
gen { insert, substitute }
search { fixed = lexicon ranking, time = 10 }
""",
]
FRAGMENTS = [
    *re.findall(r"\w+|\S", "".join(SEED_GRAMMARS)),
    *'\n\n\n\t \\"“∅−→\u0303\u200b\x00\u2028',
]
FRAGMENTS += [" // note\n"] * 40 + ["\n"] * 20 + ["->", ">>", '""', "import", "from", "1e999", "²"]


def draw_mutated_source(rng):
    parts = re.findall(r"\w+|\W", rng.choice(SEED_GRAMMARS))
    for _ in range(rng.choice([1, 1, 2, 4])):
        index = rng.randrange(len(parts))
        parts[index : index + rng.choice([0, 0, 1, 1, 5])] = rng.choices(
            FRAGMENTS, k=rng.randrange(3)
        )
    return "".join(parts)


def try_load_grammar(text):
    try:
        return parse_grammar(text)
    except MdlError as error:
        assert error.diagnostic.span and error.diagnostic.hint
        return None


def check_text(text):
    grammar = try_load_grammar(text)
    if grammar:
        list_grammar_warnings(grammar)
        assert parse_grammar(print_grammar(grammar)) == grammar
    try:
        formatted = format_source(text)
    except MdlError:
        assert grammar is None
    else:
        assert format_source(formatted) == formatted
        assert formatted.count("note") == text.count("note")
        assert grammar is None or try_load_grammar(formatted) == grammar
    return grammar


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_grammar_gives_a_message_or_a_grammar(seed):
    rng = random.Random(seed)
    loaded = [check_text(draw_mutated_source(rng)) is not None for _ in range(150)]
    assert any(loaded) and not all(loaded)


@pytest.mark.parametrize(
    "fragment", ["(", "{", "[", "a ", "-", '"', "\\", "\n", "// x\n", "_", "a:", "*"]
)
@pytest.mark.parametrize("prefix", ["", "rules { t -> d / ", "lexicon { s { ", "constraints { "])
def test_a_long_repetition_of_one_symbol_gives_a_message(prefix, fragment):
    assert try_load_grammar(TABLE + prefix + fragment * 3000 + "]") is None
