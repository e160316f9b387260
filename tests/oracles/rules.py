"""Rule grammars by brute force: enumerate every site, path and symbol.

It shares the model's values with the engine and nothing else. Forms keep their morpheme boundaries
until the end of the derivation, so a surface form splits into what each morpheme became.
"""

import math
import re
from functools import lru_cache
from itertools import product

from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Star
from mdlc.model.form import BOUNDARY, segment_form
from mdlc.model.lexicon import FINAL, Hmm
from mdlc.model.rule import Direction

GAPS = re.compile(f"(?<!{BOUNDARY}){BOUNDARY}*(?!{BOUNDARY})")
OPPOSITE = {"+": "-", "-": "+"}


def count_choice_bits(option_count, metric):
    return math.ceil(math.log2(option_count)) if metric.bits == "whole" else math.log2(option_count)


def bind_values(bundle, binding):
    def bind_value(sign):
        if sign in ("+", "-", "0"):
            return sign
        return OPPOSITE[binding[sign[1]]] if sign[0] == "-" else binding[sign]

    return [(feature, bind_value(sign)) for sign, feature in bundle.specs]


def build_rows(table):
    return {
        segment_form(index): dict(zip(table.features, row, strict=True))
        for index, row in enumerate(table.rows)
    }


def list_members(table, bundle, binding):
    expected = bind_values(bundle, binding)
    return {s for s, row in build_rows(table).items() if all(row[f] == v for f, v in expected)}


def list_changes(table, rule, binding):
    """Map each segment that `rule` changes to its result; `""` stands for no segment."""
    if rule.focus is None:
        (inserted,) = list_members(table, rule.change, binding)
        return {"": inserted}
    focus = list_members(table, rule.focus, binding)
    if rule.change is None:
        return dict.fromkeys(focus, "")
    rows = build_rows(table)
    change = dict(bind_values(rule.change, binding))
    changes = {}
    for segment in focus:
        row = rows[segment] | change
        for implication in table.implies:
            is_applicable = all(row[f] == v for f, v in bind_values(implication.condition, {}))
            if is_applicable and row not in rows.values():
                row = row | dict(bind_values(implication.consequence, {})) | change
        if row != rows[segment] and row in rows.values():
            changes[segment] = next(other for other in rows if rows[other] == row)
    return changes


def compile_context(table, pattern, binding, step):
    """Compile `pattern` to a regex that reads away from the site; `step` is -1 on the left."""

    def compile_item(item):
        match item:
            case Mark.EDGE:
                return f"(?={BOUNDARY}*\\Z)"
            case Mark.BOUNDARY:
                return f"(?={BOUNDARY})"
            case Bundle():
                segments = "".join(map(re.escape, sorted(list_members(table, item, binding))))
                return f"{BOUNDARY}*[{segments}]" if segments else "(?!)"
            case Star(bundle):
                return f"(?:{compile_item(bundle)})*"
            case Maybe(items):
                return f"(?:{compile_sequence(items)})?"
            case OneOf(alternatives):
                return f"(?:{'|'.join(map(compile_sequence, alternatives))})"

    def compile_sequence(items):
        return "".join(map(compile_item, items[::step]))

    return re.compile(compile_sequence(pattern))


@lru_cache(maxsize=1024)
def list_instances(table, rule):
    """Return the changes and contexts of `rule` under each variable binding, `+` first."""
    names = sorted({s.sign[-1] for b in rule.bundles() for s in b.specs} - set("+-0"))
    settings = product("+-", repeat=len(names))
    return [
        (
            list_changes(table, rule, b),
            compile_context(table, rule.left, b, -1),
            compile_context(table, rule.right, b, 1),
        )
        for b in (dict(zip(names, signs, strict=True)) for signs in settings)
    ]


def apply_rule(table, rule, form, budget=math.inf):
    """Return each output of `rule` within `budget`, with the minimum bits of its sites."""
    instances = list_instances(table, rule)
    is_insertion = rule.focus is None
    if is_insertion:
        spans = [gap.span() for gap in GAPS.finditer(form)]
    else:
        changeable = {segment for change, _, _ in instances for segment in change}
        spans = [(index, index + 1) for index, segment in enumerate(form) if segment in changeable]

    def rewrite_site(before, target, after):
        # An insertion's site is a gap, whose boundaries both contexts see.
        gap, focus = (target, "") if is_insertion else ("", target)
        for change, left, right in instances:
            if focus in change and left.match((before + gap)[::-1]) and right.match(gap + after):
                return gap + change[focus]
        return None

    backwards = rule.direction is Direction.RIGHT_TO_LEFT
    outputs = {form: 0}
    for start, end in reversed(spans) if backwards else spans:
        next_forms = {}
        for text, bits in outputs.items():
            if backwards:
                before, after = form[:start], text[end:]
            else:
                before, after = text[: len(text) - (len(form) - start)], form[end:]
            left_context = form[:start] if rule.direction is Direction.SIMULTANEOUS else before
            new = rewrite_site(left_context, form[start:end], after)
            if new is None:
                keep_cheapest(next_forms, text, bits)
            else:
                keep_cheapest(next_forms, before + new + after, bits + rule.optional)
                if rule.optional:
                    keep_cheapest(next_forms, text, bits + 1)
        outputs = {text: bits for text, bits in next_forms.items() if bits <= budget}
    return outputs


