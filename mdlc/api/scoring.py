"""The description length of a grammar and a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mdlc.api.grammars import GrammarLike
from mdlc.api.inputs import CorpusLike, read_both
from mdlc.api.result import Result
from mdlc.corpus.listing import ColumnChoice
from mdlc.evaluate import score as scoring
from mdlc.model import score as model
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import Diagnostic
from mdlc.model.grammar import Grammar
from mdlc.render.document import Document
from mdlc.render.findings import MAX_NAMED_WORDS, list_failure_causes, spell_nearest_forms
from mdlc.render.score import build_score_grid, build_underivable_document, serialize_score
lazy from mdlc.render.blocked import describe_blocked_words
lazy from mdlc.render.paradigms import describe_missing_stems


@dataclass(frozen=True, repr=False, kw_only=True)
class Score(Result, model.Score):
    _grammar: Grammar = field(compare=False)
    _corpus: Corpus = field(compare=False)

    @staticmethod
    def from_model(score: model.Score, grammar: Grammar, corpus: Corpus) -> Score:
        return Score(**vars(score), _grammar=grammar, _corpus=corpus)

    @cached_property
    def nearest(self) -> dict[str, str]:
        """For the first few underivable words, the nearest form that the grammar derives."""
        if self._corpus.paradigms is not None:
            return {}
        spell, named_words = self._grammar.table.spell, set(self.underivable[:MAX_NAMED_WORDS])
        words = (
            [word for word in self._corpus.words if spell(word) in named_words]
            if named_words
            else []
        )
        return spell_nearest_forms(self._grammar, words)

    def document(self) -> Document:
        missed = build_underivable_document(self.underivable, self.nearest)
        return [build_score_grid(self, self._grammar.metric), *missed]

    def json(self) -> Any:
        return serialize_score(self) | ({"nearest": self.nearest} if self.underivable else {})

    def messages(self) -> Sequence[Diagnostic]:
        blocked = describe_blocked_words(self._grammar, self._corpus.words)
        if not self.underivable:
            return blocked
        if self._corpus.paradigms is not None:
            return [*describe_missing_stems(self._grammar, self._corpus), *blocked]
        return [*list_failure_causes(self._grammar), *blocked]


def score(
    grammar: GrammarLike,
    corpus: CorpusLike,
    *,
    column: ColumnChoice = None,
    spaced: bool | None = None,
) -> Score:
    """The description length, by part. It is infinite if a word cannot be derived."""
    loaded, words = read_both(grammar, corpus, column, spaced)
    return Score.from_model(scoring.score(loaded, words), loaded, words)
