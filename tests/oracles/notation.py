"""The whole rule notation by brute force: sequences, `unless`, nodes, tags and syllables.

A word is a list of segments, each paired with the part of a morpheme that it belongs to. There
are no boundary symbols and no automata: each pattern is matched by backtracking at each site.
"""

import math
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Spec, Star, Tag, iterate_bundles
from mdlc.model.form import BOUNDARY
from mdlc.model.lexicon import FINAL, Morpheme
from mdlc.model.rule import Direction, Position
from tests.oracles.rules import (
    build_rows,
    count_choice_bits,
    keep_cheapest,
    merge_by_surface,
    run_cascade,
)

OPPOSITE = {"+": "-", "-": "+"}
NO_PART = (-1, -1)
get_rows = lru_cache(maxsize=16)(build_rows)


class Word(NamedTuple):
    morphemes: tuple
    cells: tuple
    """Pairs of a segment and its part, which is (morpheme index, index within a composite)."""

    def list_parts(self):
        return [
            (index, part)
            for index, morpheme in enumerate(self.morphemes)
            if morpheme.form
            for part in range(morpheme.form.count(BOUNDARY) + 1)
        ]

    def get_surface(self):
        return "".join(segment for segment, _ in self.cells)

    def join_pieces(self):
        """Return the surface form with a boundary between the pieces of two parts."""
        pieces = (
            "".join(segment for segment, owner in self.cells if owner == part)
            for part in self.list_parts()
        )
        return BOUNDARY.join(pieces) if self.list_parts() else self.get_surface()

    def has_boundary(self, gap):
        parts = self.list_parts()
        if len(parts) < 2:
            return False
        before = self.cells[gap - 1][1] if gap else parts[0]
        after = self.cells[gap][1] if gap < len(self.cells) else parts[-1]
        return before != after

    def find_span(self, index):
        """Return the gaps at which morpheme `index` starts and ends."""
        owners = [part[0] for _, part in self.cells]
        return sum(owner < index for owner in owners), sum(owner <= index for owner in owners)


def build_word(morphemes):
    cells = (
        (segment, (index, part))
        for index, morpheme in enumerate(morphemes)
        for part, piece in enumerate(morpheme.form.split(BOUNDARY))
        for segment in piece
    )
    return Word(tuple(morphemes), tuple(cells))


def enumerate_bindings(table, bundles, partial_binding):
    """Yield `partial_binding` extended to the variables of `bundles`. A node's value is a dict."""
    nodes, domains = dict(table.nodes), {}
    for sign, feature in (spec for bundle in bundles for spec in bundle.specs):
        if sign not in ("+", "-", "0") and sign[-1] not in partial_binding:
            values = ["+", "-"]
            if feature in nodes:
                values = [{f: row[f] for f in nodes[feature]} for row in get_rows(table).values()]
            domains[sign[-1]] = values
    names = sorted(domains)
    for values in product(*map(domains.get, names)):
        yield partial_binding | dict(zip(names, values, strict=True))


def get_values(spec, binding):
    sign, feature = spec
    if sign in ("+", "-", "0"):
        return {feature: sign}
    value = binding[sign[-1]]
    if isinstance(value, dict):
        return value
    return {feature: OPPOSITE[value] if sign[0] == "-" else value}


def is_member(table, segment, bundle, binding):
    row = get_rows(table)[segment]
    for spec in bundle.specs:
        negated = spec.sign[0] == "-" and spec.feature in dict(table.nodes)
        if (get_values(spec, binding).items() <= row.items()) == negated:
            return False
    return True


def change_segment(table, segment, bundle, binding):
    """Return None if the result is not a row. The tables of these tests have no implications."""
    row = dict(get_rows(table)[segment])
    for spec in bundle.specs:
        row |= get_values(spec, binding)
    return next((other for other, values in get_rows(table).items() if values == row), None)


def match_pattern(table, word, pattern, binding, gap, step, edges=()):
    """Return the gaps at which a match from `gap` ends; `step` is -1 to read leftwards."""

    def match_items(items, cursors):
        for item in items[::step]:
            cursors = {after for cursor in cursors for after in match_item(item, *cursor)}
        return cursors

    def match_item(item, gap, last_morpheme):
        match item:
            case Mark.EDGE:
                is_match = gap == (len(word.cells) if step > 0 else 0)
            case Mark.BOUNDARY:
                is_match = word.has_boundary(gap)
            case Mark.SYLLABLE:
                is_match = gap in edges
            case Tag(name):
                return {
                    (word.find_span(index)[::step][1], index)
                    for index, morpheme in enumerate(word.morphemes)
                    if name in morpheme.tags
                    and word.find_span(index)[::step][0] == gap
                    and (last_morpheme is None or (index - last_morpheme) * step > 0)
                }
            case Bundle():
                index = gap - (step < 0)
                is_inside = 0 <= index < len(word.cells)
                is_match_at_index = is_inside and is_member(
                    table, word.cells[index][0], item, binding
                )
                return {(gap + step, None)} if is_match_at_index else set()
            case Star(bundle):
                return {(gap, last_morpheme)} | match_items(
                    (bundle, item)[::step], {(gap, last_morpheme)}
                )
            case Maybe(items):
                return {(gap, last_morpheme)} | match_items(items, {(gap, last_morpheme)})
            case OneOf(alternatives):
                return set().union(*(match_items(a, {(gap, last_morpheme)}) for a in alternatives))
        return {(gap, last_morpheme)} if is_match else set()

    return {end for end, _ in match_items(pattern, {(gap, None)})}


