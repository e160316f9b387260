"""Other underlying forms for the affixes, from which a descent can reach other rules.

A descent rarely changes an affix on its own, because the rules that it has found suit the affixes
that it began with. These moves change all affixes consistently.
"""

from collections import Counter
from functools import partial
from random import Random

from mdlc.automata.transducer import Longs
from mdlc.model.form import Form, segment_row
from mdlc.search.guided.rules.alignment import (
    Column,
    align_forms,
    compute_results,
    list_minimal_changes,
)
from mdlc.search.guided.rules.evaluation import Evaluator, read_form
from mdlc.search.guided.rules.settings import SETTINGS

type _Shapes = tuple[Form, ...]
"""A form for each alternating affix."""


class AffixPerturber:
    def __init__(self, evaluator: Evaluator, random: Random) -> None:
        self._evaluator = evaluator
        self._table = evaluator.task.table
        self._random = random
        self._affixes = evaluator.alternating_affixes
        self._trial_counts: Counter[_Shapes] = Counter()

    def perturb_affixes(self, forms: Longs) -> Longs:
        """Draw several alternatives to the affixes in `forms`, and take the least tried."""
        evaluator, forms = self._evaluator, forms.copy()
        current = tuple(read_form(forms, affix) for affix in self._affixes)
        moves = (self._reverse_alternation, self._follow_stem, self._change_one_affix)
        drawn = self._random.choices(moves, SETTINGS.affix_move_weights, k=SETTINGS.affix_draws)
        evaluator.add_work(SETTINGS.python_work * len(drawn) * len(current) // 4)
        options = [shapes for move in drawn if (shapes := move(current)) != current]
        chosen = min(options, key=self._trial_counts.__getitem__, default=current)
        self._trial_counts[current] = max(1, self._trial_counts[current])
        self._trial_counts[chosen] += 1
        rows, first = evaluator.candidate_table
        for affix, form in zip(self._affixes, chosen, strict=True):
            if form in (candidates := evaluator.candidates[affix]):
                forms[affix] = rows[first[affix] + candidates.index(form)]
        return forms

    def _draw_candidate(self, current: _Shapes) -> tuple[int, Form]:
        index = self._random.randrange(len(current))
        candidates = self._evaluator.candidates[self._affixes[index]]
        return index, self._random.choice([form for form in candidates if form != current[index]])

    def _change_one_affix(self, current: _Shapes) -> _Shapes:
        index, form = self._draw_candidate(current)
        return (*current[:index], form, *current[index + 1 :])

    def _reverse_alternation(self, current: _Shapes) -> _Shapes:
        """Take one difference between two forms of an affix, and make it in every affix."""
        index, form = self._draw_candidate(current)
        edit = self._random.choice(self._list_differences(current[index], form))

        def count_agreement(source: Form, target: Form) -> int:
            columns = self._list_differences(source, target)
            return sum(1 if self._is_same_edit(edit, column) else -2 for column in columns)

        return tuple(
            max((shape, *self._evaluator.candidates[affix]), key=partial(count_agreement, shape))
            for affix, shape in zip(self._affixes, current, strict=True)
        )

    def _list_differences(self, source: Form, target: Form) -> list[Column]:
        columns = align_forms(self._table, source, target)
        return [column for column in columns if column.source != column.target]

    def _is_same_edit(self, edit: Column, other: Column) -> bool:
        if not all((*edit, *other)):
            return list(map(bool, edit)) == list(map(bool, other))
        change = list_minimal_changes(self._table, *map(segment_row, edit))[0]
        source, target = map(segment_row, other)
        return compute_results(self._table, change)[source] == target

    def _follow_stem(self, current: _Shapes) -> _Shapes:
        """Give each affix its longest allomorph that fits a word of one random stem."""
        task, shapes = self._evaluator.task, dict(zip(self._affixes, current, strict=True))
        for word in self._evaluator.occurrences[self._random.choice(self._evaluator.stems)]:
            surface, sequence = task.words[word], task.sequences[word]
            tests = {len(sequence) - 1: surface.endswith, 0: surface.startswith}
            for index, morpheme in enumerate(sequence):
                is_present = tests.get(index, surface.__contains__)
                fitting = list(filter(is_present, task.morphemes[morpheme].allomorphs))
                if fitting and morpheme in shapes:
                    shapes[morpheme] = max(fitting, key=len)
        return tuple(shapes.values())
