"""Kernels that choose a morpheme's underlying form, among its candidates and their single edits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import inline_kernel, inner_kernel, lean_kernel, wide
from mdlc.automata.pointers import get_pointer
from mdlc.automata.transducer import Longs
from mdlc.search.guided.rules.losses import (
    FORM_PRICE,
    LENGTH,
    SYMBOLS,
    Derivations,
    convert_to_error,
    copy_row,
    derive_nearest,
    is_same_row,
    load_input,
    price_errors,
)
from mdlc.search.guided.rules.rewriting import WRONG_WORD

_EPSILON = 1e-6
_DELETE, _TRANSPOSE, _SUBSTITUTE, _INSERT = range(4)


class Editor(NamedTuple):
    """The single edits of a morpheme's current form that are tried after its candidates."""

    alphabets: NDArray[np.bool_]
    """By morpheme and symbol, whether an edit may add it. Column 0 permits editing at all."""
    symbol_prices: Longs
    """Entry 0 is the price of a form that is not attested."""
    origin: Longs
    """One row of scratch space."""
    max_error_share: float
    """An edit must leave at most this share of the errors. If negative, nothing is edited."""
    max_lengths: Longs
    """By morpheme, the length beyond which an edit adds no segment."""
    shortens_forms: bool
    """Whether a form without errors may lose a segment that the rules restore."""


@inner_kernel
def _price_morpheme(
    derivations: Derivations, morpheme: int, bound: float, max_errors: float
) -> tuple[float, float]:
    """Return the bits of a morpheme's form and words, and their errors; stop at either limit."""
    words, prices, memory = derivations.words, derivations.prices, get_pointer(derivations.memory)
    bits, errors = prices.form_unit * derivations.forms[morpheme, FORM_PRICE], 0.0
    for index in range(words.first_occurrence[morpheme], words.first_occurrence[morpheme + 1]):
        if bits + price_errors(errors, prices) >= bound:
            return np.inf, errors
        word = words.occurrences[index]
        load_input(words, derivations.forms, memory, word)
        distance, sites = derive_nearest(derivations, word, wide(0))
        errors += convert_to_error(distance, prices)
        if distance and memory[WRONG_WORD] < 0:
            memory[WRONG_WORD] = word
        bits += sites * words.site_bits[word]
        if errors > max_errors:
            return np.inf, errors
    return bits + price_errors(errors, prices), errors


@inline_kernel
def _write_edit(forms: Longs, editor: Editor, morpheme: int, edit: tuple[int, int, int]) -> bool:
    """Write `editor.origin` with an edit (kind, position, symbol), unless it is not allowed."""
    (kind, position, symbol), origin = edit, editor.origin
    length = origin[0, LENGTH] + (kind == _INSERT) - (kind == _DELETE)
    if position + (kind == _TRANSPOSE) >= max(length, origin[0, LENGTH]):
        return False
    is_too_long = kind == _INSERT and length > editor.max_lengths[morpheme]
    if is_too_long or not editor.alphabets[morpheme, symbol]:
        return False
    price = editor.symbol_prices[0]
    for index in range(length):
        source = index + (index >= position) * (origin[0, LENGTH] - length)
        if kind == _TRANSPOSE and position <= index <= position + 1:
            source = 2 * position + 1 - index
        result = symbol if symbol and index == position else origin[0, SYMBOLS + source]
        forms[morpheme, SYMBOLS + index] = result
        price += editor.symbol_prices[result]
    forms[morpheme, FORM_PRICE], forms[morpheme, LENGTH] = price, length
    return True


@inner_kernel
def _try_edits(
    derivations: Derivations, editor: Editor, morpheme: int, best_bits: float, best_errors: float
) -> tuple[float, float]:
    """Copy to the scratch row each edit that beats `best_bits`; return the new bits and errors."""
    forms, symbol_count = derivations.forms, len(editor.symbol_prices)
    max_errors = max(0.0, editor.max_error_share * best_errors) + _EPSILON
    for kind in range(_INSERT + 1 if best_errors else editor.shortens_forms):
        for symbol in range(kind >= _SUBSTITUTE, symbol_count if kind >= _SUBSTITUTE else 1):
            for position in range(editor.origin[0, LENGTH] + 1):
                if not _write_edit(forms, editor, morpheme, (kind, position, symbol)):
                    break
                bits, errors = _price_morpheme(
                    derivations, morpheme, best_bits - _EPSILON, max_errors
                )
                if bits < best_bits - _EPSILON:
                    best_bits, best_errors = bits, errors
                    copy_row(forms, morpheme, forms, len(forms) - 1)
    return best_bits, best_errors


@lean_kernel
def select_forms(
    derivations: Derivations,
    morphemes: Longs,
    candidates: Longs,
    first_candidate: Longs,
    editor: Editor,
    results: NDArray[np.float64],
    slack: float,
) -> bool:
    """Give each of `morphemes` the cheapest of its current form, its candidates and its edits.

    Row `m` of `results` holds the reference bits of morpheme `m`, and receives its bits and errors.
    Return False as soon as the morphemes exceed their reference bits by `slack` in total. The last
    of them then moves forward in `morphemes`, so that similar cascades are rejected sooner.
    `WRONG_WORD` receives a word of the last morpheme that has errors, or -1.
    """
    forms, unit = derivations.forms, derivations.prices.form_unit
    scratch, wrong_word = len(forms) - 1, -1
    for index in range(len(morphemes)):
        morpheme = morphemes[index]
        first, stop = first_candidate[morpheme], first_candidate[morpheme + 1]
        copy_row(forms, morpheme, editor.origin, wide(0))
        slack += results[morpheme, 0]
        best_bits, best_errors, derivations.memory[WRONG_WORD] = slack, -1.0, -1
        for row in range(first - 1, stop):
            if row >= first:
                if unit * candidates[row, FORM_PRICE] >= best_bits - _EPSILON:
                    continue
                if is_same_row(candidates, row, editor.origin, wide(0), wide(FORM_PRICE)):
                    continue
                copy_row(candidates, row, forms, morpheme)
            bits, errors = _price_morpheme(derivations, morpheme, best_bits - _EPSILON, np.inf)
            if bits < best_bits - _EPSILON:
                best_bits, best_errors = bits, errors
                copy_row(forms, morpheme, forms, scratch)
        if editor.max_error_share >= 0:
            best_bits, best_errors = _try_edits(
                derivations, editor, morpheme, best_bits, best_errors
            )
        if best_errors:
            wrong_word = derivations.memory[WRONG_WORD]
        if best_errors < 0:
            morphemes[index], morphemes[index // 3] = morphemes[index // 3], morpheme
            return False
        copy_row(forms, scratch, forms, morpheme)
        results[morpheme, 0], results[morpheme, 1] = best_bits, best_errors
        slack -= best_bits
    derivations.memory[WRONG_WORD] = wrong_word
    return True
