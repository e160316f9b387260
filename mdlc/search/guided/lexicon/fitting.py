"""The step that ends every move: parse with a candidate lexicon, keep its best part, and score."""

from dataclasses import replace
from functools import cache
from math import inf, log2

import numpy as np
from numpy.typing import NDArray

from mdlc.automata.transducer import Floats, Packed, select_sequences
from mdlc.encoding.adaptive.counts import log2_factorials
from mdlc.encoding.length import count_phonology_bits, count_tagged_lexicon_bits
from mdlc.encoding.prices import list_option_points
from mdlc.evaluate.analyse import analyse
from mdlc.evaluate.listing import find_underivable
from mdlc.evaluate.score import score
from mdlc.model.choices import Choices, build_choices, get_entry_point
from mdlc.model.diagnostic import LimitError
from mdlc.model.grammar import Grammar, Phonology
from mdlc.model.lexicon import FINAL, Hmm, Morpheme, WordList
from mdlc.search.guided.context import SearchContext
from mdlc.search.guided.conversion import convert_to_word_list
from mdlc.search.guided.hypothesis import Hypothesis
from mdlc.search.guided.lexicon import selection
from mdlc.search.guided.lexicon.candidates import CandidateLexicon
from mdlc.search.guided.lexicon.selection import Costs, select_derivations
from mdlc.search.guided.tuning import TUNING, is_large_lexicon

STRAY_BITS = 1000.0
"""The penalty for a morpheme that a fixed state does not list; it guides a search to remove it."""
_WORK_PER_MOVE = 2


def parse_corpus(context: SearchContext, hmm: Hmm, phonology: Phonology) -> Hypothesis | None:
    """Return the derivations that `score` gives, without the options that they leave unused."""
    hypothesis = prune_lexicon(context, hmm, phonology)
    while hypothesis and not hypothesis.is_parsed:
        hypothesis = prune_lexicon(context, hypothesis.hmm, phonology)
    return hypothesis


def prune_lexicon(context: SearchContext, hmm: Hmm, phonology: Phonology) -> Hypothesis | None:
    """Drop the options that `score` leaves unused; it may then choose other derivations."""
    if not _is_allowed(context, hmm):
        return None
    is_small = len(context.token_counts) <= TUNING.max_refitted_words
    parse_count = 4 if context.code.is_adaptive and is_small else 1
    grammar = replace(context.start, lexicon=hmm, phonology=phonology, metric=context.metric)
    try:
        with context.meter_parsing(context.segment_count * parse_count, phonology):
            choices, parses, data_bits = analyse(grammar, context.corpus)[:3]
    except LimitError:
        return None
    if data_bits == inf:
        return None
    pruned = _build_hypothesis(context, grammar, choices, parses.options, parses.tie_bits)
    return pruned and replace(pruned, is_parsed=len(pruned.option_counts) == choices.first[-1])


def find_missed_words(context: SearchContext, hmm: Hmm, phonology: Phonology) -> list[int] | None:
    """Return the indices of the words that have no derivation, or None if `hmm` is unusable."""
    if not _is_allowed(context, hmm):
        return None
    grammar, words = replace(context.start, lexicon=hmm, phonology=phonology), context.corpus.words
    try:
        with context.meter_parsing(context.segment_count, phonology):
            missed = set(find_underivable(grammar, words))
    except LimitError:
        return None
    return [index for index, word in enumerate(words) if word in missed]


def is_slow_to_fit(base: Hypothesis) -> bool:
    return is_large_lexicon(len(base.paths), len(base.hmm.states))


def fit_lexicon(
    context: SearchContext,
    candidates: CandidateLexicon,
    base: Hypothesis,
    lexicon_biases: tuple[float, ...] = (1,),
) -> Hypothesis | None:
    """Return the best part of `candidates` under the phonology of `base`, if it derives all words.

    One selection runs for each of `lexicon_biases`, which multiplies the weight of the lexicon. A
    bias above 1 admits affixes that pay only together. With none, the parsing prices decide.
    """
    return fit_grammar(context, candidates, base.grammar.phonology, base, lexicon_biases)[0]


