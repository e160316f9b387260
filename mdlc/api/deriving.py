"""A phonology run forwards, on given underlying forms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from mdlc.api.grammars import GrammarLike, as_grammar
from mdlc.api.inputs import name_exempted_rules, read_inputs
from mdlc.api.result import Result, build_note
from mdlc.evaluate import derive as deriving
from mdlc.evaluate.optimal import compute_tie
from mdlc.evaluate.outputs import compute_outputs
from mdlc.evaluate.tableau import build_tableau
from mdlc.features.affricates import adopt_spelling
from mdlc.language.syntax.tokens import TAGS, print_tags
from mdlc.model.constraint import Ranking
from mdlc.model.diagnostic import Diagnostic, MdlError
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
from mdlc.model.lexicon import Input, join_input
from mdlc.render.derivation import (
    MAX_SHOWN_OUTPUTS,
    build_derivations_document,
    build_tableau_document,
)
from mdlc.render.document import Document
lazy from mdlc.render.blocked import describe_blocked_inputs


@dataclass(frozen=True, repr=False)
class Derivations(Result):
    outputs: dict[str, list[str]]
    """For each underlying form its surface forms, sorted; of very many, only some."""
    counts: dict[str, int]
    """How many surface forms each has in all."""
    _grammar: Grammar
    _inputs: list[Input]
    _candidates: list[Form]

    def __getitem__(self, underlying: str) -> list[str]:
        return self.outputs[_normalize_input_text(underlying)]

    def document(self) -> Document:
        grammar, table = self._grammar, self._grammar.table
        if isinstance(grammar.phonology, Ranking):
            tableaux = (
                build_tableau(grammar, join_input(m), self._candidates) for m in self._inputs
            )
            return [block for each in tableaux for block in build_tableau_document(table, each)]
        derivations = [deriving.derive(grammar, each, MAX_SHOWN_OUTPUTS) for each in self._inputs]
        return build_derivations_document(table, derivations)

    def json(self) -> Any:
        return self.outputs

    def describe_blocked_sites(self) -> list[Diagnostic]:
        """Return warnings for the sites that the table marks and `json` does not."""
        return describe_blocked_inputs(self._grammar, self._inputs)

    def messages(self) -> Sequence[Diagnostic]:
        return [
            build_note(
                f"`--json` lists {len(listed):,} of the {self.counts[form]:,} outputs of /{form}/"
            )
            for form, listed in self.outputs.items()
            if self.counts[form] > len(listed)
        ]


def derive(grammar: GrammarLike, *underlying: str, candidates: Sequence[str] = ()) -> Derivations:
    """The outputs of each form, shown as a derivation table, or as tableaux with `candidates`."""
    loaded = as_grammar(grammar)
    if not underlying or not all(isinstance(text, str) for text in underlying):
        raise MdlError("give one or more underlying forms, each a string such as `kat+z`")
    table = adopt_spelling(loaded.table, " ".join(underlying))
    if candidates and not isinstance(loaded.phonology, Ranking):
        raise MdlError(
            "candidates compete in a tableau, and this grammar has rules",
            hint="leave out `--candidate`",
        )
    inputs = read_inputs(underlying, table)
    loaded = name_exempted_rules(replace(loaded, table=table), inputs)
    phonology = loaded.phonology
    rivals = read_inputs([candidates] if isinstance(candidates, str) else candidates, table)
    keyed: dict[str, Input] = {}
    for text, morphemes in zip(underlying, inputs, strict=True):
        # Two splits of one spelling keep their spaces, and so both their entries.
        spaced = (" ".join(table.symbols(form)) + print_tags(tags) for form, tags in morphemes)
        is_taken = keyed.get(_normalize_input_text(text), morphemes) != morphemes
        keyed[" + ".join(spaced) if is_taken else _normalize_input_text(text)] = morphemes
    outputs, counts = {}, {}
    for key, morphemes in keyed.items():
        if isinstance(phonology, Ranking):
            tie = compute_tie(loaded, join_input(morphemes))
            surfaces, counts[key] = tie.forms(), tie.size
        else:
            graph = compute_outputs(table, phonology, morphemes)
            surfaces, counts[key] = iter(graph), graph.count
        outputs[key] = sorted(set(map(table.spell, islice(surfaces, deriving.MAX_OUTPUTS))))
    rival_forms = ["".join(form for form, _ in rival) for rival in rivals]
    return Derivations(outputs, counts, loaded, list(keyed.values()), rival_forms)


def _normalize_input_text(text: str) -> str:
    """Return `text` without the spaces outside its tags."""
    return re.sub(rf"({TAGS})|\s+", lambda match: match[1] or "", text)
