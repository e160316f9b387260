"""Compiles the segmenter's kernels ahead of their use."""

import numpy as np

from mdlc.model.form import segment_form
from mdlc.model.roles import STEM, SUFFIX
from mdlc.model.table import Table
from mdlc.search.guided.segmentation.model import FIRST_LABEL
from mdlc.search.guided.segmentation.sampler import sample_roles
from mdlc.search.guided.segmentation.search import Search


def compile_kernels() -> None:
    table = Table(("syllabic",), ("a", "b"), ("+", "-"))
    a, b = segment_form(0), segment_form(1)
    search = Search([a, a + b], table, np.random.default_rng(0), work=0, deadline=0)
    roles = np.array([STEM, STEM, SUFFIX])
    search.set_labels(roles * FIRST_LABEL)
    sample_roles(search.model, roles, 1, 1.0, search.random)