def fit_grammar(
    context: SearchContext,
    candidates: CandidateLexicon,
    phonology: Phonology,
    base: Hypothesis | None,
    lexicon_biases: tuple[float, ...] = (1,),
) -> tuple[Hypothesis | None, list[int]]:
    """Like `fit_lexicon` for any `phonology`; also return the indices of underivable words."""
    hmm, lexicon_prices = candidates.remove_empty_loops().build_hmm()
    grammar = replace(context.start, lexicon=hmm, phonology=phonology, metric=context.metric)
    choices = build_choices(hmm, grammar.rules)
    prices = np.ones(choices.first[-1])
    prices[: len(lexicon_prices)] = lexicon_prices
    try:
        with context.meter_parsing(
            context.segment_count * (4 + len(grammar.rules)) // 4 + 12 * len(prices), phonology
        ):
            found, ties = context.phonology_search.list_derivations(
                phonology, choices, prices, base
            )
    except LimitError:
        return None, []
    first = np.searchsorted(found.words, np.arange(len(context.token_counts) + 1))
    if missed := np.flatnonzero(first[1:] == first[:-1]).tolist():
        return None, missed
    context.add_work(estimate := (1 + len(lexicon_biases)) * len(found.options.items))
    chosen = np.lexsort((found.bits, found.words))[first[:-1]]
    if lexicon_biases and len(found.words) > len(chosen):
        costs = _estimate_costs(context, hmm, choices, base)
        is_large = len(chosen) >= TUNING.large_word_count
        move_count = select_derivations(
            selection.Lattice(first, found.options, context.word_weights, ties),
            [_apply_bias(context, costs, bias) for bias in lexicon_biases],
            chosen,
            TUNING.max_sweeps // (2 if is_large else 1),
            context.random,
        )
        # Where many classes are offered the same affixes, each word moves hundreds of times.
        context.work += _WORK_PER_MOVE * max(0, move_count - estimate)
    options = select_sequences(found.options, chosen)
    hypothesis = _build_hypothesis(context, grammar, choices, options, ties[chosen])
    return (hypothesis if hypothesis and _is_allowed(context, hypothesis.hmm) else None), []


def _is_allowed(context: SearchContext, hmm: Hmm) -> bool:
    return len(hmm.states) <= context.max_states and context.phonology_search.accepts_lexicon(hmm)


def _apply_bias(context: SearchContext, costs: Costs, bias: float) -> Costs:
    """A biased selection prices choices uniformly, so that only the spelling has much weight."""
    if bias == 1:
        return costs
    data_weight = costs.lexicon / bias / float(context.word_weights.mean())
    return costs._replace(is_adaptive=False, data=data_weight)


def _estimate_costs(
    context: SearchContext, hmm: Hmm, choices: Choices, base: Hypothesis | None
) -> Costs:
    table, metric, points = context.table, context.metric, list_option_points(choices)
    kinds = np.full(len(choices.sizes), selection.SITES)
    kinds[: choices.lexical_points] = selection.SUCCESSORS
    kinds[1 : choices.lexical_points : 2] = selection.MORPHEMES
    state_bits = log2(len(hmm.states) + 3)
    pricer = base.spelling_pricer if base else context.code.build_spelling_pricer([], table)
    spelling = pricer([*choices.morphemes, ""])
    listing = np.where(kinds[points] == selection.SUCCESSORS, state_bits, 0.0)
    for index, state in enumerate(hmm.states):
        start = choices.first[get_entry_point(index)]
        options = slice(start, start + len(state.morphemes))
        tag_counts = np.array(list(map(len, state.tags)) or 0)
        listing[options] = spelling[options] + TUNING.tag_bits * tag_counts
    weight = float(metric.lexicon)
    lexicon = context.start.lexicon
    if isinstance(lexicon, WordList) and lexicon.spelling == "features":
        weight *= 1 if context.code.is_adaptive else 2 * len(table.features) / spelling[-1]
    return Costs(
        points,
        weight * (listing + _price_strays(context, hmm, choices)),
        kinds,
        weight * (kinds == selection.MORPHEMES) * (2 * state_bits + spelling[-1]),
        context.code.is_adaptive,
        metric.bits == "whole",
        weight,
        float(metric.data),
        _tabulate_log_factorials(),
    )


