"""The forms of a paradigm table, and what a grammar lacks for them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.paradigm_parse import FormParse
from mdlc.evaluate.paradigms import get_paradigms
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import Diagnostic
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.inflection import read_paradigm_lexicon
from mdlc.model.table import Table
from mdlc.render.document import Cell, Grid, Styled, format_truncated
from mdlc.text.numbers import format_bits, format_count

MAX_NAMED_LABELS = 12


def build_form_grid(parses: Sequence[FormParse]) -> Grid:
    def build_row(parse: FormParse) -> list[Cell]:
        labels: list[Cell] = [parse.lexeme, parse.cell, parse.word]
        if parse.bits is None:
            return [*labels, "∞", Styled("no stem", "bad"), ""]
        if parse.exception:
            return [*labels, format_bits(parse.bits), Styled("exception", "warning"), ""]
        return [*labels, format_bits(parse.bits), "+".join(parse.morphemes), "+".join(parse.pieces)]

    header = ("lexeme", "cell", "word", "bits", "underlying", "surface")
    return Grid(header, list(map(build_row, parses)), numeric=(3,))


def build_table_rows(
    table: Table, corpus: Corpus, additions: Mapping[tuple[str, str], list[Form]] = frozendict()
) -> list[list[str]]:
    """Return a header and a row for each lexeme, with `additions` by lexeme and cell."""
    paradigms = get_paradigms(corpus)
    lexemes, cells = paradigms.lexemes, paradigms.cells
    words = [*corpus.words, *(form for added in additions.values() for form in added)]
    texts = dict(zip(words, get_segmenter(table).spell_words(words), strict=True))
    forms: dict[tuple[str, str], list[str]] = defaultdict(list)
    for labels, added in additions.items():
        forms[labels] = [texts[form] for form in added]
    for lexeme, cell, word in paradigms.forms:
        forms[lexemes[lexeme], cells[cell]].append(texts[corpus.words[word]])
    rows = ([lexeme, *(", ".join(forms[lexeme, cell]) for cell in cells)] for lexeme in lexemes)
    return [["lexeme", *cells], *rows]


def describe_missing_stems(grammar: Grammar, corpus: Corpus) -> list[Diagnostic]:
    """Return a warning about the lexemes of `corpus` that have forms but no stem in `grammar`."""
    paradigms = get_paradigms(corpus)
    lexemes, cells, forms = paradigms.lexemes, paradigms.cells, paradigms.forms
    stems = read_paradigm_lexicon(grammar.lexicon, lexemes, cells).stems
    attested = dict.fromkeys(lexemes[form.lexeme] for form in forms)
    missing = [f"`{lexeme}`" for lexeme in attested if lexeme not in stems]
    if not missing:
        return []
    return [
        Diagnostic(
            f"the grammar has no stem for {format_count(len(missing), 'lexeme')}: "
            + format_truncated(missing, MAX_NAMED_LABELS),
            hint="tag each stem with its lexeme, as in `mlad<young>`, or let `mdlc learn` find "
            "the stems; `mdlc convert --words` makes a word list of the table",
            severity="warning",
        )
    ]
