"""Removing the exception tags that a morpheme does not need.

A fit offers a morpheme the tag of one rule or those of all, so one that needs two gets them all.
"""

from dataclasses import replace

from mdlc.evaluate.surfaces import derive_outputs
from mdlc.model.lexicon import Morpheme
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.fitting import parse_corpus


def trim_tags(context: SearchContext, base: Hypothesis) -> Hypothesis | None:
    """Drop each tag of a morpheme with several if its words are derived without that tag."""
    listed = [state.list_morphemes() for state in base.hmm.states]
    trimmed = {m: m for morphemes in listed for m in morphemes if m.tags[1:]}
    if not trimmed:
        return None
    inputs = zip(context.corpus.words, base.tagged_inputs, strict=True)
    affected = {word: each for word, each in inputs if not trimmed.keys().isdisjoint(each)}
    for rule in base.grammar.rules:
        context.add_work(len(affected) * (30 + 3 * len(base.grammar.rules)))
        trial = {old: _remove_tag(new, rule.exception_tag) for old, new in trimmed.items()}
        outputs = derive_outputs(
            base.grammar, [tuple([trial.get(m, m) for m in each]) for each in affected.values()]
        )
        rows = zip(affected.items(), outputs, strict=True)
        broken = {m for (word, each), output in rows if word not in output.forms() for m in each}
        trimmed |= {old: new for old, new in trial.items() if old not in broken}
    if all(old == new for old, new in trimmed.items()):
        return None
    states = (
        state.replace_morphemes(dict.fromkeys(trimmed.get(m, m) for m in morphemes))
        for state, morphemes in zip(base.hmm.states, listed, strict=True)
    )
    return parse_corpus(context, replace(base.hmm, states=tuple(states)), base.grammar.phonology)


def _remove_tag(morpheme: Morpheme, tag: str | None) -> Morpheme:
    return morpheme._replace(tags=tuple(other for other in morpheme.tags if other != tag))
