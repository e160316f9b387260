"""`learn --allophones`: a search in which one segment of each given set may be underlying.

The allophonic rules come from the distribution of the segments and apply last. The ordinary search
then runs on the phonemic transcription of the corpus.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic

from mdlc.evaluate.score import score
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.evaluate.union import translate_lexicon
from mdlc.model.bundle import Bundle, map_bundles
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Morpheme
from mdlc.model.rule import Rule, Rules
from mdlc.search.allophone_rules import Substitution, analyse_allophones, substitute_segments
from mdlc.search.initialization import initialize_search
from mdlc.search.problem import Scored, get_freedom
from mdlc.search.runtime.outcome import Learned


def learn_with_allophones(
    grammar: Grammar,
    corpus: Corpus,
    sets: Sequence[Form],
    run_search: Callable[..., Learned],
) -> Learned:
    """Return the result of `run_search` on phonemic forms, followed by the allophonic rules.

    `run_search` takes the arguments of `mdlc.search.learn.learn`. The result's `start` is
    `grammar`, completed for `corpus` without those rules, so it may be the shorter of the two.
    """
    began = monotonic()
    _check_request(grammar, corpus, sets)
    analysis = analyse_allophones(grammar.table, corpus.words, sets, max(map(len, corpus.words)))
    if analysis is None:
        raise MdlError(
            "no rules were found that derive these allophones from one segment of each set",
            hint="check that the feature table tells the segments of each set apart",
        )
    substitution, rules = analysis.substitution, _name_classes(analysis.rules, grammar.classes)
    words = tuple(substitute_segments(word, substitution) for word in corpus.words)
    translation = {ord(allophone): ord(segment) for allophone, segment in substitution.items()}
    kept = tuple(r for r in grammar.rules if not _makes_allophones(grammar, r, words, substitution))
    start = replace(
        grammar, lexicon=translate_lexicon(grammar.lexicon, translation), phonology=kept
    )
    phonemic_corpus = replace(corpus, words=words)
    found = run_search(start, phonemic_corpus)
    if not found.interrupted and any(r.optional and r not in kept for r in found.grammar.rules):
        # An optional rule would explain the minimal pairs of a short list as free variation.
        remaining = start.search.time and max(start.search.time - (monotonic() - began), 0)
        search = replace(start.search, fixed=start.search.fixed | {"rules"}, time=remaining)
        found = run_search(
            replace(start, search=search),
            phonemic_corpus,
            checkpoint=None,
            resume=False,
            history=None,
        )

    def append_rules(phonemic: Grammar) -> Scored:
        whole = replace(phonemic, phonology=(*phonemic.rules, *rules))
        return Scored(whole, score(whole, corpus))

    has_allophones = translate_lexicon(found.grammar.lexicon, translation) != found.grammar.lexicon
    best = append_rules(found.start.grammar if has_allophones else found.grammar)
    notes = [_describe_phoneme(grammar, members, substitution) for members in sets]
    if kept != grammar.rules:
        notes.append("The starting rules that made these allophones were replaced.")
    return replace(
        found,
        grammar=best.grammar,
        score=best.score,
        start=initialize_search(grammar, corpus)[0],
        notes=(*found.notes, *notes),
    )


def _check_request(grammar: Grammar, corpus: Corpus, sets: Sequence[Form]) -> None:
    spell = grammar.table.spell
    if isinstance(grammar.phonology, Ranking):
        raise MdlError(
            "`--allophones` finds rules, and this grammar has a ranking",
            hint="start from `mdlc init --theory rules`",
        )
    if not get_freedom(grammar).members or (
        grammar.has_lexicon and not get_freedom(grammar).lexicon
    ):
        raise MdlError(
            "`--allophones` changes the lexicon and the rules, so neither can be fixed",
            hint="remove `fixed`, or use `mdlc score` to test an analysis of your own",
        )
    merged = {segment: members[0] for members in sets for segment in members}
    first_words: dict[Form, Form] = {}
    for word in corpus.words:
        if (other := first_words.setdefault(substitute_segments(word, merged), word)) != word:
            first, second = next((a, b) for a, b in zip(other, word, strict=True) if a != b)
            raise MdlError(
                f"`{spell(first)}` and `{spell(second)}` contrast in `{spell(other)}` and "
                f"`{spell(word)}`, so no rule can predict them",
                hint="`mdlc contrasts` lists the minimal pairs and the complementary distributions",
            )


def _makes_allophones(
    grammar: Grammar, rule: Rule, words: Sequence[Form], substitution: Substitution
) -> bool:
    alone = replace(grammar, phonology=(replace(rule, optional=False),))
    outputs = derive_outputs(alone, [(Morpheme(word),) for word in words])
    return any(not substitution.keys().isdisjoint(tie.form(0)) for tie in outputs)


def _name_classes(rules: Rules, classes: Sequence[Bundle]) -> Rules:
    named = {bundle: bundle for bundle in reversed(classes)}

    def name_bundle(bundle: Bundle) -> Bundle:
        return bundle if bundle.name else named.get(bundle, bundle)

    return tuple(
        replace(r, left=map_bundles(r.left, name_bundle), right=map_bundles(r.right, name_bundle))
        for r in rules
    )


def _describe_phoneme(grammar: Grammar, members: Form, substitution: Substitution) -> str:
    spell = grammar.table.spell
    allophones = " and ".join(f"[{spell(member)}]" for member in members)
    return f"/{spell(substitution.get(members[0], members[0]))}/ underlies {allophones}."
