"""Kernels that find the best contexts for one change at one level of the cascade.

`collect_sites` tries the change at each position of each word, and records what that does to the
word's edit distance and which symbols fill the *slots* around the site. `search_conjunctions` then
runs a beam search over conjunctions of *literals*, each of which restricts one slot to one class.
Both price a stem by the best of its candidate forms, so a rule is judged with the underlying forms
that suit it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.kernel import inline_kernel, inner_kernel, lean_kernel, wide
from mdlc.automata.pointers import get_pointer
from mdlc.automata.transducer import Floats, Longs
from mdlc.search.guided.rules.losses import (
    FORM_PRICE,
    LENGTH,
    Derivations,
    Prices,
    convert_to_error,
    copy_row,
    derive_nearest,
    is_same_row,
    load_input,
    price_errors,
)
from mdlc.search.guided.rules.rewriting import (
    BEST_SKIPPED,
    DIRECTION,
    EDGE_SYMBOL,
    FOCUS_LENGTH,
    FOCUS_ROWS,
    INPUT_FORM,
    LEVEL_FORM,
    MORPHEME_SHIFT,
    NO_SYMBOL,
    RIGHT_TO_LEFT,
    SEGMENT,
    SIMULTANEOUS,
    SYMBOL_MASK,
    WORK,
    apply_rule,
    apply_rules,
    copy_form,
    matches_gap,
)

_MAX_CANDIDATE_LOSS = 1.5
"""In bits. A candidate that gains nothing may still spare a stem the harm that a rule does."""

STEP, OPCODE, CLASS_ROW, DEPTH, REQUIRED_SLOTS, CONFLICTING_SLOTS = range(6)
"""The columns of the slot table. `STEP` is -1 on the left, 1 on the right and 0 in the focus."""
CROSSING = -1
"""The opcode of a slot that tests for a boundary anywhere before the next segment of its class."""
CANDIDATE, WORD, DISTANCE, DELTA, FIRST_SLOT = range(5)
"""The columns of a site: `DELTA` is what rewriting it adds to its word's `DISTANCE`."""
STEM, ROW, FORM_BITS, ERRORS, GAIN, NEW_ERRORS = range(6)
"""The columns of a candidate: `GAIN` is what it saves if exactly its useful sites change."""
PARENT, SLOT, CLASS, OPEN_SLOTS, SITE_COUNT = range(5)
"""The columns of a node of the beam."""
RULE_BITS, RANK, TOTAL_BITS = range(3)
"""The columns of a node's scores."""


class SiteTable(NamedTuple):
    """Sites are sorted by candidate and word, and candidates by stem."""

    slots: Longs
    sites: NDArray[np.int32]
    candidates: Floats


class Beam(NamedTuple):
    """Node `[depth, bucket]` is the best conjunction of its size for its share of the gain.

    Conjunctions with one of `gap_slots`, and those with one of `skipping_slots`, each have a third
    of the buckets. Accidental tests on adjacent segments would otherwise displace them.
    """

    weights: NDArray[np.float32]
    """By site, the bits that rewriting it saves and the bits that it wastes."""
    members: NDArray[np.float32]
    """By symbol and class, 1 if the class contains the symbol."""
    literal_bits: Floats
    """By slot and class; infinite if the literal is not allowed."""
    slot_bits: Floats
    nodes: Longs
    scores: Floats
    matched_sites: NDArray[np.int32]
    """By parity of the depth and bucket."""
    histograms: NDArray[np.float32]
    """By slot and symbol, the two weights of the sites of one node."""
    sums: NDArray[np.float32]
    skipping_slots: int
    """The mask of the slots that skip consonants or vowels."""
    gap_slots: int
    """The mask of the slots that test for a boundary or a syllable edge."""
    is_optional: bool
    """Whether a site costs its second weight, whatever it does to its word."""


