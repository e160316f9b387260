"""The edits in which the winners of a tie differ."""

from typing import NamedTuple

from mdlc.automata.transducer import END_SYMBOL, pack_forms
from mdlc.evaluate.alignment import Change
from mdlc.evaluate.optimal import build_aligner
from mdlc.evaluate.tie import Tie
from mdlc.lowering.faithfulness import build_plain_sites
from mdlc.lowering.ranking import LoweredRanking
from mdlc.model.constraint import Ranking
from mdlc.model.form import Form
from mdlc.model.table import Table

MAX_SAMPLED_WINNERS = 64


class TiedEdit(NamedTuple):
    """An insertion has an empty `source`, and a deletion an empty `result`."""

    source: Form
    result: Form
    is_free: bool
    """Whether it violates no faithfulness constraint."""


def find_tied_edits(table: Table, ranking: Ranking, underlying: Form, tie: Tie) -> list[TiedEdit]:
    """Return the edits that some, but not all, of a sample of the winners make."""
    if tie.size == 1:
        return []
    half = MAX_SAMPLED_WINNERS // 2
    ranks = {*range(min(half, tie.size)), *(tie.size * index // half for index in range(half))}
    aligner = build_aligner(table, ranking.gen, ranking.constraints)
    alignments = (aligner.align(underlying, tie.form(rank)) for rank in ranks)
    changes = [set(alignment.changes) for alignment in alignments if alignment]
    lowered = LoweredRanking(table, ranking.gen, ranking.constraints)
    edits, sites = lowered.classify_sites(build_plain_sites(table, pack_forms([underlying]).items))

    def is_free(change: Change) -> bool:
        site = (sites.segments if change.source else sites.gaps)[change.position]
        result = ord(change.result) if change.result else END_SYMBOL
        return not (edits.site_matches[site] & edits.penalised[result]).any()

    differing = set.union(*changes) - set.intersection(*changes)
    return sorted({TiedEdit(c.source, c.result, is_free(c)) for c in differing})
