"""The kernel that changes groups of words, and undoes each change that saves too few bits."""

from typing import NamedTuple

from mdlc.automata.kernel import inner_kernel, lean_kernel, wide
from mdlc.model.roles import PREFIX, SUFFIX
from mdlc.search.guided.segmentation.counting import (
    compute_total_bits,
    count_entries,
    count_word,
    get_node,
)
from mdlc.search.guided.segmentation.model import (
    ROLE_COUNT,
    STATES_PER_ROLE,
    Floats,
    Integers,
    Model,
)
from mdlc.search.guided.segmentation.parsing import Chart, parse_word


class Batch(NamedTuple):
    """Trial `i` has the rows from `starts[i]` to `ends[i]`; the rows of one word are adjacent."""

    starts: Integers
    ends: Integers
    words: Integers
    positions: Integers
    labels: Integers
    """An edit writes each row's label at its position. A reparse has one row a word, with the
    node that it may not use in `positions`, and that node's state in `labels`."""
    gains: Floats
    """The output: the bits that each trial saved, or would have saved."""
    backup: Integers
    """As long as `Model.labels`."""


@inner_kernel
def _is_valid(labels: Integers, start: int, end: int) -> bool:
    """Return whether the labels are prefixes, one stem and suffixes, in states of those roles."""
    previous = wide(PREFIX)
    for position in range(start, end):
        role, state = labels[position] % ROLE_COUNT, labels[position] // ROLE_COUNT
        if role:
            expected = state // STATES_PER_ROLE if state else previous
            if role != expected or (role == SUFFIX) == (previous == PREFIX):
                return False
            previous = role
    return previous != PREFIX and bool(labels[start] >= ROLE_COUNT)


@inner_kernel
def _copy_word(word_starts: Integers, word: int, source: Integers, target: Integers) -> None:
    for position in range(word_starts[word], word_starts[word + 1]):
        target[position] = source[position]


@inner_kernel
def _count_substrings(model: Model, word: int, delta: int) -> None:
    last = model.word_starts[word + 1]
    for start in range(model.word_starts[word], last):
        for end in range(start + 1, last + 1):
            model.nodes[get_node(model, start, end)].group_count += delta


@inner_kernel
def _is_changed(word_starts: Integers, word: int, labels: Integers, backup: Integers) -> bool:
    difference = 0
    for position in range(word_starts[word], word_starts[word + 1]):
        difference |= labels[position] ^ backup[position]
    return difference != 0


@inner_kernel
def _recount_word(model: Model, word: int, old: Integers, new: Integers) -> None:
    """Count only the entries that differ.

    Adding before removing keeps the shared morphemes in the lexicon, with their spellings.
    """
    start = stop = model.word_starts[word]
    end, is_changed = model.word_starts[word + 1], False
    for position in range(start, end):
        if not is_changed and min(old[position], new[position]) >= ROLE_COUNT:
            start = position
        if old[position] != new[position]:
            stop, is_changed = position + 1, True
    while stop < end and new[stop] < ROLE_COUNT:
        stop += 1
    if is_changed:
        count_entries(model, new, word, start, stop, wide(1))
        count_entries(model, old, word, start, stop, wide(-1))


@inner_kernel
def _edit_words(model: Model, batch: Batch, start: int, end: int) -> None:
    """Write the labels of the rows. A word that they would make invalid stays as it is."""
    word_starts = model.word_starts
    for row in range(start, end):
        word = batch.words[row]
        if row == start or word != batch.words[row - 1]:
            _copy_word(word_starts, word, model.labels, batch.backup)
        model.labels[batch.positions[row]] = batch.labels[row]
        if row + 1 == end or word != batch.words[row + 1]:
            if not _is_valid(model.labels, word_starts[word], word_starts[word + 1]):
                _copy_word(word_starts, word, batch.backup, model.labels)
            _recount_word(model, word, batch.backup, model.labels)


@inner_kernel
def _reparse_words(model: Model, chart: Chart, batch: Batch, start: int, end: int) -> bool:
    """Return whether the labels of any word have changed."""
    is_changed = False
    for row in range(start, end):
        _copy_word(model.word_starts, batch.words[row], model.labels, batch.backup)
        count_word(model, batch.words[row], wide(-1))
        if end - start > 1:
            _count_substrings(model, batch.words[row], wide(1))
    for row in range(start, end):
        parse_word(model, chart, batch.words[row], batch.positions[row], batch.labels[row])
        count_word(model, batch.words[row], wide(1))
        is_changed |= _is_changed(model.word_starts, batch.words[row], model.labels, batch.backup)
        if end - start > 1:
            _count_substrings(model, batch.words[row], wide(-1))
    return is_changed


@lean_kernel
def run_trials(model: Model, chart: Chart, batch: Batch, is_edit: bool, min_gain: float) -> None:
    """Edit or reparse the words of each trial, and keep that if it saves over `min_gain` bits."""
    totals = model.totals[0]
    for trial in range(len(batch.starts)):
        start, end = batch.starts[trial], batch.ends[trial]
        if is_edit:
            _edit_words(model, batch, start, end)
        elif not _reparse_words(model, chart, batch, start, end):
            continue
        bits = compute_total_bits(model.points, model.log_factorials, model.totals)
        totals.work += 8
        batch.gains[trial] = totals.total_bits - bits
        if batch.gains[trial] > min_gain:
            totals.total_bits = bits
            continue
        for row in range(start, end):
            if row == start or batch.words[row] != batch.words[row - 1]:
                _recount_word(model, batch.words[row], model.labels, batch.backup)
                _copy_word(model.word_starts, batch.words[row], batch.backup, model.labels)
