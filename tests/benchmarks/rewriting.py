"""One interface to both rule oracles, over forms with morpheme boundaries.

While a language is generated, a morpheme that starts with `EXEMPT` is an exception to the one rule
that has a name. `tag_exceptions` turns these markers into tags.
"""

from dataclasses import replace
from functools import lru_cache

from mdlc.model.bundle import Mark
from mdlc.model.form import BOUNDARY, END
from mdlc.model.lexicon import Morpheme
from tests.oracles import notation, rules

EXEMPT = END


def rewrite_form(table, rule, form):
    """Return each output of `rule`, with the bits that its optional sites cost."""
    if EXEMPT in form or rule.has_sequence or Mark.SYLLABLE in (*rule.left, *rule.right):
        return rewrite_with_notation_oracle(table, rule, rule.name, form)
    return rules.apply_rule(table, rule, form)


@lru_cache(maxsize=100_000)
def rewrite_with_notation_oracle(table, rule, rule_name, form):
    pieces = form.split(BOUNDARY)
    markers = [EXEMPT * piece.startswith(EXEMPT) for piece in pieces]
    # The oracle counts a morpheme as present if its form is not empty, whatever its segments.
    morphemes = (Morpheme("?", (f"-{rule_name}",) if m and rule_name else ()) for m in markers)
    cells = ((s, (index, 0)) for index, piece in enumerate(pieces) for s in piece.lstrip(EXEMPT))
    outputs = notation.apply_rule(table, rule, notation.Word(tuple(morphemes), tuple(cells)))
    return {
        BOUNDARY.join(map(str.__add__, markers, word.join_pieces().split(BOUNDARY))): bits
        for word, bits in outputs.items()
    }


def remove_markers(form):
    return form.replace(BOUNDARY, "").replace(EXEMPT, "")


def derive_surfaces(table, cascade, underlying):
    """Return each surface form, with the fewest bits that its optional sites cost."""
    forms = rules.run_cascade(
        cascade, underlying, lambda rule, form, _: rewrite_form(table, rule, form)
    )
    return rules.merge_by_surface(forms, remove_markers)


def tag_exceptions(grammar):
    """Return the lexicon of `grammar` with a tag in place of each `EXEMPT`."""
    tags = tuple(f"-{rule.name}" for rule in grammar.phonology if rule.name)
    states = (
        state.replace_morphemes(
            Morpheme(form.lstrip(EXEMPT), tags if EXEMPT in form else ())
            for form in state.morphemes
        )
        for state in grammar.lexicon.states
    )
    return replace(grammar.lexicon, states=tuple(states))
