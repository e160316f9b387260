"""Runs `pynini_peer.py` in the interpreter that `make pynini` installs in the virtual environment.

pynini has no build for Python 3.15. The peer supports rules without variables or morpheme
boundaries, which `cdrewrite` cannot express, and rankings of edits and phonotactics.
"""

import json
import subprocess
import sys
from pathlib import Path

from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Star
from mdlc.model.constraint import Faith, Phonotactic, Ranking
from mdlc.model.form import segment_form
from mdlc.model.lexicon import FINAL
from mdlc.model.rule import Direction
from tests.oracles.rules import count_choice_bits, list_changes, list_members

PYNINI_PYTHON = Path(sys.prefix, "pynini/bin/python")
PYNINI_COMMAND = [PYNINI_PYTHON, "-I", "-X", "utf8", Path(__file__).with_name("pynini_peer.py")]
DIRECTIONS = dict(zip(Direction, ("sim", "ltr", "rtl"), strict=True))
RANK_BASE = 16
"""Each rank weighs this many times the next, so a constraint must have fewer violations."""


def has_pynini():
    return Path(sys.prefix, "pynini.installed").exists()


def run_pynini(job, request, script="pynini_peer.py"):
    command = [*PYNINI_COMMAND[:-1], Path(__file__).with_name(script), job]
    return json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))


def serialize_pattern(table, pattern):
    def serialize_item(item):
        match item:
            case Mark.EDGE:
                return ["edge"]
            case Bundle():
                return ["segments", sorted(list_members(table, item, {}))]
            case Star(bundle):
                return ["star", serialize_pattern(table, [bundle])]
            case Maybe(items):
                return ["optional", serialize_pattern(table, items)]
            case OneOf(alternatives):
                return ["union", [serialize_pattern(table, items) for items in alternatives]]
        raise ValueError(f"the pynini peer does not support {item!r}")

    return list(map(serialize_item, pattern))


def serialize_rule(table, rule):
    return {
        "pairs": list(list_changes(table, rule, {}).items()),
        "optional": rule.optional,
        "direction": DIRECTIONS[rule.direction],
        "left": serialize_pattern(table, rule.left),
        "right": serialize_pattern(table, rule.right),
    }


def serialize_ranking(table, ranking):
    weighted = [(c, RANK_BASE**rank) for rank, c in enumerate(reversed(ranking.constraints))]

    def is_violated(constraint, segment, side):
        if isinstance(constraint, Faith | Phonotactic):
            return isinstance(constraint, Faith)
        bundle = getattr(constraint.clauses()[0], side)
        return bundle is not None and segment in list_members(table, bundle, {})

    def sum_weights(segment, side):
        return sum(weight for c, weight in weighted if is_violated(c, segment, side))

    edits = []
    for segment in sorted(list_members(table, Bundle(), {})):
        label = ord(segment)
        deletion, insertion = sum_weights(segment, "source"), sum_weights(segment, "result")
        edits += [(label, label, 0), (label, 0, deletion), (0, label, insertion)]
    phonotactics = [
        (serialize_pattern(table, constraint.pattern), weight)
        for constraint, weight in weighted
        if isinstance(constraint, Phonotactic)
    ]
    return {"edits": edits, "phonotactics": phonotactics}


def serialize_grammar(grammar):
    """Return a grammar with an HMM lexicon as JSON values, with bundles expanded to segments."""
    table, metric = grammar.table, grammar.metric

    def serialize_transitions(successors):
        return [
            (None if s == FINAL else s, count_choice_bits(len(successors), metric))
            for s in successors
        ]

    serialized = {
        "alphabet": {segment_form(row): name for row, name in enumerate(table.segments)},
        "initial": serialize_transitions(grammar.lexicon.initial),
        "states": [
            {
                "morphemes": state.morphemes,
                "bits": count_choice_bits(len(state.morphemes), metric),
                "transitions": serialize_transitions(state.successors),
            }
            for state in grammar.lexicon.states
        ],
    }
    if isinstance(grammar.phonology, Ranking):
        return serialized | serialize_ranking(table, grammar.phonology)
    return serialized | {"rules": [serialize_rule(table, rule) for rule in grammar.phonology]}
