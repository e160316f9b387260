"""Segments forms without a phonology, by minimising the adaptive code (docs/segmentation.md)."""

from mdlc.search.guided.segmentation.paths import Segmentation
from mdlc.search.guided.segmentation.search import WORK_PER_SECOND
from mdlc.search.guided.segmentation.segmenter import segment_words

__all__ = ["WORK_PER_SECOND", "Segmentation", "segment_words"]