def _price_strays(context: SearchContext, hmm: Hmm, choices: Choices) -> Floats:
    penalties = np.zeros(choices.first[-1])
    for index, state in enumerate(hmm.states):
        if fixed := context.fixed_morphemes.get(state.name):
            start = choices.first[get_entry_point(index)]
            is_stray = [form not in fixed for form in state.morphemes]
            penalties[start : start + len(is_stray)] = STRAY_BITS * np.array(is_stray)
    return penalties


def _build_hypothesis(
    context: SearchContext, grammar: Grammar, offered: Choices, options: Packed, tie_bits: Floats
) -> Hypothesis | None:
    """Drop the unused options of `grammar`, whose choices are `offered`, and count the bits."""
    assert isinstance(grammar.lexicon, Hmm)
    is_used = np.bincount(options.items, minlength=offered.first[-1]) > 0
    hmm, kept = _drop_unused(grammar.lexicon, offered, is_used)
    grammar, choices = replace(grammar, lexicon=hmm), build_choices(hmm, grammar.rules)
    new_indices = np.empty(len(is_used), np.int32)
    new_indices[kept] = np.arange(len(kept))
    options, code = Packed(options.first, new_indices[options.items]), context.code
    data = code.measure_data(choices, options, context.token_counts, tie_bits)
    penalty = float(context.metric.lexicon * _price_strays(context, hmm, choices).sum())
    cost = context.metric.total(
        count_tagged_lexicon_bits(grammar),
        count_phonology_bits(grammar.phonology, context.table, context.metric),
        data.bits,
    )
    hypothesis = Hypothesis(
        grammar, context.corpus, choices, options, data.option_counts, float(cost) + penalty
    )
    if not isinstance(context.start.lexicon, WordList) or penalty:
        return hypothesis
    # A word list has pointers where the HMM has transitions, so its length must be counted anew.
    if (word_list := convert_to_word_list(hypothesis, context.start)) is None:
        return None
    context.add_work(context.segment_count)
    total = score(replace(grammar, lexicon=word_list), context.corpus).total
    return replace(hypothesis, cost=float(total)) if total < inf else None


def _drop_unused(hmm: Hmm, choices: Choices, is_used: NDArray[np.bool_]) -> tuple[Hmm, list[int]]:
    """Return the HMM of the used options, and for each of its options the index in `choices`."""
    first = choices.first
    used = [
        (np.flatnonzero(is_used[first[point] : first[point + 1]]) + first[point]).tolist()
        for point in range(choices.lexical_points)
    ]
    visited = [index for index in range(len(hmm.states)) if used[get_entry_point(index)]]
    new_indices = {get_entry_point(old): new for new, old in enumerate(visited)} | {FINAL: FINAL}
    states, kept = [], list(used[0])
    for index in visited:
        state, point = hmm.states[index], get_entry_point(index)
        start, options = first[point], sorted(used[point], key=choices.morphemes.__getitem__)
        successors = tuple(new_indices[choices.targets[option]] for option in used[point + 1])
        morphemes = (
            Morpheme(choices.morphemes[option], state.tags[option - start] if state.tags else ())
            for option in options
        )
        states.append(replace(state.replace_morphemes(morphemes), successors=successors))
        kept += options + used[point + 1]
    initial = tuple(new_indices[choices.targets[option]] for option in used[0])
    return Hmm(initial, tuple(states)), [*kept, *range(len(choices.morphemes), first[-1])]


@cache
def _tabulate_log_factorials() -> Floats:
    return log2_factorials(np.arange(1 << 12))
