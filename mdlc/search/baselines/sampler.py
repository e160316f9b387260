"""Random parts of grammars, and the elementary edits that mutations are made of."""

from collections.abc import Sequence
from random import Random

from mdlc.evaluate.listing import get_alphabet
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.form import Form, segment_row
from mdlc.search.problem import Problem

EXTRA_FEATURE_PROBABILITY = 0.2
"""The probability that a random bundle gets another feature."""

MAX_ATTEMPTS = 50
"""How many mutations are drawn before concluding that none applies."""


class Sampler:
    """A seeded source of segments, morphemes and bundles."""

    def __init__(self, problem: Problem, *stream: int) -> None:
        table = problem.start.table
        self.start = problem.start
        self.draw_uniform = Random("/".join(map(str, (problem.start.search.seed, *stream)))).random
        self._words = problem.corpus.words
        self._segments = get_alphabet(table)
        self._specs = tuple(s for s, having in table.having.items() if having and s.sign != "0")

    def draw_index(self, limit: int) -> int:
        return int(self.draw_uniform() * limit)

    def choose[Item](self, items: Sequence[Item]) -> Item:
        return items[int(self.draw_uniform() * len(items))]

    def draw_segment(self) -> Form:
        return self.choose(self._segments)

    def draw_substring(self) -> Form:
        """Return a word of the corpus, or a prefix, suffix or infix of one."""
        word = self.choose(self._words)
        start = self.draw_index(len(word)) if self.draw_uniform() < 0.5 else 0
        end = len(word) - (self.draw_index(len(word) - start) if self.draw_uniform() < 0.5 else 0)
        return word[start:end]

    def draw_bundle(self) -> Bundle:
        bundle = self.add_feature(Bundle())
        while self.draw_uniform() < EXTRA_FEATURE_PROBABILITY:
            bundle = self.add_feature(bundle)
        return bundle

    def draw_class_of(self, segment: Form) -> Bundle:
        """Return a bundle of one of the values of `segment`."""
        having, row = self.start.table.having, segment_row(segment)
        specs = [spec for spec in self._specs if having[spec] >> row & 1]
        return Bundle((self.choose(specs),) if specs else ())

    def add_feature(self, bundle: Bundle) -> Bundle:
        """Return `bundle` with one more value, which replaces any that it had for that feature."""
        if not self._specs:
            return bundle
        new, column = self.choose(self._specs), self.start.table.column
        specs: list[Spec] = [new, *(spec for spec in bundle.specs if spec.feature != new.feature)]
        return Bundle(tuple(sorted(specs, key=lambda spec: column[spec.feature])))

    def insert_item[Item](self, items: tuple[Item, ...], new: Item) -> tuple[Item, ...]:
        index = self.draw_index(len(items) + 1)
        return (*items[:index], new, *items[index:])

    def remove_item[Item](self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        return replace_item(items, self.draw_index(len(items)))

    def demote_item[Item](self, items: tuple[Item, ...]) -> tuple[Item, ...]:
        if len(items) < 2:
            return items
        index = self.draw_index(len(items) - 1)
        return (*items[:index], items[index + 1], items[index], *items[index + 2 :])

    def insert_segment(self, form: Form) -> Form:
        index = self.draw_index(len(form) + 1)
        return form[:index] + self.draw_segment() + form[index:]

    def delete_segment(self, form: Form) -> Form:
        index = self.draw_index(len(form))
        return form[:index] + form[index + 1 :]

    def replace_segment(self, form: Form) -> Form:
        index = self.draw_index(len(form))
        return form[:index] + self.draw_segment() + form[index + 1 :]


def replace_item[Item](items: tuple[Item, ...], index: int, *new: Item) -> tuple[Item, ...]:
    return items[:index] + new + items[index + 1 :]
