"""Predictions for the gaps of a paradigm table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from mdlc.evaluate.listing import get_alphabet
from mdlc.evaluate.paradigms import (
    TableAnalysis,
    analyse_table,
    collect_mentioned_tags,
    get_paradigms,
)
from mdlc.evaluate.stem_inference import KnownForm, StemPrior, infer_stems
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.evaluate.tie import Tie
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.inflection import ParadigmLexicon, classify_states, read_paradigm_lexicon
from mdlc.model.lexicon import Morpheme

MAX_OUTPUTS = 64
"""Of one stem in one cell, under optional rules or a tie."""


class Prediction(NamedTuple):
    lexeme: str
    cell: str
    forms: list[Form]
    """The likeliest first; none if the grammar lacks the cell, or nothing gives a stem."""


def predict_gaps(grammar: Grammar, corpus: Corpus) -> list[Prediction]:
    """Return a prediction for each pair of a lexeme and a cell that has no form, row by row."""
    paradigms = get_paradigms(corpus)
    lexemes, cells = paradigms.lexemes, paradigms.cells
    given = read_paradigm_lexicon(grammar.lexicon, lexemes, cells)
    analysis = analyse_table(grammar, corpus, given)
    known_cells = given.prefixes.keys() | given.suffixes.keys()
    evidence = _collect_evidence(analysis, known_cells)
    attested = {(form.lexeme, form.cell) for form in analysis.forms}
    prior = _build_prior(grammar, lexemes, cells)
    predictions = []
    for lexeme in lexemes:
        gaps = [cell for cell in cells if (lexeme, cell) not in attested]
        derive_cell = partial(_derive_cell, grammar, analysis.lexicon, lexeme)
        listed, stems = given.stems.get(lexeme), dict[Form, float]()
        if evidence[lexeme] and known_cells & {*gaps}:
            stems = infer_stems(evidence[lexeme], prior, derive_cell, listed)
        weights = {stem: 2.0 ** (min(stems.values()) - bits) for stem, bits in stems.items()}
        if listed is not None:
            # The grammar's own stem outweighs all others that would fit as well.
            weights[listed] = 1 + MAX_OUTPUTS * sum(weights.values())
        for cell in gaps:
            forms = list(given.exceptions.get((lexeme, cell), ()))
            if not forms and cell in known_cells:
                forms = _rank_forms(weights, derive_cell(list(weights), cell))
            predictions.append(Prediction(lexeme, cell, forms))
    return predictions


def _collect_evidence(analysis: TableAnalysis, cells: set[str]) -> dict[str, list[KnownForm]]:
    """Return each lexeme's forms in `cells`, other than exceptions to its listed stem."""
    lexicon, evidence = analysis.lexicon, defaultdict(list)
    for form in analysis.forms:
        if form.cell in cells and not form.is_exception:
            affixes = lexicon.prefixes[form.cell], lexicon.suffixes[form.cell]
            bare_stems = [] if form.morphemes else list(_strip_affixes(form.word, *affixes))
            evidence[form.lexeme].append(KnownForm(form.cell, form.word, bare_stems))
    return evidence


def _strip_affixes(word: Form, prefix: Form, suffix: Form) -> Iterator[Form]:
    """Yield `word`, and `word` less each affix's length, give or take two segments."""
    lengths = (len(affix.replace(BOUNDARY, "")) for affix in (prefix, suffix))
    yield word
    for start, cut in product(*(range(max(length - 2, 0), length + 3) for length in lengths)):
        if start + cut < len(word):
            yield word[start : len(word) - cut]


def _build_prior(grammar: Grammar, lexemes: Sequence[str], cells: Sequence[str]) -> StemPrior:
    states = classify_states(grammar.lexicon, lexemes, cells)
    stems = [stem for slot, state in states if slot == "stem" for stem in state.morphemes]
    return StemPrior(stems, get_alphabet(grammar.table))


def _derive_cell(
    grammar: Grammar, lexicon: ParadigmLexicon, lexeme: str, stems: Sequence[Form], cell: str
) -> list[Tie]:
    slots = lexicon.list_slots(collect_mentioned_tags(grammar.rules))
    before = [lexicon.get_morpheme("prefix", cell)] * ("prefix" in slots)
    after = [lexicon.get_morpheme("suffix", cell)] * ("suffix" in slots)
    tags = lexicon.get_morpheme("stem", lexeme).tags
    return derive_outputs(grammar, [(*before, Morpheme(stem, tags), *after) for stem in stems])


def _rank_forms(weights: Mapping[Form, float], outputs: Sequence[Tie]) -> list[Form]:
    totals: dict[Form, float] = defaultdict(float)
    for weight, tie in zip(weights.values(), outputs, strict=True):
        for form in filter(None, islice(tie.forms(), MAX_OUTPUTS)):
            totals[form] += weight / min(tie.size, MAX_OUTPUTS)
    return sorted(totals, key=lambda form: (-totals[form], form))