def keep_cheapest(costs, key, bits):
    costs[key] = min(bits, costs.get(key, math.inf))


def run_cascade(rules, underlying, apply):
    """Return each output of `rules` with its minimum bits.

    `apply(rule, form, bits)` maps each output of `form`, which has cost `bits`, to its added bits.
    """
    forms = {underlying: 0}
    for rule in rules:
        next_forms = {}
        for form, bits in forms.items():
            for output, site_bits in apply(rule, form, bits).items():
                keep_cheapest(next_forms, output, bits + site_bits)
        forms = next_forms
    return forms


def merge_by_surface(costs, get_surface):
    """Return the minimum of `costs` for each value of `get_surface`."""
    surfaces = {}
    for form, bits in costs.items():
        keep_cheapest(surfaces, get_surface(form), bits)
    return surfaces


def apply_cascade(table, rules, underlying, budget=math.inf):
    """Return each output of `rules`, with its boundaries, and its minimum bits."""
    return run_cascade(
        rules, underlying, lambda rule, form, bits: apply_rule(table, rule, form, budget - bits)
    )


def list_surfaces(table, rules, underlying, budget=math.inf):
    forms = apply_cascade(table, rules, underlying, budget)
    return merge_by_surface(forms, lambda form: form.replace(BOUNDARY, ""))


def list_paths(lexicon, metric, budget=math.inf):
    """Yield each sequence of morphemes that costs at most `budget`, with its bits.

    A lexicon with a loop needs a finite `budget`, and an exit from each loop.
    """
    if not isinstance(lexicon, Hmm):
        for underlying, suffixes in lexicon.entries:
            bits = count_choice_bits(len(lexicon.entries), metric)
            if metric.suffixes == "charged":
                bits += count_choice_bits(1 + len(suffixes), metric)
            yield from (((underlying, suffix), bits) for suffix in ("", *suffixes))
        return

    def leave_state(successors, morphemes, bits):
        bits += count_choice_bits(len(successors), metric)
        for successor in successors if bits <= budget else ():
            if successor == FINAL:
                yield morphemes, bits
                continue
            state = lexicon.states[successor]
            entry_bits = bits + count_choice_bits(len(state.morphemes), metric)
            for morpheme in state.morphemes:
                yield from leave_state(state.successors, (*morphemes, morpheme), entry_bits)

    yield from leave_state(lexicon.initial, (), 0)


def enumerate_language(grammar, budget=math.inf):
    """Return each word whose cheapest derivation costs at most `budget`, with that cost."""
    inputs = {}
    for morphemes, bits in list_paths(grammar.lexicon, grammar.metric, budget):
        keep_cheapest(inputs, BOUNDARY.join(filter(None, morphemes)), bits)
    words = {}
    for underlying, bits in inputs.items():
        outputs = list_surfaces(grammar.table, grammar.phonology, underlying, budget - bits)
        for word, site_bits in outputs.items():
            keep_cheapest(words, word, bits + site_bits)
    return words


def count_lexicon_bits(lexicon, table, metric):
    segment_bits = count_choice_bits(len(table.segments) + 1, metric)
    if isinstance(lexicon, Hmm):
        states = [(lexicon.initial, ("",)), *((s.successors, s.morphemes) for s in lexicon.states)]
        name_bits = count_choice_bits(len(lexicon.states) + 3, metric)
        return sum(
            name_bits * (len(successors) + 2)
            + segment_bits * (sum(len(m) + 1 for m in morphemes) + 1)
            for successors, morphemes in states
        )

    lists, bits = [[entry.underlying for entry in lexicon.entries]], 0
    if lexicon.suffixes and metric.suffixes == "charged":
        lists.append(lexicon.suffixes)
        bits = len(lexicon.suffixes) * len(lexicon.entries)
    text = "".join(form for forms in lists for form in forms)
    delimiter_count = sum(len(forms) + 1 for forms in lists)
    if lexicon.spelling == "features":
        return bits + 2 * (len(text) * len(table.features) + delimiter_count)
    used_count = len(set(text))
    return (
        bits
        + segment_bits * (used_count + 1)
        + count_choice_bits(used_count + 1, metric) * (len(text) + delimiter_count)
    )


def count_phonology_bits(rules, table, metric):
    """For the paper's notation with `#` and directions; the rest has no published spelling."""

    def count_symbols(item):
        match item:
            case None:
                return 0
            case Mark.EDGE:
                return 2
            case Star(bundle):
                return count_symbols(bundle) + 1
            case Bundle(specs) if specs and all(spec.sign in OPPOSITE for spec in specs):
                return 3 * len(specs) - 1
        raise ValueError(f"the paper does not spell {item}")

    count = 1
    for rule in rules:
        count += 5 + count_symbols(rule.focus) + count_symbols(rule.change)
        count += rule.direction is not Direction.SIMULTANEOUS
        for context in (rule.left, rule.right):
            count += sum(map(count_symbols, context)) + max(len(context) - 1, 0)
    return count * count_choice_bits(6 + len(table.features) + metric.reserved, metric) + len(rules)


def count_data_bits(grammar, corpus, budget=math.inf):
    words = enumerate_language(grammar, budget)
    return sum(n * words.get(w, math.inf) for w, n in zip(corpus.words, corpus.counts, strict=True))
