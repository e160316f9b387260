"""The code of the `syllables` statement, which is counted with the phonology.

It is spelled as the rule `nucleus -> 0 / onset _` would be. The default syllables, and syllables
that no rule or constraint names, cost nothing.
"""

from dataclasses import replace

from mdlc.encoding.arithmetic import EMPTY_STRING, BitString
from mdlc.encoding.errors import DamageError
from mdlc.encoding.protocol import Code, MessageDecoder
from mdlc.model.bundle import Bundle, Syllables
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.rule import Rule, Rules
from mdlc.model.syllables import build_default_syllables, list_syllable_spans
from mdlc.model.table import Table


def spell_syllables(phonology: Phonology, table: Table) -> Rules:
    """Return the rule that spells the syllables of `table`, or no rule if they cost nothing."""
    syllables = table.syllables
    if syllables is None or syllables == build_default_syllables(table):
        return ()
    return (Rule(syllables.nucleus, None, syllables.onset),) * bool(list_syllable_spans(phonology))


def count_syllable_bits(code: Code, phonology: Phonology, table: Table) -> float:
    rules = spell_syllables(phonology, table)
    return code.count_phonology_bits(rules, table) if rules else 0


def encode_syllables(code: Code, grammar: Grammar) -> BitString:
    rules = spell_syllables(grammar.phonology, grammar.table)
    return code.encode_phonology(rules, grammar.table) if rules else EMPTY_STRING


def remove_coded_syllables(grammar: Grammar) -> Table:
    """Return the table that a message's header holds."""
    is_coded = bool(spell_syllables(grammar.phonology, grammar.table))
    return replace(grammar.table, syllables=None) if is_coded else grammar.table


def decode_syllables(decoder: MessageDecoder, string: BitString, header: Grammar) -> Table:
    """Return the table of `header` with the syllables in `string`, if it is not empty."""
    if not string.length:
        return header.table
    match decoder.decode_phonology(string, replace(header, phonology=())):
        case (Rule(Bundle() as nucleus, None, onset),):
            return replace(header.table, syllables=Syllables(nucleus, onset))
    raise DamageError("its syllables are not a nucleus and an onset")
