"""Finding the morphemes of a large lexicon whose edge changes before or after a class of segments.

Transitions can predict such shapes as well as a rule does, so no single pair of morphemes is much
evidence. The evidence is that many pairs have one edit, and that hardly any morpheme keeps the
edited segment beside that class.
"""

from collections import defaultdict
from itertools import chain

import numpy as np

from mdlc.automata.transducer import Floats, Longs
from mdlc.encoding.adaptive.spelling import NUCLEUS, divisions, find_segment_kinds
from mdlc.model.form import END, Form
from mdlc.model.table import Table
from mdlc.search.guided.conditioning import ENTRY_BITS, Pair, Site, iterate_parts
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.edits import Edit, label_substitution
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.tuning import TUNING

_MIN_PAIRS = 3
_MAX_COUNT_RATIO = 8
"""A target that is this much more frequent than its source is another morpheme."""
_MIN_CLASS_SHARE = 0.9
"""Of the sites of a target, those that must adjoin the class."""

type _Morpheme = tuple[int, Form]
"""A role, counted from the edited side, and a form with the edited segment last."""
type _Sites = dict[tuple[_Morpheme, str], dict[int, list[Site]]]
"""By morpheme and state, and then by the code point that adjoins the edited edge."""


def list_edge_families(context: SearchContext, base: Hypothesis) -> list[list[Pair]]:
    """Return the pairs of each edit at either edge, sorted by descending gain."""
    context.add_work(12 * context.segment_count + 200 * len(base.words_by_entry))
    kinds, families = find_segment_kinds(context.corpus.words, context.table), list[list[Pair]]()
    for step in (1, -1):
        edges = _Edges(context.table, base, step)
        families += map(edges.select_pairs, edges.group_by_edit(kinds))
    return [pairs for pairs in families if len({pair.target for pair in pairs}) >= _MIN_PAIRS]


class _Edges:
    """The last segments of the entries if `step` is 1, and the first if it is -1.

    Its arrays have a row for each entry, and a column for each class of adjoining segments.
    """

    def __init__(self, table: Table, base: Hypothesis, step: int) -> None:
        sites, classes = _list_sites(base, step), _list_classes(table)
        self._table, self._step, self._sites = table, step, list(sites.values())
        self._morphemes = [morpheme for morpheme, _ in sites]
        self._rows = defaultdict[_Morpheme, list[int]](list)
        counts = np.zeros((len(sites), len(classes)))
        for row, by_symbol in enumerate(self._sites):
            self._rows[self._morphemes[row]].append(row)
            counts[row, list(by_symbol)] = list(map(len, by_symbol.values()))
        self._sizes, in_class = counts.sum(axis=1), counts @ classes
        self._is_target = in_class >= _MIN_CLASS_SHARE * self._sizes[:, None]
        self._counts = {m: float(self._sizes[rows].sum()) for m, rows in self._rows.items()}
        self._is_exception = {m: in_class[rows].any(axis=0) for m, rows in self._rows.items()}
        self._exception_bits = defaultdict[Form, Floats](lambda: np.zeros(classes.shape[1]))
        for (_, form), is_exception in self._is_exception.items():
            self._exception_bits[form[-1]] += TUNING.tag_bits * is_exception

    def group_by_edit(self, kinds: Longs) -> list[dict[int, _Morpheme]]:
        """Return for each kind of edit, by the row of a target, its most frequent source."""
        targets = defaultdict[_Morpheme, list[tuple[int, Form]]](list)
        for row, (role, form) in enumerate(self._morphemes):
            targets[role, form].append((row, ""))
            targets[role, form[:-1]].append((row, form[-1]))
        groups = defaultdict[str, dict[int, _Morpheme]](dict)
        for role, form in sorted(self._counts, key=self._counts.__getitem__):
            deletion = "delete" if kinds[ord(form[-1])] == NUCLEUS else f"delete {form[-1]}"
            for row, result in targets.get((role, form[:-1]), ()):
                if result != form[-1]:
                    edit = Edit(form[-1], result)
                    for label in label_substitution(self._table, edit) if result else [deletion]:
                        groups[label][row] = role, form
        return [groups[label] for label in sorted(groups) if len(groups[label]) >= _MIN_PAIRS]

    def select_pairs(self, sources: dict[int, _Morpheme]) -> list[Pair]:
        """Return the pairs that gain in the best class, and charge them for its exceptions."""
        rows = list(sources)
        sizes = np.minimum(self._sizes[rows], [self._counts[m] for m in sources.values()])
        sizes[self._sizes[rows] > _MAX_COUNT_RATIO * (sizes + 2)] = 0
        fits = self._is_target[rows] & ~np.array([self._is_exception[m] for m in sources.values()])
        gains = fits * (ENTRY_BITS * sizes / (sizes + 1))[:, None]
        # A rule can leave out a segment that has more exceptions than pairs.
        segments, ranks = np.unique([form[-1] for _, form in sources.values()], return_inverse=True)
        sums = np.zeros((len(segments), gains.shape[1]))
        np.add.at(sums, ranks, gains)
        net_bits = np.maximum(sums - [self._exception_bits[each] for each in segments], 0)
        best = net_bits.sum(axis=0).argmax()
        gains = gains[:, best] * (net_bits[:, best] / np.maximum(sums[:, best], 1))[ranks]
        pairs = (
            self._build_pair(source, row, gain_bits)
            for (row, source), gain_bits in zip(sources.items(), gains.tolist(), strict=True)
            if gain_bits
        )
        return sorted(pairs, key=lambda pair: -pair.gain_bits)

    def _build_pair(self, source: _Morpheme, row: int, gain_bits: float) -> Pair:
        forms = source[1][:: self._step], self._morphemes[row][1][:: self._step]
        sites, source_sites = (
            [site for each in rows for site in chain(*self._sites[each].values())]
            for rows in ([row], self._rows[source])
        )
        return Pair(*forms, sites, source_sites, gain_bits)


def _list_classes(table: Table) -> Floats:
    """Return a column for each feature value, with and without the word's edge, and one for it."""
    members = divisions(table) == NUCLEUS
    is_edge = np.arange(members.shape[1]) == ord(END)
    return np.unique(np.vstack([members, members | is_edge, is_edge]), axis=0).T.astype(float)


def _list_sites(base: Hypothesis, step: int) -> _Sites:
    """Return the sites at which no rule changes the edge."""
    sites: _Sites = defaultdict(lambda: defaultdict(list))
    stem_states = set(base.stem_states)
    for word, (parts, pieces) in enumerate(iterate_parts(base)):
        adjacent, role = END, 0
        for index in range(len(parts))[::-step]:
            (name, form), piece = parts[index], pieces[index][::step]
            role = 1 if name in stem_states else 2 * bool(role)
            if form and piece[-1:] == form[::step][-1]:
                site = Site(word, index, index + 1, name, pieces[index], "", role == 1)
                sites[(role, form[::step]), name][ord(adjacent)].append(site)
            adjacent = piece[:1] or adjacent
    return sites
