"""Candidate lexicons that move morpheme boundaries, add or remove a slot, or add transitions."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from mdlc.encoding.codes import get_code
from mdlc.model.form import Form
from mdlc.model.graph import find_reachable
from mdlc.search.guided.edits import undo_edits
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import END, NEW, START, CandidateLexicon
from mdlc.search.guided.tuning import TUNING

_MAX_EDITS = 12


def list_closed_states(hypothesis: Hypothesis) -> list[str]:
    """Return the classes of stems whose boundaries must not move under a uniform code.

    Those codes pay for the order of each list, so it would be shorter to sort stems into classes
    by their last segment and to give that segment to the suffixes.
    """
    is_open = get_code(hypothesis.grammar.metric).is_adaptive or len(hypothesis.stem_states) < 2
    return [] if is_open else hypothesis.stem_states


def offer_slot(hypothesis: Hypothesis, state: str, is_suffix: bool) -> CandidateLexicon:
    """Add a slot after or before `state`, for the recurring ends of its morphemes."""
    lexicon = hypothesis.copy_lexicon()
    slot = lexicon.add_state()
    lexicon.morphemes[slot][""] = 0.0
    if is_suffix:
        lexicon.successors[slot], lexicon.successors[state] = lexicon.successors[state], {slot: 0.0}
    else:
        for predecessor in lexicon.list_predecessors(state):
            successors = lexicon.successors[predecessor]
            successors[slot] = successors.pop(state)
        lexicon.successors[slot] = {state: 0.0}
    _offer_cuts(lexicon, list(lexicon.morphemes[state]), state, slot, is_suffix)
    _offer_sources(hypothesis, lexicon)
    return lexicon


def offer_boundaries(hypothesis: Hypothesis) -> CandidateLexicon:
    """Offer every other position for the boundary between two neighbouring morphemes."""
    lexicon, closed_states = hypothesis.copy_lexicon(), list_closed_states(hypothesis)
    joined: dict[tuple[str, str], dict[Form, None]] = defaultdict(dict)
    for path in hypothesis.paths:
        for (left, first), (right, second) in pairwise(path):
            joined[left, right][first + second] = None
    listed = {name: list(forms) for name, forms in lexicon.morphemes.items()}
    ranks = {name: (name in hypothesis.stem_states, len(forms)) for name, forms in listed.items()}
    for (left, right), strings in joined.items():
        is_suffix = ranks[right] <= ranks[left]
        host, slot = (left, right) if is_suffix else (right, left)
        if host not in closed_states:
            if "" not in listed[slot]:
                strings |= dict.fromkeys(listed[host])
            _offer_cuts(lexicon, strings, host, slot, is_suffix)
            lexicon.add_morphemes(host, strings)
    _offer_sources(hypothesis, lexicon)
    return lexicon


def _offer_sources(hypothesis: Hypothesis, lexicon: CandidateLexicon) -> None:
    """Offer the affixes with an edit undone, since a listed string shows its rules' effects."""
    edits = hypothesis.edits[:_MAX_EDITS]
    for name, forms in lexicon.morphemes.items():
        if name not in hypothesis.stem_states:
            lexicon.add_morphemes(name, list(undo_edits(edits, forms)))


def _offer_cuts(
    lexicon: CandidateLexicon, strings: Iterable[Form], host: str, slot: str, is_suffix: bool
) -> None:
    """Cut each of `strings` into a base for the state `host` and an affix for the state `slot`."""
    cuts = [
        (string[:-length], string[-length:]) if is_suffix else (string[length:], string[:length])
        for string in strings
        for length in range(1, min(len(string), TUNING.max_affix_length + 1))
    ]
    base_counts, listed = Counter(base for base, _ in cuts), lexicon.morphemes[host]
    savings: Counter[Form] = Counter()
    for base, affix in cuts:
        # An affix saves its own length, and that of a base which is listed anyway.
        savings[affix] += len(affix) + len(base) * (base in listed or base_counts[base] > 1)
    affix_counts = Counter(affix for _, affix in cuts)
    recurring = [affix for affix, _ in savings.most_common() if affix_counts[affix] > 1]
    lexicon.add_morphemes(slot, recurring[: TUNING.max_new_affixes])
    affixes = lexicon.morphemes[slot]
    lexicon.add_morphemes(host, [base for base, affix in cuts if affix in affixes])


def remove_state(hypothesis: Hypothesis, state: str, joins_left: bool) -> CandidateLexicon:
    """Join the morphemes of `state` to those before them, or to those after them."""
    lexicon = hypothesis.copy_lexicon()
    successors = lexicon.successors.pop(state)
    del lexicon.morphemes[state]
    for name in lexicon.list_predecessors(state):
        lexicon.successors[name] = successors | lexicon.successors[name]
        del lexicon.successors[name][state]
    for path in hypothesis.paths:
        host, joined = "", ""
        for name, form in path if joins_left else path[::-1]:
            if name != state:
                host, joined = name, ""
            joined = joined + form if joins_left else form + joined
            if host:
                lexicon.morphemes[host].setdefault(joined, NEW)
    return lexicon


def offer_skips(hypothesis: Hypothesis) -> CandidateLexicon:
    """Offer transitions that skip a slot, in place of its empty morpheme."""
    lexicon = hypothesis.copy_lexicon()
    original = {name: list(successors) for name, successors in lexicon.successors.items()}
    for name, successors in original.items():
        for target in (target for skipped in successors for target in original.get(skipped, ())):
            if (name, target) != (START, END):
                lexicon.add_transition(name, target)
    return lexicon


def offer_empty_morphemes(hypothesis: Hypothesis) -> CandidateLexicon:
    """Offer both ways to skip a slot: a transition, and an empty morpheme."""
    lexicon = offer_skips(hypothesis)
    for name, forms in lexicon.morphemes.items():
        if name not in find_reachable(lexicon.successors[name], lexicon.successors):
            forms.setdefault("", NEW / 2)
    return lexicon


def offer_loops(hypothesis: Hypothesis) -> CandidateLexicon:
    """Offer every transition between states that have no empty morpheme."""
    lexicon = hypothesis.copy_lexicon()
    overt = [name for name, forms in lexicon.morphemes.items() if "" not in forms]
    for name in overt:
        for successor in [*overt, END]:
            lexicon.add_transition(name, successor)
    return lexicon
