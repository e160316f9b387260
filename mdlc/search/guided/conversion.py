"""The guided search works on HMMs without glosses. This converts from and to the user's form."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Entry, Hmm, Morpheme, State, Tags, WordList
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.slots import Path, name_states
from mdlc.search.problem import get_freedom


def build_flat_hmm(forms: tuple[Form, ...]) -> Hmm:
    return Hmm((0,), (State("stem", tuple(sorted(forms)), (FINAL,)),))


def _list_active_tags(grammar: Grammar) -> set[str | None]:
    """Return the tags that affect some rule; any other is a gloss."""
    return {tag for rule in grammar.rules for tag in (rule.exception_tag, *rule.mentioned_tags)}


def convert_to_hmm(grammar: Grammar) -> Hmm:
    """A word list becomes a state of stems, each of which may take every suffix."""
    lexicon, active_tags = grammar.lexicon, _list_active_tags(grammar)
    if isinstance(lexicon, WordList):
        stems = tuple(entry.underlying for entry in lexicon.entries)
        suffixes = State("suffix", ("", *lexicon.suffixes), (FINAL,))
        return (
            Hmm((0,), (State("stem", stems, (1,)), suffixes))
            if lexicon.suffixes
            else build_flat_hmm(stems)
        )

    def remove_glosses(state: State) -> State:
        morphemes = (
            Morpheme(form, tuple(tag for tag in tags if tag in active_tags))
            for form, tags in state.list_morphemes()
        )
        return state.replace_morphemes(dict.fromkeys(morphemes)) if state.tags else state

    return replace(lexicon, states=tuple(map(remove_glosses, lexicon.states)))


def build_word_list(paths: Iterable[Path], template: WordList) -> WordList:
    """Return the smallest word list that has `paths`, with the spelling of `template`."""
    pointers: dict[Form, set[Form]] = defaultdict(set)
    for path in paths:
        *bases, last = [form for _, form in path if form] or [""]
        pointers["".join(bases) or last].update([last] if bases else [])
    entries = (Entry(stem, tuple(sorted(suffixes))) for stem, suffixes in pointers.items() if stem)
    return replace(template, entries=tuple(entries))


def convert_to_word_list(hypothesis: Hypothesis, start: Grammar) -> WordList | None:
    """Return None if the suffixes of `start` are fixed and `hypothesis` has others."""
    assert isinstance(start.lexicon, WordList)
    if not get_freedom(start).lexicon:
        return start.lexicon
    word_list = build_word_list(hypothesis.paths, start.lexicon)
    is_allowed = get_freedom(start).suffixes or word_list.suffixes == start.lexicon.suffixes
    return word_list if is_allowed else None


def convert_to_grammar(hypothesis: Hypothesis, start: Grammar) -> Grammar | None:
    """Return `start` with the phonology of `hypothesis`, and its lexicon unless that is fixed."""
    grammar = replace(start, phonology=hypothesis.grammar.phonology)
    if grammar.rules:
        names = {rule.name for rule in start.rules}
        used_tags = {tag for s in hypothesis.hmm.states for tags in s.tags for tag in tags}
        rules = (
            rule
            if rule.name in names or rule.exception_tag in used_tags
            else replace(rule, name=None)
            for rule in grammar.rules
        )
        grammar = replace(grammar, phonology=tuple(rules))
    if not get_freedom(start).lexicon:
        return grammar
    if isinstance(start.lexicon, WordList):
        word_list = convert_to_word_list(hypothesis, start)
        return replace(grammar, lexicon=word_list) if word_list else None
    return replace(
        grammar, lexicon=_restore_glosses(name_states(hypothesis.hmm, start.lexicon), start)
    )


def _restore_glosses(hmm: Hmm, start: Grammar) -> Hmm:
    """Give each morpheme the glosses that `start` has for its form, in the same state if listed."""
    assert isinstance(start.lexicon, Hmm)
    active_tags = _list_active_tags(start)
    glosses: dict[tuple[str | None, Form], dict[str, None]] = defaultdict(dict)
    for state in start.lexicon.states:
        for form, tags in zip(state.morphemes, state.tags, strict=False):
            for name in (state.name, None) if form else (state.name,):
                glosses[name, form] |= dict.fromkeys(t for t in tags if t not in active_tags)

    def get_glosses(state: State, form: Form) -> Tags:
        return tuple(glosses.get((state.name, form), glosses.get((None, form), ())))

    states = (
        state.replace_morphemes(
            Morpheme(form, get_glosses(state, form) + tags) for form, tags in state.list_morphemes()
        )
        for state in hmm.states
    )
    return replace(hmm, states=tuple(states)) if glosses else hmm
