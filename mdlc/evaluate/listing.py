"""Listing words whole in a lexicon, which is how a grammar derives what it cannot analyse."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress, count
from math import isinf
from operator import not_

from mdlc.automata.rewrite import APPLIED
from mdlc.automata.transducer import BOUNDARY_SYMBOL, pack_forms, unpack_forms
from mdlc.evaluate.analyse import Analyses, analyse
from mdlc.evaluate.rules import apply_rule, build_underlying_forms
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form, generate_single_edits, segment_form
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import FINAL, Entry, Hmm, Morpheme, State, WordList
from mdlc.model.rule import Rules
from mdlc.model.table import Table
from mdlc.text.hints import format_names

MAX_GUESSED_WORDS = 100
"""The most words for which every form one edit away is tried as the underlying one."""


def clear_lexicon(grammar: Grammar) -> Grammar:
    lexicon = grammar.lexicon
    return replace(
        grammar, lexicon=Hmm() if isinstance(lexicon, Hmm) else WordList(lexicon.spelling)
    )


def _parse_words(grammar: Grammar, words: Sequence[Form]) -> Analyses:
    return analyse(replace(grammar, metric=Metric()), Corpus(tuple(words), (1,) * len(words)))


def find_inputs(grammar: Grammar, words: Sequence[Form]) -> list[Form | None]:
    """For each word, the morphemes of a derivation run together, or None if it has none."""
    if not grammar.has_lexicon or not words:
        return [None] * len(words)
    choices, parses, _ = _parse_words(grammar, words)
    symbols = build_underlying_forms(choices, parses.options).items
    forms = unpack_forms(symbols[symbols != BOUNDARY_SYMBOL])
    return [
        None if isinf(bits) else form
        for bits, form in zip(parses.bits.tolist(), forms, strict=True)
    ]


def find_underivable(grammar: Grammar, words: Sequence[Form]) -> list[Form]:
    if not grammar.has_lexicon or not words:
        return list(words)
    return list(compress(words, map(isinf, _parse_words(grammar, words).parses.bits.tolist())))


def find_sources(
    grammar: Grammar, words: Sequence[Form], guess_edits: bool = True
) -> dict[Form, Form]:
    """One underlying form for each word that the phonology can be found to produce."""
    if grammar.phonology == ():
        return dict(zip(words, words, strict=True))
    found: dict[Form, Form] = {}

    def try_forms(forms: Iterable[Form | None], missing: Sequence[Form]) -> list[Form]:
        """Record the sources among `forms`, and return the words that still lack one."""
        # The order of a lexicon decides no tie, and the trie of a sorted one is built faster.
        listed = list_forms(clear_lexicon(grammar), sorted(filter(None, forms)))
        sources = find_inputs(listed, missing)
        found.update((word, form) for word, form in zip(missing, sources, strict=True) if form)
        return list(compress(missing, map(not_, sources)))

    missing = try_forms(words, words)
    if not isinstance(grammar.phonology, Ranking):
        # Parsing with a lexicon that spells anything inverts the rules, but with a boundary after
        # each segment, so its answers are only guesses.
        universal = replace(grammar, lexicon=build_universal_hmm(grammar.table))
        missing = try_forms(find_inputs(universal, missing), missing)
    if guess_edits and len(missing) <= MAX_GUESSED_WORDS:
        alphabet = get_alphabet(grammar.table)
        try_forms((f for word in missing for f in generate_single_edits(word, alphabet)), missing)
    return found


def build_universal_hmm(table: Table) -> Hmm:
    return Hmm((0,), (State("segment", get_alphabet(table), (0, FINAL)),))


def get_alphabet(table: Table) -> tuple[Form, ...]:
    return tuple(map(segment_form, range(len(table.segments))))


def list_forms(grammar: Grammar, forms: Iterable[Form]) -> Grammar:
    """The grammar with each form as a whole word of its lexicon, within the cap on states."""
    lexicon, new = grammar.lexicon, tuple(dict.fromkeys(filter(None, forms)))
    if not new:
        return grammar
    if isinstance(lexicon, WordList):
        known = {entry.underlying for entry in lexicon.entries}
        entries = (*lexicon.entries, *(Entry(form) for form in new if form not in known))
        return replace(grammar, lexicon=replace(lexicon, entries=entries))
    states = list(lexicon.states)
    whole = [index for index in lexicon.initial if index != FINAL]
    whole = [index for index in whole if FINAL in states[index].successors]
    last = [index for index in whole if states[index].successors == (FINAL,)]
    if last:
        host = last[0]
    elif grammar.search.states is None or len(states) < grammar.search.states:
        host = len(states)
        states.append(State(make_unique_name(states, "word"), (), ()))
    else:
        host = whole[0] if whole else 0
    state = states[host]
    if state.tags:
        morphemes = _append_unique(tuple(state.list_morphemes()), *map(Morpheme, new))
        state = state.replace_morphemes(morphemes)
    else:
        state = replace(
            state, morphemes=tuple(sorted(_append_unique(state.morphemes, *new), key=bool))
        )
    states[host] = replace(state, successors=_append_unique(state.successors, FINAL))
    return replace(grammar, lexicon=Hmm(_append_unique(lexicon.initial, host), tuple(states)))


def make_unique_name(states: Sequence[State], stem: str) -> str:
    taken = {state.name for state in states}
    names = (stem + str(number) * (number > 1) for number in count(1))
    return next(name for name in names if name not in taken)


def _append_unique[Item](items: tuple[Item, ...], *more: Item) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(items + more))


def format_words(grammar: Grammar, words: Sequence[Form]) -> str:
    return format_names(map(grammar.table.spell, words), max_names=6)


def relax_rules(grammar: Grammar, words: Sequence[Form]) -> Rules:
    """Return the rules, with each that would change one of `words` made optional."""
    forms = pack_forms(words)
    return tuple(
        replace(rule, optional=True)
        if (apply_rule(grammar.table, rule, forms).labels == APPLIED).any()
        else rule
        for rule in grammar.rules
    )
