"""The grammar that a search starts from: the user's, completed so that it derives the corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mdlc.evaluate.listing import (
    clear_lexicon,
    find_inputs,
    find_sources,
    find_underivable,
    format_words,
    list_forms,
    relax_rules,
)
from mdlc.evaluate.score import score
from mdlc.language.syntax.notation import print_rule
from mdlc.model.constraint import Faith, Ranking, is_markedness
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.lexicon import Hmm
from mdlc.search.problem import Scored, describe_unused_fixed, get_freedom
lazy from mdlc.evaluate.optimal import warn_about_infinite_ties
lazy from mdlc.evaluate.paradigms import complete_paradigm_grammar


def initialize_search(grammar: Grammar, corpus: Corpus) -> tuple[Scored, list[str]]:
    """Return the completed grammar with its score, and notes for the user."""
    if grammar.metric.suffixes == "free":
        raise MdlError(
            "cannot learn with `suffixes = free`: any word could hide in a suffix at no cost",
            hint="Remove `suffixes = free` from the `metric` block.",
        )
    complete = complete_paradigm_grammar if corpus.paradigms else complete_grammar
    completed, notes = complete(grammar, corpus)
    start = Scored(completed, score(completed, corpus))
    if start.score.underivable and not get_freedom(grammar).order:
        raise build_underivable_error(completed, corpus)
    return start, notes + describe_unused_fixed(grammar)


def build_underivable_error(grammar: Grammar, corpus: Corpus) -> MdlError:
    words = format_words(grammar, find_underivable(grammar, corpus.words))
    fixed = " ".join(sorted(grammar.search.fixed))
    ties = warn_about_infinite_ties(grammar) if isinstance(grammar.phonology, Ranking) else []
    hint = "Fix less, correct the part that is fixed, or take these words out of the corpus."
    return MdlError(
        f"with `fixed = {fixed}`, the search found no grammar that derives {words}",
        hint=f"{ties[0].message}; {ties[0].hint}" if ties else hint,
    )


def complete_grammar(grammar: Grammar, corpus: Corpus) -> tuple[Grammar, list[str]]:
    """The grammar with what it lacks listed, and a sentence for each thing that this took.

    Words stay underivable only where `fixed` forbids every remedy here.
    """
    notes: list[str] = []
    grammar = _enforce_state_limit(grammar, corpus, notes)
    is_empty = not grammar.has_lexicon
    missing = find_underivable(grammar, corpus.words)
    if not missing or not (is_empty or get_freedom(grammar).lexicon):
        return grammar, notes
    found = find_sources(grammar, missing)
    if (
        len(found) < len(missing)
        and (relaxed := _relax_phonology(grammar, corpus.words)) is not None
    ):
        blocked = format_words(grammar, [word for word in missing if word not in found])
        notes.append(f"The starting phonology cannot derive {blocked}, so {relaxed[1]}.")
        grammar = replace(grammar, phonology=relaxed[0])
        missing = find_underivable(grammar, corpus.words)
        found = find_sources(grammar, missing)
    if not is_empty and missing:
        notes.append(f"Listed {format_words(grammar, missing)}, which the start did not derive.")
    return list_forms(grammar, [found.get(word, word) for word in missing]), notes


def _enforce_state_limit(grammar: Grammar, corpus: Corpus, notes: list[str]) -> Grammar:
    lexicon, limit = grammar.lexicon, grammar.search.states
    if not isinstance(lexicon, Hmm) or limit is None or len(lexicon.states) <= limit:
        return grammar
    excess = f"lexicon has {len(lexicon.states)} states, more than `states = {limit}`"
    if not get_freedom(grammar).lexicon:
        raise MdlError(f"the fixed {excess}", hint="Raise `states`, or do not fix the lexicon.")
    notes.append(f"The starting {excess}, so the search began from a list of whole words.")
    return list_forms(clear_lexicon(grammar), filter(None, find_inputs(grammar, corpus.words)))


def _relax_phonology(grammar: Grammar, words: Sequence[Form]) -> tuple[Phonology, str] | None:
    """The least change to the phonology after which every word has an underlying form."""
    for phonology, change in _generate_relaxations(grammar, words):
        if _has_sources(replace(grammar, phonology=phonology), words):
            return phonology, change
    return None


def _has_sources(grammar: Grammar, words: Sequence[Form]) -> bool:
    missing = find_underivable(grammar, words)
    return len(find_sources(grammar, missing)) == len(missing)


def _generate_relaxations(
    grammar: Grammar, words: Sequence[Form]
) -> Iterator[tuple[Phonology, str]]:
    phonology, free = grammar.phonology, get_freedom(grammar)
    if isinstance(phonology, Ranking):
        others = tuple(c for c in phonology.constraints if c != Faith())
        if free.members or (free.order and others != phonology.constraints):
            yield replace(phonology, constraints=(Faith(), *others)), "Faith was ranked first"
        if free.order:
            ordered = sorted(phonology.constraints, key=is_markedness)
            yield replace(phonology, constraints=tuple(ordered)), "faithfulness was ranked first"
    elif free.members:
        missing = find_underivable(grammar, words)
        sources = find_sources(grammar, missing)
        blocked = [word for word in missing if word not in sources]
        relaxed = relax_rules(grammar, blocked)
        for index, rule in enumerate(phonology):
            stricter = (*relaxed[:index], rule, *relaxed[index + 1 :])
            if stricter != relaxed and _has_sources(replace(grammar, phonology=stricter), blocked):
                relaxed = stricter
        names = [
            f"`{print_rule(old)}`"
            for old, new in zip(phonology, relaxed, strict=True)
            if old != new
        ]
        yield relaxed, f"{' and '.join(names)} became optional"
