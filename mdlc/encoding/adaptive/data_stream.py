"""The layout function of the data under the adaptive code; `adaptive.data` counts its length."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise

from mdlc.encoding.adaptive.branch_coders import MultisetCoder, PoissonCoder
from mdlc.encoding.adaptive.counts import code_histogram, code_option_counts, code_token_counts
from mdlc.encoding.adaptive.data import (
    DataModel,
    PoissonParameters,
    compute_rate,
    count_rate_indices,
)
from mdlc.encoding.branches import MAX_DERIVATION, DerivationTree, Root
from mdlc.encoding.coder import Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.protocol import CorpusSize, TokenRun
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form


def code_data(
    coder: Coder, tree: DerivationTree, size: CorpusSize, corpus: Corpus, model: DataModel | None
) -> list[TokenRun]:
    """Return each word with its token count, in the order of `tree`.

    A decoder passes an empty `corpus` and no `model`.
    """
    word_count, token_count = size
    if not word_count:
        return []
    counts = model.cost.option_counts.astype(int).tolist() if model else None
    counts = counts or [0] * tree.choices.first[-1]
    has_repeats = token_count > word_count
    if has_repeats and coder.code_flag(model is not None and model.draws_tokens):
        root = Root(token_count, list(enumerate(corpus.counts)))
        return _code_multiset(coder, tree, root, counts, word_count)
    draws = [(word, 1) for word in range(len(corpus.words))]
    poisson = model.poisson if model else None
    if coder.code_flag(poisson is not None):
        words = _code_poisson_set(coder, tree, word_count, draws, poisson)
    else:
        leaves = _code_multiset(coder, tree, Root(word_count, draws), counts, word_count)
        words = [word for word, _ in leaves]
    if len(words) != word_count:
        raise DamageError("the data does not have the number of words that the header gives")
    if not has_repeats:
        return [(word, 1) for word in words]
    known = dict(zip(corpus.words, corpus.counts, strict=True))
    token_counts = code_token_counts(coder, word_count, [known[w] for w in words] if known else [])
    return list(zip(words, token_counts, strict=True))


def _code_multiset(
    coder: Coder, tree: DerivationTree, root: Root[int], counts: Sequence[int], word_count: int
) -> list[TokenRun]:
    choices = tree.choices
    counts = code_option_counts(coder, choices, root.load, counts, root.load * MAX_DERIVATION)
    branches = MultisetCoder(coder, [counts[start:end] for start, end in pairwise(choices.first)])
    leaves = tree.traverse_derivations(branches, [root], word_count)
    branches.verify_exhausted()
    return leaves


def _code_poisson_set(
    coder: Coder,
    tree: DerivationTree,
    word_count: int,
    draws: Sequence[tuple[int, int]],
    parameters: PoissonParameters | None,
) -> list[Form]:
    first = tree.choices.first
    rate_index = parameters.rate_index if parameters else 1
    rate_index = 1 + coder.code_uniform(count_rate_indices(word_count), rate_index - 1)
    levels = parameters.levels.tolist() if parameters else [0] * first[-1]
    weights = [_code_weights(coder, levels[a:b], word_count) for a, b in pairwise(first)]
    root = Root(Decimal(compute_rate(word_count, rate_index)), draws)
    return [
        word
        for word, _ in tree.traverse_derivations(PoissonCoder(coder, weights), [root], word_count)
    ]


def _code_weights(coder: Coder, levels: Sequence[int], word_count: int) -> list[int]:
    """Code whether a point is uniform, and if it is not, the square roots of its weights."""
    if len(levels) < 2 or not coder.code_flag(any(levels)):
        return [1] * len(levels)
    total = coder.code_gamma(sum(levels) or 1)
    if total > word_count * MAX_DERIVATION:
        raise DamageError("the weights of a choice point are too large")
    return [level * level for level in code_histogram(coder, total, levels)]
