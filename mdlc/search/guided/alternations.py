"""Running the rule search on the allomorphs of a hypothesis."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from math import e, inf, log2
from typing import NamedTuple

from mdlc.encoding.entropy import count_entropy_bits
from mdlc.model.form import FIRST, Form
from mdlc.model.rule import Rules
from mdlc.search.guided import tuning
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.grouping import Grouping
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon.fitting import STRAY_BITS
from mdlc.search.guided.lexicon.slots import Path
from mdlc.search.guided.phonology import Initialization
from mdlc.search.guided.rules.candidates import find_unmarked_segments
from mdlc.search.guided.rules.search import search_rules
from mdlc.search.guided.rules.task import WORK_PER_SECOND, Morpheme, RuleSolution, RuleTask, Split
from mdlc.search.guided.sampling import sample_words
from mdlc.search.guided.tuning import TUNING

_MARK_BITS = 1.0
_RARE_SHARE = 0.25
"""Of the count of an affix's commonest shape."""


class Analysis(NamedTuple):
    rules: Rules
    paths: list[Path]
    """For each word, the path with the new underlying forms."""
    underived: set[int]
    """The indices of the words that `rules` are known not to derive from `paths`."""
    exceptions: dict[Form, tuple[int, ...]]
    """By underlying form, the indices of the rules that skip it."""


def analyse_alternations(
    context: SearchContext,
    base: Hypothesis,
    grouping: Grouping,
    initialization: Initialization,
    required_forms: Mapping[int, Form] | None = None,
    effort: float = 1,
) -> Analysis:
    """Find rules, and one underlying form for each group. `required_forms` is by leader.

    An affix keeps a form of its own where that is shorter than the rules that would derive it.
    """
    keeps_rules = initialization is Initialization.CURRENT or not context.freedom.members
    rules, required_forms = base.grammar.rules if keeps_rules else (), required_forms or {}
    if initialization is Initialization.PARTNER and context.partner:
        rules = context.partner.rules
    counts_gaps = not keeps_rules or grouping.has_variants

    def search_sample(words: list[int], rules: Rules, seconds: float) -> Analysis:
        """Start from `forms`, and leave the new forms there."""
        morphemes = _build_morphemes(context, base, grouping, words, forms)
        for leader in morphemes.keys() & required_forms:
            morphemes[leader] = replace(
                morphemes[leader], underlying=required_forms[leader], is_fixed=True
            )
        splits = _list_splits(context, grouping, words, list(morphemes), counts_gaps)
        task = _build_task(context, base, grouping, words, morphemes)
        task = replace(task, rules=rules, splits=tuple(splits.values()), persistence=min(effort, 2))
        found = run_rule_search(context, task, seconds)
        forms.update(zip(morphemes, found.underlying, strict=True))
        by_unit = {unit: forms[head] for unit, head in enumerate(grouping.leaders) if head in forms}
        by_unit |= {list(splits)[index]: form for index, form in found.split_forms.items()}
        underived = {words[index] for index in found.underived}
        exceptions = {found.underlying[index]: rules for index, rules in found.exceptions.items()}
        return Analysis(found.rules, grouping.replace_forms(by_unit), underived, exceptions)

    words = sample_words(context, base, grouping, TUNING.max_task_words)
    forms = _select_initial_forms(context, base, grouping, words, initialization)
    seconds = effort * TUNING.rule_search_seconds * min(1, len(words) / 100)
    seconds *= 0.5 + grouping.has_variants / 2 if rules else 1 + min(len(base.grammar.rules), 4) / 5
    analysis = search_sample(words, rules, seconds)
    if len(base.paths) <= TUNING.max_task_words or analysis.rules == rules:
        return analysis
    # A new rule may hold only in the sample.
    words = sample_words(context, base, grouping, TUNING.max_verified_words)
    return search_sample(words, analysis.rules, 0)


