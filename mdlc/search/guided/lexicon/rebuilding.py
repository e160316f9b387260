"""Dividing the affixes into slots anew, for a lexicon whose structure hides an alternation.

A chain of one-segment states, or an optional rule that stands for a morpheme, can be a little
shorter than the plain slots, and no rule then pays.
"""

from mdlc.model.form import BOUNDARY
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import NEW, CandidateLexicon
from mdlc.search.guided.lexicon.fitting import fit_grammar
from mdlc.search.guided.lexicon.moves import force_affix_slot
from mdlc.search.guided.lexicon.slots import fuse_roles, has_full_paradigms
from mdlc.search.guided.rule_fitting import copy_lexicon_for_rules


def rebuild_slots(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """List the strings of affixes whole, without the optional rules, and split off slots again."""
    is_eligible = context.can_segment and has_full_paradigms(base.hmm, len(base.paths))
    flat = _flatten_affixes(context, base) if is_eligible else None
    return force_affix_slot(context, flat or base, is_lenient=True) or flat


def _flatten_affixes(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """A string keeps its inner boundaries only if a rule needs them."""
    rules = tuple(r for r in base.grammar.rules if not (r.optional and context.freedom.members))
    lexicon = CandidateLexicon({}, {}, copy_lexicon_for_rules(base, rules).tags)
    lexicon.add_paths(fuse_roles(base.hmm, base.paths))
    lexicon.add_paths(fuse_roles(base.hmm, base.surface_paths), NEW / 4)
    lexicon.add_paths(fuse_roles(base.hmm, base.paths, BOUNDARY), NEW)
    return fit_grammar(context, lexicon, rules, base, ())[0]
