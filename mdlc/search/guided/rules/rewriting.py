"""Kernels that apply a packed rule to one form.

A packed rule is a header and two context programs in the flat array `code`. A rule with variables
has one *instance* for each binding, and a class is a row of `code` that maps each symbol to the bit
mask of the instances that accept it, so all bindings are matched at once. Contexts run on a
backtracking regular-expression machine (Cox 2009), reading away from the site.

All mutable state is in the flat array `memory`. A form at offset `form` has its length at
`form - 1`, an edge cell at `form`, its segments, and another edge cell. A cell holds a symbol, the
position of its morpheme in the word, and the mask of the rules that skip that morpheme.
"""

from mdlc.automata.kernel import inline_kernel, inner_kernel, wide
from mdlc.automata.transducer import Longs

MAX_LENGTH = 120
"""The most segments in a form, at any step of a derivation."""
MAX_SEQUENCE = 6
"""The most segments in a focus or a change."""
MAX_PROGRAM = 256
"""The most instructions in the program of one context."""
MAX_RULES = 32

EDGE_SYMBOL, NO_SYMBOL = 0, 1
SYMBOL_MASK = 0xFFFF
MORPHEME_SHIFT, EXEMPTION_SHIFT = 16, 24

# The fields of a rule's header. Each output is a focus position and the offset of its result rows.
FOCUS_LENGTH, OUTPUT_LENGTH, DIRECTION, IS_OPTIONAL, FOCUS_BOUNDARIES = range(5)
SYMBOL_COUNT, ENVIRONMENTS, ENVIRONMENT_COUNT, FOCUS_ROWS = range(5, 9)
OUTPUTS = FOCUS_ROWS + MAX_SEQUENCE
HEADER_SIZE = OUTPUTS + 2 * MAX_SEQUENCE
SIMULTANEOUS, LEFT_TO_RIGHT, RIGHT_TO_LEFT = range(3)
ACCEPT, SEGMENT, SPLIT, JUMP, EDGE, BOUNDARY, SYLLABLE = range(7)
"""The opcodes. Each has one operand: a class row, or a relative offset."""

# The layout of `memory`.
WORK, SKIPPED_SITES, OPTIONAL_SITES, BEST_SKIPPED, WRONG_WORD, RESULTS = range(6)
_FORM_SIZE = MAX_LENGTH + 4
OUTPUT_FORM = RESULTS + MAX_SEQUENCE + 1
INPUT_FORM = OUTPUT_FORM + _FORM_SIZE
LEVEL_FORM = INPUT_FORM + _FORM_SIZE
_SNAPSHOT_FORM = LEVEL_FORM + _FORM_SIZE
DISTANCE_ROW = _SNAPSHOT_FORM + _FORM_SIZE
_STACK = DISTANCE_ROW + _FORM_SIZE
MEMORY_SIZE = _STACK + 3 * (MAX_LENGTH + MAX_PROGRAM)


@inline_kernel
def copy_form(memory: Longs, source: int, target: int) -> None:
    for index in range(-1, memory[source - 1] + 2):
        memory[target + index] = memory[source + index]


@inner_kernel
def matches_gap(code: Longs, memory: Longs, opcode: int, nuclei: int, gap: int) -> bool:
    """Test the gap before `memory[gap]` for a morpheme boundary or a syllable edge."""
    before, after = memory[gap - 1], memory[gap]
    if opcode == BOUNDARY:
        return bool(before >> MORPHEME_SHIFT != after >> MORPHEME_SHIFT)
    if before & SYMBOL_MASK == EDGE_SYMBOL or after & SYMBOL_MASK == EDGE_SYMBOL:
        return True
    if code[nuclei + (after & SYMBOL_MASK)]:
        return bool(code[nuclei + (before & SYMBOL_MASK)] != 0)
    index = gap - 1
    while memory[index] & SYMBOL_MASK and not code[nuclei + (memory[index] & SYMBOL_MASK)]:
        index -= 1
    has_earlier_nucleus = memory[index] & SYMBOL_MASK != EDGE_SYMBOL
    return bool(has_earlier_nucleus and code[nuclei + (memory[gap + 1] & SYMBOL_MASK)] != 0)


@inner_kernel
def _match_context(code: Longs, memory: Longs, counter: int, gap: int, step: int, mask: int) -> int:
    """Return the instances of `mask` that the program at `counter` accepts from `gap`."""
    matched, top = 0, _STACK
    while True:
        opcode, operand = code[counter], code[counter + 1]
        counter += 2
        symbol = memory[gap - (step < 0)] & SYMBOL_MASK
        if opcode == SEGMENT:
            mask &= code[operand + symbol]
            gap += step
        elif opcode == ACCEPT:
            matched |= mask
            mask = 0
        elif opcode == SPLIT:
            memory[top], memory[top + 1], memory[top + 2] = counter + operand, gap, mask
            top += 3
        elif opcode == JUMP:
            counter += operand
        elif opcode == EDGE:
            mask *= symbol == EDGE_SYMBOL
        else:
            mask *= matches_gap(code, memory, opcode, operand, gap)
        while not mask:
            if top == _STACK:
                return matched
            top -= 3
            counter, gap, mask = memory[top], memory[top + 1], memory[top + 2] & ~matched


