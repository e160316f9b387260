"""Everything that a derivation chooses, in one numbering.

Both lexicons are a graph of choice points. Each option of a point emits a morpheme, perhaps the
empty one, and leads to another point. An HMM state is two points, its morphemes and then its
successors; a word list is one point for the URs and one for each set of pointers. Each optional
rule adds a point of its own: leave the site, or rewrite it. Parsers, codes and the search all speak
of derivations as lists of options.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from mdlc.model.alphabet import select_active_tags
from mdlc.model.form import Form
from mdlc.model.lexicon import FINAL, Hmm, Lexicon, Morpheme, Tags, WordList
from mdlc.model.rule import Rules


@dataclass(frozen=True)
class Choices:
    """A word starts at point 0. The options of a point are numbered consecutively."""

    sizes: list[int]
    """For each point, how many options it has."""
    morphemes: list[Form]
    """For each option of the lexicon; the rules' options follow these."""
    targets: list[int]
    """For each option of the lexicon, the next point, or `FINAL`."""
    rule_options: list[int | None]
    """For each rule, the option that leaves a site alone; the next one rewrites it."""
    tags: Sequence[Tags] = ()
    """Parallel to `morphemes`, or empty if no morpheme has a tag."""
    active_tags: Tags = ()
    """Those that the rules refer to; the others are glosses."""

    def get_morpheme(self, option: int) -> Morpheme:
        return Morpheme(self.morphemes[option], self.tags[option] if self.tags else ())

    @cached_property
    def first(self) -> list[int]:
        """For each point its first option, and then the number of options."""
        return list(accumulate(self.sizes, initial=0))

    @cached_property
    def sorted_options(self) -> list[int]:
        """Every option, each point's sorted by morpheme: an order that listing cannot change."""
        first, morphemes = self.first, self.morphemes
        points = (range(first[point], first[point + 1]) for point in range(self.lexical_points))
        listed = [option for point in points for option in sorted(point, key=morphemes.__getitem__)]
        return [*listed, *range(len(morphemes), first[-1])]

    @property
    def lexical_points(self) -> int:
        return len(self.sizes) - sum(option is not None for option in self.rule_options)


def get_entry_point(state: int) -> int:
    """The point that picks an HMM state's morpheme; the next point picks its successor."""
    return FINAL if state == FINAL else 1 + 2 * state


def build_choices(lexicon: Lexicon, rules: Rules = ()) -> Choices:
    points = (
        _list_hmm_points(lexicon) if isinstance(lexicon, Hmm) else _list_word_list_points(lexicon)
    )
    sizes = [len(morphemes) for morphemes, _ in points]
    rule_options: list[int | None] = []
    for rule in rules:
        rule_options.append(sum(sizes) if rule.optional else None)
        sizes += [2] * rule.optional
    tags = _list_option_tags(lexicon) if isinstance(lexicon, Hmm) else []
    return Choices(
        sizes,
        [morpheme for morphemes, _ in points for morpheme in morphemes],
        [target for _, targets in points for target in targets],
        rule_options,
        tags,
        select_active_tags(rules, tags),
    )


def _list_option_tags(hmm: Hmm) -> list[Tags]:
    if not any(state.tags for state in hmm.states):
        return []
    tags: list[Tags] = [()] * len(hmm.initial)
    for state in hmm.states:
        tags += state.tags or [()] * len(state.morphemes)
        tags += [()] * len(state.successors)
    return tags


_Point = tuple[tuple[Form, ...], list[int]]


def _list_hmm_points(hmm: Hmm) -> list[_Point]:
    def build_exit_point(successors: tuple[int, ...]) -> _Point:
        return ("",) * len(successors), [get_entry_point(state) for state in successors]

    points = [build_exit_point(hmm.initial)]
    for index, state in enumerate(hmm.states):
        points.append((state.morphemes, [get_entry_point(index) + 1] * len(state.morphemes)))
        points.append(build_exit_point(state.successors))
    return points


def _list_word_list_points(words: WordList) -> list[_Point]:
    pointer_sets = sorted({entry.suffixes for entry in words.entries} - {()})
    point: dict[tuple[Form, ...], int] = {(): FINAL}
    point |= {suffixes: index for index, suffixes in enumerate(pointer_sets, 1)}
    return [
        (tuple(e.underlying for e in words.entries), [point[e.suffixes] for e in words.entries]),
        *((("", *suffixes), [FINAL] * (1 + len(suffixes))) for suffixes in pointer_sets),
    ]
