"""Small grammars that the tests of the commands, the API and the views share."""

TABLE = """
features {
    cons voice labial cont
  a -    +     -      +
  u -    +     +      +
  t +    -     -      -
  d +    +     -      -
  p +    -     +      -
  b +    +     +      -
  z +    +     -      +
}
"""

LEXICON = """
lexicon {
  start -> stem
  stem { bad tab pat dup } -> suffix
  suffix { 0 a } -> end
}
"""

WHOLE_BITS_METRIC = "metric { bits = whole }\n"
RULES = TABLE + LEXICON + "rules { devoicing: [+cons] -> [-voice] / _ # }\n" + WHOLE_BITS_METRIC
RANKING = (
    TABLE
    + LEXICON
    + "constraints { *[+cons +voice] # >> Max([]) >> Dep([]) >> Ident([+labial])"
    + " >> Ident([-labial]) >> Ident([+cons]) >> Faith }\n"
    + "gen { insert, delete, substitute }\n"
    + WHOLE_BITS_METRIC
)
WORDS = ["bat", "bada", "tap", "taba", "pat", "pata", "dup", "dupa"]
LISTING = (
    TABLE
    + f"lexicon {{\n start -> word\n word {{ {' '.join(WORDS)} }} -> end\n}}\n"
    + WHOLE_BITS_METRIC
)

MARKUP_SEGMENTS = ["<b>", "[red]", "=1", "\\x", "</script>", "{{x}}"]
MARKUP_TABLE = "symbol,f,g,h\n" + "".join(
    f"{segment},{','.join(values)}\n"
    for segment, values in zip(
        MARKUP_SEGMENTS, ["+++", "++-", "+-+", "+--", "-++", "-+-"], strict=True
    )
)