@inline_kernel
def _read_slot(code: Longs, memory: Longs, slots: Longs, slot: int, start: int, length: int) -> int:
    """Return the symbol in a slot. A gap slot has `EDGE_SYMBOL` if its mark matches."""
    step, depth, row = slots[slot, STEP], slots[slot, DEPTH], slots[slot, CLASS_ROW]
    if step == 0:
        if depth >= length:
            return NO_SYMBOL
        if slots[slot, OPCODE] == SEGMENT:
            return memory[start + depth] & SYMBOL_MASK  # type: ignore[no-any-return]
        is_match = matches_gap(code, memory, slots[slot, OPCODE], row, start + depth)
        return EDGE_SYMBOL if is_match else NO_SYMBOL
    index = start + length if step > 0 else start - 1
    site_cell, is_crossing = memory[index - step], slots[slot, OPCODE] == CROSSING
    is_gap = slots[slot, OPCODE] != SEGMENT and not is_crossing
    while True:
        if is_gap and not depth:
            is_match = matches_gap(code, memory, slots[slot, OPCODE], row, index + (step < 0))
            return EDGE_SYMBOL if is_match else NO_SYMBOL
        symbol = memory[index] & SYMBOL_MASK
        if symbol == EDGE_SYMBOL:
            return NO_SYMBOL if depth or is_crossing else EDGE_SYMBOL
        if is_gap or code[row + symbol]:
            if is_crossing:
                return EDGE_SYMBOL if (memory[index] ^ site_cell) >> MORPHEME_SHIFT else NO_SYMBOL
            if not depth:
                return symbol  # type: ignore[no-any-return]
            depth -= 1
        index += step


@inner_kernel
def _collect_word_sites(
    derivations: Derivations, table: SiteTable, rule: int, level: int, word: int, count: int
) -> tuple[int, int, int]:
    """Append the sites of `word`; return their new count, its distance and its least distance.

    If `count` is negative, only the distances are computed.
    """
    code, memory = get_pointer(derivations.code), get_pointer(derivations.memory)
    sites, zero = table.sites, wide(0)
    load_input(derivations.words, derivations.forms, memory, word)
    distance, _ = derive_nearest(derivations, word, zero)
    if count < 0 and not distance:
        return count, distance, distance
    skipped, form = memory[BEST_SKIPPED], wide(INPUT_FORM)
    apply_rules(code, memory, get_pointer(derivations.cascade), zero, level, form, skipped)
    copy_form(memory, INPUT_FORM, LEVEL_FORM)
    end, current, least = memory[LEVEL_FORM - 1] + 1, distance, distance
    for offset in range(end):
        position = end - offset if code[rule + DIRECTION] == RIGHT_TO_LEFT else offset + 1
        is_focus = code[code[rule + FOCUS_ROWS] + (memory[form + position] & SYMBOL_MASK)]
        if count == len(sites) or not is_focus:
            continue
        if not apply_rule(code, memory, rule, zero, form, position, position):
            continue
        delta = derive_nearest(derivations, word, level)[0] - current
        least += min(delta, 0)
        if count >= 0:
            sites[count, WORD], sites[count, DISTANCE], sites[count, DELTA] = word, distance, delta
            start, length = LEVEL_FORM + position, code[rule + FOCUS_LENGTH]
            for slot in range(len(table.slots)):
                symbol = _read_slot(code, memory, table.slots, slot, start, length)
                sites[count, FIRST_SLOT + slot] = symbol
            count += 1
            memory[WORK] += 4
        # A directional rule sees the useful changes that it has already made.
        if delta < 0 and code[rule + DIRECTION] != SIMULTANEOUS:
            current += delta
            copy_form(memory, INPUT_FORM, LEVEL_FORM)
        else:
            copy_form(memory, LEVEL_FORM, INPUT_FORM)
    return count, distance, least


@inner_kernel
def _collect_form_sites(
    derivations: Derivations,
    table: SiteTable,
    rule: int,
    level: int,
    stem: int,
    count: int,
    max_bits: float,
) -> tuple[int, float, float]:
    """Do that for the words of `stem`; return the count, the errors and the least bits.

    Stop once the least bits reach `max_bits`.
    """
    words, prices = derivations.words, derivations.prices
    form_bits = prices.form_unit * derivations.forms[stem, FORM_PRICE]
    errors, least_errors, least_bits = 0.0, 0.0, form_bits
    for index in range(words.first_occurrence[stem], words.first_occurrence[stem + 1]):
        if least_bits < max_bits:
            count, distance, least = _collect_word_sites(
                derivations, table, rule, level, words.occurrences[index], count
            )
            errors += convert_to_error(distance, prices)
            least_errors += convert_to_error(least, prices)
            least_bits = form_bits + price_errors(least_errors, prices)
    return count, errors, least_bits


