"""A fixed set of inputs, evaluated under several rankings and matched with several lexicons."""

from functools import cache, partial

import numpy as np

from mdlc.automata.derivations import sort_by_prefix
from mdlc.automata.transducer import (
    NOTHING,
    Longs,
    Packed,
    concatenate_sequences,
    select_sequences,
)
from mdlc.automata.trie import build_trie, find_words
from mdlc.evaluate.contest import Contest
from mdlc.evaluate.inputs import NumberedPaths
from mdlc.evaluate.rules import build_underlying_forms
from mdlc.model.choices import Choices
from mdlc.model.lexicon import Lexicon


class InputSet:
    """`forms[i]` is the constructor's form `order[i]`; sorted forms share work in EVAL."""

    def __init__(self, contest: Contest, forms: Packed) -> None:
        self.contest, self.order = contest, sort_by_prefix(forms)
        self.forms = select_sequences(forms, self.order)
        self.evaluate_ranking = cache(
            partial(contest.run, inputs=contest.prepare_inputs(self.forms))
        )
        """Maps a tuple of constraints to its `Outcome`."""
        self._paths: dict[Lexicon, tuple[Packed, Longs]] = {}

    def select_paths(self, lexicon: Lexicon, choices: Choices) -> tuple[Packed, Longs]:
        """Return the options of each path that makes one of `forms`, and the index of that form."""
        if lexicon not in self._paths:
            trie, paths, indices = build_trie(self.forms), [], [np.empty(0, np.int64)]
            for options in NumberedPaths(lexicon, choices).iterate_batches():
                forms = build_underlying_forms(choices, options)
                found = np.empty(len(forms.first) - 1, np.int32)
                find_words(trie, forms, found)
                paths.append(select_sequences(options, np.flatnonzero(found != NOTHING)))
                indices.append(found[found != NOTHING].astype(np.int64))
            self._paths[lexicon] = concatenate_sequences(paths), np.concatenate(indices)
        return self._paths[lexicon]
