"""The selection of a code by the setting `bits`."""

from functools import lru_cache
from itertools import chain

from mdlc.encoding.protocol import Code, MessageDecoder
from mdlc.encoding.syllables import spell_syllables
from mdlc.encoding.uniform.code import UniformCode
from mdlc.model.grammar import Grammar, Metric

# The uniform codes count a grammar without importing NumPy.
lazy from mdlc.encoding.adaptive.code import AdaptiveCode
lazy from mdlc.encoding.migrations.format1.code import Format1AdaptiveCode
lazy from mdlc.encoding.sections import CodedSection, SymbolString


@lru_cache(maxsize=64)
def get_code(metric: Metric) -> Code:
    return AdaptiveCode(metric) if metric.bits == "adaptive" else UniformCode(metric)


def get_message_decoder(metric: Metric, version: int) -> MessageDecoder:
    """Return the code as it was in the message format `version`."""
    code = get_code(metric)
    return Format1AdaptiveCode(metric) if version == 1 and code.is_adaptive else code


def list_symbol_strings(grammar: Grammar) -> list[SymbolString]:
    """Return each section of the lexicon, then each rule or constraint, then `end`."""
    code = get_code(grammar.metric)
    parts = {
        "lexicon": code.describe_lexicon(grammar.lexicon, grammar.table),
        "phonology": code.describe_phonology(grammar.phonology, grammar.table),
    }
    if syllables := spell_syllables(grammar.phonology, grammar.table):
        rule, end = code.describe_phonology(syllables, grammar.table)
        symbols = chain(rule.symbols, end.symbols)
        parts["phonology"].insert(0, CodedSection("syllables", symbols, rule.bits + end.bits))
    return [
        SymbolString(part, title, list(symbols), bits)
        for part, sections in parts.items()
        for title, symbols, bits in sections
    ]
