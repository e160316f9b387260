"""Between a paradigm table and the tasks of the rule search."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from mdlc.encoding.paradigm_spelling import count_spelling_bits, estimate_segment_bits
from mdlc.encoding.paradigms import count_exception_bits
from mdlc.evaluate.paradigms import get_paradigms
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.inflection import SLOTS, ParadigmLexicon, Slot, read_paradigm_lexicon
from mdlc.model.rule import Rules
from mdlc.model.table import Table
from mdlc.search.guided.paradigms.settings import SETTINGS
from mdlc.search.guided.rules.alignment import align_forms
from mdlc.search.guided.rules.task import Morpheme, RuleTask
from mdlc.search.problem import Problem, get_freedom

type Rows = Mapping[str, Sequence[tuple[str, Form]]]
"""By lexeme, the cell and the word of each of its forms."""


def list_rows(problem: Problem) -> dict[str, list[tuple[str, Form]]]:
    paradigms = get_paradigms(problem.corpus)
    rows: dict[str, list[tuple[str, Form]]] = {}
    for lexeme, cell, word in paradigms.forms:
        entry = (paradigms.cells[cell], problem.corpus.words[word])
        rows.setdefault(paradigms.lexemes[lexeme], []).append(entry)
    return rows


def read_given_lexicon(problem: Problem) -> ParadigmLexicon:
    """Return the morphemes that the user wrote in the start, which the search keeps."""
    paradigms = get_paradigms(problem.corpus)
    return read_paradigm_lexicon(problem.start.lexicon, paradigms.lexemes, paradigms.cells)


def split_word(table: Table, word: Form, prefix: Form, stem: Form, suffix: Form) -> list[Form]:
    """Return what the three morphemes became in `word`. Insertions at a boundary join the stem."""
    if word == prefix + stem + suffix:
        return [prefix, stem, suffix]
    pieces, position = ["", "", ""], 0
    for source, target in align_forms(table, prefix + stem + suffix, word):
        is_suffix = position + len(source) > len(prefix) + len(stem)
        pieces[0 if position < len(prefix) else 1 + is_suffix] += target
        position += len(source)
    return pieces


def cut_stem(word: Form, prefix_length: int, suffix_length: int) -> Form:
    return word[max(prefix_length, 0) : max(len(word) - max(suffix_length, 0), 0)]


class TaskBuilder:
    """Numbers the morphemes of `rows`: the prefix of each cell, each stem, and each suffix."""

    def __init__(self, problem: Problem, given: ParadigmLexicon, rows: Rows) -> None:
        self._problem = problem
        self._given = given
        self.rows = rows
        self.cells = get_paradigms(problem.corpus).cells
        self.keys: list[tuple[Slot, str]] = [
            (slot, label) for slot in SLOTS for label in (rows if slot == "stem" else self.cells)
        ]
        indices = {key: index for index, key in enumerate(self.keys)}
        self.labels = [(lexeme, cell) for lexeme, row in rows.items() for cell, _ in row]
        self._words = tuple(word for row in rows.values() for _, word in row)
        self._sequences = tuple(
            (indices["prefix", cell], indices["stem", lexeme], indices["suffix", cell])
            for lexeme, cell in self.labels
        )

    def build_task(self, lexicon: ParadigmLexicon, rules: Rules) -> RuleTask:
        """Return the task that starts from `lexicon`, in which stems may be missing."""
        start, paradigms = self._problem.start, get_paradigms(self._problem.corpus)
        forms = [self._get_initial_form(lexicon, *key) for key in self.keys]
        allomorphs: list[Counter[Form]] = [Counter() for _ in forms]
        for word, sequence in zip(self._words, self._sequences, strict=True):
            pieces = split_word(start.table, word, *(forms[index] for index in sequence))
            for index, piece in zip(sequence, pieces, strict=True):
                allomorphs[index][piece] += 1
        self._add_longer_affixes(forms, allomorphs)
        morphemes = (
            Morpheme(
                form,
                tuple(shape for shape, _ in shapes.most_common()),
                slot == "stem",
                label in self._given.get_forms(slot),
            )
            for (slot, label), form, shapes in zip(self.keys, forms, allomorphs, strict=True)
        )
        mean_length = sum(map(len, self._words)) // len(self._words)
        exception_bits = count_exception_bits(mean_length, len(paradigms.forms), start.table)
        drops_rules = len(paradigms.forms) >= SETTINGS.min_forms_for_exceptions
        drops_rules &= start.metric.bits == "adaptive"
        are_stems = [slot == "stem" for slot, _ in self.keys]
        return RuleTask(
            start.table,
            start.metric,
            tuple(morphemes),
            self._words,
            self._sequences,
            rules,
            start.classes,
            segment_bits=tuple(
                start.metric.lexicon * b for b in estimate_segment_bits(start.table)
            ),
            count_lexicon_bits=partial(count_spelling_bits, start.table, are_stems),
            exception_bits=start.metric.data * (exception_bits + SETTINGS.extra_exception_bits),
            allomorph_bits=inf,
            persistence=SETTINGS.persistence,
            max_bits_per_repair=start.metric.phonology * SETTINGS.max_bits_per_repair
            if drops_rules
            else inf,
            min_support=1 + (len(paradigms.lexemes) >= SETTINGS.rows_per_support),
            has_fixed_rules=not get_freedom(start).members,
        )

    def _add_longer_affixes(self, forms: list[Form], allomorphs: list[Counter[Form]]) -> None:
        """Add, as rare allomorphs, what often remains of the words around their shortest stem."""
        remainders: Counter[tuple[int, Form]] = Counter()
        for word, (prefix, stem, suffix) in zip(self._words, self._sequences, strict=True):
            shortest = min(allomorphs[stem], key=len)
            start = word.find(shortest, max(len(forms[prefix]) - 1, 0))
            if shortest and start >= 0:
                remainders.update([(prefix, word[:start]), (suffix, word[start + len(shortest) :])])
        for (affix, form), count in remainders.most_common():
            if count >= max(2, SETTINGS.min_remainder_share * allomorphs[affix].total()):
                allomorphs[affix].setdefault(form, 0)

    def _get_initial_form(self, lexicon: ParadigmLexicon, slot: Slot, label: str) -> Form:
        form = self._given.get_forms(slot).get(label, lexicon.get_forms(slot).get(label))
        if form is None and slot == "stem":
            cuts = Counter(
                cut_stem(word, len(lexicon.prefixes[cell]), len(lexicon.suffixes[cell]))
                for cell, word in self.rows[label]
            )
            form = cuts.most_common(1)[0][0]
        return (form or "").replace(BOUNDARY, "")

    def build_lexicon(self, underlying: Sequence[Form]) -> ParadigmLexicon:
        forms: dict[Slot, dict[str, Form]] = {slot: {} for slot in SLOTS}
        for (slot, label), form in zip(self.keys, underlying, strict=True):
            forms[slot][label] = self._given.get_forms(slot).get(label, form)
        return replace(
            self._given,
            stems=forms["stem"],
            prefixes=forms["prefix"],
            suffixes=forms["suffix"],
            exceptions={},
        )
