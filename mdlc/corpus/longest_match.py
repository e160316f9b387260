"""Longest match on a whole list of words at once, in NumPy.

Where the longest match never gets stuck it is also the split that backing off would choose, so
only the words that stop it need to be looked at one by one.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mdlc.model.form import BOUNDARY, END, Form

_CHUNK = 16384
"""Words a pass: its arrays stay in the processor's cache."""

# What a match yields when it is not a segment. No form holds these.
_WORD_END, _SPACE, _NOTHING = ord(END), ord(BOUNDARY), 0x10FFFF

Integers = NDArray[np.int32]


class _Trie:
    """Node 0 is dead, and the children of the root are numbered as the characters are."""

    def __init__(self, forms: Mapping[str, Form]) -> None:
        yields = {END: _WORD_END, " ": _SPACE} | {s: ord(form) for s, form in forms.items()}
        characters = sorted(set("".join(yields)))
        prefixes = sorted({s[:n] for s in yields for n in range(2, len(s) + 1)})
        nodes = {prefix: node for node, prefix in enumerate([*characters, *prefixes], 1)}
        self.character = np.zeros(ord(characters[-1]) + 2, np.int32)
        self.character[list(map(ord, characters))] = range(1, len(characters) + 1)
        self.result = np.array([_NOTHING, *(yields.get(p, _NOTHING) for p in nodes)], np.int32)
        parents = {p: n for n, p in enumerate(dict.fromkeys(p[:-1] for p in prefixes), 1)}
        self.branch = np.array([0, *(parents.get(p, 0) for p in nodes)], np.int32)
        """The node's row in `child`; 0 for a leaf."""
        self.child = np.zeros((len(parents) + 1, len(characters) + 1), np.int32)
        for prefix in prefixes:
            self.child[parents[prefix[:-1]], nodes[prefix[-1]]] = nodes[prefix]

    def find_longest_matches(self, text: str) -> tuple[Integers, Integers]:
        """At every position, what the longest match yields and its length."""
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
        characters = self.character.take(points, mode="clip")
        results, lengths = self.result.take(characters), np.ones(len(text), np.int32)
        starts = np.flatnonzero(self.branch.take(characters) > 0)
        nodes, length = characters[starts], 1
        while starts.size:
            nodes = self.child[self.branch[nodes], characters[starts + length]]
            starts, nodes, length = starts[nodes > 0], nodes[nodes > 0], length + 1
            whole = self.result[nodes] != _NOTHING
            results[starts[whole]], lengths[starts[whole]] = self.result[nodes[whole]], length
        return results, lengths


def split_greedily(
    forms: Mapping[str, Form], texts: Sequence[str], respell: Callable[[str], str], limit: int
) -> tuple[list[Form], list[int]]:
    """A form for each text, and the indices of those that are stuck or pass `limit` segments."""
    trie = _Trie(forms)
    split: list[Form] = []
    stuck: list[int] = []
    for first in range(0, len(texts), _CHUNK):
        chunk = texts[first : first + _CHUNK]
        text = END.join(chunk) + END
        if text.count(END) > len(chunk):
            text = END.join(word.replace(END, "\uffff") for word in chunk) + END
        results = _select_matches(*trie.find_longest_matches(respell(text)))
        ends = np.flatnonzero(results == _WORD_END)
        failed = np.diff(ends, prepend=-1) > limit + 1
        failed[np.searchsorted(ends, np.flatnonzero(results == _NOTHING))] = True
        stuck += (first + np.flatnonzero(failed)).tolist()
        split += results[:-1].astype("<i4").tobytes().decode("utf-32-le").split(END)
    return split, stuck


def _select_matches(results: Integers, lengths: Integers) -> Integers:
    """The matches that a reader going left to right takes, spaces left out."""
    taken = results != _SPACE
    starts = np.flatnonzero(lengths > 1)
    ends = starts + lengths[starts]
    # A long match that starts inside no earlier one is taken. It leads to the next long match
    # at or after its end, which is taken too, and so on along each run of overlapping matches.
    chosen = np.ones(starts.size + 1, np.bool_)
    chosen[1:-1] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
    leaders = np.flatnonzero(chosen[:-1] & ~chosen[1:])
    while leaders.size:
        leaders = np.searchsorted(starts, ends[leaders])
        leaders = leaders[~chosen[leaders]]
        chosen[leaders] = True
    inside, ends = starts[chosen[:-1]] + 1, ends[chosen[:-1]]
    while inside.size:
        taken[inside] = False
        more = inside + 1 < ends
        inside, ends = inside[more] + 1, ends[more]
    return results.compress(taken)
