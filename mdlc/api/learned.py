"""The result of `learn`, and its explanation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf, isinf
from pathlib import Path
from time import time
from typing import Any

from mdlc.api.grammars import Grammar
from mdlc.api.result import Result, build_note
from mdlc.api.scoring import Score
from mdlc.evaluate.explain import Explanation, explain_incrementally, list_unexplained
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import Diagnostic
from mdlc.render.changes import describe_changes
from mdlc.render.document import Document
from mdlc.render.learning import build_learned_document, serialize_explanation
from mdlc.render.score import serialize_score
from mdlc.search.runtime import outcome
from mdlc.search.runtime.background import call_interruptibly
lazy from mdlc.render.analysis import analyse_corpus
lazy from mdlc.render.blocked import describe_blocked_words
lazy from mdlc.render.writeup import Writeup, build_brief_writeup, build_orderings_json

EXIT_SECONDS = 0.1
"""The end of `time` that is reserved for printing the summary and exiting."""

_MAX_REPARSED_WORDS = 2_000


@dataclass(frozen=True, repr=False)
class Learned(Result):
    grammar: Grammar
    score: Score
    start: Score
    """Of the starting grammar, once completed so that it derives the corpus."""
    steps: int
    seconds: float
    finished: bool
    """The search ended by itself, before any ceiling."""
    interrupted: bool
    checkpoint: Path | None
    """The file to resume from, if one is left."""
    _outcome: outcome.Learned
    _corpus: Corpus
    _explanation_timeout: float

    @cached_property
    def changes(self) -> list[str]:
        return describe_changes(self._outcome.start.grammar, self._outcome.grammar)

    @cached_property
    def explanation(self) -> list[Explanation]:
        """For each rule or constraint, the bits that it saves and words that show it.

        It is computed in what is left of `time`; figures that take longer are None.
        """
        grammar, corpus = self._outcome.grammar, self._corpus
        if self.score.underivable:
            return []
        if corpus.paradigms is not None:
            return self._writeup.solution.explanations if self._writeup else []
        explanations = list_unexplained(grammar.phonology)

        def update_explanations() -> None:
            for latest in explain_incrementally(grammar, corpus):
                explanations[:] = latest

        if explanations:
            with suppress(TimeoutError, KeyboardInterrupt):
                call_interruptibly(update_explanations, time() + self._explanation_timeout)
        return explanations.copy()

    @cached_property
    def _writeup(self) -> Writeup | None:
        """Of a paradigm table; None if what is left of `time` does not suffice."""
        analyse = partial(analyse_corpus, self._outcome.grammar, self._corpus)
        with suppress(TimeoutError, KeyboardInterrupt):
            return call_interruptibly(analyse, time() + self._explanation_timeout).writeup
        return None

    def document(self) -> Document:
        if self._corpus.paradigms is not None:
            summary = build_learned_document(self._outcome, [], [])
            return summary + build_brief_writeup(self._outcome.grammar, self._writeup)
        return build_learned_document(self._outcome, self.changes, self.explanation)

    def json(self) -> Any:
        return serialize_score(self.score) | {
            "steps": self.steps,
            "seconds": round(self.seconds, 3),
            "finished": self.finished,
            "interrupted": self.interrupted,
            "start": serialize_score(self.start),
            "changes": self.changes,
            "explanation": list(map(serialize_explanation, self.explanation)),
            **self._list_orderings(),
            "grammar": self.grammar.source(),
        }

    def _list_orderings(self) -> dict[str, Any]:
        if self._corpus.paradigms is None or self._writeup is None:
            return {}
        return {"orderings": build_orderings_json(self.grammar, self._writeup.solution.orderings)}

    def messages(self) -> Sequence[Diagnostic]:
        notes = list(self._outcome.notes)
        if self.checkpoint:
            notes.append(f"`--resume` goes on from {self.checkpoint}")
        words, warnings = self._corpus.words[:_MAX_REPARSED_WORDS], []
        # Under `time` or after Ctrl-C, the explanation may have used all that was left.
        timeout = inf if isinf(self._explanation_timeout) else EXIT_SECONDS
        with suppress(TimeoutError):
            describe = partial(describe_blocked_words, self.grammar, words)
            warnings = list(call_interruptibly(describe, time() + timeout))
        return [*map(build_note, notes), *warnings]
