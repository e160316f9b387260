"""`segment_words`: learn on a sample of the forms, then extend the result to all of them."""

from collections.abc import Sequence
from itertools import compress
from math import inf

import numpy as np

from mdlc.model.form import Form
from mdlc.model.roles import STEM
from mdlc.model.table import Table
from mdlc.search.guided.segmentation.model import MAX_LENGTH, STATES_PER_ROLE, Mask
from mdlc.search.guided.segmentation.paths import (
    Segmentation,
    build_segmentation,
    read_paths,
    write_labels,
)
from mdlc.search.guided.segmentation.schedule import (
    cross_labels,
    improve_labels,
    improve_states,
    learn_labels,
    relearn_labels,
)
from mdlc.search.guided.segmentation.search import Search
from mdlc.search.guided.segmentation.word_moves import parse_new_words

SAMPLE_SIZE = 8000
RUN_LENGTH = 10
"""Runs of forms in sorted order make stems recur in a sample. Long ones suggest false prefixes."""
FIRST_STEM_STATE = STEM * STATES_PER_ROLE


def segment_words(
    forms: Sequence[Form],
    table: Table,
    seed: int,
    work: float,
    deadline: float = inf,
    initial: Segmentation | None = None,
    keep_boundaries: bool = False,
    partner: Segmentation | None = None,
) -> Segmentation:
    """Return a short HMM of prefixes, stems and suffixes, and the path of each of `forms`.

    The search stops when it has converged, after about `work` units of `WORK_PER_SECOND`, or at
    `deadline`, a `time.time()` value. It starts from `initial`, whose paths must spell `forms`;
    with `keep_boundaries` it changes only their states, and with `partner` it adds that one's
    boundaries first.
    Repeated forms count once. A form that is empty or longer than `MAX_LENGTH` becomes a stem.
    """
    indices = {form: index for index, form in enumerate(forms) if 0 < len(form) <= MAX_LENGTH}
    distinct = list(indices)
    paths, spent = [], 0
    if distinct:
        search = Search(distinct, table, np.random.default_rng(seed % 2**63), work, deadline)
        if initial is not None:
            labels, *others = (
                write_labels(each.hmm, [each.paths[index] for index in indices.values()])
                for each in filter(None, (initial, partner))
            )
            search.set_labels(labels)
            if others:
                cross_labels(search, *others)
            else:
                (improve_states if keep_boundaries else relearn_labels)(search)
        elif len(distinct) > SAMPLE_SIZE:
            _learn_from_sample(search)
        else:
            learn_labels(search)
        paths, spent = read_paths(distinct, search.model.labels), search.work
    by_form = dict(zip(distinct, paths, strict=True))
    states = (state for path in paths for state, _ in path if state >= FIRST_STEM_STATE)
    stem_state = next(states, FIRST_STEM_STATE)
    return build_segmentation([by_form.get(form) or [(stem_state, form)] for form in forms], spent)


def _learn_from_sample(search: Search) -> None:
    is_sampled = _select_sample(search.forms, search.random)
    forms = list(compress(search.forms, is_sampled))
    sample = Search(forms, search.table, search.random, search.work_limit / 2, search.deadline)
    learn_labels(sample)
    labels = np.zeros_like(search.model.labels)
    labels[is_sampled[search.words]] = sample.model.labels
    search.set_labels(labels)
    search.add_work(sample.work)
    parse_new_words(search)
    # A sample that has converged quickly leaves little to find in the other words.
    search.work_limit = min(search.work_limit, search.work + sample.work)
    improve_labels(search)


def _select_sample(forms: Sequence[Form], random: np.random.Generator) -> Mask:
    """Return a mask of about `SAMPLE_SIZE` forms: half are random, and half come in runs."""
    is_sampled = random.random(len(forms)) < SAMPLE_SIZE / 2 / len(forms)
    order = np.array(sorted(range(len(forms)), key=forms.__getitem__))
    ranks = random.permutation(len(forms) // RUN_LENGTH + 1)[np.arange(len(forms)) // RUN_LENGTH]
    is_sampled[order[ranks < SAMPLE_SIZE // 2 // RUN_LENGTH]] = True
    return is_sampled
