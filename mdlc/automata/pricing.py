"""What a corpus costs under a lexicon, given its preimages: the cheapest path through each.

It keeps no derivations, and stops as soon as the cost exceeds a bound.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import inline_kernel, kernel, wide
from mdlc.automata.preimages import AFTER, CHOICES, CLOSING, FIRST_ARC, SYMBOL, Indices, Preimages
from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, NOTHING, Floats, Ints

MAX_STEPS = 1 << 14
"""The limit on a traversal from one node, which unrestricted deletion can make very long."""

POINT, TARGET, _NEXT = range(3)
_ENDING = END_SYMBOL
"""The column of the trie that holds the first row of `endings` for the morpheme, or 0."""


class Options(NamedTuple):
    """A lexicon's choices, but for their morphemes. The last point is the end of the word."""

    links: Indices
    """For each option, its `POINT` and `TARGET`."""
    prices: Floats
    """For each point, of any of its options."""
    symbols: int
    """How many the table has."""


class _Work(NamedTuple):
    trie: Indices
    """All the morphemes, each after a boundary. The empty ones end at the root."""
    endings: Indices
    """A row for each option, from row 1: its links, and the `_NEXT` row with the same morpheme."""
    silent: NDArray[np.bool_]
    """The points that have an empty option."""
    cheapest: Floats
    """By node of the preimage and choice point."""
    pending: Ints
    stack: Indices


@kernel
def price_words(
    words: Preimages,
    tokens: Floats,
    options: Options,
    morphemes: Ints,
    max_underivable: int,
    max_bits: float,
) -> tuple[int, float, bool]:
    """The underivable words (`NOTHING` if it aborted), the others' bits, and whether that is all.

    Options beyond the end of `morphemes` are empty. It stops once more than `max_underivable`
    words are underivable or the bits pass `max_bits`.
    """
    nodes = 0
    for word in range(len(tokens)):
        nodes = max(nodes, words.first[word + 1] - words.first[word])
    work = _Work(
        np.zeros((len(morphemes) + 2, options.symbols), np.uint32),
        np.empty((len(options.links) + 1, 3), np.uint32),
        np.zeros(len(options.prices), np.bool_),
        np.empty((nodes, len(options.prices))),
        np.empty(nodes, np.int32),
        np.empty((MAX_STEPS, 3), np.uint32),
    )
    return _price_words(words, tokens, options, morphemes, work, max_underivable, max_bits)


@inline_kernel
def _price_words(
    words: Preimages,
    tokens: Floats,
    options: Options,
    morphemes: Ints,
    work: _Work,
    max_underivable: int,
    max_bits: float,
) -> tuple[int, float, bool]:
    _build_trie(options, morphemes, work)
    missing, data = 0, 0.0
    for word in range(len(tokens)):
        nodes = words.nodes[words.first[word] : words.first[word + 1] + 1]
        bits = _price_word(nodes, words.arcs, options, work)
        if bits == NOTHING:
            return NOTHING, data, False
        if bits == np.inf:
            missing += 1
        else:
            data += bits * tokens[word]
        if missing > max_underivable or data > max_bits:
            return missing, 0.0 if missing else data, False
    return missing, data, True


@inline_kernel
def _build_trie(options: Options, morphemes: Ints, work: _Work) -> None:
    trie, endings, branches, at = work.trie, work.endings, 2, 0
    trie[0, BOUNDARY_SYMBOL] = 1
    for row in range(1, len(endings)):
        branch = wide(at < len(morphemes) and morphemes[at] != END_SYMBOL)
        while branch and morphemes[at] != END_SYMBOL:
            if not trie[branch, morphemes[at]]:
                trie[branch, morphemes[at]], branches = branches, branches + 1
            branch, at = wide(trie[branch, morphemes[at]]), at + 1
        endings[row, POINT] = options.links[row - 1, POINT]
        endings[row, TARGET] = options.links[row - 1, TARGET]
        endings[row, _NEXT], trie[branch, _ENDING] = trie[branch, _ENDING], row
        work.silent[endings[row, POINT]] |= not branch
        at += 1


@inline_kernel
def _price_word(nodes: Ints, arcs: Indices, options: Options, work: _Work) -> float:
    """One word's bits. A node is taken again if it becomes cheaper, so cycles are exact."""
    cheapest, count, bits, node = work.cheapest, len(nodes) - 1, np.inf, 0
    for other in range(count):
        work.pending[other] = other == 0
        for point in range(len(options.prices)):
            cheapest[other, point] = np.inf
    cheapest[0, 0] = 0.0
    while node < count:
        if not work.pending[node]:
            node += 1
            continue
        work.pending[node] = False
        _follow_empty_options(options, work, node)
        if nodes[node, CLOSING] != NOTHING:
            bits = min(bits, cheapest[node, len(options.prices) - 1] + nodes[node, CLOSING])
        node = _match_morphemes(nodes, arcs, options, work, node)
        if node == NOTHING:
            return NOTHING
    return bits


@inline_kernel
def _follow_empty_options(options: Options, work: _Work, node: int) -> None:
    again, endings = True, work.endings
    while again:
        again, row = False, work.trie[0, _ENDING]
        while row:
            point, target = endings[row, POINT], endings[row, TARGET]
            bits = work.cheapest[node, point] + options.prices[point]
            again |= (bits < work.cheapest[node, target]) & work.silent[target]
            work.cheapest[node, target] = min(bits, work.cheapest[node, target])
            row = endings[row, _NEXT]


@inline_kernel
def _match_morphemes(nodes: Ints, arcs: Indices, options: Options, work: _Work, origin: int) -> int:
    """Walk the trie and the preimage together. Return the first node that may be pending."""
    trie, endings, stack, resume, top = work.trie, work.endings, work.stack, origin + 1, 0
    node, branch, choices = origin, 0, 0
    for _ in range(MAX_STEPS):
        for arc in range(nodes[node, FIRST_ARC], nodes[node + 1, FIRST_ARC]):
            onward = trie[branch, arcs[arc, SYMBOL]]
            if not onward:
                continue
            if top == len(stack):
                return NOTHING
            after, passed = arcs[arc, AFTER], choices + arcs[arc, CHOICES]
            stack[top, 0], stack[top, 1], stack[top, 2] = after, onward, passed
            top, row = top + 1, trie[onward, _ENDING]
            while row:
                point, target = endings[row, POINT], endings[row, TARGET]
                bits = work.cheapest[origin, point] + options.prices[point] + passed
                if bits < work.cheapest[after, target]:
                    work.cheapest[after, target], work.pending[after] = bits, True
                    resume = min(resume, after)
                row = endings[row, _NEXT]
        if not top:
            return resume
        top -= 1
        node, branch, choices = wide(stack[top, 0]), wide(stack[top, 1]), wide(stack[top, 2])
    return NOTHING