def run_rule_search(context: SearchContext, task: RuleTask, seconds: float) -> RuleSolution:
    """Search for the work of `seconds`, and count it. With 0, no rule is added."""
    work = int(seconds * WORK_PER_SECOND)
    found = search_rules(task, context.draw_seed(), work, context.deadline)
    context.add_work(found.work * tuning.WORK_PER_SECOND // WORK_PER_SECOND)
    return found


def _build_morphemes(
    context: SearchContext,
    base: Hypothesis,
    grouping: Grouping,
    words: list[int],
    forms: Mapping[int, Form],
) -> dict[int, Morpheme]:
    """Return the groups of `words` by leader. One that `forms` lacks starts as its leader."""
    allomorphs = _count_allomorphs(grouping, words)
    extended = _list_extended_stems(grouping, words, allomorphs)
    return {
        leader: Morpheme(
            forms.get(leader, grouping.units[leader].form),
            tuple(dict.fromkeys([*(s for s, _ in counts.most_common()), *extended[leader]])),
            is_stem=grouping.units[leader].slot == grouping.stem_slot,
            is_fixed=_is_fixed(context, base, grouping, leader),
        )
        for leader, counts in allomorphs.items()
    }


def _count_allomorphs(grouping: Grouping, words: list[int]) -> dict[int, Counter[Form]]:
    """Return by leader the surface shapes that its group has in `words`."""
    allomorphs: dict[int, Counter[Form]] = defaultdict(Counter)
    for word in words:
        pieces = grouping.list_pieces(word)
        for unit, piece in zip(grouping.sequences[word], pieces, strict=True):
            allomorphs[grouping.leaders[unit]][piece] += 1
    return allomorphs


def _list_extended_stems(
    grouping: Grouping, words: list[int], allomorphs: dict[int, Counter[Form]]
) -> dict[int, list[Form]]:
    """Return by leader the stems with what a rare shape of the next affix has beyond the usual one.

    A segment that a stem loses in most words is often taken for part of an affix.
    """
    extended = defaultdict(list)
    commonest = {leader: counts.most_common(1)[0] for leader, counts in allomorphs.items()}
    for word in words:
        units = list(zip(grouping.get_groups(word), grouping.list_pieces(word), strict=True))
        for step in (1, -1):
            for (stem, shape), (affix, piece) in pairwise(units[::step]):
                usual, count = commonest[affix]
                is_rare = allomorphs[affix][piece] < _RARE_SHARE * count
                is_stem = grouping.units[stem].slot == grouping.stem_slot
                if is_stem and is_rare and piece and piece[::step][1:] == usual[::step]:
                    extended[stem].append((shape[::step] + piece[::step][0])[::step])
    return extended


def _select_initial_forms(
    context: SearchContext,
    base: Hypothesis,
    grouping: Grouping,
    words: list[int],
    initialization: Initialization,
) -> dict[int, Form]:
    """A group without an entry in the result starts from the form of its leader."""
    allomorphs = _count_allomorphs(grouping, words)
    leaders = set(allomorphs)
    if initialization is Initialization.CURRENT:
        joined = {leader for unit, leader in enumerate(grouping.leaders) if leader != unit}
        leaders &= joined if context.random.random() < TUNING.longest_form_share else set()
    select = min if initialization is Initialization.SHORTEST_ALLOMORPH else max
    return {
        leader: select((s for s, n in counts.most_common() if 20 * n >= counts.total()), key=len)
        for leader, counts in allomorphs.items()
        if leader in leaders and not _is_fixed(context, base, grouping, leader)
    }


def _is_fixed(context: SearchContext, base: Hypothesis, grouping: Grouping, unit: int) -> bool:
    return base.slots[grouping.units[unit].slot][0] in context.fixed_morphemes


def _list_splits(
    context: SearchContext,
    grouping: Grouping,
    words: list[int],
    leaders: list[int],
    counts_gaps: bool,
) -> dict[int, Split]:
    """Return by unit each affix that `grouping` has joined to another.

    Its words pay for the choice between two entries. With `counts_gaps` the price is higher and
    nearer to the code's, but then more accidental rules pay by forcing a wrong guess.
    """
    joined = {leader for unit, leader in enumerate(grouping.leaders) if leader != unit}
    pieces: dict[int, dict[int, Form]] = defaultdict(dict)
    for index, word in enumerate(() if context.fixed_morphemes else words):
        for unit, piece in zip(grouping.sequences[word], grouping.list_pieces(word), strict=True):
            if grouping.leaders[unit] in joined and grouping.units[unit].slot != grouping.stem_slot:
                pieces[unit][index] = piece
    sampled = context.word_weights[words]
    scale = int(context.word_weights.sum()) / int(sampled.sum())
    weights = {u: scale * int(sampled[list(by_word)].sum()) for u, by_word in pieces.items()}
    density = grouping.measure_density() if counts_gaps and context.code.is_adaptive else None
    splits = {}
    for unit, by_word in pieces.items():
        leader = grouping.leaders[unit]
        total = sum(weight for u, weight in weights.items() if grouping.leaders[u] == leader)
        counts = weights[unit], total - weights[unit]
        bits = count_entropy_bits(counts)
        if density is not None:
            # Each of the two entries then has all the cells of the affix, and more are gaps.
            cells = total / density
            bits = sum(count_entropy_bits([count, cells - count]) for count in counts)
            bits -= count_entropy_bits([total, cells - total])
        elif counts_gaps:
            bits = total * log2(e)
        splits[unit] = Split(
            leaders.index(leader),
            tuple(by_word),
            tuple(dict.fromkeys([grouping.units[unit].form, *by_word.values()])),
            context.metric.total(0, 0, bits),
        )
    return splits


def _build_task(
    context: SearchContext,
    base: Hypothesis,
    grouping: Grouping,
    words: list[int],
    morphemes: dict[int, Morpheme],
) -> RuleTask:
    """`morphemes` is by leader."""
    indices = {leader: index for index, leader in enumerate(morphemes)}
    allomorph_bits = _estimate_allomorph_bits(context, base)
    task = RuleTask(
        context.table,
        context.metric,
        tuple(morphemes.values()),
        tuple(context.corpus.words[word] for word in words),
        tuple(tuple(map(indices.__getitem__, grouping.get_groups(w))) for w in words),
        classes=context.start.classes,
        counts=tuple(context.word_weights[words].tolist()),
        segment_bits=_estimate_segment_bits(context, base),
        exception_bits=allomorph_bits,
        allomorph_bits=allomorph_bits,
        tag_bits=context.metric.lexicon * TUNING.tag_bits,
        min_support=2,
        has_fixed_rules=isinstance(base.grammar.phonology, tuple) and not context.freedom.members,
    )
    if not context.fixed_morphemes:
        return task
    return replace(
        task, min_support=1, tag_bits=None, exception_bits=STRAY_BITS, allomorph_bits=inf
    )


def _estimate_segment_bits(context: SearchContext, base: Hypothesis) -> tuple[float, ...]:
    """Return a price for each row. The adaptive code gains from forms without stress and tone."""
    forms = [form for _, form in base.words_by_entry]
    symbol_count = len(forms) + sum(map(len, forms))
    bits = float(base.spelling_pricer(forms).sum()) / symbol_count
    marked = find_unmarked_segments(context.table) if context.code.is_adaptive else {}
    symbols = range(FIRST, FIRST + len(context.table.segments))
    return tuple(context.metric.lexicon * (bits + _MARK_BITS * (s in marked)) for s in symbols)


def _estimate_allomorph_bits(context: SearchContext, base: Hypothesis) -> float:
    """Return what one more stem costs: its spelling, and its effect on the choice among stems."""
    stems = [form for state, form in base.words_by_entry if state in base.stem_states]
    spelling = float(base.spelling_pricer(stems).mean())
    order_bits = log2(len(stems)) if context.code.is_adaptive else 0
    choice_bits = log2(e) * int(context.word_weights.sum()) / len(stems)
    return context.metric.total(max(spelling - order_bits, spelling / 2), 0, choice_bits)
