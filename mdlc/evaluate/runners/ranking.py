"""The `PhonologyRunner` of a ranking."""

from collections.abc import Iterator, Sequence
from random import Random

from mdlc.automata.transducer import Floats, Packed, pack_forms
from mdlc.encoding.prices import count_choice_bits
from mdlc.evaluate.optimal import RankingParser, TieCache, compute_ties, insert_winner_boundaries
from mdlc.evaluate.rules import build_underlying_forms
from mdlc.evaluate.runners.protocol import PricedInput, Word
from mdlc.model.choices import Choices
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar
lazy from mdlc.evaluate.input_set import InputSet


class RankingRunner:
    def __init__(self, grammar: Grammar, choices: Choices) -> None:
        self._grammar, self._choices, self._ties = grammar, choices, TieCache(grammar)

    def build_parser(self, words: Sequence[Form], inputs: InputSet | None = None) -> RankingParser:
        return RankingParser(self._grammar, self._choices, words, inputs)

    def mark_boundaries(self, options: Packed, words: Sequence[Form]) -> Packed:
        return pack_forms(
            insert_winner_boundaries(
                self._grammar, build_underlying_forms(self._choices, options), words
            )
        )

    def list_outputs(self, forms: Sequence[Form]) -> Iterator[Iterator[Form]]:
        return (tie.forms() for tie in compute_ties(self._grammar, forms))

    def price_outputs(
        self, inputs: Sequence[PricedInput], outputs: Sequence[Sequence[Form]], prices: Floats
    ) -> Iterator[Word]:
        for (bits, form), winners in zip(inputs, outputs, strict=True):
            tie_bits = count_choice_bits(len(winners), self._grammar.metric)
            yield from (Word(bits + tie_bits, surface, form) for surface in winners)

    def sample_outputs(self, inputs: Sequence[PricedInput], random: Random) -> Iterator[Word]:
        ties = self._ties.get_ties([form for _, form in inputs])
        for (bits, form), tie in zip(inputs, ties, strict=True):
            surface = tie.form(random.randrange(tie.size))
            yield Word(bits + count_choice_bits(tie.size, self._grammar.metric), surface, form)
