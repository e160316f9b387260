"""Listing derivations under a ranking, which cannot be run backwards.

Optional rules that make the ranking's edits in any context give a superset of the derivations. EVAL
then runs only on their inputs, however many inputs the candidate lexicon has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from mdlc.automata.derivations import Derivations
from mdlc.automata.transducer import Floats, filter_items, select_sequences
from mdlc.evaluate.contest import Contest
from mdlc.evaluate.listing import get_alphabet
from mdlc.evaluate.rules import RuleParser, build_underlying_forms
from mdlc.model.bundle import Bundle
from mdlc.model.choices import Choices
from mdlc.model.constraint import Ranking
from mdlc.model.form import Form, segment_row
from mdlc.model.rule import Rule
from mdlc.model.table import Table
from mdlc.search.guided.edits import Edit
from mdlc.search.guided.tuning import TUNING

_MAX_PROBES = 4000
_MAX_RELAXED_DERIVATIONS = 8 * TUNING.max_derivations
"""Most derivations of the superset fail EVAL, and must not displace those that pass."""


def probe_edits(contest: Contest, ranking: Ranking, words: Sequence[Form]) -> list[Edit]:
    """Return the insertions and substitutions by which `ranking` turns some input into a word."""
    gen = contest.gen
    sources = ("",) * gen.insert + get_alphabet(contest.table) * gen.substitute
    stride = 1 + len(sources) * sum(map(len, words)) // _MAX_PROBES
    probes = [
        (number, word[:index] + source + word[index + 1 :], Edit(source, segment))
        for number, word in islice(enumerate(words), 0, None, stride)
        for index, segment in enumerate(word)
        for source in sources
        if source != segment
    ]
    outcome = contest.run(
        ranking.constraints, contest.prepare_inputs([form for _, form, _ in probes])
    )
    pairs = zip(outcome.inputs.tolist(), outcome.words.tolist(), strict=True)
    return list(dict.fromkeys(probes[i][2] for i, word in pairs if probes[i][0] == word))


def list_ranking_derivations(
    contest: Contest,
    ranking: Ranking,
    words: Sequence[Form],
    edits: Iterable[Edit],
    choices: Choices,
    prices: Floats,
) -> tuple[Derivations, Floats]:
    """Return the derivations that need only `edits`, and the size of the tie of each."""
    rules = tuple(dict.fromkeys(_build_rule(contest.table, edit) for edit in edits))
    relaxed = replace(
        choices,
        sizes=choices.sizes + [2] * len(rules),
        rule_options=list(range(len(prices), len(prices) + 2 * len(rules), 2)),
    )
    found = RuleParser(contest.table, rules, relaxed, words).near_cheapest(
        np.append(prices, [0.0, 0.5] * len(rules)),
        TUNING.derivation_margin,
        _MAX_RELAXED_DERIVATIONS,
    )
    options = filter_items(found.options, found.options.items < len(prices))
    outcome = contest.run(
        ranking.constraints, contest.prepare_inputs(build_underlying_forms(choices, options))
    )
    kept = outcome.inputs[found.words[outcome.inputs] == outcome.words]
    return Derivations(
        found.words[kept], found.bits[kept], select_sequences(options, kept)
    ), outcome.ties[kept]


def _build_rule(table: Table, edit: Edit) -> Rule:
    def get_bundle(segment: Form) -> Bundle | None:
        return table.smallest_bundle(1 << segment_row(segment)) if segment else None

    if not (edit.source and edit.result):
        return Rule(get_bundle(edit.source), get_bundle(edit.result), optional=True)
    change = table.difference(1 << segment_row(edit.source), segment_row(edit.result))
    return Rule(get_bundle(edit.source), change, optional=True)
