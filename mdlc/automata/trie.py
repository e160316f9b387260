"""The words of a corpus as a trie in one hash table. A node is the slot of the arc into it."""

from typing import NamedTuple

import numpy as np

from mdlc.automata.kernel import inline_kernel, lean_kernel, wide
from mdlc.automata.transducer import NOTHING, Ints, Longs, Packed

ROOT = -1


class Trie(NamedTuple):
    keys: Longs
    """The source and symbol of each arc; 0 in a slot that is free."""
    words: Ints
    """For an arc on the end symbol, the number of its word."""
    size: int


def build_trie(words: Packed) -> Trie:
    size = 1 << (len(words.items) * 5 // 4 + 1).bit_length()
    trie = Trie(np.zeros(size, np.int64), np.zeros(size, np.int32), len(words.first) - 1)
    _add_words(words, trie)
    return trie


@inline_kernel
def _compute_key(node: int, symbol: int) -> int:
    return (node - ROOT + 1) << 24 | symbol


@inline_kernel
def find_slot(trie: Trie, node: int, symbol: int) -> int:
    """Where an arc is, or else the free slot where it would go."""
    key, mask = _compute_key(node, symbol), len(trie.keys) - 1
    at = (key * 0x2545F4914F6CDD1D >> 32) & mask
    while trie.keys[at] and trie.keys[at] != key:
        at = (at + 1) & mask
    return at


@lean_kernel
def _add_words(words: Packed, trie: Trie) -> None:
    for word in range(len(words.first) - 1):
        node = wide(ROOT)
        for at in range(words.first[word], words.first[word + 1]):
            key = _compute_key(node, words.items[at])
            node = find_slot(trie, node, words.items[at])
            trie.keys[node] = key
        trie.words[node] = word


@lean_kernel
def find_words(trie: Trie, forms: Packed, indices: Ints) -> None:
    """Set `indices` to the word index of each of `forms`, or to `NOTHING`."""
    for form in range(len(indices)):
        node, at = wide(ROOT), forms.first[form]
        while at < forms.first[form + 1] and (node == ROOT or trie.keys[node]):
            node, at = find_slot(trie, node, forms.items[at]), at + 1
        indices[form] = trie.words[node] if trie.keys[node] else NOTHING
