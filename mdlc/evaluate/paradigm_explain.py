"""The bits that each rule or constraint saves on a paradigm table, and example forms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mdlc.evaluate.ablation import list_ablations
from mdlc.evaluate.explain import Example, Explanation, sample_examples
from mdlc.evaluate.paradigms import TableAnalysis, analyse_table
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import join_input


def explain_table(
    grammar: Grammar, corpus: Corpus, analysis: TableAnalysis, changed: Sequence[Sequence[int]]
) -> Iterator[Explanation]:
    """A rule or constraint saves the price of the exceptions that there would be without it."""
    spell = grammar.table.spell
    for index, (subject, rest) in enumerate(list_ablations(grammar.phonology)):
        try:
            ablated = analyse_table(replace(grammar, phonology=rest), corpus, analysis.lexicon)
        except MdlError:  # Without the constraint, infinitely many candidates tie.
            yield Explanation(subject, np.inf)
            continue
        lost = [
            (form, without.outputs.form(0))
            for form, without in zip(analysis.forms, ablated.forms, strict=True)
            if without.outputs and without.bits > form.bits
        ]
        examples = tuple(
            Example(
                spell(join_input(form.morphemes)),
                spell(form.word),
                spell(output) * (output != form.word),
            )
            for form, output in sample_examples(lost)
        )
        saving = None if analysis.score.underivable else ablated.score.total - analysis.score.total
        yield Explanation(subject, saving, len(changed[index] if changed else lost), examples)
