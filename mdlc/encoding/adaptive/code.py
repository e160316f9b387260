"""The adaptive code, assembled from its codes for lexicons, rules and data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mdlc.encoding.adaptive.data import estimate_option_prices, select_data_model
from mdlc.encoding.adaptive.data_stream import code_data
from mdlc.encoding.adaptive.entries import build_entry_pricer
from mdlc.encoding.adaptive.lexicon import code_lexicon
from mdlc.encoding.adaptive.rules import code_rule
from mdlc.encoding.arithmetic import BitString, Decoder, Encoder
from mdlc.encoding.branches import DerivationTree
from mdlc.encoding.coder import BitCounter, Coder
from mdlc.encoding.errors import DamageError
from mdlc.encoding.protocol import (
    EMPTY_CORPUS,
    CorpusSize,
    DataCost,
    DataStrings,
    Floats,
    Integers,
    OptionLists,
    SpellingPricer,
    TokenRun,
)
from mdlc.encoding.sections import CodedSection, SectionRecorder
from mdlc.encoding.tag_numbers import number_tags
from mdlc.encoding.token_order import code_token_order
from mdlc.encoding.uniform.code import UniformCode
from mdlc.model.choices import Choices
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import Lexicon
from mdlc.model.rule import Rule, Rules
from mdlc.model.table import Table

_FLAG_BITS = 1
"""The cost of the flag that tells whether another rule follows."""


@dataclass(frozen=True)
class AdaptiveCode:
    """Rankings are coded as under `bits = fractional`."""

    metric: Metric
    is_adaptive = True

    def count_lexicon_bits(self, lexicon: Lexicon, table: Table) -> float:
        code_lexicon(counter := BitCounter(), table, self.metric, lexicon)
        return counter.bits

    def count_phonology_bits(self, phonology: Phonology, table: Table) -> float:
        if isinstance(phonology, Ranking):
            return UniformCode(self.metric).count_phonology_bits(phonology, table)
        return sum([_count_rule_bits(rule, table) for rule in number_tags(phonology)]) + _FLAG_BITS

    def count_rule_bits(self, rule: Rule, table: Table) -> float:
        return _count_rule_bits(*number_tags((rule,)), table)

    def measure_data(
        self,
        choices: Choices,
        options: OptionLists,
        token_counts: Floats | Integers,
        tie_bits: Floats | None = None,
    ) -> DataCost:
        return select_data_model(choices, options, token_counts, tie_bits).cost

    def count_min_data_bits(self, token_counts: Sequence[int]) -> float:
        return 0.0

    def compute_option_prices(self, choices: Choices, option_counts: Floats) -> Floats:
        return estimate_option_prices(choices, option_counts)

    def build_spelling_pricer(self, morphemes: Sequence[Form], table: Table) -> SpellingPricer:
        return build_entry_pricer(morphemes, table)

    def describe_lexicon(self, lexicon: Lexicon, table: Table) -> list[CodedSection]:
        code_lexicon(recorder := SectionRecorder(), table, self.metric, lexicon)
        return recorder.get_sections()

    def describe_phonology(self, phonology: Phonology, table: Table) -> list[CodedSection]:
        if isinstance(phonology, Ranking):
            return UniformCode(self.metric).describe_phonology(phonology, table)
        _code_rules(recorder := SectionRecorder(), table, phonology)
        return recorder.get_sections()

    def encode_lexicon(self, lexicon: Lexicon, table: Table) -> BitString:
        code_lexicon(encoder := Encoder(), table, self.metric, lexicon)
        return encoder.finish()

    def encode_phonology(self, phonology: Phonology, table: Table) -> BitString:
        if isinstance(phonology, Ranking):
            return UniformCode(self.metric).encode_phonology(phonology, table)
        _code_rules(encoder := Encoder(), table, phonology)
        return encoder.finish()

    def decode_lexicon(self, string: BitString, header: Grammar, state_count: int) -> Lexicon:
        with Decoder(string) as decoder:
            return code_lexicon(decoder, header.table, self.metric, header.lexicon)

    def decode_phonology(self, string: BitString, header: Grammar) -> Phonology:
        if isinstance(header.phonology, Ranking):
            return UniformCode(self.metric).decode_phonology(string, header)
        with Decoder(string) as decoder:
            return _code_rules(decoder, header.table, ())

    def encode_data(
        self, tree: DerivationTree, corpus: Corpus, options: OptionLists, tie_bits: Floats
    ) -> DataStrings:
        model = select_data_model(tree.choices, options, np.array(corpus.counts), tie_bits)
        size = CorpusSize(len(corpus.words), sum(corpus.counts))
        totals = code_data(data_encoder := Encoder(), tree, size, corpus, model)
        code_token_order(order_encoder := Encoder(), totals, corpus)
        return DataStrings(data_encoder.finish(), order_encoder.finish())

    def decode_data(
        self, strings: DataStrings, tree: DerivationTree, size: CorpusSize
    ) -> list[TokenRun]:
        with Decoder(strings.data) as decoder:
            totals = code_data(decoder, tree, size, EMPTY_CORPUS, None)
        if sum(count for _, count in totals) != size.token_count:
            raise DamageError("the data does not have the number of tokens that the header gives")
        with Decoder(strings.order) as decoder:
            return code_token_order(decoder, totals, EMPTY_CORPUS)


@lru_cache(maxsize=1 << 14)
def _count_rule_bits(rule: Rule, table: Table) -> float:
    code_rule(counter := BitCounter(), table, rule)
    return _FLAG_BITS + counter.bits


def _code_rules(coder: Coder, table: Table, rules: Rules) -> Rules:
    rules = number_tags(rules)
    coded: list[Rule] = []
    while True:
        rule = rules[len(coded)] if len(coded) < len(rules) else None
        coder.begin_section((rule.name or f"rule {len(coded) + 1}") if rule else "end")
        if not coder.code_flag(rule is not None):
            return tuple(coded)
        coded.append(code_rule(coder, table, rule))
