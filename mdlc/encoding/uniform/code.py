"""The papers' codes, in which the symbols of an alphabet, or options of a point, cost the same."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from math import log2

lazy import numpy as np

from mdlc.encoding.coder import Coder
from mdlc.encoding.entropy import count_entropy_bits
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
from mdlc.encoding.tag_numbers import number_tags
from mdlc.encoding.uniform.hmm import lay_out_hmm, read_hmm
from mdlc.encoding.uniform.rules import (
    RuleAlphabet,
    build_rule_alphabet,
    lay_out_rule,
    lay_out_rules_end,
    read_rules,
)
from mdlc.encoding.uniform.symbols import Alphabet, Run, SymbolReader, write_runs
from mdlc.model.choices import Choices
from mdlc.model.constraint import Constraint, Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import Hmm, Lexicon, WordList
from mdlc.model.rule import Rule
from mdlc.model.table import Table
lazy from mdlc.encoding.arithmetic import BitString, Decoder, Encoder
lazy from mdlc.encoding.branches import DerivationTree, SequenceCoder
lazy from mdlc.encoding.prices import compute_uniform_prices, count_options
lazy from mdlc.encoding.sections import CodedSection, CodedSymbol
lazy from mdlc.encoding.uniform.constraints import (
    get_constraint_alphabet,
    lay_out_constraint,
    lay_out_ranking_end,
    read_constraints,
)
lazy from mdlc.encoding.uniform.data_stream import code_token_sequence
lazy from mdlc.encoding.uniform.wordlist import lay_out_wordlist, read_wordlist

type _Layout = list[tuple[str, list[Run]]]
"""The title and the runs of each section."""


@dataclass(frozen=True)
class UniformCode:
    metric: Metric
    is_adaptive = False

    @property
    def _is_whole(self) -> bool:
        return self.metric.bits == "whole"

    def count_lexicon_bits(self, lexicon: Lexicon, table: Table) -> float:
        return _count_run_bits(_chain_runs(self._lay_out_lexicon(lexicon, table)), self._is_whole)

    def count_phonology_bits(self, phonology: Phonology, table: Table) -> float:
        is_whole = self._is_whole
        items: Sequence[Rule | Constraint]
        if isinstance(phonology, Ranking):
            alphabet = get_constraint_alphabet(phonology, table, self.metric.reserved)
            items, end = phonology.constraints, lay_out_ranking_end(alphabet)
        else:
            alphabet = build_rule_alphabet(table, self.metric.reserved)
            items, end = number_tags(phonology), lay_out_rules_end(alphabet)
        bits = sum([_count_item_bits(item, alphabet, is_whole) for item in items])
        return bits + _count_run_bits(end, is_whole)

    def count_rule_bits(self, rule: Rule, table: Table) -> float:
        alphabet = build_rule_alphabet(table, self.metric.reserved)
        return _count_item_bits(*number_tags((rule,)), alphabet, self._is_whole)

    def count_constraint_bits(
        self, constraint: Constraint, ranking: Ranking, table: Table
    ) -> float:
        alphabet = get_constraint_alphabet(ranking, table, self.metric.reserved)
        return _count_item_bits(constraint, alphabet, self._is_whole)

    def measure_data(
        self,
        choices: Choices,
        options: OptionLists,
        token_counts: Floats | Integers,
        tie_bits: Floats | None = None,
    ) -> DataCost:
        weights = np.asarray(token_counts, np.float64)
        option_counts = count_options(choices, options, weights)
        bits = (compute_uniform_prices(choices, self.metric) * option_counts).sum()
        bits += 0 if tie_bits is None else (tie_bits * weights).sum()
        return DataCost(float(bits), option_counts, weights)

    def count_min_data_bits(self, token_counts: Sequence[int]) -> float:
        return count_entropy_bits(token_counts)

    def compute_option_prices(self, choices: Choices, option_counts: Floats) -> Floats:
        return compute_uniform_prices(choices, self.metric)

    def build_spelling_pricer(self, morphemes: Sequence[Form], table: Table) -> SpellingPricer:
        segment_bits = log2(len(table.segments) + 1)
        return lambda forms: segment_bits * (np.fromiter(map(len, forms), np.float64) + 1)

    def describe_lexicon(self, lexicon: Lexicon, table: Table) -> list[CodedSection]:
        return self._describe_layout(self._lay_out_lexicon(lexicon, table))

    def describe_phonology(self, phonology: Phonology, table: Table) -> list[CodedSection]:
        return self._describe_layout(self._lay_out_phonology(phonology, table))

    def encode_lexicon(self, lexicon: Lexicon, table: Table) -> BitString:
        return self._encode_layout(self._lay_out_lexicon(lexicon, table))

    def encode_phonology(self, phonology: Phonology, table: Table) -> BitString:
        return self._encode_layout(self._lay_out_phonology(phonology, table))

    def decode_lexicon(self, string: BitString, header: Grammar, state_count: int) -> Lexicon:
        if state_count > string.length:
            raise DamageError("the header counts more states than the lexicon has bits")
        with Decoder(string, self._is_whole) as decoder:
            if isinstance(header.lexicon, WordList):
                return read_wordlist(SymbolReader(decoder), header.lexicon, header.table)
            return read_hmm(SymbolReader(decoder), state_count, header.table)

    def decode_phonology(self, string: BitString, header: Grammar) -> Phonology:
        phonology, table = header.phonology, header.table
        with Decoder(string, self._is_whole) as decoder:
            if isinstance(phonology, Ranking):
                alphabet = get_constraint_alphabet(phonology, table, self.metric.reserved)
                constraints = read_constraints(SymbolReader(decoder), alphabet, phonology.schemata)
                return replace(phonology, constraints=constraints)
            return read_rules(
                SymbolReader(decoder), build_rule_alphabet(table, self.metric.reserved)
            )

    def encode_data(
        self, tree: DerivationTree, corpus: Corpus, options: OptionLists, tie_bits: Floats
    ) -> DataStrings:
        encoder = Encoder(self._is_whole)
        deque(_code_data(encoder, tree, sum(corpus.counts), corpus), maxlen=0)
        return DataStrings(encoder.finish())

    def decode_data(
        self, strings: DataStrings, tree: DerivationTree, size: CorpusSize
    ) -> Iterator[TokenRun]:
        with Decoder(strings.data, self._is_whole) as decoder:
            yield from _code_data(decoder, tree, size.token_count, EMPTY_CORPUS)

    def _lay_out_lexicon(self, lexicon: Lexicon, table: Table) -> _Layout:
        if isinstance(lexicon, Hmm):
            titles = ["start", *(state.name for state in lexicon.states)]
            return list(zip(titles, lay_out_hmm(lexicon, table), strict=True))
        return list(lay_out_wordlist(lexicon, table, self.metric).items())

    def _lay_out_phonology(self, phonology: Phonology, table: Table) -> _Layout:
        if isinstance(phonology, Ranking):
            alphabet = get_constraint_alphabet(phonology, table, self.metric.reserved)
            return [
                (f"constraint {number}", lay_out_constraint(constraint, alphabet))
                for number, constraint in enumerate(phonology.constraints, 1)
            ] + [("end", lay_out_ranking_end(alphabet))]
        alphabet = build_rule_alphabet(table, self.metric.reserved)
        return [
            (rule.name or f"rule {number}", lay_out_rule(rule, alphabet))
            for number, rule in enumerate(number_tags(phonology), 1)
        ] + [("end", lay_out_rules_end(alphabet))]

    def _describe_layout(self, layout: _Layout) -> list[CodedSection]:
        return [
            CodedSection(title, _label_symbols(runs), _count_run_bits(runs, self._is_whole))
            for title, runs in layout
        ]

    def _encode_layout(self, layout: _Layout) -> BitString:
        encoder = Encoder(self._is_whole)
        write_runs(encoder, _chain_runs(layout))
        return encoder.finish()


def _code_data(
    coder: Coder, tree: DerivationTree, token_count: int, corpus: Corpus
) -> Iterator[TokenRun]:
    sizes = tree.choices.sizes
    branches = SequenceCoder(coder, lambda point, option: coder.code_uniform(sizes[point], option))
    return code_token_sequence(branches, tree, token_count, corpus)


def _chain_runs(layout: _Layout) -> Iterator[Run]:
    return chain.from_iterable([runs for _, runs in layout])


@lru_cache(maxsize=1 << 14)
def _count_item_bits(item: Rule | Constraint, alphabet: Alphabet, is_whole: bool) -> float:
    if isinstance(item, Rule):
        assert isinstance(alphabet, RuleAlphabet)
        return _count_run_bits(lay_out_rule(item, alphabet), is_whole)
    return _count_run_bits(lay_out_constraint(item, alphabet), is_whole)


def _count_run_bits(runs: Iterable[Run], is_whole: bool) -> float:
    if is_whole:
        return sum([len(symbols) * alphabet.whole_bits for alphabet, symbols in runs])
    return sum([len(symbols) * alphabet.fractional_bits for alphabet, symbols in runs])


def _label_symbols(runs: Iterable[Run]) -> Iterator[CodedSymbol]:
    for alphabet, symbols in runs:
        width = alphabet.whole_bits
        labelled = {
            symbol: CodedSymbol(alphabet.labels[symbol], f"{code:0{width}b}" if width else "")
            for symbol, code in alphabet.codes.items()
        }
        yield from map(labelled.__getitem__, symbols)
