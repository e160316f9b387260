"""Rounds of rule searches over a table, from new segmentations and from the best so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from random import Random
from typing import NamedTuple, Self

from mdlc.evaluate.paradigms import build_paradigm_grammar, complete_affixes, get_paradigms
from mdlc.evaluate.score import score
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.inflection import ParadigmLexicon, read_paradigm_lexicon
from mdlc.model.rule import Rules
from mdlc.search.guided.paradigms.segmentation import Segmenter
from mdlc.search.guided.paradigms.settings import SETTINGS
from mdlc.search.guided.paradigms.tasks import Rows, TaskBuilder, list_rows, read_given_lexicon
from mdlc.search.guided.rules.search import search_rules
from mdlc.search.problem import Island, Problem, Scored

_WORK_PER_STEP = 1000


class _Progress(NamedTuple):
    work: int = 0
    gain_work: int = 0
    """The work up to the end of the last round that found a shorter grammar."""
    best_total: float | None = None
    stalled_rounds: int = 0
    restart_count: int = 0
    """The restarts that have reached `best_total` independently."""

    def add_round(self, islands: Sequence[Island]) -> Self:
        work = self.work + _WORK_PER_STEP * sum(island.steps for island in islands)
        totals = [island.best.score.total if island.best else inf for island in islands]
        progress = self._replace(work=work, stalled_rounds=self.stalled_rounds + 1)
        best_total = inf if self.best_total is None else self.best_total
        if min(totals) < best_total - SETTINGS.min_gain_bits:
            best_total = min(totals)
            progress = type(self)(work, gain_work=work, best_total=best_total)
        restart_count = sum(
            island.notes["is_restart"] and total < best_total + SETTINGS.min_gain_bits
            for island, total in zip(islands, totals, strict=True)
        )
        return progress._replace(restart_count=progress.restart_count + restart_count)

    @property
    def is_finished(self) -> bool:
        """Stop early if restarts agree; else when the work since the last gain is large."""
        stalled_work = self.work - self.gain_work
        if self.work >= SETTINGS.max_work:
            return True
        if self.restart_count >= SETTINGS.agreeing_restarts:
            return self.stalled_rounds >= SETTINGS.agreed_stalled_rounds
        stall_limit = max(self.gain_work, SETTINGS.min_stalled_work)
        return stalled_work >= stall_limit


class ParadigmStrategy:
    """An island runs one rule search: a restart if it has no grammar, else a revision of it.

    Its notes hold its `number`, whether it `is_restart`, and the `_Progress` of earlier rounds.
    """

    def start(self, problem: Problem) -> list[Island]:
        return _number_islands([Island(())] * SETTINGS.island_count, 0, _Progress())

    def advance(self, problem: Problem, island: Island, steps: int | None, until: float) -> Island:
        work = min(SETTINGS.island_work, inf if steps is None else steps * _WORK_PER_STEP)
        search = _TableSearch(problem, island.notes["number"], until)
        grammar = search.find_grammar(island.grammars[0] if island.grammars else None, int(work))
        found = Scored(grammar, score(grammar, problem.corpus))
        best = min(filter(None, (found, island.best)), key=lambda scored: scored.score.total)
        step_count = min(1 + search.work // _WORK_PER_STEP, steps or inf)
        return replace(
            island,
            grammars=(best.grammar,),
            best=best,
            steps=island.steps + int(step_count),
            done=True,
        )

    def regroup(self, problem: Problem, islands: Sequence[Island]) -> list[Island]:
        ranked = sorted((i.best for i in islands if i.best), key=lambda scored: scored.score.total)
        progress = _Progress(**islands[0].notes["progress"]).add_round(islands)
        if not ranked or progress.is_finished:
            return []
        best = ranked[0]
        others = [s for s in ranked if s.score.total > best.score.total + SETTINGS.min_gain_bits]
        regrouped = [
            Island((best.grammar,), best=best),
            *(Island((s.grammar,)) for s in others[:1]),
        ]
        if not progress.restart_count:
            regrouped.append(Island((best.grammar,)))
        regrouped += [Island(())] * (SETTINGS.island_count - len(regrouped))
        return _number_islands(regrouped, islands[-1].notes["number"] + 1, progress)


def _number_islands(islands: list[Island], first: int, progress: _Progress) -> list[Island]:
    notes = {"progress": progress._asdict()}
    return [
        replace(island, notes=notes | {"number": number, "is_restart": not island.grammars})
        for number, island in enumerate(islands, first)
    ]


class _TableSearch:
    def __init__(self, problem: Problem, number: int, deadline: float) -> None:
        self._problem = problem
        self._number = number
        self._deadline = deadline
        self._random = Random(f"{problem.start.search.seed} {number}")
        self._given = read_given_lexicon(problem)
        self._rows = list_rows(problem)
        self.work = 0

    def find_grammar(self, previous: Grammar | None, work: int) -> Grammar:
        """Search a sample of the rows, and fit the other rows to the rules that it gives."""
        problem, random = self._problem, self._random
        lexicon, rules = self._choose_start(previous)
        builder = TaskBuilder(problem, self._given, self._sample_rows(lexicon))
        task = builder.build_task(lexicon, rules)
        solution = search_rules(task, random.getrandbits(32), work, self._deadline)
        self.work += solution.work
        lexicon = builder.build_lexicon(solution.underlying)
        if builder.rows is not self._rows:
            builder = TaskBuilder(problem, self._given, self._rows)
            task = replace(builder.build_task(lexicon, solution.rules), has_fixed_rules=True)
            fitted = search_rules(task, 0, work, self._deadline)
            self.work += fitted.work + SETTINGS.work_per_form * len(task.words)
            lexicon = builder.build_lexicon(fitted.underlying)
        return build_paradigm_grammar(problem.start, problem.corpus, lexicon, solution.rules)

    def _choose_start(self, previous: Grammar | None) -> tuple[ParadigmLexicon, Rules]:
        """Restarts take the kinds of segmentation in turn. Any start may then be shifted."""
        paradigms, rank = get_paradigms(self._problem.corpus), self._draw_shift_rank(previous)
        if previous is not None:
            lexicon = read_paradigm_lexicon(previous.lexicon, paradigms.lexemes, paradigms.cells)
            lexicon = complete_affixes(lexicon, paradigms.cells)
            if rank is None:
                return lexicon, previous.rules
        builder = TaskBuilder(self._problem, self._given, self._sample_covering_rows())
        prices = SETTINGS.mismatch_prices
        kind = self._number % (len(prices) + 1)
        segmenter = Segmenter(builder, self._given, prices[kind % len(prices)])
        if previous is None:
            is_invariant = kind == len(prices)
            lexicon = (
                segmenter.find_invariant_lexicon() if is_invariant else segmenter.find_lexicon()
            )
        if rank is not None:
            lexicon = segmenter.shift_boundary(lexicon, rank)
        self.work += segmenter.work
        return lexicon, (previous or self._problem.start).rules

    def _draw_shift_rank(self, previous: Grammar | None) -> int | None:
        """The first restarts try each kind of segmentation as it is, and then the best shift."""
        kind_count = len(SETTINGS.mismatch_prices) + 1
        if self._number <= kind_count:
            return 0 if self._number == kind_count else None
        share = SETTINGS.shift_share if previous else SETTINGS.restart_shift_share
        rank = int(self._random.expovariate(1 / SETTINGS.mean_shift_rank))
        return rank if self._random.random() < share else None

    def _sample_covering_rows(self) -> Rows:
        """Return random rows, among them some for each cell."""
        rows, counts = self._rows, Counter[str]()
        sample: dict[str, list[tuple[str, Form]]] = {}
        for lexeme in self._random.sample(list(rows), len(rows)):
            cells = [cell for cell, _ in rows[lexeme]]
            is_needed = any(counts[cell] < SETTINGS.segmentation_rows // 4 for cell in cells)
            if is_needed or len(sample) < SETTINGS.segmentation_rows:
                sample[lexeme] = rows[lexeme]
                counts.update(cells)
        return sample

    def _sample_rows(self, lexicon: ParadigmLexicon) -> Rows:
        """Return all rows if they are few; else random ones, half with exceptions if possible."""
        rows, random = self._rows, self._random
        if sum(map(len, rows.values())) <= SETTINGS.sample_forms:
            return rows
        wrong = list(dict.fromkeys(lexeme for lexeme, _ in lexicon.exceptions))
        lexemes = random.sample(wrong, min(len(wrong), SETTINGS.sample_rows // 2))
        lexemes += random.sample(list(rows), min(len(rows), SETTINGS.sample_rows - len(lexemes)))
        size = SETTINGS.sample_forms // len(lexemes)
        sample = {}
        for lexeme in lexemes:
            row = random.sample(rows[lexeme], len(rows[lexeme]))
            exceptions = [entry for entry in row if (lexeme, entry[0]) in lexicon.exceptions]
            sample[lexeme] = list(dict.fromkeys(exceptions[: size // 3] + row))[:size]
        return sample
