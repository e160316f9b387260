"""Kernels that derive a word under a cascade, and price its distance from the surface form."""

from typing import NamedTuple

from mdlc.automata.kernel import inline_kernel, inner_kernel, wide
from mdlc.automata.pointers import get_pointer
from mdlc.automata.transducer import Floats, Longs
from mdlc.search.guided.rules.rewriting import (
    BEST_SKIPPED,
    DISTANCE_ROW,
    EXEMPTION_SHIFT,
    INPUT_FORM,
    MAX_LENGTH,
    MORPHEME_SHIFT,
    OPTIONAL_SITES,
    OUTPUT_FORM,
    SYMBOL_MASK,
    WORK,
    apply_rules,
    copy_form,
)

INDEL_DISTANCE = 16
"""The edit distance of a missing or extra segment. A substitution costs at most this."""
MAX_VARIANTS = 16
"""The most outputs of optional rules that are tried for one word."""
EXEMPTIONS, FORM_PRICE, LENGTH, SYMBOLS = range(4)
"""The columns of a row that holds an underlying form."""


class PackedWords(NamedTuple):
    """Each table has one row an item, which holds a length and then that many values."""

    sequences: Longs
    surfaces: Longs
    site_bits: Floats
    """By word, the price of a site of an optional rule."""
    first_occurrence: Longs
    """Morpheme `m` is in the words `occurrences[first_occurrence[m] : first_occurrence[m + 1]]`."""
    occurrences: Longs
    substitution_distances: Longs
    defaults: Longs
    """By morpheme, the one that stands for it while its form has no price; as a rule, itself."""


class Prices(NamedTuple):
    """Prices are in weighted bits. A word that is one indel away from its output has error 1."""

    form_unit: float
    """The bits of one unit in the column `FORM_PRICE`."""
    exception: float
    allomorph: float
    excess_error: float
    """The price of each error of a stem that lists its allomorphs."""
    distance_share: float
    """The share of a word's error that is proportional to its edit distance."""
    max_distance: float
    """The edit distance, in indels, beyond which a word's error stops growing."""


class Derivations(NamedTuple):
    """All that a kernel needs to derive the words."""

    words: PackedWords
    code: Longs
    memory: Longs
    cascade: Longs
    forms: Longs
    """By morpheme, its underlying form. The last row is scratch space."""
    prices: Prices


@inline_kernel
def convert_to_error(distance: int, prices: Prices) -> float:
    if distance <= INDEL_DISTANCE // 4:
        return 0.0
    return 1 + prices.distance_share * (min(distance / INDEL_DISTANCE, prices.max_distance) - 1)


@inline_kernel
def price_errors(errors: float, prices: Prices) -> float:
    return min(prices.exception * errors, prices.allomorph + prices.excess_error * errors)


@inner_kernel
def copy_row(source: Longs, source_row: int, target: Longs, target_row: int) -> None:
    """Copy a form, but not its exemptions."""
    for column in range(FORM_PRICE, SYMBOLS + source[source_row, LENGTH]):
        target[target_row, column] = source[source_row, column]


@inline_kernel
def is_same_row(first: Longs, first_row: int, second: Longs, second_row: int, start: int) -> bool:
    """Compare two forms from column `start`, which is `FORM_PRICE` or `LENGTH`."""
    is_same = True
    for column in range(start, SYMBOLS + first[first_row, LENGTH]):
        is_same &= first[first_row, column] == second[second_row, column]
    return is_same


@inline_kernel
def load_input(words: PackedWords, forms: Longs, memory: Longs, word: int) -> None:
    """Concatenate the morphemes of `word` in `INPUT_FORM`."""
    sequences, length, label = words.sequences, 0, 0
    memory[INPUT_FORM] = 0
    for index in range(1, sequences[word, 0] + 1):
        morpheme = sequences[word, index]
        if not forms[morpheme, FORM_PRICE]:
            morpheme = words.defaults[morpheme]
        count = min(forms[morpheme, LENGTH], MAX_LENGTH - length)
        if count:
            label = index << MORPHEME_SHIFT | forms[morpheme, EXEMPTIONS] << EXEMPTION_SHIFT
            if not length:
                memory[INPUT_FORM] = label
        for offset in range(count):
            memory[INPUT_FORM + 1 + length + offset] = label | forms[morpheme, SYMBOLS + offset]
        length += count
    memory[INPUT_FORM - 1], memory[INPUT_FORM + length + 1] = length, label


@inline_kernel
def _compute_distance(surfaces: Longs, substitutions: Longs, memory: Longs, word: int) -> int:
    """Return the weighted Levenshtein distance from `OUTPUT_FORM` to `word`."""
    first, last, surface_last = 1, memory[OUTPUT_FORM - 1], surfaces[word, 0]
    while first <= min(last, surface_last):
        if memory[OUTPUT_FORM + first] & SYMBOL_MASK == surfaces[word, first]:
            first += 1
        elif memory[OUTPUT_FORM + last] & SYMBOL_MASK == surfaces[word, surface_last]:
            last, surface_last = last - 1, surface_last - 1
        else:
            break
    width = surface_last - first + 1
    memory[WORK] += width * (last - first + 1) // 16
    for column in range(width + 1):
        memory[DISTANCE_ROW + column] = column * INDEL_DISTANCE
    for position in range(first, last + 1):
        symbol, diagonal = memory[OUTPUT_FORM + position] & SYMBOL_MASK, memory[DISTANCE_ROW]
        previous = memory[DISTANCE_ROW] = diagonal + INDEL_DISTANCE
        for column in range(width):
            substituted = diagonal + substitutions[symbol, surfaces[word, first + column]]
            diagonal = memory[DISTANCE_ROW + column + 1]
            previous = min(substituted, min(diagonal, previous) + INDEL_DISTANCE)
            memory[DISTANCE_ROW + column + 1] = previous
    return memory[DISTANCE_ROW + width]  # type: ignore[no-any-return]


@inner_kernel
def derive_nearest(derivations: Derivations, word: int, level: int) -> tuple[int, int]:
    """Apply the rules from `level` on to `INPUT_FORM`, trying each choice of optional sites.

    Return the distance of the output that is nearest to `word`, and its optional sites.
    """
    words, stop = derivations.words, len(derivations.cascade)
    code, memory = get_pointer(derivations.code), get_pointer(derivations.memory)
    cascade = get_pointer(derivations.cascade)
    best_distance, best_sites, skipped, variant_count = 1 << 30, 0, wide(0), 1
    while skipped < variant_count and best_distance:
        copy_form(memory, INPUT_FORM, OUTPUT_FORM)
        apply_rules(code, memory, cascade, level, stop, wide(OUTPUT_FORM), skipped)
        distance = _compute_distance(words.surfaces, words.substitution_distances, memory, word)
        if distance < best_distance:
            best_distance, best_sites = distance, memory[OPTIONAL_SITES]
            memory[BEST_SKIPPED] = skipped
        variant_count = max(variant_count, min(1 << min(memory[OPTIONAL_SITES], 8), MAX_VARIANTS))
        skipped += 1
    return best_distance, best_sites
