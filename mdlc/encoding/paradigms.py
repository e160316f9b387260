"""The code of a paradigm table, whose labels and gaps are known to both ends.

The message spells the morphemes in the order of the labels. A form that the phonology derives costs
nothing more. Any other is an exception: the message announces it, gives its index and spells it.
"""

from collections.abc import Mapping
from math import log2

from mdlc.encoding.coder import BitCounter, Coder, pad_items
from mdlc.encoding.errors import DamageError
from mdlc.encoding.paradigm_spelling import code_morphemes
from mdlc.encoding.tags import list_rule_tags
from mdlc.model.corpus import Paradigms
from mdlc.model.form import Form, segment_form, segment_row
from mdlc.model.inflection import SLOTS, ParadigmLexicon, Slot
from mdlc.model.lexicon import Tags
from mdlc.model.rule import Rules
from mdlc.model.table import Table

MAX_SURCHARGE_BITS = 8
"""What announcing an exception costs in a very small table."""
HALF_SURCHARGE_FORMS = 512
"""The size of table at which it costs half as much."""


def count_word_bits(length: int, table: Table) -> float:
    """Return the bits of a surface form of `length` segments and its delimiter."""
    return (length + 1) * log2(len(table.segments) + 1)


def count_surcharge_bits(form_count: int) -> int:
    """Return s, where 2**-s is the prior probability of one more exception in `form_count` forms.

    A small table is a selection in which each form stands for many words, so an exception is less
    likely there than in a table that lists a whole vocabulary.
    """
    return max(1, MAX_SURCHARGE_BITS * HALF_SURCHARGE_FORMS // (HALF_SURCHARGE_FORMS + form_count))


def count_exception_bits(length: int, form_count: int, table: Table) -> float:
    """Return what one exception of `length` segments adds to `code_exceptions`."""
    return count_surcharge_bits(form_count) + log2(form_count) + count_word_bits(length, table)


def count_closing_bits(form_count: int) -> float:
    """Return the bits with which `code_exceptions` says that no more exceptions follow."""
    return -log2(1 - 2.0 ** -count_surcharge_bits(form_count))


def count_lexicon_bits(
    lexicon: ParadigmLexicon, paradigms: Paradigms, rules: Rules, table: Table
) -> float:
    counter = BitCounter()
    code_paradigm_lexicon(counter, paradigms, rules, table, lexicon)
    return counter.bits


def code_paradigm_lexicon(
    coder: Coder, paradigms: Paradigms, rules: Rules, table: Table, lexicon: ParadigmLexicon
) -> ParadigmLexicon:
    """Code every morpheme, and which of them carry each tag that `rules` see."""
    labels = {"prefix": paradigms.cells, "stem": paradigms.lexemes, "suffix": paradigms.cells}
    keys = [(slot, label) for slot in SLOTS for label in labels[slot]]
    morphemes = [lexicon.get_morpheme(*key) for key in keys]
    are_stems = [slot == "stem" for slot, _ in keys]
    spelled = code_morphemes(coder, table, are_stems, [form for form, _ in morphemes])
    forms: dict[Slot, dict[str, Form]] = {slot: {} for slot in SLOTS}
    for (slot, label), form in zip(keys, spelled, strict=True):
        forms[slot][label] = form

    tags = list_rule_tags(rules)
    marks = [
        (index, tags.index(tag))
        for index, morpheme in enumerate(morphemes)
        for tag in morpheme.tags
        if tag in tags
    ]
    mark_count = coder.code_gamma(len(marks) + 1) - 1
    if mark_count > len(keys) * len(tags):
        raise DamageError("there are more tags than the morphemes can carry")
    extra_tags: dict[tuple[Slot, str], Tags] = {}
    for index, number in pad_items(marks, mark_count, (0, 0)):
        key, tag = (
            keys[coder.code_uniform(len(keys), index)],
            tags[coder.code_uniform(len(tags), number)],
        )
        if tag is not None and tag != key[1]:
            extra_tags[key] = (*extra_tags.get(key, ()), tag)
    return ParadigmLexicon(forms["stem"], forms["prefix"], forms["suffix"], extra_tags)


def code_exceptions(
    coder: Coder, form_count: int, table: Table, exceptions: Mapping[int, Form]
) -> dict[int, Form]:
    """Code `exceptions`, the words by their indices among the `form_count` forms of the table."""
    pending = sorted(exceptions.items(), reverse=True)
    coded: dict[int, Form] = {}
    while coder.code_flag(bool(pending), 2 ** count_surcharge_bits(form_count) - 1, 1):
        index, word = pending.pop() if pending else (0, "")
        index = coder.code_uniform(form_count, index)
        coded[index] = _code_word(coder, table, word)
    return coded


def _code_word(coder: Coder, table: Table, word: Form) -> Form:
    """Option 0 is the delimiter, and the others are the segments."""
    segments: list[Form] = []
    while True:
        known = segment_row(word[len(segments)]) + 1 if len(segments) < len(word) else 0
        if not (option := coder.code_uniform(len(table.segments) + 1, known)):
            return "".join(segments)
        segments.append(segment_form(option - 1))
