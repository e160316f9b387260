"""The one mutation that changes both the lexicon and the rules. The paper has none.

A rule pays only once the lexicon has lost the morphemes that it derives, and the lexicon cannot
lose them before there is a rule. Selection keeps neither half of such a change.
"""

from rapidfuzz.distance import Levenshtein

from mdlc.model.bundle import Bundle, Mark, Pattern
from mdlc.model.form import BOUNDARY, Form, collect_segments, segment_row
from mdlc.model.lexicon import Hmm
from mdlc.model.rule import Rule, Rules
from mdlc.search.baselines.hmm_mutations import extract_morpheme, set_morphemes
from mdlc.search.baselines.rule_mutations import is_statable_rule
from mdlc.search.baselines.sampler import Sampler


def merge_allomorphs(sampler: Sampler, hmm: Hmm, rules: Rules) -> tuple[Hmm, Rules] | None:
    """Remove a morpheme, and add a random rule that derives it from another one of its state.

    Return None if no other morpheme is one insertion, deletion or substitution away.
    """
    state, target, others = extract_morpheme(sampler, hmm)
    edits = [
        (source, next(iter(Levenshtein.editops(source, target))).src_pos)
        for source in others
        if Levenshtein.distance(source, target) == 1 and BOUNDARY not in source
    ]
    if not edits or BOUNDARY in target:
        return None
    rule = _draw_rule(sampler, *sampler.choose(edits), target)
    merged = set_morphemes(hmm, state, others)
    if merged is None or not is_statable_rule(sampler.start.table, rule):
        return None
    return merged, sampler.insert_item(rules, rule)


def _draw_rule(sampler: Sampler, source: Form, index: int, target: Form) -> Rule:
    table, growth = sampler.start.table, len(target) - len(source)
    focus = None if growth > 0 else sampler.draw_class_of(source[index])
    change: Bundle | None = None
    if growth > 0:
        change = table.smallest_bundle(collect_segments(target[index]))
    elif growth == 0:
        change = table.difference(collect_segments(source[index]), segment_row(target[index]))
    end = index + (growth <= 0)
    left = _draw_context(sampler, source[:index][-1:])
    right = _draw_context(sampler, source[end : end + 1])
    return Rule(focus, change, left, right, sampler.draw_uniform() < 0.5)


def _draw_context(sampler: Sampler, neighbour: Form) -> Pattern:
    """Return nothing, or an item for `neighbour`, which is empty at the edge of the morpheme."""
    if sampler.draw_uniform() < 0.5:
        return ()
    return (sampler.draw_class_of(neighbour) if neighbour else Mark.EDGE,)
