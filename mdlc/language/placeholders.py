"""The comments that `init` writes where a grammar has no analysis yet, and `learn` removes."""

RULES_PLACEHOLDER = """\
// `mdlc learn` finds the lexicon and the rules. To state an analysis of your own, write blocks
// such as these, with your morphemes and features:
//
//   lexicon {
//     start -> stem
//     stem { bad tag } -> suffix
//     suffix { 0 a } -> end
//   }
//   rules {
//     devoicing: [-sonorant] -> [-voice] / _ #
//   }
"""

RANKING_PLACEHOLDER = """\
// Starting from `Faith` alone, `mdlc learn` finds the morphemes, the other constraints and the
// ranking. A ranking of your own reads like `*[-sonorant +voice] # >> Ident([+voice]) >> Faith`.
"""


def remove_placeholders(source: str) -> str:
    """Return `source` without the placeholders. One that the user has edited stays."""
    for placeholder in (RULES_PLACEHOLDER, RANKING_PLACEHOLDER):
        source = source.replace(f"\n{placeholder}", "\n")
    return source
