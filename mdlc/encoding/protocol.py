"""The protocol that every code implements. `mdlc.encoding.codes.get_code` returns one."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

lazy import numpy as np
lazy from numpy.typing import NDArray

from mdlc.model.choices import Choices
from mdlc.model.corpus import Corpus
from mdlc.model.form import Form
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.lexicon import Lexicon
from mdlc.model.rule import Rule
from mdlc.model.table import Table
lazy from mdlc.encoding.arithmetic import EMPTY_STRING, BitString
lazy from mdlc.encoding.branches import DerivationTree
lazy from mdlc.encoding.sections import CodedSection

type Floats = NDArray[np.float64]
type Integers = NDArray[np.integer]

type OptionLists = tuple[Integers, Integers]
"""(`first`, `items`): word `w` takes the options `items[first[w] : first[w + 1]]`."""

type SpellingPricer = Callable[[Sequence[Form]], Floats]
"""Returns, for each candidate morpheme, the approximate bits that spelling it would add."""

type TokenRun = tuple[Form, int]
"""A word, and a number of its tokens."""

EMPTY_CORPUS = Corpus((), ())
"""The placeholder that a decoder passes to a layout function."""


class CorpusSize(NamedTuple):
    """Known to both ends of a message, so no score counts it."""

    word_count: int
    token_count: int


class DataStrings(NamedTuple):
    data: BitString
    order: BitString = EMPTY_STRING
    """The order of the tokens, if `data` has none. No score counts it."""


class DataCost(NamedTuple):
    bits: float
    option_counts: Floats
    """The uses of each option, with each word weighted by `word_weights`."""
    word_weights: Floats
    """How often each word is derived: its token count, or 1 if the counts are sent separately."""


class MessageDecoder(Protocol):
    """The part of a code that an earlier message format keeps."""

    def decode_lexicon(self, string: BitString, header: Grammar, state_count: int) -> Lexicon:
        """`header` has the table and an empty lexicon of the encoded kind."""

    def decode_phonology(self, string: BitString, header: Grammar) -> Phonology:
        """`header` has the table and an empty phonology of the encoded kind."""

    def decode_data(
        self, strings: DataStrings, tree: DerivationTree, size: CorpusSize
    ) -> Iterable[TokenRun]:
        """Return the runs of equal tokens in order."""


class Code(MessageDecoder, Protocol):
    """Lengths are in bits, without the weights of the metric."""

    @property
    def is_adaptive(self) -> bool:
        """Whether option prices depend on counts, and lists are coded without their order."""

    def count_lexicon_bits(self, lexicon: Lexicon, table: Table) -> float: ...

    def count_phonology_bits(self, phonology: Phonology, table: Table) -> float: ...

    def count_rule_bits(self, rule: Rule, table: Table) -> float:
        """Return the bits that `rule` adds to a list of rules."""

    def measure_data(
        self,
        choices: Choices,
        options: OptionLists,
        token_counts: Floats | Integers,
        tie_bits: Floats | None = None,
    ) -> DataCost:
        """Return the cost of a corpus of distinct words, given one derivation for each word.

        `tie_bits` has, for each word, log2 of the number of winners under a ranking.
        """

    def count_min_data_bits(self, token_counts: Sequence[int]) -> float:
        """Return a lower bound on the data bits under any grammar."""

    def compute_option_prices(self, choices: Choices, option_counts: Floats) -> Floats:
        """Return the price of each option for the next parse."""

    def build_spelling_pricer(self, morphemes: Sequence[Form], table: Table) -> SpellingPricer:
        """Return the pricer for candidates that would join an HMM that lists `morphemes`."""

    def describe_lexicon(self, lexicon: Lexicon, table: Table) -> list[CodedSection]:
        """Return `start` and each state, or the parts of a word list; the bits sum to the total."""

    def describe_phonology(self, phonology: Phonology, table: Table) -> list[CodedSection]:
        """Return each rule or constraint, and then `end`; the bits sum to the total."""

    def encode_lexicon(self, lexicon: Lexicon, table: Table) -> BitString: ...

    def encode_phonology(self, phonology: Phonology, table: Table) -> BitString: ...

    def encode_data(
        self, tree: DerivationTree, corpus: Corpus, options: OptionLists, tie_bits: Floats
    ) -> DataStrings:
        """`options` and `tie_bits` are the derivations that `tree` holds for `corpus`."""
