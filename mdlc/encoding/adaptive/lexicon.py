"""The adaptive code of a lexicon, as layout functions (see `mdlc.encoding.coder`)."""

from collections.abc import Sequence
from math import lgamma, log

from mdlc.encoding.adaptive.entries import EntryCoder
from mdlc.encoding.adaptive.morpheme_sets import MorphemeSetCoder, build_set_coder, label_forms
from mdlc.encoding.coder import BitCounter, Coder, pad_items
from mdlc.encoding.errors import DamageError
from mdlc.model.form import Form
from mdlc.model.grammar import Metric
from mdlc.model.lexicon import FINAL, Entry, Hmm, Lexicon, State, WordList
from mdlc.model.roles import ROLES, STEM, assign_roles
from mdlc.model.table import Table

_PLACEHOLDER_STATE = State("", (), ())
_EDGE = 0
"""The role of `start` and `end`."""


def code_lexicon(coder: Coder, table: Table, metric: Metric, lexicon: Lexicon) -> Lexicon:
    """A decoder passes an empty `lexicon` of the encoded kind.

    Decoded states keep their order; morphemes and successors are sets, and come back sorted.
    """
    if isinstance(lexicon, Hmm):
        return _code_hmm(coder, table, lexicon)
    return _code_word_list(coder, table, metric, lexicon)


def _code_hmm(coder: Coder, table: Table, hmm: Hmm) -> Hmm:
    coder.begin_section("start")
    state_count = coder.code_gamma(len(hmm.states) + 1) - 1
    coder.require_bits(state_count)
    known_roles = pad_items(assign_roles(hmm), state_count, STEM)
    roles = [coder.code_item(ROLES, role) for role in known_roles]
    entries, links = EntryCoder(coder, table, hmm.states, roles), _LinkCoder(coder, roles)
    initial = links.code_successors(_EDGE, hmm.initial)
    states = []
    for index, state in enumerate(pad_items(hmm.states, state_count, _PLACEHOLDER_STATE)):
        coder.begin_section(state.name)
        successors = links.code_successors(roles[index], state.successors)
        morphemes = entries.code_entries(roles[index], state.morphemes)
        states.append(State(f"q{index + 1}", morphemes, successors))
    return Hmm(initial, tuple(states))


class _LinkCoder:
    """Codes one flag for each pair of states, by Laplace's estimator for their pair of roles."""

    def __init__(self, coder: Coder, roles: Sequence[int]) -> None:
        self._coder, self._states = coder, {_EDGE: [FINAL]}
        for index, role in enumerate(roles):
            self._states.setdefault(role, []).append(index)
        self._weights: dict[tuple[int, int], tuple[int, int]] = {}

    def code_successors(self, role: int, successors: Sequence[int]) -> tuple[int, ...]:
        """Code the `successors` of a state of `role`."""
        known, coded = set(successors), list[int]()
        for target_role, targets in self._states.items():
            members = [index for index, target in enumerate(targets) if target in known]
            present, absent = self._weights.get((role, target_role), (1, 1))
            size = self._coder.code_split(len(targets), (present, absent), 1, len(members))
            self._weights[role, target_role] = present + size, absent + len(targets) - size
            members = self._coder.code_combination(range(len(targets)), size, members)
            coded += [targets[index] for index in members]
        coded.sort(key=lambda state: (state == FINAL, state))
        self._coder.annotate_section("qf" if state == FINAL else f"q{state + 1}" for state in coded)
        return tuple(coded)


def _code_word_list(coder: Coder, table: Table, metric: Metric, words: WordList) -> WordList:
    forms = [entry.underlying for entry in words.entries]
    suffixes = words.suffixes if metric.suffixes == "charged" else ()
    coder.begin_section("URs")
    sets = build_set_coder(coder, table, [*forms, *suffixes])
    underlying = _code_list(coder, table, sets, forms)
    if not coder.code_flag(bool(suffixes)):
        return WordList(words.spelling, tuple(map(Entry, underlying)))
    coder.begin_section("suffixes")
    suffixes = _code_list(coder, table, sets, suffixes)
    if "" in suffixes:
        raise DamageError("a suffix is empty")
    coder.begin_section("pointers")
    pointers = _code_pointers(coder, len(underlying), suffixes, sorted(words.entries))
    return WordList(words.spelling, tuple(map(Entry, underlying, pointers)))


def _code_list(
    coder: Coder, table: Table, sets: MorphemeSetCoder, forms: Sequence[Form]
) -> tuple[Form, ...]:
    coder.annotate_section(label_forms(forms, table))
    return sets.code_set(coder.code_gamma(len(forms) + 1) - 1, forms)


def _code_pointers(
    coder: Coder, entry_count: int, suffixes: Sequence[Form], entries: Sequence[Entry]
) -> list[tuple[Form, ...]]:
    """Code one flag for each entry and suffix, by the Krichevsky-Trofimov estimator."""
    coder.annotate_section(str(int(s in entry.suffixes)) for entry in entries for s in suffixes)
    if isinstance(coder, BitCounter):
        total, ones = entry_count * len(suffixes), sum(len(entry.suffixes) for entry in entries)
        nats = lgamma(total + 1) + 2 * lgamma(0.5) - lgamma(ones + 0.5) - lgamma(total - ones + 0.5)
        coder.bits += nats / log(2)
        return [entry.suffixes for entry in entries]
    weights = [1, 1]

    def code_pointer(is_set: bool) -> bool:
        is_set = coder.code_flag(is_set, *weights)
        weights[is_set] += 2
        return is_set

    return [
        tuple(suffix for suffix in suffixes if code_pointer(suffix in entry.suffixes))
        for entry in pad_items(entries, entry_count, Entry(""))
    ]