def find_syllable_edges(table, word):
    if table.syllables:
        nucleus, onset = table.syllables.nucleus, table.syllables.onset
    else:
        nucleus, onset = Bundle((Spec("+", "syl"),)), (Bundle((Spec("-", "syl"),)),)
    nuclei = [i for i, (s, _) in enumerate(word.cells) if is_member(table, s, nucleus, {})]
    edges = {0, len(word.cells)}
    for previous, index in pairwise(nuclei):
        starts = [
            start
            for start in range(previous + 1, index)
            for binding in enumerate_bindings(table, list(iterate_bundles(onset)), {})
            if index in match_pattern(table, word, onset, binding, start, 1)
        ]
        edges.add(min(starts, default=index))
    return edges


def build_result(table, rule, word, start, binding):
    """Return the segments that replace the focus at `start`, or None if it is not a site."""
    matched = []
    for item in rule.focus_items:
        gap = start + len(matched)
        if item is Mark.BOUNDARY:
            if not word.has_boundary(gap):
                return None
            continue
        segment = word.cells[gap][0]
        if isinstance(item, Position) and segment != matched[item.number - 1]:
            return None
        if not is_member(table, segment, getattr(item, "bundle", item), binding):
            return None
        matched.append(segment)
    result = []
    for item in rule.change_items:
        if isinstance(item, Position):
            result.append(change_segment(table, matched[item.number - 1], item.bundle, binding))
        else:
            rows = [s for s in get_rows(table) if is_member(table, s, item, binding)]
            result.append(rows[0] if len(rows) == 1 else None)
    return None if None in result or result == matched else result


def rewrite_site(table, rule, word, start, size):
    """Return the cells that replace the `size` cells at `start`, or None if it is not a site."""
    owners = [part for _, part in word.cells[start : start + max(size, 1)]]
    owners = owners or word.list_parts()[-1:] or [NO_PART]
    indices = {index for index, _ in owners}
    is_inside = len(indices) == 1 and owners != [NO_PART]
    tags = word.morphemes[owners[0][0]].tags if is_inside else ()
    if f"-{rule.name}" in tags or (rule.required_tag and rule.required_tag not in tags):
        return None

    def matches_context(left, right, binding):
        edges = find_syllable_edges(table, word)
        return match_pattern(table, word, left, binding, start, -1, edges) and match_pattern(
            table, word, right, binding, start + size, 1, edges
        )

    sides = [getattr(item, "bundle", item) for item in rule.focus_items + rule.change_items]
    bundles = [b for b in sides if b is not Mark.BOUNDARY] + [
        *iterate_bundles(rule.left + rule.right)
    ]
    for binding in enumerate_bindings(table, bundles, {}):
        result = build_result(table, rule, word, start, binding)
        if result is None or not matches_context(rule.left, rule.right, binding):
            continue
        if not any(
            matches_context(left, right, extended)
            for left, right in rule.unless
            for extended in enumerate_bindings(table, list(iterate_bundles(left + right)), binding)
        ):
            return tuple((s, owners[min(i, len(owners) - 1)]) for i, s in enumerate(result))
    return None


def apply_rule(table, rule, word):
    """Return each output of one rule, with the minimum number of optional sites that derive it."""
    size = sum(item is not Mark.BOUNDARY for item in rule.focus_items)
    backwards = rule.direction is Direction.RIGHT_TO_LEFT
    outputs = {}

    def scan_sites(cells, remaining, bits):
        """Scan the `remaining` unread input segments, in the direction of the rule."""
        if remaining < size:
            return keep_cheapest(outputs, word._replace(cells=cells), bits)
        start = remaining - size if backwards else len(cells) - remaining
        if rule.direction is Direction.SIMULTANEOUS:
            new = rewrite_site(table, rule, word, len(word.cells) - remaining, size)
        else:
            new = rewrite_site(table, rule, word._replace(cells=cells), start, size)
        if new is None:
            return scan_sites(cells, remaining - 1, bits)
        if rule.optional:
            scan_sites(cells, remaining - max(size, 1), bits + 1)
        changed = cells[:start] + new + cells[start + size :]
        return scan_sites(changed, remaining - max(size, 1), bits + rule.optional)

    scan_sites(word.cells, len(word.cells), 0)
    return outputs


def derive_words(table, rules, morphemes):
    return run_cascade(
        rules, build_word(morphemes), lambda rule, word, _: apply_rule(table, rule, word)
    )


def derive_surfaces(table, rules, morphemes):
    return merge_by_surface(derive_words(table, rules, morphemes), Word.get_surface)


def enumerate_paths(hmm, metric, budget, successors=None, morphemes=(), bits=0):
    """Yield each sequence of tagged morphemes that costs at most `budget`, with its bits."""
    successors = hmm.initial if successors is None else successors
    bits += count_choice_bits(len(successors), metric)
    for successor in successors if bits <= budget else ():
        if successor == FINAL:
            yield morphemes, bits
            continue
        state = hmm.states[successor]
        entry_bits = bits + count_choice_bits(len(state.morphemes), metric)
        for index, form in enumerate(state.morphemes):
            extended = (*morphemes, Morpheme(form, state.tags[index] if state.tags else ()))
            yield from enumerate_paths(hmm, metric, budget, state.successors, extended, entry_bits)


def enumerate_language(grammar, budget=math.inf):
    """Return each word whose cheapest derivation costs at most `budget`, with that cost."""
    words = {}
    for morphemes, bits in enumerate_paths(grammar.lexicon, grammar.metric, budget):
        for word, site_bits in derive_surfaces(grammar.table, grammar.rules, morphemes).items():
            if bits + site_bits <= budget:
                keep_cheapest(words, word, bits + site_bits)
    return words
