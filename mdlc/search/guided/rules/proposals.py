"""Changes that the data suggest: the edits that would repair derived forms, generalised."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import permutations, product
from random import Random
from typing import NamedTuple

from mdlc.features.prosody import is_prosodic_feature
from mdlc.model.bundle import VARIABLES, Bundle, Spec
from mdlc.model.form import Form, segment_row
from mdlc.model.natural_classes import (
    get_major_values,
    get_segment_bundle,
    match_constants,
    sort_values,
)
from mdlc.model.rule import Direction, Position, Rule
from mdlc.model.table import Table
from mdlc.model.variables import bind_change, iterate_bindings
from mdlc.search.guided.edits import describe_edit
from mdlc.search.guided.rules.alignment import (
    Column,
    align_forms,
    compute_results,
    list_minimal_changes,
)
from mdlc.search.guided.rules.candidates import find_unmarked_segments
from mdlc.search.guided.rules.evaluation import Evaluator, Hypothesis, read_form
from mdlc.search.guided.rules.settings import SETTINGS
from mdlc.search.guided.rules.task import RuleTask
from mdlc.search.guided.rules.templates import (
    DIRECTIONS,
    FOCUS,
    LEFT,
    RIGHT,
    SLOTS,
    Slot,
    Template,
    Tier,
    build_assimilation,
)

_NO_ROW = -1
_MIN_VARIANT_SHARE = 0.2
_ITERATIVE_SHARE = 0.8
_MAX_TRIGGER_SHARE = 0.25
"""Of the table; nearly every word has a member of a larger class."""
_MIN_TRIGGERED_SHARE = 0.75
_MIN_TRIGGERED_WORDS = 4
"""Fewer words share some distant segment by chance."""
_FIRST, _SECOND = Position(1), Position(2)
_FOCUS_SLOT = Slot(FOCUS, Tier.SEGMENTS, 0)

type _Weighted = Iterator[tuple[float, Template]]


class Edit(NamedTuple):
    """Column `position` of an alignment between a derived form and its word."""

    columns: tuple[Column, ...]
    position: int
    source: int
    target: int
    """A row of the table, or `_NO_ROW`."""
    neighbors: dict[Slot, int]
    """The rows of the nearest segment and the nearest vowel on each side, in the word."""


def sample_edits(
    evaluator: Evaluator, hypothesis: Hypothesis, level: int, random: Random
) -> list[Edit]:
    """Align wrong words with their forms at `level`, from the current or another candidate.

    If no word is wrong, align those whose stem would be cheaper without its stress and tone.
    """
    table, forms = evaluator.task.table, hypothesis.forms.copy()
    stems = hypothesis.errors.nonzero()[0].tolist()
    if not stems:
        for stem, form in list_marked_stems(evaluator, hypothesis).items():
            evaluator.add_candidate(stem, form)
            forms[stem] = evaluator.pack_forms([form])
            stems.append(stem)
    rows, first = evaluator.candidate_table
    edits: list[Edit] = []
    for _ in range(SETTINGS.edit_sample_size if stems else 0):
        words = evaluator.occurrences[random.choice(stems)]
        words = random.sample(words, min(len(words), 4))
        varied = [m for m in evaluator.task.sequences[words[0]] if random.random() < 0.4]
        saved_forms = forms[varied]
        for morpheme in varied:
            forms[morpheme] = rows[random.randrange(first[morpheme], first[morpheme + 1])]
        for word in words:
            surface = evaluator.task.words[word]
            if (derived := evaluator.derive_word(hypothesis.cascade, forms, word)) != surface:
                if level < len(hypothesis.cascade):
                    derived = evaluator.derive_word(hypothesis.cascade[:level], forms, word)
                found = list_edits(table, derived, surface)
                edits += random.sample(found, min(len(found), 2))
                evaluator.add_work(SETTINGS.python_work)
                break
        forms[varied] = saved_forms
    return edits


def list_marked_stems(evaluator: Evaluator, hypothesis: Hypothesis) -> dict[int, Form]:
    """Return, for each free stem that has stress or tone, its form without them."""
    task = evaluator.task
    if not (unmarked := find_unmarked_segments(task.table)):
        return {}
    stems = (m for m, stem in enumerate(task.morphemes) if stem.is_stem and not stem.is_fixed)
    forms = ((stem, read_form(hypothesis.forms, stem)) for stem in stems)
    return {stem: bare for stem, form in forms if (bare := form.translate(unmarked)) != form}


def list_edits(table: Table, derived: Form, surface: Form) -> list[Edit]:
    columns = align_forms(table, derived, surface)
    vowels = table.having[get_major_values(table)[0]]
    edits = []
    for index, column in enumerate(columns):
        if column.source == column.target:
            continue
        neighbors = {}
        for side, others in ((LEFT, columns[:index][::-1]), (RIGHT, columns[index + 1 :])):
            rows = [segment_row(other.target or other.source) for other in others]
            for tier, mask in ((Tier.SEGMENTS, table.everything), (Tier.VOWELS, vowels)):
                if (row := next((row for row in rows if mask >> row & 1), None)) is not None:
                    neighbors[Slot(side, tier, 0)] = row
        source, target = (segment_row(segment) if segment else _NO_ROW for segment in column)
        edits.append(Edit(columns, index, source, target, neighbors))
    return edits


def could_make_edit(table: Table, rule: Rule, source: int, target: int) -> bool:
    """Whether `rule` turns row `source` into `target`, in some context and under some binding."""
    if rule.has_sequence:
        growth = len(rule.change_items) - len(rule.focus_items)
        return (growth > 0, growth < 0) == (source == _NO_ROW, target == _NO_ROW)
    if not isinstance(rule.focus, Bundle):
        return source == _NO_ROW
    if source == _NO_ROW or not match_constants(table, rule.focus) >> source & 1:
        return False
    if not isinstance(rule.change, Bundle):
        return target == _NO_ROW
    changes = (bind_change(table, rule.change, b) for b in iterate_bindings(table, [rule.change]))
    return any(compute_results(table, change)[source] == target for change in changes)


def find_variant_edits(task: RuleTask) -> set[tuple[int, int]]:
    """Return the sources and targets of the edits between words with the same morphemes."""
    variants: dict[tuple[int, ...], list[Form]] = {}
    for sequence, word in zip(task.sequences, task.words, strict=True):
        variants.setdefault(sequence, []).append(word)
    pairs = [pair for words in variants.values() for pair in permutations(words[:4], 2)]
    edits = [edit for pair in pairs for edit in list_edits(task.table, *pair)]
    labels = {(e.source, e.target): describe_edit(task.table, e.columns[e.position]) for e in edits}
    counts = Counter(labels[edit.source, edit.target] for edit in edits)
    # Words that share their morphemes by a wrong guess must not license an optional rule.
    min_count = max(2, _MIN_VARIANT_SHARE * max(counts.values(), default=0))
    return {rows for rows, label in labels.items() if counts[label] >= min_count}


def sample_template(
    table: Table, edit: Edit, edits: Sequence[Edit], sequence_share: float, random: Random
) -> Template:
    """Generalise `edit`, preferring changes that also make the other `edits`."""
    is_sequence = random.random() < sequence_share
    if is_sequence and (sequences := list(_propose_sequences(table, edit, edits))):
        proposals = sequences
    elif edit.source == _NO_ROW:
        proposals = list(_propose_insertions(table, edit))
    elif edit.target == _NO_ROW:
        proposals = list(_propose_deletions(table, edit, edits))
    else:
        vowels = table.having[get_major_values(table)[0]]
        substitutions = [
            other
            for other in edits
            if _NO_ROW not in (other.source, other.target)
            and vowels >> other.source & 1 == vowels >> edit.source & 1
        ]
        proposals = list(_propose_substitutions(table, edit, substitutions, random))
        proposals += _propose_distant_triggers(table, edit, substitutions, random)
    weights, templates = zip(*proposals, strict=True)
    template: Template = random.choices(templates, weights)[0]
    return template


def _propose_insertions(table: Table, edit: Edit) -> _Weighted:
    yield 1, Template(0, (get_segment_bundle(table, edit.target),))
    for slot, row in edit.neighbors.items():
        difference = table.difference(1 << row, edit.target)
        if len(difference.specs) > 1:
            continue
        weight = 0.1 if difference.specs else 0.5
        if slot.tier is Tier.SEGMENTS:
            copy = Position(1, difference)
            yield weight, Template(1, (_FIRST, copy) if slot.side == LEFT else (copy, _FIRST))
        elif slot.side == LEFT:
            yield weight, Template(2, (_FIRST, _SECOND, Position(1, difference)))
        else:
            yield weight, Template(2, (Position(2, difference), _FIRST, _SECOND))


def _propose_deletions(table: Table, edit: Edit, edits: Sequence[Edit]) -> _Weighted:
    deletion = Template(1)
    yield 1, deletion
    for slot, feature in _list_agreements(
        table, [e for e in edits if e.target == _NO_ROW], deletion
    ):
        yield 0.1, _require_agreement(deletion, slot, feature)
    for slot, row in edit.neighbors.items():
        if slot.tier is Tier.SEGMENTS and row == edit.source:
            yield 0.7, Template(2, (_FIRST,), is_geminate=True)
        for name, _ in table.nodes[:1] if slot.tier is Tier.SEGMENTS else ():
            if _copy_features(table, row, (name,))[edit.source] == edit.source:
                yield 0.2, _require_agreement(deletion, slot, name)


def _propose_sequences(table: Table, edit: Edit, edits: Sequence[Edit]) -> _Weighted:
    """Yield metathesis and coalescence, if the edit and those next to it show them."""
    for source, target in _list_changed_pairs(edit):
        if source == target[::-1]:
            yield 2, Template(2, (_SECOND, _FIRST))
        elif len(target) == 1 and target not in source:
            others = (pair for other in edits for pair in _list_changed_pairs(other))
            fusions = [
                (source, target),
                *(p for p in others if len(p[1]) == 1 and p[1] not in p[0]),
            ]
            for number in (1, 2):
                rows = [(segment_row(old[number - 1]), segment_row(new)) for old, new in fusions]
                change, count = _generalize_change(table, list(dict.fromkeys(rows)))
                if change.specs:
                    yield count**2 / len(change.specs), Template(2, (Position(number, change),))


def _list_changed_pairs(edit: Edit) -> Iterator[tuple[Form, Form]]:
    """Yield each two adjacent segments that `edit` touches, with what they become."""
    for start in range(max(edit.position - 2, 0), edit.position + 1):
        for stop in range(edit.position + 1, min(start + 3, len(edit.columns)) + 1):
            source, target = map("".join, zip(*edit.columns[start:stop], strict=True))
            if len(source) == 2 and source != target:
                yield source, target


def _generalize_change(table: Table, pairs: list[tuple[int, int]]) -> tuple[Bundle, int]:
    """Return a change that makes the first of `pairs` and many others, and how many it makes."""
    change, explained = Bundle(), list[tuple[int, int]]()
    for pair in pairs:
        merged = sort_values(table, {*change.specs, *list_minimal_changes(table, *pair)[0].specs})
        if len({spec.feature for spec in merged.specs}) == len(merged.specs):
            results = compute_results(table, merged)
            if all(results[source] == target for source, target in (*explained, pair)):
                change, explained = merged, [*explained, pair]
    return change, len(explained)


def _propose_substitutions(
    table: Table, edit: Edit, edits: Sequence[Edit], random: Random
) -> _Weighted:
    """Weigh each template by the distinct substitutions that it makes, and by its brevity."""
    for explained, size, template in _list_substitutions(table, edit, edits, random):
        pair_count = len({(other.source, other.target) for other in explained})
        weight = pair_count**2 / max(size, 1)
        yield weight, template
        if pair_count > 1 and template.focus_length == 1 and template.target_row is None:
            for slot, feature in _list_agreements(table, explained, template):
                yield weight / 2, _require_agreement(template, slot, feature)


def _propose_distant_triggers(
    table: Table, edit: Edit, edits: Sequence[Edit], random: Random
) -> _Weighted:
    """Yield consonant harmony and dissimilation, if most similar `edits` have a trigger.

    The trigger has either value of the changed feature, and perhaps one other value of the source.
    """
    change = list_minimal_changes(table, edit.source, edit.target)[0]
    if len(change.specs) > 1 or table.having[get_major_values(table)[0]] >> edit.source & 1:
        return
    results, feature = compute_results(table, change), change.specs[0].feature
    explained = [other for other in edits if results[other.source] == other.target]
    if len({other.columns for other in explained}) < _MIN_TRIGGERED_WORDS:
        return
    pair_count = len({(other.source, other.target) for other in explained})
    sources = sum({1 << other.source for other in explained})
    shared = [spec for spec, members in table.having.items() if not sources & ~members]
    for side, sign in product((LEFT, RIGHT), "+-"):
        masks = [_collect_rows(other, side) for other in explained]
        value = Spec(sign, feature)
        triggers = [
            values
            for values in [(value,), *((value, s) for s in shared if s.feature != feature)]
            if _MAX_TRIGGER_SHARE * len(table.rows)
            >= (members := table.matching(Bundle(values))).bit_count()
            and sum(bool(mask & members) for mask in masks) >= _MIN_TRIGGERED_SHARE * len(masks)
        ]
        if triggers:
            values = random.choices(triggers, [1 / len(each) ** 3 for each in triggers])[0]
            required = ((Slot(side, Tier.DISTANT, 0), values),)
            yield pair_count**2 / 2, Template(1, (Position(1, change),), required)


def _collect_rows(edit: Edit, side: int) -> int:
    """Return the mask of the rows that the derived form or the word has on one side of `edit`."""
    columns = edit.columns[: edit.position] if side == LEFT else edit.columns[edit.position + 1 :]
    return sum({1 << segment_row(segment) for column in columns for segment in column if segment})


def _list_substitutions(
    table: Table, edit: Edit, edits: Sequence[Edit], random: Random
) -> Iterator[tuple[Sequence[Edit], float, Template]]:
    """Yield templates that make `edit`, each after the `edits` that it makes and its size."""
    own_changes = list_minimal_changes(table, edit.source, edit.target)
    changes = dict.fromkeys(own_changes)
    for other in random.sample(edits, min(len(edits), 3)):
        other_changes = list_minimal_changes(table, other.source, other.target)
        merged = {*random.choice(own_changes).specs, *random.choice(other_changes).specs}
        changes[sort_values(table, merged)] = None
    feature_sets = [tuple(dict.fromkeys(s.feature for s in change.specs)) for change in changes]
    for change, features in zip(changes, feature_sets, strict=True):
        if len(features) == len(change.specs):
            results = compute_results(table, change)
            if results[edit.source] == edit.target:
                direction = _sample_direction(table, edit, change, random)
                template = Template(1, (Position(1, change),), direction=direction)
                yield [e for e in edits if results[e.source] == e.target], len(features), template
    yield [e for e in edits if e.target == edit.target], 2, Template(1, target_row=edit.target)
    names = [features for features in dict.fromkeys(feature_sets) if len(features) <= 3]
    for slot, row in edit.neighbors.items():
        for features in (*names, *((name,) for name, _ in table.nodes)):
            if _is_assimilation(table, edit, slot, features):
                explained = [e for e in edits if _is_assimilation(table, e, slot, features)]
                yield explained, 1.5 * len(features), _sample_assimilation(slot, features, random)
        if row == edit.target and slot.tier is Tier.SEGMENTS:
            explained = [e for e in edits if e.neighbors.get(slot) == e.target]
            yield explained, 2, Template(2, (_FIRST if slot.side == LEFT else _SECOND,) * 2)
    yield from ((edits, 2, shift) for shift in _list_shifts(table, own_changes[0]))


def _list_agreements(
    table: Table, edits: Sequence[Edit], template: Template
) -> Iterator[tuple[Slot, str]]:
    """Yield the features that vary among the sources of `edits`, but agree with a neighbor."""
    sources = [table.rows[edit.source] for edit in edits]
    varying = [
        index for index, signs in enumerate(zip(*sources, strict=True)) if len(set(signs)) > 1
    ]
    for slot in [slot for slot, _ in template.required] or edits[0].neighbors:
        neighbors = [edit.neighbors.get(slot) for edit in edits]
        for column in varying:
            agreeing = [
                source[column]
                for source, row in zip(sources, neighbors, strict=True)
                if row is not None and source[column] == table.rows[row][column]
            ]
            if len(agreeing) >= 0.75 * len(edits) and len(set(agreeing)) > 1:
                yield slot, table.features[column]


def _require_agreement(template: Template, slot: Slot, name: str) -> Template:
    values = dict(template.required).get(slot, ())
    spec = Spec(VARIABLES[len(values)], name)
    return replace(template, required=((slot, (*values, spec)), (_FOCUS_SLOT, (spec,))))


def _sample_direction(table: Table, edit: Edit, change: Bundle, random: Random) -> Direction:
    """A change may spread from a neighbor that has its values."""
    members = table.matching(change)
    sides = [slot.side for slot, row in edit.neighbors.items() if members >> row & 1]
    if sides and random.random() < SETTINGS.direction_share:
        return DIRECTIONS[random.choice(sides)]
    return Direction.SIMULTANEOUS


def _list_shifts(table: Table, change: Bundle) -> Iterator[Template]:
    """Yield the rules that move a stress or tone of `change` to the next or the previous vowel."""
    if len(change.specs) != 1 or not is_prosodic_feature(feature := change.specs[0].feature):
        return
    vowel, consonant = get_major_values(table)
    marked, unmarked = Spec("+", feature), Spec("-", feature)
    for step in (1, -1):
        changes = (Bundle((unmarked,)), Bundle(), Bundle((marked,)))[::step]
        classes = ((marked,), (consonant,), (vowel, unmarked))[::step]
        yield Template(
            3, tuple(map(Position, (1, 2, 3), changes)), tuple(zip(SLOTS, classes, strict=False))
        )


def _is_assimilation(table: Table, edit: Edit, slot: Slot, names: tuple[str, ...]) -> bool:
    """Whether copying the named features or nodes from the segment in `slot` makes the edit."""
    if (trigger := edit.neighbors.get(slot)) is None:
        return False
    return _copy_features(table, trigger, names)[edit.source] == edit.target


@lru_cache(maxsize=1 << 14)
def _copy_features(table: Table, trigger: int, names: tuple[str, ...]) -> tuple[int | None, ...]:
    nodes, values = dict(table.nodes), table.rows[trigger]
    features = [feature for name in names for feature in nodes.get(name, (name,))]
    specs = tuple(Spec(values[table.column[feature]], feature) for feature in features)
    return compute_results(table, Bundle(specs))


def _sample_assimilation(slot: Slot, features: tuple[str, ...], random: Random) -> Template:
    template = build_assimilation(slot, features)
    is_iterative = random.random() < _ITERATIVE_SHARE
    return template if is_iterative else replace(template, direction=Direction.SIMULTANEOUS)
