"""The lengths of a grammar's parts under a metric, for callers that hold no `Code`."""

from mdlc.encoding.codes import get_code
from mdlc.encoding.syllables import count_syllable_bits
from mdlc.encoding.tags import count_tag_bits
from mdlc.encoding.uniform.code import UniformCode
from mdlc.model.constraint import Constraint, Ranking
from mdlc.model.grammar import Grammar, Metric, Phonology
from mdlc.model.lexicon import Lexicon
from mdlc.model.rule import Rule
from mdlc.model.table import Table


def count_lexicon_bits(lexicon: Lexicon, table: Table, metric: Metric) -> float:
    return get_code(metric).count_lexicon_bits(lexicon, table)


def count_tagged_lexicon_bits(grammar: Grammar) -> float:
    """Return the lexicon's part of a score, with the tags that rules refer to."""
    bits = count_lexicon_bits(grammar.lexicon, grammar.table, grammar.metric)
    return bits + count_tag_bits(grammar.lexicon, grammar.rules)


def count_phonology_bits(phonology: Phonology, table: Table, metric: Metric) -> float:
    """Return the phonology's part of a score, which includes the syllables that it depends on."""
    code = get_code(metric)
    return code.count_phonology_bits(phonology, table) + count_syllable_bits(code, phonology, table)


def count_rule_bits(rule: Rule, table: Table, metric: Metric) -> float:
    return get_code(metric).count_rule_bits(rule, table)


def count_constraint_bits(
    constraint: Constraint, ranking: Ranking, table: Table, metric: Metric
) -> float:
    """Every code spells constraints as uniform symbols, whose alphabet has `ranking`'s schemata."""
    return UniformCode(metric).count_constraint_bits(constraint, ranking, table)
