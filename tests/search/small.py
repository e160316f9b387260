"""Small languages for the tests of the search."""

from dataclasses import replace

from mdlc.corpus.loading import build_corpus
from mdlc.language.load import parse_grammar

TABLE = """
features {
    cons voice labial
  a -    +     -
  u -    +     +
  b +    +     +
  p +    -     +
  d +    +     -
  t +    -     -
}
"""
DEVOICING = "rules { [+cons] -> [-voice] / _ # }"
STEMS = ("bad", "dub", "tab", "pud", "dat", "bup")
LEXICON = (
    f"lexicon {{ start -> stem\n stem {{ {' '.join(STEMS)} }} -> end_\n end_ {{ 0 a u }} -> end }}"
)
WORDS = [
    word
    for stem in STEMS
    for word in (stem[:2] + {"d": "t", "b": "p"}.get(stem[2], stem[2]), stem + "a", stem + "u")
]


def load_case(*blocks, words=WORDS, table=TABLE, **options):
    grammar = parse_grammar("\n".join([table, *blocks]))
    options = {"jobs": 1} | options
    grammar = replace(grammar, search=replace(grammar.search, **options))
    return grammar, build_corpus(words, grammar.table)


def spell_forms(grammar, forms):
    return {grammar.table.spell(form) for form in forms}
