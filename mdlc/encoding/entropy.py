"""The empirical entropy of counts."""

from collections import Counter
from collections.abc import Sequence
from math import log2


def count_entropy_bits(token_counts: Sequence[float]) -> float:
    """Return the least that fixed prices can spend on the tokens, by Gibbs' inequality."""
    total, histogram = sum(token_counts), Counter(token_counts).items()
    return sum(words * count * log2(total / count) for count, words in histogram if count > 0)
