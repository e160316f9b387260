"""Morpheme boundaries against a published segmentation, and Morfessor as a peer."""

import random
from collections import defaultdict
from itertools import accumulate

from mdlc.text.symbols import normalize


def read_analyses(path):
    """Return the published analyses of each word in `path`, each as a list of pieces.

    A line is `word, hyphenated word, ...` or, with spaces between segments, `word, stem, ...`.
    """
    analyses = defaultdict(list)
    for line in normalize(path.read_text(encoding="utf-8")).splitlines():
        word, analysis = (cell.replace(" ", "") for cell in line.split("\t")[:2])
        pieces = analysis.split("-")
        analyses[word].append([p for p in (*pieces, word.removeprefix("".join(pieces))) if p])
    return analyses


def read_gold(path):
    """Return the first analysis of each word in `path`."""
    return {word: analyses[0] for word, analyses in read_analyses(path).items()}


def list_boundaries(pieces):
    offsets = list(accumulate(map(len, pieces), initial=0))
    return set(offsets) - {0, offsets[-1]}


def compute_boundary_f1(gold, predicted):
    """Return the F1 of word-internal boundaries, micro-averaged over the words in both."""
    pairs = [
        (list_boundaries(gold[word]), list_boundaries(predicted[word]))
        for word in gold.keys() & predicted
    ]
    boundary_count = sum(len(expected) + len(actual) for expected, actual in pairs)
    return (
        2 * sum(len(expected & actual) for expected, actual in pairs) / boundary_count
        if boundary_count
        else 1.0
    )


def segment_with_morfessor(words, seed=0):
    """Segment `words`, which are tuples of segments, by Morfessor Baseline with its defaults."""
    import morfessor

    morfessor.utils.show_progress_bar = False
    random.seed(seed)
    model = morfessor.BaselineModel()
    model.load_data((1, word) for word in words)
    model.train_batch()
    return {"".join(word): ["".join(piece) for piece in model.segment(word)] for word in words}
