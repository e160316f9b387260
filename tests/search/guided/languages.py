"""Small regular languages over one table."""

from itertools import product
from random import Random

from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.derive import derive
from mdlc.language.load import parse_grammar

TABLE = """features {
    syl son voice nasal cont labial back high
  a +   +   +     -     +    -      +    -
  e +   +   +     -     +    -      -    -
  i +   +   +     -     +    -      -    +
  u +   +   +     -     +    -      +    +
  p -   -   -     -     -    +      -    -
  b -   -   +     -     -    +      -    -
  t -   -   -     -     -    -      -    -
  d -   -   +     -     -    -      -    -
  k -   -   -     -     -    -      +    +
  g -   -   +     -     -    -      +    +
  s -   -   -     -     +    -      -    -
  z -   -   +     -     +    -      -    -
  m -   +   +     +     -    +      -    -
  n -   +   +     +     -    -      -    -
  l -   +   +     -     +    -      -    -
}
"""
DEVOICING = "[-son] -> [-voice] / _ #"


def grammar(text):
    return parse_grammar(TABLE + text)


def stems(count, seed=0):
    rng, found = Random(seed), {}
    while len(found) < count:
        shape = rng.choice(["CVC", "CVCVC", "CVCVC"])
        found["".join(rng.choice("aeiu" if s == "V" else "pbtdkgszmnl") for s in shape)] = None
    return list(found)


def outputs(g, underlying):
    columns = derive(g, get_segmenter(g.table).underlying(underlying)).columns
    return [g.table.spell(column.surface) for column in columns]


def language(slots, rules):
    """The grammar of these slots and rules, and all of its words."""
    names = [*(f"slot{n}" for n in range(len(slots))), "end"]
    states = "\n".join(
        f"{names[n]} {{ {' '.join(m or '0' for m in slot)} }} -> {names[n + 1]}"
        for n, slot in enumerate(slots)
    )
    g = grammar(f"lexicon {{\n start -> slot0\n {states}\n}}\nrules {{\n {rules}\n}}\n")
    words = [w for parts in product(*slots) for w in outputs(g, "+".join(filter(None, parts)))]
    return g, list(dict.fromkeys(words))
