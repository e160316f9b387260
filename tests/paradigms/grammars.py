"""A small feature table, and helpers that write grammars and paradigm tables over it."""

import csv
from pathlib import Path

import mdlc

TABLE = """
features {
    syl son voice cont labial high
  a +   +   +     +    -      -
  i +   +   +     +    -      +
  o +   +   +     +    +      -
  u +   +   +     +    +      +
  p -   -   -     -    +      -
  b -   -   +     -    +      -
  t -   -   -     -    -      -
  d -   -   +     -    -      -
  s -   -   -     +    -      -
  l -   +   +     +    -      -
}
"""
DEVOICING = "rules { devoicing: [-son] -> [-voice] / _ # }"
RANKING = """
constraints { Max([]) >> Dep([]) >> Ident([-son]) >> *[-son +voice] # >> Ident }
gen { insert, delete, substitute }
"""
ROWS = [
    ["gloss", "sg", "pl"],
    ["club", "lup", "lubi"],
    ["body", "tup", "tupi"],
    ["ice", "lot", "lodi"],
    ["salt", "sal", "sali"],
]
STEMS = "lub<club> tup<body> lod<ice> sal<salt>"


def build_grammar(stems=STEMS, suffixes="0<sg> i<pl>", phonology=DEVOICING):
    lexicon = f"start -> root\nroot {{ {stems} }} -> ending\nending {{ {suffixes} }} -> end"
    return mdlc.loads(f"{TABLE}\nlexicon {{\n{lexicon}\n}}\n{phonology}")


def write_rows(directory: Path, rows) -> Path:
    path = directory / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path
