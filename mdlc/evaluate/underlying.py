"""The underlying forms that a lexicon makes: in order of cost, at random, or near a given form."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count
from math import inf
from random import Random

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from mdlc.lowering.lexicon import encode_options
from mdlc.model.alphabet import drop_first_boundary
from mdlc.model.choices import Choices
from mdlc.model.form import Form
from mdlc.model.lexicon import FINAL
from mdlc.model.table import Table

DIGITS = 9
"""Sums of logarithms that agree this far are one cost."""

MAX_COMPARISONS = 3_000_000
"""Of a morpheme with a stretch of a word, in one search for near forms."""


class Paths:
    """A lexicon's choices, less the options from which no word can be finished.

    The forms hold the brackets of `choices.active_tags` (see `mdlc.model.alphabet`).
    """

    def __init__(self, table: Table, choices: Choices, prices: Sequence[float]) -> None:
        self._choices, self._prices = choices, prices
        self._pieces = encode_options(table, choices)
        points = range(choices.lexical_points)
        listed = [range(choices.first[point], choices.first[point + 1]) for point in points]
        self._rest = rest = self._compute_remaining_bits(listed)
        self._options = [
            sorted(
                (o for o in options if choices.targets[o] in rest), key=self._compute_cost_through
            )
            for options in listed
        ]

    def iterate_by_cost(self) -> Iterator[tuple[float, Form]]:
        """Each distinct form once, by A*. An option is queued only once a cheaper one is taken."""
        queue: list[tuple[float, int, int, int, float, Form]] = []
        latest_first = count(0, -1)
        rounded = cache(lambda bits: round(bits, DIGITS))
        through = [list(map(self._compute_cost_through, options)) for options in self._options]

        def push_candidate(point: int, rank: int, spent: float, form: Form) -> None:
            if rank < len(through[point]):
                bound = rounded(spent + through[point][rank])
                heappush(queue, (bound, next(latest_first), point, rank, spent, form))

        push_candidate(0, 0, 0, "")
        seen = set()
        while queue:
            bound, _, point, rank, spent, form = heappop(queue)
            push_candidate(point, rank + 1, spent, form)
            option = self._options[point][rank]
            reached = target, longer = self._take_option(option, form)
            if reached not in seen:
                seen.add(reached)
                if target == FINAL:
                    yield bound, longer
                else:
                    push_candidate(target, 0, spent + self._prices[option], longer)

    def draw_form(self, random: Random, longest: int) -> tuple[float, Form] | None:
        """Every option of a point is as likely. None if it takes more than `longest` of them."""
        point, form, spent = 0, "", 0.0
        for _ in range(longest if self._options[0] else 0):
            option = random.choice(self._options[point])
            point, form = self._take_option(option, form)
            spent += self._prices[option]
            if point == FINAL:
                return spent, form
        return None

    def iterate_by_distance(self, word: Form, width: int) -> Iterator[Form]:
        """Up to `width` forms, by edit distance from `word`: a k-shortest-paths search."""
        listed = [[self._choices.morphemes[o] for o in options] for options in self._options]
        longest = [max(map(len, morphemes), default=0) for morphemes in listed]
        comparisons = 0

        @cache
        def list_steps(point: int, start: int) -> list[tuple[int, int, int]]:
            """Edits, where the morpheme ends, and its option; the fewest edits first."""
            nonlocal comparisons
            stops = range(start, min(len(word), start + 2 * longest[point]) + 1)
            comparisons += len(stops) * len(listed[point])
            return sorted(
                (
                    int(edits) + (len(word) - stop) * (self._choices.targets[option] == FINAL),
                    stop,
                    option,
                )
                for stop in stops
                for _, edits, rank in extract(
                    word[start:stop], listed[point], scorer=Levenshtein.distance, limit=width
                )
                for option in [self._options[point][rank]]
            )

        queue = [(0, 0, 0, 0, 0, "")] if list_steps(0, 0) else []
        seen, visits = set(), Counter[tuple[int, int]]()
        while queue and visits[FINAL, 0] < width and comparisons < MAX_COMPARISONS:
            edits, _, point, start, rank, form = heappop(queue)
            own, stop, option = list_steps(point, start)[rank]
            if rank + 1 < len(list_steps(point, start)):
                next_cost = edits - own + list_steps(point, start)[rank + 1][0]
                heappush(queue, (next_cost, -start, point, start, rank + 1, form))
            target, longer = self._take_option(option, form)
            node = target, 0 if target == FINAL else stop
            if (node, longer) not in seen and visits[node] < width:
                seen.add((node, longer))
                visits[node] += 1
                if target == FINAL:
                    yield longer
                else:
                    heappush(queue, (edits + list_steps(*node)[0][0], -stop, *node, 0, longer))

    def _take_option(self, option: int, form: Form) -> tuple[int, Form]:
        target, longer = self._choices.targets[option], form + self._pieces[option]
        return target, drop_first_boundary(longer) if target == FINAL else longer

    def _compute_cost_through(self, option: int) -> float:
        return self._prices[option] + self._rest[self._choices.targets[option]]

    def _compute_remaining_bits(self, listed: list[range]) -> dict[int, float]:
        """Dijkstra's algorithm, backwards from the end."""
        sources: dict[int, dict[int, float]] = defaultdict(dict)
        for point, options in enumerate(listed):
            for option in options:
                into = sources[self._choices.targets[option]]
                into[point] = min(into.get(point, inf), self._prices[option])
        rest: dict[int, float] = {}
        queue = [(0.0, FINAL)]
        while queue:
            bits, point = heappop(queue)
            if point not in rest:
                rest[point] = bits
                for source, price in sources[point].items():
                    heappush(queue, (bits + price, source))
        return rest
