"""`parse --open`: a price and an analysis for every word."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isinf, log2

from mdlc.encoding.codes import get_code
from mdlc.evaluate.new_stems import NewStemTask, analyse_new_stems
from mdlc.evaluate.parse import Columns, parse_words, spell_analyses
from mdlc.language.syntax.tokens import print_tags, quote_text
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import FINAL, Hmm, Lexicon, State, list_lexicon_forms
from mdlc.model.roles import STEM_PREFIXES, find_stem_states
from mdlc.model.rule import list_rule_labels
from mdlc.model.table import Table

type _Parser = Callable[[Sequence[Form]], Iterable[Columns]]


def parse_open_words(grammar: Grammar, words: Sequence[tuple[Table, Form]]) -> Columns:
    """Each of `words` has its own table, which extends the grammar's if it has new segments."""
    columns = Columns._make([[None] * len(words) for _ in Columns._fields])
    indices_by_table: dict[Table, list[int]] = defaultdict(list)
    for index, (table, _) in enumerate(words):
        indices_by_table[table].append(index)
    for table, pending in indices_by_table.items():
        for parse_forms in _list_parsers(replace(grammar, table=table)):
            rows = (
                row
                for part in parse_forms([words[i][1] for i in pending])
                for row in zip(*part, strict=True)
            )
            for index, row in zip(pending, rows, strict=True):
                for column, value in zip(columns, row, strict=True):
                    column[index] = value  # type: ignore[index]
            if not (pending := [index for index in pending if isinf(columns.bits[index])]):
                break
    return columns


def _list_parsers(grammar: Grammar) -> Iterator[_Parser]:
    """Yield the attempts in order: the lexicon, a new stem, and an exception to the phonology."""
    yield lambda words: [parse_words(grammar, words)]
    for task, surcharge in _list_tasks(grammar):
        yield partial(_parse_new_stems, task, surcharge)
    for task, surcharge in _list_tasks(replace(grammar, phonology=())):
        yield partial(_parse_exceptions, grammar, task, surcharge + _count_novelty_bits(grammar))


def _parse_new_stems(
    task: NewStemTask, surcharge: float, words: Sequence[Form]
) -> Iterator[Columns]:
    for batch in analyse_new_stems(task, words):
        columns = spell_analyses(*batch)
        yield columns._replace(bits=[bits + surcharge for bits in columns.bits])


def _parse_exceptions(
    grammar: Grammar, task: NewStemTask, surcharge: float, words: Sequence[Form]
) -> Iterator[Columns]:
    """The input is the word with exception tags, or None under a ranking, which has none."""
    labels = zip(grammar.rules, list_rule_labels(grammar.rules), strict=True)
    suffix = print_tags(tuple(f"-{label}" for rule, label in labels if not rule.optional)) or None
    for columns in _parse_new_stems(task, surcharge, words):
        texts = (text.replace(BOUNDARY, "+") for text in columns.morphemes)
        yield columns._replace(underlying=[suffix and quote_text(text) + suffix for text in texts])


def _count_novelty_bits(grammar: Grammar) -> float:
    """Return the price of an event that none of the counted words had, by Laplace's rule."""
    return log2(sum(grammar.counts.successors.get("start", {}).values()) + 2)


def _list_tasks(grammar: Grammar) -> Iterator[tuple[NewStemTask, float]]:
    """Yield each way to add a stem, with the bits that selecting it costs."""
    hmm = _convert_to_hmm(grammar.lexicon)
    morphemes = list_lexicon_forms(hmm)
    pricer = get_code(grammar.metric).build_spelling_pricer(morphemes or [""], grammar.table)
    if stem_states := find_stem_states(hmm):
        yield NewStemTask(replace(grammar, lexicon=hmm), hmm, stem_states, pricer), 0.0
    name = hmm.states[stem_states[0]].name if stem_states else STEM_PREFIXES[0]
    bare = Hmm((0,), (State(name, tuple(sorted({"", *morphemes})), (FINAL,)),))
    task = NewStemTask(replace(grammar, lexicon=bare), bare, [0], pricer)
    yield task, _count_novelty_bits(grammar)


def _convert_to_hmm(lexicon: Lexicon) -> Hmm:
    """A word list becomes an HMM in which any UR may take any suffix."""
    if isinstance(lexicon, Hmm):
        return lexicon
    if not lexicon.entries:
        return Hmm()
    words = State("word", tuple(entry.underlying for entry in lexicon.entries), (1,))
    return Hmm((0,), (words, State("suffix", ("", *lexicon.suffixes), (FINAL,))))
