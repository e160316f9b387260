"""A corpus of either kind, analysed for a write-up or a report."""

from typing import NamedTuple

from mdlc.evaluate.affixes import collect_affixes
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.paradigm_parse import FormParse, spell_form_parses
from mdlc.evaluate.paradigms import analyse_table
from mdlc.evaluate.parse import Columns, mark_boundaries, spell_analyses
from mdlc.evaluate.score import score_analyses
from mdlc.evaluate.solution import solve_table, solve_word_list
from mdlc.evaluate.usage import Usage, compute_usage
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.model.score import Score
from mdlc.render.writeup import Writeup, build_table_writeup, build_word_list_writeup


class AnalysedCorpus(NamedTuple):
    score: Score
    writeup: Writeup
    parses: Columns | list[FormParse]
    usage: Usage | None
    """None for a paradigm table."""


def analyse_corpus(grammar: Grammar, corpus: Corpus) -> AnalysedCorpus:
    if corpus.paradigms is not None:
        analysis = analyse_table(grammar, corpus)
        forms = spell_form_parses(grammar, analysis)
        writeup = build_table_writeup(
            grammar, analysis, forms, solve_table(grammar, corpus, analysis)
        )
        return AnalysedCorpus(analysis.score, writeup, forms, None)
    analyses = analyse(grammar, corpus)
    pieces = mark_boundaries(grammar, corpus.words, analyses)
    parses = spell_analyses(grammar, corpus.words, analyses, pieces)
    usage = compute_usage(grammar, analyses)
    slots = collect_affixes(grammar.lexicon, parses)
    solution = solve_word_list(grammar, corpus, analyses, pieces, usage.changed)
    writeup = build_word_list_writeup(slots, len(corpus.words), solution)
    return AnalysedCorpus(score_analyses(grammar, corpus, analyses), writeup, parses, usage)
