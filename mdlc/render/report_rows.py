"""Every analysis of the report page as JSON, in the rows that `page/report.js` reads."""

import json
from collections.abc import Sequence
from functools import cache
from math import isinf

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from mdlc.evaluate.paradigm_parse import FormParse
from mdlc.evaluate.parse import Columns
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY

type _Row = tuple[object, ...]
"""The word, its count, bits, morphemes, pieces and states, and the rules that change it."""


def serialize_rows(
    corpus: Corpus, parses: Columns | list[FormParse], changed: Sequence[Sequence[int]]
) -> Markup:
    """`changed` has, for each rule, the indices of the rows that it applies to."""
    row_count = len(parses.words if isinstance(parses, Columns) else parses)
    rules: list[tuple[int, ...]] = [()] * row_count
    for rule, indices in enumerate(changed, 1):
        for index in indices:
            rules[index] += (rule,)
    if isinstance(parses, Columns):
        return htmlsafe_json_dumps(_list_word_rows(corpus, parses, rules), _dump_and_split)
    return htmlsafe_json_dumps(list(map(_build_form_row, parses, rules)), _dump_json)


def _list_word_rows(corpus: Corpus, parses: Columns, rules: list[tuple[int, ...]]) -> list[_Row]:
    """The lists of a row hold one text each, with boundaries between its items."""
    all_bits = map(cache(_round_bits), parses.bits)
    columns = parses.words, corpus.counts, all_bits, parses.morphemes, parses.pieces, parses.states
    return [
        (word, count, bits, (morphemes,), (pieces,), (states,), applied)
        if morphemes
        else (word, count, bits, (), (), (), applied)
        for word, count, bits, morphemes, pieces, states, applied in zip(
            *columns, rules, strict=True
        )
    ]


def _build_form_row(parse: FormParse, rules: tuple[int, ...]) -> _Row:
    """A table's forms have their labels in place of states."""
    labels = parse.lexeme, parse.cell, *["exception"] * parse.exception
    return parse.word, 1, _round_bits(parse.bits), parse.morphemes, parse.pieces, labels, rules


def _round_bits(bits: float | None) -> float | None:
    return None if bits is None or isinf(bits) else round(bits, 2)


def _dump_json(rows: list[_Row]) -> str:
    return json.dumps(rows, ensure_ascii=False, check_circular=False, separators=(",", ":"))


def _dump_and_split(rows: list[_Row]) -> str:
    """Splitting the strings in the finished text is several times as fast as in each row."""
    # Afterwards no escaped backslash can be taken for the start of an escaped boundary.
    text = _dump_json(rows).replace("\\\\", "\\u005c")
    return text.replace(json.dumps(BOUNDARY).strip('"'), '","')
