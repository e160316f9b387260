"""A corpus as sequences of morphemes, with a guess at which of them are allomorphs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise, repeat
from math import prod
from typing import NamedTuple

from mdlc.model.form import BOUNDARY, Form
from mdlc.model.graph import loop_in
from mdlc.model.lexicon import Hmm
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.candidates import END, START, CandidateLexicon, clean_form
from mdlc.search.guided.lexicon.slots import Entry, Path
from mdlc.search.guided.tuning import TUNING, is_dense_corpus

STEM = -1
type Frame = tuple[int, ...]
"""A sequence of groups, with `STEM` in the position of the stem."""


class Unit(NamedTuple):
    """A morpheme of a slot, however many states or composite entries list it."""

    slot: int
    form: Form


@dataclass(frozen=True)
class Grouping:
    units: list[Unit]
    sequences: list[tuple[int, ...]]
    """For each word, its indices into `units`."""
    paths: list[Path]
    surface_paths: list[Path]
    """As in `Hypothesis`, but for the words that `fill_gaps` has reanalysed."""
    stem_slot: int
    leaders: list[int]
    """For each unit, the unit that represents its group."""
    has_variants: bool = False
    """Whether two words with the same sequence of groups are meant as free variants."""
    filled_gap_count: int = 0

    @property
    def is_dense(self) -> bool:
        stem_count = sum(unit.slot == self.stem_slot for unit in self.units)
        return is_dense_corpus(len(self.sequences), stem_count)

    def get_groups(self, word: int) -> tuple[int, ...]:
        return tuple([self.leaders[unit] for unit in self.sequences[word]])

    def get_frame(self, word: int) -> Frame | None:
        """Return None unless `word` has exactly one stem, and no composite entry."""
        groups = self.get_groups(word)
        frame = tuple([STEM if self.units[g].slot == self.stem_slot else g for g in groups])
        return frame if frame.count(STEM) == 1 and len(frame) == len(self.paths[word]) else None

    def fill_frame(self, frame: Frame, stem: int, template: Path) -> tuple[Path, tuple[int, ...]]:
        """Return the path, over the states of `template`, and the sequence of `stem` in `frame`."""
        sequence = tuple([stem if unit == STEM else unit for unit in frame])
        pairs = zip(template, sequence, strict=True)
        return tuple([(state, self.units[unit].form) for (state, _), unit in pairs]), sequence

    def list_pieces(self, word: int) -> list[Form]:
        """Return the surface shape of each unit in the sequence of `word`."""
        return [piece for _, form in self.surface_paths[word] for piece in form.split(BOUNDARY)]

    def count_joined_units(self) -> int:
        """Return the units that a group's leader would replace; an affix counts twice."""
        followers = (self.units[unit] for unit, leader in enumerate(self.leaders) if leader != unit)
        return self.filled_gap_count + sum(1 + (f.slot != self.stem_slot) for f in followers)

    def measure_density(self) -> float:
        """Return the attested share of the pairs of a stem and a sequence of affixes."""
        pairs = set()
        for groups in map(self.get_groups, range(len(self.sequences))):
            stems = tuple([group for group in groups if self.units[group].slot == self.stem_slot])
            pairs.add((stems, tuple([group for group in groups if group not in stems])))
        return len(pairs) / prod(len(set(column)) for column in zip(*pairs, strict=True))

    def replace_forms(self, forms: Mapping[int, Form]) -> list[Path]:
        """Return `paths` with the form that `forms` has for each unit, if it has one."""
        replaced = []
        for path, sequence in zip(self.paths, self.sequences, strict=True):
            parts = (forms.get(unit, self.units[unit].form) for unit in sequence)
            replaced.append(
                tuple(
                    (state, clean_form(BOUNDARY.join([next(parts) for _ in form.split(BOUNDARY)])))
                    for state, form in path
                )
            )
        return replaced


def list_units(base: Hypothesis) -> Grouping:
    """Return the grouping in which every unit of `base` is alone."""
    slot_of = {name: slot for slot, names in enumerate(base.slots) for name in names}
    stem_slot = slot_of[base.stem_states[0]]
    by_frequency = sorted(base.words_by_entry, key=lambda entry: len(base.words_by_entry[entry]))
    affix_slots = {form: slot_of[name] for name, form in by_frequency if slot_of[name] != stem_slot}
    indices: dict[Unit, int] = {}

    def split_entry(entry: Entry) -> Iterator[int]:
        slot, parts = slot_of[entry[0]], entry[1].split(BOUNDARY)
        for part in parts:
            is_head = len(parts) == 1 or (slot == stem_slot and part == max(parts, key=len))
            unit = Unit(slot if is_head else affix_slots.get(part, slot), part)
            yield indices.setdefault(unit, len(indices))

    paths, surface_paths = base.paths, base.surface_paths
    if len(base.hmm.states) <= TUNING.max_plain_states:
        paths, surface_paths = (_restore_empties(base.hmm, each) for each in (paths, surface_paths))
    parts = {entry: list(split_entry(entry)) for entry in dict.fromkeys(chain(*paths))}
    sequences = [tuple([unit for entry in path for unit in parts[entry]]) for path in paths]
    return Grouping(
        list(indices),
        sequences,
        paths,
        surface_paths,
        stem_slot,
        list(range(len(indices))),
    )


def _restore_empties(hmm: Hmm, paths: list[Path]) -> list[Path]:
    """Give each path an empty morpheme for a state that it skips, which an affix may pair with."""
    successors = CandidateLexicon.from_hmm(hmm, repeat(0.0)).successors

    @cache
    def find_skipped(before: str, after: str) -> Path:
        for state in successors[before]:
            if after in successors.get(state, ()):
                return (*find_skipped(before, state), (state, ""), *find_skipped(state, after))
        return ()

    def restore_path(path: Path) -> Iterator[Entry]:
        for (before, _), entry in pairwise([(START, ""), *path, (END, "")]):
            yield from find_skipped(before, entry[0])
            yield entry

    return paths if loop_in(successors) else [tuple(restore_path(path))[:-1] for path in paths]
