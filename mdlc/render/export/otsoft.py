"""Tableaux in the tab-separated format of OTSoft (Hayes, Tesar and Zuraw).

OTSoft reads a Windows code page and splits lines only at CR, so the text is ASCII with CRLF.
"""

import re
from collections.abc import Sequence
from itertools import islice

from mdlc.evaluate.analyse import build_grammar_choices
from mdlc.evaluate.tableau import build_tableau
from mdlc.evaluate.underlying import Paths
from mdlc.language.syntax.notation import print_constraint
from mdlc.model.constraint import Ranking
from mdlc.model.diagnostic import LimitError, MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.text.xsampa import convert_to_xsampa

MAX_INPUTS = 2_000
"""Taken from the lexicon when none are named."""

_NOT_TEXT = re.compile(r"""[-+=@"'.\d]""")


def format_otsoft_tableaux(grammar: Grammar, underlying: Sequence[Form]) -> str:
    if not isinstance(grammar.phonology, Ranking):
        raise MdlError(
            "OTSoft reads tableaux, and this grammar has rules",
            hint="export to `latex` for derivation tables",
        )
    table = grammar.table
    names = [_format_cell(print_constraint(c), "()") for c in grammar.phonology.constraints]
    rows = [["", "", "", *names]] * 2
    for form in underlying or _list_inputs(grammar):
        candidates = build_tableau(grammar, form).candidates
        losers = [candidate for candidate in candidates if not candidate.winner]
        # Constraint demotion in OTSoft keeps one winner a tableau, so each winner gets its own.
        for winner in candidates[: len(candidates) - len(losers)]:
            rows += (
                [
                    _format_cell(table.spell(form), "//") if candidate is winner else "",
                    _format_cell(table.spell(candidate.surface), "[]"),
                    *map(str, [int(candidate.winner), *candidate.violations]),
                ]
                for candidate in (winner, *losers)
            )
    return "".join("\t".join(row) + "\r\n" for row in rows)


def _format_cell(text: str, brackets: str) -> str:
    """Return `text` in ASCII, in `brackets` if it is empty or a spreadsheet would evaluate it."""
    text = convert_to_xsampa(text)
    return brackets[0] + text + brackets[1] if not text or _NOT_TEXT.match(text) else text


def _list_inputs(grammar: Grammar) -> list[Form]:
    choices = build_grammar_choices(grammar)
    paths = Paths(grammar.table, choices, [1.0] * choices.first[-1]).iterate_by_cost()
    forms = [form for _, form in islice(paths, MAX_INPUTS + 1)]
    hint = "name the underlying forms that you want tableaux for"
    if not forms:
        raise MdlError("the lexicon makes no underlying form", hint=hint)
    if len(forms) > MAX_INPUTS:
        raise LimitError(f"the lexicon makes more than {MAX_INPUTS:,} underlying forms", hint=hint)
    return sorted(forms, key=grammar.table.spell)
