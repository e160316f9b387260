"""The lexicon of a paradigm table, and its spelling as an ordinary HMM with tagged morphemes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mdlc.model.diagnostic import MdlError
from mdlc.model.form import Form, join_morphemes
from mdlc.model.graph import find_reachable
from mdlc.model.lexicon import FINAL, Hmm, Lexicon, Morpheme, State, Tags

type Slot = Literal["prefix", "stem", "suffix"]
SLOTS: tuple[Slot, ...] = ("prefix", "stem", "suffix")
EXCEPTION_STATE = "exception"


@dataclass(frozen=True)
class ParadigmLexicon:
    """Stems by lexeme and affixes by cell. An absent affix is empty; an absent stem is unknown."""

    stems: Mapping[str, Form] = field(default_factory=dict)
    prefixes: Mapping[str, Form] = field(default_factory=dict)
    suffixes: Mapping[str, Form] = field(default_factory=dict)
    extra_tags: Mapping[tuple[Slot, str], Tags] = field(default_factory=dict)
    """By slot and label, a morpheme's tags other than its label, such as `-devoicing`."""
    exceptions: Mapping[tuple[str, str], tuple[Form, ...]] = field(default_factory=dict)
    """By lexeme and cell, the surface forms that are listed whole."""

    def get_forms(self, slot: Slot) -> Mapping[str, Form]:
        return {"prefix": self.prefixes, "stem": self.stems, "suffix": self.suffixes}[slot]

    def get_morpheme(self, slot: Slot, label: str) -> Morpheme:
        tags = (label, *self.extra_tags.get((slot, label), ()))
        return Morpheme(self.get_forms(slot).get(label, ""), tags)

    def list_slots(self, mentioned_tags: Collection[str]) -> list[Slot]:
        """Return the slots that hold a segment, or a tag among a rule's `mentioned_tags`."""

        def is_needed(slot: Slot) -> bool:
            morphemes = (self.get_morpheme(slot, label) for label in self.get_forms(slot))
            return any(form or any(t in mentioned_tags for t in tags) for form, tags in morphemes)

        if not is_needed("prefix"):
            return ["stem", "suffix"]
        return ["prefix", "stem", "suffix"] if is_needed("suffix") else ["prefix", "stem"]


def build_hmm(lexicon: ParadigmLexicon, mentioned_tags: Collection[str] = ()) -> Hmm:
    """Return a state for each slot that `lexicon` needs, and one for its exceptions."""
    slots = [slot for slot in lexicon.list_slots(mentioned_tags) if lexicon.get_forms(slot)]
    states = [
        State(slot, (), (index + 1 if slot != slots[-1] else FINAL,)).replace_morphemes(
            lexicon.get_morpheme(slot, label) for label in lexicon.get_forms(slot)
        )
        for index, slot in enumerate(slots)
    ]
    initial = [0] if states else []
    if lexicon.exceptions:
        initial.append(len(states))
        listed = (
            Morpheme(form, tuple(dict.fromkeys(labels)))
            for labels, forms in lexicon.exceptions.items()
            for form in forms
        )
        states.append(State(EXCEPTION_STATE, (), (FINAL,)).replace_morphemes(listed))
    return Hmm(tuple(initial), tuple(states))


def read_paradigm_lexicon(
    lexicon: Lexicon, lexemes: Collection[str], cells: Collection[str]
) -> ParadigmLexicon:
    """Return the morphemes of `lexicon` that carry one of `lexemes` or `cells` as a tag.

    An affix is a prefix if its state leads to a stem. A cell's affixes from several states on one
    side are joined in the order in which the states follow each other.
    """
    lexemes, cells = frozenset(lexemes), frozenset(cells)
    forms: dict[Slot, dict[str, Form]] = {slot: {} for slot in SLOTS}
    extra_tags: dict[tuple[Slot, str], Tags] = {}
    exceptions: dict[tuple[str, str], tuple[Form, ...]] = {}
    for slot, state in classify_states(lexicon, lexemes, cells):
        if slot is None:
            for form, tags in state.list_morphemes():
                if labels := _find_exception_labels(tags, lexemes, cells):
                    exceptions[labels] = (*exceptions.get(labels, ()), form)
            continue
        known, seen = lexemes if slot == "stem" else cells, set[str]()
        for form, tags in state.list_morphemes():
            for label in (tag for tag in tags if tag in known):
                if label in seen or (slot == "stem" and label in forms[slot]):
                    raise MdlError(
                        f"more than one {slot} has the tag `{label}`",
                        state.span,
                        "a lexeme has one stem, and a cell one affix in each state; forms that "
                        "the rules do not derive from them are exceptions",
                    )
                seen.add(label)
                forms[slot][label] = join_morphemes([forms[slot].get(label, ""), form])
                others = [*extra_tags.get((slot, label), ()), *(t for t in tags if t not in known)]
                if others:
                    extra_tags[slot, label] = tuple(dict.fromkeys(others))
    return ParadigmLexicon(forms["stem"], forms["prefix"], forms["suffix"], extra_tags, exceptions)


def classify_states(
    lexicon: Lexicon, lexemes: Collection[str], cells: Collection[str]
) -> Iterator[tuple[Slot | None, State]]:
    """Yield each state with its slot, or None for exceptions; earlier states of a word first."""
    if not isinstance(lexicon, Hmm):
        return
    states = lexicon.states
    successors = {index: set(state.successors) - {FINAL} for index, state in enumerate(states)}
    later = {
        index: find_reachable(following, successors) for index, following in successors.items()
    }
    roles = [_classify_state(state, lexemes, cells) for state in states]
    stems = {index for index, role in enumerate(roles) if role == "stem"}
    for index in sorted(later, key=lambda index: -len(later[index])):
        role, state = roles[index], states[index]
        if role == "affix":
            is_prefix = later[index] & stems if stems else state.name.startswith("prefix")
            yield "prefix" if is_prefix else "suffix", state
        else:
            yield "stem" if role == "stem" else None, state


def _classify_state(
    state: State, lexemes: Collection[str], cells: Collection[str]
) -> Literal["affix", "stem", "exception"]:
    """Go by the majority of the tags, since one label may name both a lexeme and a cell."""
    stem_count = sum(any(tag in lexemes for tag in tags) for tags in state.tags)
    affix_count = sum(any(tag in cells for tag in tags) for tags in state.tags)
    if state.name == EXCEPTION_STATE or (
        state.tags
        and all(len(t) > 1 and _find_exception_labels(t, lexemes, cells) for t in state.tags)
    ):
        return "exception"
    if state.name in SLOTS:
        return "stem" if state.name == "stem" else "affix"
    return "affix" if affix_count > stem_count else "stem"


def _find_exception_labels(
    tags: Sequence[str], lexemes: Collection[str], cells: Collection[str]
) -> tuple[str, str] | None:
    lexeme = next((tag for tag in tags if tag in lexemes), None)
    cell = next((tag for tag in reversed(tags) if tag in cells), None)
    return None if lexeme is None or cell is None else (lexeme, cell)
