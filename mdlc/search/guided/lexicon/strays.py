"""Deriving a corpus from an authored lexicon whose phonology is still unknown."""

from collections.abc import Iterable
from itertools import repeat

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from mdlc.model.form import Form
from mdlc.model.lexicon import Hmm
from mdlc.search.guided.lexicon.candidates import CandidateLexicon

_EDIT_PRICE = 10


def offer_strays(hmm: Hmm, words: Iterable[Form]) -> CandidateLexicon:
    """Offer each state the substrings of `words` that are a few edits from one of its morphemes."""
    lexicon = CandidateLexicon.from_hmm(hmm, repeat(1.0))
    pieces = {
        w[start:stop] for w in words for stop in range(len(w) + 1) for start in range(stop + 1)
    }
    for piece in sorted(pieces):
        max_edits = 1 + (len(piece) > 2) + (len(piece) > 5)
        for state in hmm.states:
            nearest = extractOne(
                piece, state.morphemes, scorer=Levenshtein.distance, score_cutoff=max_edits
            )
            if nearest:
                lexicon.morphemes[state.name].setdefault(piece, 1.0 + _EDIT_PRICE * nearest[1])
    return lexicon
