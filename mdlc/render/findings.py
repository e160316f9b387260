"""What a corpus shows to be wrong with a grammar, in words."""

from collections.abc import Iterable, Iterator, Sequence
from math import isinf

from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.usage import Usage, compute_usage
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import Diagnostic
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Hmm
from mdlc.render.document import format_truncated
from mdlc.render.grammar import format_textbook, spell_form
from mdlc.text.numbers import format_count
lazy from mdlc.evaluate.nearest import find_nearest_forms
lazy from mdlc.evaluate.optimal import warn_about_infinite_ties
lazy from mdlc.evaluate.paradigms import analyse_table
lazy from mdlc.evaluate.surfaces import count_sites
lazy from mdlc.render.paradigms import describe_missing_stems

MAX_NAMED_WORDS = 20
"""Words or morphemes in one message, and words whose nearest form is sought."""


def list_corpus_warnings(grammar: Grammar, corpus: Corpus) -> Iterator[Diagnostic]:
    """A starting point has no lexicon to hold against the corpus."""
    if not grammar.has_lexicon:
        return
    if corpus.paradigms is not None:
        yield from _warn_about_table(grammar, corpus)
        return
    analyses = analyse(grammar, corpus)
    usage = compute_usage(grammar, analyses)
    yield from _warn_about_unused_rules(grammar, map(bool, usage.changed))
    yield from _warn_about_unused_morphemes(grammar, usage)
    priced = zip(corpus.words, analyses.parses.bits.tolist(), strict=True)
    if missed := [word for word, bits in priced if isinf(bits)]:
        nearest = spell_nearest_forms(grammar, missed)
        names = [f"`{grammar.table.spell(word)}`" for word in missed]
        yield Diagnostic(
            f"the grammar cannot derive {format_count(len(missed), 'word')}: "
            f"{format_truncated(names, MAX_NAMED_WORDS)}",
            hint="\n".join(f"the nearest form to `{w}` is `{near}`" for w, near in nearest.items()),
            severity="warning",
        )
    yield from list_failure_causes(grammar)


def _warn_about_table(grammar: Grammar, corpus: Corpus) -> Iterator[Diagnostic]:
    analysis = analyse_table(grammar, corpus)
    inputs = [form.morphemes for form in analysis.forms if form.morphemes]
    yield from describe_missing_stems(grammar, corpus)
    if inputs:
        yield from _warn_about_unused_rules(grammar, count_sites(grammar, inputs).any(axis=1))
    spell = grammar.table.spell
    unlisted = [
        f"`{spell(form.word)}` (the grammar gives `{spell(form.outputs.form(0))}`)"
        for form in analysis.forms
        if form.outputs and form.is_exception
        if form.word not in analysis.lexicon.exceptions.get((form.lexeme, form.cell), ())
    ]
    if unlisted:
        yield Diagnostic(
            f"the grammar neither derives nor lists {format_count(len(unlisted), 'form')}: "
            + format_truncated(unlisted, MAX_NAMED_WORDS),
            hint="each is charged as an exception; check its stem, its affixes and the rules",
            severity="warning",
        )


def spell_nearest_forms(grammar: Grammar, underivable: Sequence[Form]) -> dict[str, str]:
    """For the first few of the words."""
    if not underivable or not grammar.has_lexicon:
        return {}
    spell, words = grammar.table.spell, underivable[:MAX_NAMED_WORDS]
    pairs = zip(words, find_nearest_forms(grammar, words), strict=True)
    return {spell(word): spell(nearest) for word, nearest in pairs if nearest}


def list_failure_causes(grammar: Grammar) -> list[Diagnostic]:
    """What keeps a grammar from deriving words, whichever they are."""
    if not grammar.has_lexicon:
        hint = "it is a starting point: `mdlc learn` builds one from the corpus"
        return [Diagnostic("this grammar has no lexicon", hint=hint, severity="note")]
    if isinstance(grammar.phonology, Ranking):
        return warn_about_infinite_ties(grammar)
    return []


def _warn_about_unused_rules(grammar: Grammar, applies: Iterable[bool]) -> Iterator[Diagnostic]:
    for rule, is_used in zip(grammar.rules, applies, strict=True):
        if not is_used:
            yield Diagnostic(
                f"the rule `{format_textbook(rule)}` never applies to the corpus",
                rule.span,
                "check its context and its place in the order, or delete it",
                "warning",
            )


def _warn_about_unused_morphemes(grammar: Grammar, usage: Usage) -> Iterator[Diagnostic]:
    if isinstance(grammar.lexicon, Hmm):
        lists = [(f"state `{state.name}`", state.span) for state in grammar.lexicon.states]
    else:
        lists = [("the word list", None), ("the suffixes", None)]
    for (description, span), counts in zip(lists, usage.morphemes, strict=True):
        if unused := [f"`{spell_form(grammar.table, m)}`" for m, n in counts.items() if not n]:
            size = format_count(len(unused), "morpheme")
            yield Diagnostic(
                f"no word uses {size} of {description}: "
                + format_truncated(unused, MAX_NAMED_WORDS),
                span,
                "an unused morpheme only costs bits; each word takes its cheapest analysis",
                "warning",
            )