@lean_kernel
def collect_sites(
    derivations: Derivations,
    stems: Longs,
    candidates: Longs,
    first_candidate: Longs,
    table: SiteTable,
    rule: int,
    level: int,
) -> tuple[int, int]:
    """Fill `table` for each stem's current form, and for the candidates that could match it.

    Return the numbers of sites and of candidates. A table without slots gets no sites.
    """
    forms, prices, no_sites = derivations.forms, derivations.prices, wide(-1)
    site_count, count, scratch = wide(0) if len(table.slots) else no_sites, 0, len(forms) - 1
    for stem in stems:
        copy_row(forms, stem, forms, scratch)
        first, current_bits = first_candidate[stem], np.inf
        for row in range(first - 1, first_candidate[stem + 1]):
            if row >= first:
                if is_same_row(candidates, row, forms, scratch, wide(LENGTH)):
                    continue
                copy_row(candidates, row, forms, stem)
            # Most candidates are rejected, so their sites are recorded in a second pass.
            max_bits, start = current_bits + _MAX_CANDIDATE_LOSS, site_count
            end, errors, least_bits = _collect_form_sites(
                derivations, table, rule, level, stem, start if row < first else no_sites, max_bits
            )
            if least_bits >= max_bits:
                continue
            if end < start:
                end = _collect_form_sites(derivations, table, rule, level, stem, start, max_bits)[0]
            form_bits = prices.form_unit * forms[stem, FORM_PRICE]
            if row < first:
                current_bits = form_bits + price_errors(errors, prices)
            for site in range(start, end):
                table.sites[site, CANDIDATE] = count
            table.candidates[count, STEM], table.candidates[count, FORM_BITS] = stem, form_bits
            table.candidates[count, ERRORS], table.candidates[count, ROW] = errors, row
            table.candidates[count, GAIN] = current_bits - least_bits
            site_count, count = end, count + 1
        copy_row(forms, scratch, forms, stem)
    return max(site_count, 0), count


@inline_kernel
def _price_sites(table: SiteTable, beam: Beam, prices: Prices, depth: int, bucket: int) -> float:
    """Return the bits of all stems if the sites of a node are rewritten."""
    sites, candidates = table.sites, table.candidates
    for candidate in range(len(candidates)):
        candidates[candidate, NEW_ERRORS] = candidates[candidate, ERRORS]
    candidate, word, distance, total = -1, -1, 0, 0.0
    for index in range(beam.nodes[depth, bucket, SITE_COUNT]):
        site = beam.matched_sites[depth & 1, bucket, index]
        if sites[site, CANDIDATE] != candidate or sites[site, WORD] != word:
            candidate, word = sites[site, CANDIDATE], sites[site, WORD]
            distance = sites[site, DISTANCE]
        candidates[candidate, NEW_ERRORS] -= convert_to_error(distance, prices)
        distance += sites[site, DELTA]
        total += beam.is_optional * beam.weights[site, 1]
        candidates[candidate, NEW_ERRORS] += convert_to_error(distance, prices)
    best = 0.0
    for candidate in range(len(candidates)):
        if not candidate or candidates[candidate, STEM] != candidates[candidate - 1, STEM]:
            total, best = total + best, np.inf
        loss = price_errors(candidates[candidate, NEW_ERRORS], prices)
        best = min(best, candidates[candidate, FORM_BITS] + loss)
    return total + best


@inline_kernel
def _fill_histograms(table: SiteTable, beam: Beam, depth: int, bucket: int) -> None:
    """Sum the weights of a node's sites by slot and symbol, reading each site's row once."""
    sites, histograms = get_pointer(table.sites), get_pointer(beam.histograms)
    slot_count, symbol_count, _ = beam.histograms.shape
    for index in range(beam.histograms.size):
        histograms[index] = 0
    for index in range(beam.nodes[depth, bucket, SITE_COUNT]):
        site = beam.matched_sites[depth & 1, bucket, index]
        gain, loss = beam.weights[site, 0], beam.weights[site, 1]
        first = site * table.sites.shape[1] + FIRST_SLOT
        for slot in range(slot_count if gain or loss else 0):
            cell = 2 * (slot * symbol_count + sites[first + slot])
            histograms[cell] += gain
            histograms[cell + 1] += loss


