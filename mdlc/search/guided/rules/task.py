"""The input and the output of the rule search."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from mdlc.model.bundle import Bundle
from mdlc.model.form import Form
from mdlc.model.grammar import Metric
from mdlc.model.rule import Rules
from mdlc.model.table import Table

WORK_PER_SECOND = 1_000_000
"""The units of work that take about one CPU second."""


@dataclass(frozen=True)
class Morpheme:
    underlying: Form
    """The initial underlying form."""
    allomorphs: tuple[Form, ...]
    """The attested surface shapes, commonest first."""
    is_stem: bool
    is_fixed: bool = False


@dataclass(frozen=True)
class Split:
    """An allomorph that is only guessed to belong to an affix, and may be listed apart from it."""

    affix: int
    words: tuple[int, ...]
    forms: tuple[Form, ...]
    """The candidates for its own underlying form."""
    bits: float
    """The price of listing it, beyond the spelling."""


@dataclass(frozen=True)
class RuleTask:
    """Words with a known sequence of morphemes. All prices are in weighted bits."""

    table: Table
    metric: Metric
    morphemes: tuple[Morpheme, ...]
    words: tuple[Form, ...]
    sequences: tuple[tuple[int, ...], ...]
    """For each word, its indices into `morphemes`. Equal sequences are free variants."""
    rules: Rules = ()
    """The initial cascade."""
    classes: tuple[Bundle, ...] = ()
    """The named classes, which lend their names to the bundles of learned rules."""
    counts: tuple[int, ...] = ()
    """For each word, the tokens that pay for each site of an optional rule; 1 if empty."""
    segment_bits: tuple[float, ...] = ()
    """For each row of the table, its price in an underlying form; uniform if empty."""
    count_lexicon_bits: Callable[[Sequence[Form]], float] | None = None
    """The exact unweighted bits of the underlying forms; `segment_bits` then only estimates."""
    exception_bits: float | None = None
    """The price of one underived word; by default that of spelling an average stem."""
    allomorph_bits: float | None = None
    """The price of listing a stem's allomorphs, which caps the price of its underived words.

    By default that of spelling an average stem. `math.inf` removes the cap.
    """
    tag_bits: float | None = None
    """The price of exempting one stem from one rule. With None, no stem is tagged."""
    persistence: float = 1.0
    """Multiplies the number of fruitless restarts after which the search has converged."""
    min_support: int = 1
    """The fewest stems that a rule must make cheaper."""
    max_bits_per_repair: float = inf
    """A rule that takes more than this for each word that it repairs only lists those words."""
    splits: tuple[Split, ...] = ()
    has_fixed_rules: bool = False


@dataclass(frozen=True)
class RuleSolution:
    rules: Rules
    underlying: tuple[Form, ...]
    """One form for each morpheme of the task."""
    underived: tuple[int, ...]
    """The indices of the words that the rules do not derive."""
    exceptions: Mapping[int, tuple[int, ...]] = field(default_factory=dict)
    """By morpheme index, the indices into `rules` of the rules that skip the morpheme."""
    split_forms: Mapping[int, Form] = field(default_factory=dict)
    """By index into `splits`, the forms of those that are listed apart."""
    bits: float = 0.0
    """An estimate for rules, underlying forms and underived words; comparable within one task."""
    work: int = 0
    """The work that the search spent."""
