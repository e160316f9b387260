"""The winners of one input, however many they are."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from math import isinf

from mdlc.automata.matching import NODES, STATES, WRITTEN
from mdlc.automata.transducer import INPUT, OUTPUT, SOURCE, TARGET, Ints, unpack_forms
from mdlc.evaluate.contest import Contest, Inputs
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.constraint import Constraint, Gen
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import END, Form
from mdlc.model.graph import loop_in
from mdlc.model.table import Table


class Tie(ABC):
    """Distinct forms in sorted order."""

    size: int

    @abstractmethod
    def form(self, rank: int) -> Form: ...

    @abstractmethod
    def rank(self, form: Form) -> int | None:
        """None for a form that is not a winner."""

    def forms(self) -> Iterator[Form]:
        return map(self.form, range(self.size))


class SingleWinner(Tie):
    def __init__(self, winner: Form) -> None:
        self._winner, self.size = winner, 1

    def form(self, rank: int) -> Form:
        return self._winner

    def rank(self, form: Form) -> int | None:
        return 0 if form == self._winner else None


class AcceptorTie(Tie):
    """Held as a deterministic acceptor."""

    def __init__(self, arcs: Sequence[Sequence[int]]) -> None:
        """From (source, symbol, target) rows, sorted by symbol within a source."""
        self._next: dict[int, dict[Form, int]] = {}
        for source, symbol, target in arcs:
            self._next.setdefault(source, {})[chr(symbol)] = target
            self._next.setdefault(target, {})
        self._below: dict[int, int] = {}
        # Ties are small and many, and setting up a `TopologicalSorter` would take most of the time.
        pending = [0]
        while pending:
            targets = self._next[pending[-1]].values()
            if waiting := {target for target in targets if target not in self._below}:
                pending += waiting
            else:
                self._below[pending.pop()] = sum(map(self._below.__getitem__, targets)) or 1
        self.size = self._below[0]

    def form(self, rank: int) -> Form:
        symbols, state = [], 0
        while following := self._next[state]:
            for symbol, state in following.items():
                if rank < self._below[state]:
                    symbols.append(symbol)
                    break
                rank -= self._below[state]
        return "".join(symbols[:-1])

    def rank(self, form: Form) -> int | None:
        rank = state = 0
        for symbol in form + END:
            following = self._next[state]
            if symbol not in following:
                return None
            rank += sum(self._below[after] for other, after in following.items() if other < symbol)
            state = following[symbol]
        return rank


class InfiniteTieError(MdlError):
    """Some insertion can be repeated at no cost."""


def find_optimal_outputs(
    table: Table, gen: Gen, constraints: Sequence[Constraint], underlying: Form
) -> Tie:
    return next(find_all_optimal_outputs(table, gen, constraints, [underlying]))


def find_all_optimal_outputs(
    table: Table, gen: Gen, constraints: Sequence[Constraint], forms: Sequence[Form]
) -> Iterator[Tie]:
    """One run finds the lone winners. An input that ties is run again by itself, when reached."""
    contest, ranking = Contest(table, gen, ()), LoweredRanking(table, gen, constraints)
    first, sites, longest = contest.prepare_inputs(forms)
    edits, sites = ranking.classify_sites(sites)
    evaluator = ranking.build_evaluator(edits, ranking.field_bits(longest))
    matches, _ = contest.evaluate_inputs(evaluator, Inputs(first, sites, longest))
    lone = iter(unpack_forms(matches.lone[: matches.progress[WRITTEN]]))
    for index, alone in enumerate(matches.alone.tolist()):
        if alone:
            yield SingleWinner(next(lone))
            continue
        again, space = contest.evaluate_inputs(
            evaluator, Inputs(first[index : index + 2], sites, longest)
        )
        if isinf(again.ties[0]):
            starts, arcs = space.lattice.paths
            raise _build_infinite_tie_error(
                table, forms[index], arcs[: starts[again.progress[NODES]]]
            )
        starts, arcs = space.subsets.winners
        yield AcceptorTie(arcs[: starts[again.progress[STATES]], [SOURCE, INPUT, TARGET]].tolist())


def _build_infinite_tie_error(table: Table, underlying: Form, lattice: Ints) -> InfiniteTieError:
    earlier: dict[int, dict[int, int]] = {}
    for node, symbol, target in lattice[:, [SOURCE, OUTPUT, TARGET]].tolist():
        earlier.setdefault(node, {}).setdefault(target, symbol)
    loop = loop_in(earlier)
    # The lattice's arcs lead from the end of a winner back to its start.
    arcs = zip(loop, [*loop[1:], *loop[:1]], strict=True)
    free = "".join(chr(earlier[node][target]) for node, target in arcs)[::-1]
    return InfiniteTieError(
        f"infinitely many candidates tie for /{table.spell(underlying)}/: "
        f"`{table.spell(free)}` can be inserted again and again with no violation",
        hint="add `Faith`, or a `Dep` that covers it, anywhere in the ranking; "
        "or leave `insert` out of `gen`",
    )