@inline_kernel
def _sum_weights(beam: Beam, slot: int) -> float:
    """Fill `sums` with the gain and the loss of each class; return the loss of all the sites."""
    histogram, sums, total_loss = beam.histograms, beam.sums, 0.0
    for column in range(sums.shape[1]):
        sums[0, column] = sums[1, column] = 0
    for symbol in range(histogram.shape[1]):
        gain, loss = histogram[slot, symbol, 0], histogram[slot, symbol, 1]
        if gain or loss:
            for column in range(sums.shape[1]):
                sums[0, column] += gain * beam.members[symbol, column]
                sums[1, column] += loss * beam.members[symbol, column]
            total_loss += loss
    return total_loss


@inline_kernel
def _expand_node(table: SiteTable, beam: Beam, depth: int, bucket: int, total_gain: float) -> None:
    """Offer each useful extension of a node to the bucket of the gain that it retains."""
    nodes, scores, slots = beam.nodes, beam.scores, table.slots
    open_slots, bucket_count = nodes[depth, bucket, OPEN_SLOTS], nodes.shape[1] // 3
    _fill_histograms(table, beam, depth, bucket)
    for slot in range(len(slots)):
        if slots[slot, CONFLICTING_SLOTS] & open_slots:
            continue
        slot_bits = scores[depth, bucket, RULE_BITS]
        for other in range(len(slots)):
            if (slots[slot, REQUIRED_SLOTS] & ~open_slots) >> other & 1:
                slot_bits += beam.slot_bits[other]
        total_loss = _sum_weights(beam, slot)
        new_slots = open_slots | slots[slot, REQUIRED_SLOTS]
        group = 2 if new_slots & beam.skipping_slots else int(new_slots & beam.gap_slots != 0)
        for column in range(beam.sums.shape[1]):
            gain, loss = beam.sums[0, column], beam.sums[1, column]
            bits = slot_bits + beam.literal_bits[slot, column]
            if gain <= bits or loss >= 0.999 * total_loss:
                continue
            child = min(int(np.sqrt(gain / total_gain) * (bucket_count - 0.95)), bucket_count - 1)
            child += group * bucket_count
            rank = gain / (loss + bits + 1)
            if rank > scores[depth + 1, child, RANK]:
                scores[depth + 1, child, RANK], scores[depth + 1, child, RULE_BITS] = rank, bits
                nodes[depth + 1, child, PARENT], nodes[depth + 1, child, SLOT] = bucket, slot
                nodes[depth + 1, child, CLASS] = column
                nodes[depth + 1, child, OPEN_SLOTS] = new_slots


@inline_kernel
def _filter_sites(table: SiteTable, beam: Beam, depth: int, bucket: int) -> None:
    parent, count = beam.nodes[depth, bucket, PARENT], 0
    column, literal = FIRST_SLOT + beam.nodes[depth, bucket, SLOT], beam.nodes[depth, bucket, CLASS]
    for index in range(beam.nodes[depth - 1, parent, SITE_COUNT]):
        site = beam.matched_sites[depth - 1 & 1, parent, index]
        if beam.members[table.sites[site, column], literal]:
            beam.matched_sites[depth & 1, bucket, count] = site
            count += 1
    beam.nodes[depth, bucket, SITE_COUNT] = count


@lean_kernel
def search_conjunctions(table: SiteTable, beam: Beam, prices: Prices, total_gain: float) -> int:
    """Grow the beam from node `[0, 0]` and score each node; return the work."""
    work = 0
    for depth in range(len(beam.nodes)):
        for bucket in range(beam.nodes.shape[1]):
            if depth and beam.scores[depth, bucket, RANK] > 0:
                _filter_sites(table, beam, depth, bucket)
        for bucket in range(beam.nodes.shape[1]):
            if beam.scores[depth, bucket, RANK] > 0:
                bits = _price_sites(table, beam, prices, depth, bucket)
                beam.scores[depth, bucket, TOTAL_BITS] = (
                    bits + beam.scores[depth, bucket, RULE_BITS]
                )
                if depth + 1 < len(beam.nodes):
                    _expand_node(table, beam, depth, bucket, total_gain)
                work += 200 + beam.nodes[depth, bucket, SITE_COUNT] + len(table.candidates) // 8
    return work
