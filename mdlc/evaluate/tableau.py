"""The tableau that a phonologist would draw for one underlying form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from mdlc.evaluate.optimal import build_aligner, compute_tie, get_ranking
from mdlc.evaluate.tie import Tie, find_optimal_outputs
from mdlc.evaluate.tied_edits import TiedEdit, find_tied_edits
from mdlc.model.constraint import Constraint, Faith
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar

MAX_SHOWN_WINNERS = 32


@dataclass(frozen=True)
class Candidate:
    surface: Form
    violations: tuple[int, ...]
    """For each constraint, under the best way to reach the surface form from the underlying one."""
    fatal: int | None
    """The constraint that puts it out, or None for a winner."""
    fatal_mark: int
    """How many marks of that cell stand before the `!`; 0 for a winner."""
    shaded_from: int
    """The first constraint that no longer matters to it."""

    @property
    def winner(self) -> bool:
        return self.fatal is None

    @property
    def cells(self) -> tuple[str, ...]:
        """The marks in each column, such as `**!*`."""
        return tuple(
            "*" * self.fatal_mark + "!" + "*" * (count - self.fatal_mark)
            if column == self.fatal
            else "*" * count
            for column, count in enumerate(self.violations)
        )


@dataclass(frozen=True)
class Tableau:
    underlying: Form
    constraints: tuple[Constraint, ...]
    candidates: tuple[Candidate, ...]
    """The winners, then the losers, those that last longest first."""
    tie: int
    """How many winners there are. Of a very large tie only some are candidates."""
    tied_edits: tuple[TiedEdit, ...] = ()


def build_tableau(grammar: Grammar, underlying: Form, candidates: Sequence[Form] = ()) -> Tableau:
    ranking, tie = get_ranking(grammar), compute_tie(grammar, underlying)
    aligner = build_aligner(grammar.table, ranking.gen, ranking.constraints)

    def count_violations(surface: Form) -> tuple[int, ...]:
        if found := aligner.align(underlying, surface):
            return found.violations
        spell = grammar.table.spell
        raise MdlError(
            f"`gen` cannot make the candidate [{spell(surface)}] from /{spell(underlying)}/",
            hint="allow more edits, as in `gen { insert, delete, substitute }`",
        )

    requested = [form.replace(BOUNDARY, "") for form in candidates]
    best = count_violations(tie.form(0))
    forms = [
        *islice(tie.forms(), MAX_SHOWN_WINNERS),
        *_list_losers(grammar, underlying, tie, best),
        *requested,
    ]
    marks = {form: count_violations(form) for form in dict.fromkeys(forms)}
    fatal = {
        form: next(rank for rank, count in enumerate(counts) if count != best[rank])
        for form, counts in marks.items()
        if counts != best
    }
    settled = max(fatal.values(), default=-1) + 1 if tie.size == 1 and fatal else len(best)

    def build_row(form: Form) -> Candidate:
        if form not in fatal:
            return Candidate(form, best, None, 0, settled)
        rank = fatal[form]
        return Candidate(form, marks[form], rank, best[rank] + 1, rank + 1)

    rows = tuple(map(build_row, sorted(marks, key=lambda form: (marks[form], form))))
    tied_edits = tuple(find_tied_edits(grammar.table, ranking, underlying, tie))
    return Tableau(underlying, ranking.constraints, rows, tie.size, tied_edits)


def _list_losers(
    grammar: Grammar, underlying: Form, tie: Tie, best: Sequence[int]
) -> Iterator[Form]:
    """The faithful candidate, and the ones that show each constraint at work.

    Those would win without the constraint, or with it on top if the winners violate it.
    """
    yield underlying.replace(BOUNDARY, "")
    ranking = get_ranking(grammar)
    for rank, constraint in enumerate(ranking.constraints):
        others = (*ranking.constraints[:rank], *ranking.constraints[rank + 1 :], Faith())
        for constraints in [others, (constraint, *others)][: 1 + (best[rank] > 0)]:
            rivals = find_optimal_outputs(
                grammar.table, ranking.gen, constraints, underlying
            ).forms()
            yield from islice((f for f in islice(rivals, 1000) if tie.rank(f) is None), 1)
