"""The order of a corpus's tokens, for a code whose data has none. No score counts these bits."""

from collections.abc import Sequence

from mdlc.encoding.coder import Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.protocol import TokenRun
from mdlc.model.corpus import Corpus


def code_token_order(coder: Coder, totals: Sequence[TokenRun], corpus: Corpus) -> list[TokenRun]:
    """Return the runs of equal tokens in order, given each word's total.

    A decoder passes an empty `corpus`.
    """
    indices = {word: index for index, (word, _) in enumerate(totals)}
    known = (
        (indices[corpus.words[word]], count)
        for word, count in corpus.runs or enumerate(corpus.counts)
        if count
    )
    remaining = [count for _, count in totals]
    runs, token_count = [], sum(remaining)
    while token_count:
        index, count = next(known, (0, 1))
        index, count = coder.code_uniform(len(totals), index), coder.code_gamma(count)
        if count > remaining[index]:
            raise DamageError("the order of the tokens does not match their counts")
        remaining[index] -= count
        token_count -= count
        runs.append((totals[index][0], count))
    return runs
