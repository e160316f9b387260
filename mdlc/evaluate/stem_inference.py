"""The stems from which a phonology derives the known forms of one lexeme.

A best-first search edits candidate stems one segment at a time and derives them forwards, so it
serves any phonology, rules or ranking, without an inverse.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import inf, log2
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from mdlc.evaluate.tie import Tie
from mdlc.model.form import END, Form, generate_single_edits

CONTEXT_LENGTH = 2
MAX_EXPANSIONS = 24
"""How many stems of one lexeme have all their single edits tried."""
MAX_FUTILE_EXPANSIONS = 6
"""How many in a row may bring the forms no closer, while no stem derives them all."""
MAX_PROBE_FORMS = 4
"""The known forms that steer the search; the result is checked against all."""
MAX_COMPARED_OUTPUTS = 16
MAX_EXTRA_BITS = 10.0
"""A stem that is this much less probable than the best one is dropped."""

type DeriveCell = Callable[[Sequence[Form], str], list[Tie]]
"""From stems and a cell to the outputs of each stem in that cell."""


class KnownForm(NamedTuple):
    cell: str
    word: Form
    bare_stems: Sequence[Form]
    """Guesses at the stem: `word` without about as many segments as the cell's affixes have."""


class StemPrior:
    """A trigram model of a grammar's stems, interpolated after Witten and Bell (1991)."""

    def __init__(self, stems: Iterable[Form], alphabet: Sequence[Form]) -> None:
        self.alphabet = alphabet
        self._counts: dict[Form, Counter[Form]] = defaultdict(Counter)
        self._prices: dict[Form, float] = {}
        for stem in stems:
            for trigram in _list_trigrams(stem):
                for start in range(CONTEXT_LENGTH + 1):
                    self._counts[trigram[start:-1]][trigram[-1]] += 1

    def count_bits(self, stem: Form) -> float:
        return sum(map(self._get_price, _list_trigrams(stem)))

    def _get_price(self, trigram: Form) -> float:
        if trigram not in self._prices:
            probability = 1 / (len(self.alphabet) + 1)
            for start in reversed(range(CONTEXT_LENGTH + 1)):
                if counts := self._counts.get(trigram[start:-1]):
                    weight = counts[trigram[-1]] + len(counts) * probability
                    probability = weight / (counts.total() + len(counts))
            self._prices[trigram] = -log2(probability)
        return self._prices[trigram]


def _list_trigrams(stem: Form) -> list[Form]:
    """Read from the end: stems differ most in their last segments, which need no context then."""
    padded = END * CONTEXT_LENGTH + stem[::-1] + END
    return [padded[index : index + CONTEXT_LENGTH + 1] for index in range(len(stem) + 1)]


def infer_stems(
    known: Sequence[KnownForm], prior: StemPrior, derive_cell: DeriveCell, listed: Form | None
) -> dict[Form, float]:
    """Return the stems that derive most of `known`, with their prior bits. `listed` is one."""
    probes = sorted(known, key=lambda form: len(form.word))
    if len(probes) > MAX_PROBE_FORMS:
        step = (len(probes) - 1) / (MAX_PROBE_FORMS - 1)
        probes = [probes[round(index * step)] for index in range(MAX_PROBE_FORMS)]
    starts = [stem for form in probes for stem in form.bare_stems] if listed is None else [listed]
    seen, expanded = set(starts), set[Form]()
    errors = _measure_errors(sorted(seen), probes, derive_cell, exact_only=False)
    futile_count, max_bits = 0, inf
    while len(expanded) < MAX_EXPANSIONS and futile_count < MAX_FUTILE_EXPANSIONS:
        min_error = min(errors.values())
        pending = {stem: error for stem, error in errors.items() if stem not in expanded}
        lowest = min(pending.values(), default=None)
        if lowest is None or lowest > min_error == 0:
            break
        stem = min((s for s in pending if pending[s] == lowest), key=prior.count_bits)
        expanded.add(stem)
        if not min_error and not _measure_errors([stem], known, derive_cell, False)[stem]:
            # Deletion can make infinitely many stems exact, so skip those that would be dropped.
            max_bits = min(max_bits, prior.count_bits(stem) + MAX_EXTRA_BITS)
        edited = dict.fromkeys(generate_single_edits(stem, prior.alphabet))
        fresh = [s for s in edited if s not in seen]
        seen.update(fresh)
        if max_bits < inf:
            fresh = [s for s in fresh if prior.count_bits(s) <= max_bits]
        # Once a stem is exact, most edits fail on the first form, and all forms are affordable.
        errors |= _measure_errors(fresh, probes if min_error else known, derive_cell, not min_error)
        futile_count = futile_count + 1 if min(errors.values()) == min_error > 0 else 0
    min_error = min(errors.values())
    finalists = sorted(errors, key=errors.__getitem__)
    finalists = [s for s in finalists if not errors[s]] if not min_error else finalists[:200]
    misses = Counter[Form]()
    for cell, word, _ in known:
        for stem, outputs in zip(finalists, derive_cell(finalists, cell), strict=True):
            misses[stem] += outputs.rank(word) is None
    best = min((misses[stem], errors[stem]) for stem in finalists)
    bits = {s: prior.count_bits(s) for s in finalists if (misses[s], errors[s]) == best}
    limit = min(bits.values()) + MAX_EXTRA_BITS
    return {stem: price for stem, price in bits.items() if price <= limit}


def _measure_errors(
    stems: Sequence[Form], known: Sequence[KnownForm], derive_cell: DeriveCell, exact_only: bool
) -> dict[Form, int]:
    """Return each stem's summed edit distance from `known`; with `exact_only`, only the zeros."""
    errors = dict.fromkeys(stems, 0)
    for cell, word, _ in known:
        for stem, outputs in zip(list(errors), derive_cell(list(errors), cell), strict=True):
            if outputs.rank(word) is not None:
                continue
            if exact_only:
                del errors[stem]
            else:
                forms = islice(outputs.forms(), MAX_COMPARED_OUTPUTS)
                errors[stem] += min(Levenshtein.distance(form, word) for form in forms)
    return errors
