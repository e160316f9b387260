"""The result of `parse` on a paradigm table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mdlc.api.result import Results
from mdlc.evaluate.paradigm_parse import FormParse, spell_form_parses
from mdlc.evaluate.paradigms import analyse_table
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import Diagnostic
from mdlc.model.grammar import Grammar
from mdlc.render.document import Document, serialize_bits
from mdlc.render.paradigms import build_form_grid, describe_missing_stems
lazy from mdlc.render.blocked import describe_blocked_words


@dataclass(frozen=True, repr=False)
class FormParses(Results[FormParse]):
    items: list[FormParse]
    _messages: list[Diagnostic]

    def document(self) -> Document:
        return [build_form_grid(self.items)]

    def json(self) -> Any:
        return [
            {name: list(v) if isinstance(v, tuple) else v for name, v in parse._asdict().items()}
            | {"bits": serialize_bits(parse.bits)}
            for parse in self.items
        ]

    def messages(self) -> Sequence[Diagnostic]:
        return self._messages


def parse_table(grammar: Grammar, corpus: Corpus) -> FormParses:
    parses = spell_form_parses(grammar, analyse_table(grammar, corpus))
    blocked = describe_blocked_words(grammar, corpus.words)
    return FormParses(parses, [*describe_missing_stems(grammar, corpus), *blocked])
