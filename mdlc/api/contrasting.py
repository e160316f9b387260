"""Which segments of a word list contrast, and which are in complementary distribution."""

from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from mdlc.api.grammars import GrammarLike
from mdlc.api.inputs import CorpusLike, as_listing, read_both
from mdlc.api.outputs import PathLike, to_optional_path
from mdlc.api.result import Result
from mdlc.api.segment_sets import SegmentSets, read_segment_sets
from mdlc.corpus.listing import ColumnChoice
from mdlc.corpus.segmenter import get_segmenter
from mdlc.corpus.survey import segment_listing
from mdlc.evaluate.contrasts import (
    Distribution,
    MinimalPairs,
    SegmentPair,
    count_neighbours,
    find_complementary_pairs,
    find_minimal_pairs,
)
from mdlc.evaluate.environments import join_words
from mdlc.features.inventory import keep_features
from mdlc.features.pruning import prune_features
from mdlc.language.starter import load_features
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.table import Table
from mdlc.render.contrasts import Charts, build_contrasts_document, build_contrasts_json
from mdlc.render.document import Document


@dataclass(frozen=True, repr=False)
class Contrasts(Result):
    _table: Table
    _minimal_pairs: list[MinimalPairs]
    _complementary: list[Distribution]
    _charts: Charts
    _requested: list[SegmentPair]

    def document(self) -> Document:
        return build_contrasts_document(
            self._table, self._minimal_pairs, self._complementary, self._charts, self._requested
        )

    def json(self) -> Any:
        return build_contrasts_json(
            self._table, self._minimal_pairs, self._complementary, self._charts
        )


def contrasts(
    corpus: CorpusLike,
    *,
    grammar: GrammarLike | None = None,
    features: PathLike | None = None,
    pairs: SegmentSets | None = None,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Contrasts:
    """Minimal pairs and complementary distributions, the best supported first.

    The features are those of `grammar`, or else those that `init` takes from `features` or from
    the IPA. With `pairs`, only those segments are shown, each pair with its environment chart.
    """
    if grammar is not None and features is not None:
        raise MdlError("`grammar` and `features` both give a feature table", hint="leave one out")
    if grammar is None:
        table, words = _read_with_own_table(corpus, to_optional_path(features), column, spaced)
    else:
        loaded, words = read_both(grammar, corpus, column, spaced)
        table = loaded.table
    minimal_pairs = find_minimal_pairs(words.words)
    requested: list[SegmentPair] = []
    if pairs is not None:
        sets = read_segment_sets(pairs, table, words, "--pairs", allow_overlap=True)
        requested = [(a, b) for members in sets for a, b in combinations(sorted(members), 2)]
        minimal_pairs = [found for found in minimal_pairs if found.segments in requested]
    complementary = find_complementary_pairs(table, words.words, requested or None)
    charts = count_neighbours(join_words(words.words))
    return Contrasts(table, minimal_pairs, complementary, charts, requested)


def _read_with_own_table(
    source: CorpusLike, features: Path | None, column: ColumnChoice, spaced: bool | None
) -> tuple[Table, Corpus]:
    """Return the segments of the corpus with the features that distinguish them, and the corpus."""
    load_inventory, _ = load_features(features)
    listing = as_listing(source, load_inventory(()).table, column, spaced)
    corpus, table, inventory = segment_listing(listing, load_inventory, ())
    table = replace(table, mark_onsets=get_segmenter(table).find_mark_onsets(listing.entries))
    return prune_features(keep_features(table, inventory.list_used_features(table))), corpus
