"""The layout function of data that is a sequence of tokens, each with its own derivation."""

from collections.abc import Iterable, Iterator
from itertools import batched, groupby, repeat

from mdlc.encoding.branches import DerivationTree, Root, SequenceCoder
from mdlc.encoding.coder import pad_items
from mdlc.encoding.protocol import TokenRun
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form

BLOCK_SIZE = 1024
"""Tokens are traversed in blocks, so that a rule is applied to many forms at once."""


def code_token_sequence(
    branches: SequenceCoder, tree: DerivationTree, token_count: int, corpus: Corpus
) -> Iterator[TokenRun]:
    """Yield the runs of equal tokens in order. A decoder passes an empty `corpus`."""
    runs: Iterable[tuple[int, int]] = corpus.runs or enumerate(corpus.counts)
    known = (root for word, count in runs for root in repeat(Root(None, [(word, 1)]), count))
    blocks = batched(pad_items(known, token_count, Root(None, ())), BLOCK_SIZE, strict=False)
    tokens: Iterator[Form] = (
        token
        for block in blocks
        for token, _ in tree.traverse_derivations(branches, block, len(block))
    )
    return ((token, sum(1 for _ in group)) for token, group in groupby(tokens))
