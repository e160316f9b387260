"""The criteria by which a grammar counts as having learned a case.

A case is a directory with `corpus.txt` and `start.mdl`. It is learned when, as far as the files
exist, the total is at most that of `reference.mdl`, at least 90% of `unseen.txt` and at most 5% of
`foils.txt` can be derived, and the underlying forms of `wugs.json` have exactly the outputs there.
`kinds.txt` has a label a line; under `no alternation`, no morpheme may surface in two shapes.
"""

import json
from collections import defaultdict
from dataclasses import replace
from itertools import islice

from mdlc.corpus.loading import read_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar
from mdlc.model.constraint import Ranking
from tests.oracles.rules import list_surfaces

TOLERANCE = 0.01


def list_cases(directory, marker="start.mdl"):
    return sorted(path.parent for path in directory.rglob(marker))


def read_kinds(case):
    path = case / "kinds.txt"
    return path.read_text(encoding="utf-8").splitlines() if path.exists() else [case.parent.name]


def compute_derivable_fraction(grammar, path):
    uniform = replace(grammar, metric=replace(grammar.metric, bits="fractional"))
    analyses = parse(uniform, read_corpus(path, grammar.table))
    return sum(analysis.bits is not None for analysis in analyses) / len(analyses)


def derive_outputs(grammar, text):
    underlying = get_segmenter(grammar.table).underlying(text)
    if isinstance(grammar.phonology, Ranking):
        from mdlc.evaluate.optimal import compute_tie

        forms = islice(compute_tie(grammar, underlying).forms(), 1000)
    else:
        forms = list_surfaces(grammar.table, grammar.phonology, underlying)
    return sorted(map(grammar.table.spell, forms))


def find_alternating_morphemes(analyses):
    allomorphs = defaultdict(set)
    for analysis in analyses:
        for morpheme, piece in zip(analysis.morphemes, analysis.pieces, strict=True):
            allomorphs[morpheme].add(piece)
    return sorted(morpheme for morpheme, pieces in allomorphs.items() if len(pieces) > 1)


def compute_reference_total(case, grammar, corpus_path):
    """Return the total of `reference.mdl` under `grammar.metric`, or None if it is absent."""
    if not (case / "reference.mdl").exists():
        return None
    reference = replace(load_grammar(case / "reference.mdl"), metric=grammar.metric)
    return score(reference, read_corpus(corpus_path, reference.table)).total


def check_criteria(case, grammar, analyses, total, reference):
    """Yield, for each criterion of `case`, whether it is met and the measured value as text."""
    if reference is not None:
        yield total <= reference + TOLERANCE, f"total is {total - reference:+.1f} bits"
    for name, minimum, maximum in (("unseen", 0.9, 1), ("foils", 0, 0.05)):
        if (path := case / f"{name}.txt").exists():
            fraction = compute_derivable_fraction(grammar, path)
            yield minimum <= fraction <= maximum, f"derives {fraction:.1%} of the {name}"
    if (path := case / "wugs.json").exists():
        for text, expected in json.loads(path.read_text(encoding="utf-8")).items():
            actual = derive_outputs(grammar, text)
            yield actual == sorted(expected), f"wug /{text}/ gives {' '.join(actual)}"
    if "no alternation" in read_kinds(case):
        actual = find_alternating_morphemes(analyses)
        yield not actual, f"{len(actual)} morphemes alternate, such as {' '.join(actual[:3])}"