@inline_kernel
def _match_site(code: Longs, memory: Longs, rule: int, start: int, mask: int) -> int:
    """Return the instances of `mask` whose focus and contexts match at `memory[start]`."""
    length = code[rule + FOCUS_LENGTH]
    for index in range(1, length):
        row, cell = code[rule + FOCUS_ROWS + index], memory[start + index]
        if row < 0:  # The segment at focus position `-row` again.
            mask *= (cell ^ memory[start - row - 1]) & SYMBOL_MASK == 0
        else:
            mask &= code[row + (cell & SYMBOL_MASK)]
        if code[rule + FOCUS_BOUNDARIES] >> index & 1:
            mask *= (cell ^ memory[start + index - 1]) >> MORPHEME_SHIFT != 0
        if not mask:
            return 0
    # The first environment is required, and the others are those of `unless`.
    for index in range(code[rule + ENVIRONMENT_COUNT]):
        matched = mask
        for side in range(2):
            if matched:
                counter = code[code[rule + ENVIRONMENTS] + 2 * index + side]
                gap = start + side * length
                matched = _match_context(code, memory, counter, gap, 2 * side - 1, matched)
        mask = mask & ~matched if index else matched
    return mask


@inline_kernel
def _find_results(code: Longs, memory: Longs, rule: int, start: int, mask: int) -> bool:
    """Write to `RESULTS` the cells of the first instance that changes the site, if one does."""
    length, output_length = code[rule + FOCUS_LENGTH], code[rule + OUTPUT_LENGTH]
    instance = 0
    while mask:
        if mask & 1:
            is_changed, is_blocked = length != output_length, False
            for index in range(output_length):
                source = memory[start + code[rule + OUTPUTS + 2 * index]] & SYMBOL_MASK
                row = code[rule + OUTPUTS + 2 * index + 1] + instance * code[rule + SYMBOL_COUNT]
                symbol, cell = code[row + source], memory[start + max(0, min(index, length - 1))]
                memory[RESULTS + index] = cell & ~SYMBOL_MASK | symbol
                is_changed |= symbol != cell & SYMBOL_MASK
                is_blocked |= symbol == NO_SYMBOL
            if is_changed and not is_blocked:
                return True
        mask >>= 1
        instance += 1
    return False


@inline_kernel
def _splice_results(memory: Longs, form: int, start: int, length: int, output_length: int) -> None:
    growth, end = output_length - length, form + memory[form - 1] + 2
    for offset in range(end - start - length if growth else 0):
        index = end - 1 - offset if growth > 0 else start + length + offset
        memory[index + growth] = memory[index]
    for index in range(output_length):
        memory[start + index] = memory[RESULTS + index]
    memory[form - 1] += growth


@inline_kernel
def _is_skipped(code: Longs, memory: Longs, rule: int) -> bool:
    """Count a site of an optional rule, and look up its bit in `SKIPPED_SITES`."""
    if not code[rule + IS_OPTIONAL]:
        return False
    memory[OPTIONAL_SITES] += 1
    return bool(memory[SKIPPED_SITES] >> min(memory[OPTIONAL_SITES] - 1, 62) & 1)


@inner_kernel
def apply_rule(
    code: Longs, memory: Longs, rule: int, rule_bit: int, form: int, first: int, last: int
) -> int:
    """Rewrite the sites that start at positions `first` to `last`; return how many changed.

    A site whose focus lies in a morpheme with `rule_bit` among its exemptions is left alone.
    """
    length, output_length = code[rule + FOCUS_LENGTH], code[rule + OUTPUT_LENGTH]
    direction, first_row = code[rule + DIRECTION], code[rule + FOCUS_ROWS]
    step = -1 if direction == RIGHT_TO_LEFT else 1
    position = first if step > 0 else last
    source, shift, change_count = form, 0, 0
    while first <= position <= last:
        start, stride = source + position, step
        mask = code[first_row + (memory[start] & SYMBOL_MASK)]
        if mask:
            mask = _match_site(code, memory, rule, start, mask)
        if mask and memory[start] >> EXEMPTION_SHIFT & rule_bit:
            mask *= (memory[start] ^ memory[start + max(length - 1, 0)]) >> MORPHEME_SHIFT != 0
        if mask and _find_results(code, memory, rule, start, mask):
            stride, growth = step * max(length, 1), output_length - length
            if not _is_skipped(code, memory, rule) and memory[form - 1] + growth <= MAX_LENGTH:
                if direction == SIMULTANEOUS and source == form:
                    source = _SNAPSHOT_FORM
                    copy_form(memory, form, source)
                _splice_results(memory, form, form + position + shift, length, output_length)
                change_count += 1
                if direction == SIMULTANEOUS:
                    shift += growth
                elif direction == LEFT_TO_RIGHT:
                    stride, last = stride + growth, last + growth
        position += stride
    return change_count


@inner_kernel
def apply_rules(
    code: Longs, memory: Longs, cascade: Longs, first: int, stop: int, form: int, skipped: int
) -> None:
    """Apply `cascade[first:stop]`, leaving the optional sites in the mask `skipped` unchanged."""
    memory[SKIPPED_SITES], memory[OPTIONAL_SITES] = skipped, 0
    memory[WORK] += 1 + stop - first
    for index in range(first, stop):
        apply_rule(code, memory, cascade[index], 1 << index, form, wide(1), memory[form - 1] + 1)
