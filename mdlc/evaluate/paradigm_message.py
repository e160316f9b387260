"""The strings of a message that holds a paradigm table. Its labels and gaps are not counted."""

import json
from dataclasses import replace

from mdlc.corpus.loading import build_counted_corpus
from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.encoding.arithmetic import BitString, Decoder, Encoder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.paradigms import code_exceptions, code_paradigm_lexicon
from mdlc.evaluate.paradigms import (
    TableAnalysis,
    build_inputs,
    build_paradigm_grammar,
    get_paradigms,
)
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.model.corpus import Corpus, ParadigmForm, Paradigms
from mdlc.model.grammar import Grammar
from mdlc.model.inflection import SLOTS, ParadigmLexicon


def encode_table(
    grammar: Grammar, corpus: Corpus, analysis: TableAnalysis
) -> tuple[BitString, BitString, BitString]:
    """Return the lexicon, the data, and the layout: the lexeme and the cell of each form."""
    paradigms, forms = get_paradigms(corpus), analysis.forms
    lexicon, data = Encoder(), Encoder()
    code_paradigm_lexicon(lexicon, paradigms, grammar.rules, grammar.table, analysis.lexicon)
    exceptions = {index: form.word for index, form in enumerate(forms) if form.is_exception}
    code_exceptions(data, len(forms), grammar.table, exceptions)
    for form in forms:
        if form.outputs and (rank := form.outputs.rank(form.word)) is not None:
            data.code_uniform(form.outputs.size, rank)
    layout = [paradigms.lexemes, paradigms.cells, [form[:2] for form in paradigms.forms]]
    text = json.dumps(layout, separators=(",", ":")).encode()
    return lexicon.finish(), data.finish(), BitString(text, 8 * len(text))


def decode_table(
    header: Grammar, lexicon_string: BitString, data: BitString, layout: BitString
) -> tuple[Grammar, Corpus]:
    """`header` has the table, the metric and the decoded phonology."""
    paradigms, table, rules = _read_layout(layout), header.table, header.rules
    with Decoder(lexicon_string) as decoder:
        lexicon = code_paradigm_lexicon(decoder, paradigms, rules, table, ParadigmLexicon())
    labels = [(paradigms.lexemes[f.lexeme], paradigms.cells[f.cell]) for f in paradigms.forms]
    if any(len(f) > MAX_WORD_SEGMENTS for slot in SLOTS for f in lexicon.get_forms(slot).values()):
        raise DamageError("a morpheme is too long")
    outputs = derive_outputs(header, build_inputs(lexicon, rules, labels))
    with Decoder(data) as decoder:
        exceptions = code_exceptions(decoder, len(labels), table, {})
        words = [
            exceptions[index] if index in exceptions else tie.form(decoder.code_uniform(tie.size))
            for index, tie in enumerate(outputs)
        ]
    if not all(0 < len(word) <= MAX_WORD_SEGMENTS for word in words):
        raise DamageError("its words are empty or too long")
    corpus = build_counted_corpus(words, None)
    indices = {word: index for index, word in enumerate(corpus.words)}
    forms = (f._replace(word=indices[w]) for f, w in zip(paradigms.forms, words, strict=True))
    corpus = replace(corpus, paradigms=replace(paradigms, forms=tuple(forms)))
    return build_paradigm_grammar(header, corpus, lexicon, header.phonology), corpus


def _read_layout(layout: BitString) -> Paradigms:
    try:
        *lists, pairs = json.loads(layout.data)
        lexemes, cells = (tuple(dict.fromkeys(map(str, labels))) for labels in lists)
        forms = [
            ParadigmForm(range(len(lexemes)).index(a), range(len(cells)).index(b), 0)
            for a, b in pairs
        ]
    except ValueError, TypeError, RecursionError:
        forms = []
    if not forms:
        raise DamageError("the labels of its table are not valid")
    return Paradigms(lexemes, cells, tuple(forms))
