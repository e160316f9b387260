"""The `PhonologyRunner` of ordered rules."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np

from mdlc.automata.transducer import (
    NOTHING,
    Floats,
    Packed,
    compute_owners,
    pack_forms,
    unpack_forms,
)
from mdlc.evaluate.rules import RuleParser, apply_rule, build_underlying_forms, replay_derivations
from mdlc.evaluate.runners.protocol import PricedInput, Word
from mdlc.model.alphabet import build_alphabet
from mdlc.model.choices import Choices
from mdlc.model.form import BOUNDARY, Form
from mdlc.model.grammar import Grammar
lazy from mdlc.evaluate.input_set import InputSet
lazy from mdlc.evaluate.outputs import Outputs


class RuleRunner:
    def __init__(self, grammar: Grammar, choices: Choices) -> None:
        self._table, self._rules, self._choices = grammar.table, grammar.rules, choices
        self._alphabet = build_alphabet(grammar.table, choices.active_tags)

    def build_parser(self, words: Sequence[Form], inputs: InputSet | None = None) -> RuleParser:
        return RuleParser(self._table, self._rules, self._choices, words)

    def mark_boundaries(self, options: Packed, words: Sequence[Form]) -> Packed:
        # The rules after the last one that changes lengths move no boundary, and are not replayed.
        numbered = enumerate(self._rules, 1)
        count = max((n for n, r in numbered if r.focus_length != len(r.change_items)), default=0)
        steps = replay_derivations(self._table, self._rules, self._choices, options)
        pieces, surfaces = next(islice(steps, count, None)).forms, pack_forms(words)
        is_derived = np.diff(options.first) > 0
        is_segment = np.repeat(is_derived, np.diff(pieces.first)) & (pieces.items != ord(BOUNDARY))
        pieces.items[is_segment] = surfaces.items[np.repeat(is_derived, np.diff(surfaces.first))]
        return pieces

    def list_outputs(self, forms: Sequence[Form]) -> Iterator[Iterable[Form]]:
        tags = self._alphabet.tags
        for form, (surface, site_count) in zip(forms, self._apply_rules(forms), strict=True):
            yield Outputs(self._table, self._rules, form, tags) if site_count else [surface]

    def price_outputs(
        self, inputs: Sequence[PricedInput], outputs: Sequence[Sequence[Form]], prices: Floats
    ) -> Iterator[Word]:
        words = [surface for surfaces in outputs for surface in surfaces]
        parses = self.build_parser(words).parse(prices)
        underlying = unpack_forms(build_underlying_forms(self._choices, parses.options).items)
        return map(Word, parses.bits.tolist(), words, underlying)

    def sample_outputs(self, inputs: Sequence[PricedInput], random: Random) -> Iterator[Word]:
        outputs = self._apply_rules([form for _, form in inputs], random) if inputs else ()
        for (bits, form), (surface, site_count) in zip(inputs, outputs, strict=True):
            yield Word(bits + site_count, surface, self._alphabet.remove_tags(form))

    def _apply_rules(
        self, forms: Sequence[Form], random: Random | None = None
    ) -> Iterator[tuple[Form, int]]:
        """Return one output of each form, and its number of optional sites.

        Those sites are all rewritten, or each with probability 1/2 given `random`.
        """
        packed, site_counts = pack_forms(forms), np.zeros(len(forms), np.int64)
        for rule in self._rules:
            decisions = None
            if rule.optional and random:
                bits = np.frombuffer(random.randbytes(len(packed.items)), np.uint8) & 1
                decisions = Packed(packed.first, bits.astype(np.int32))
            after = apply_rule(self._table, rule, packed, decisions, self._alphabet.tags)
            if rule.optional:
                site_owners = compute_owners(packed)[after.labels != NOTHING]
                site_counts += np.bincount(site_owners, minlength=len(forms))
            packed = after.forms
        surfaces = map(self._alphabet.extract_surface, unpack_forms(packed.items))
        return zip(surfaces, site_counts.tolist(), strict=True)
