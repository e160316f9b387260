"""A blocked Gibbs sampler for a bigram model of affixes, which proposes segmentations.

A word is prefixes, a stem and suffixes. An affix depends on the affix before it, and backs off to
the inventory of its role and then to the spelling model. Each level is a Pitman-Yor process with
one table a dish (Teh 2006; Mochihashi, Yamada and Ueda 2009). With no states to adapt, this model
moves boundaries that the HMM's moves cannot.
"""

from typing import NamedTuple

import numpy as np

from mdlc.automata.kernel import inline_kernel, inner_kernel, lean_kernel, wide
from mdlc.model.roles import PREFIX, STEM, SUFFIX
from mdlc.search.guided.segmentation.counting import count_spelling, get_node
from mdlc.search.guided.segmentation.model import (
    MAX_LENGTH,
    ROLE_COUNT,
    Floats,
    Integers,
    Model,
    Records,
)
from mdlc.search.guided.segmentation.parsing import price_spellings

DISCOUNT = 0.5
BEAM = 1e-4
"""A context with less than this share of the largest mass at its position is not continued."""
OPENING, INVENTORY = -1, -2
"""Rows of `Sampler.contexts`: the context of a first affix, and the totals of an inventory."""

_CONTEXT = np.dtype([("visits", "i4"), ("options", "i4"), ("stops", "i4"), ("uses", "i4")])


class Sampler(NamedTuple):
    roles: Integers
    """For each position, the role of the morpheme that starts there, or 0."""
    contexts: Records
    """[node, role]. `uses` is the node's count in the inventory."""
    bigrams: Integers
    """A hash table with linear probing; a row is a key and a count."""
    spans: Floats
    """[role, start, end]: the probability of the span under the inventory."""
    forward: Floats
    """[role, start, end]: the probability of the word up to `end`, with this span last. An empty
    span stands for the opening of the affixes of that role."""
    weights: Floats
    """[role, start, end, previous start]: the terms of `forward`; `start` = `end` is the stop."""
    uniforms: Floats
    """One random number a position, and two more a word."""
    strengths: Floats
    """The Pitman-Yor strength of a context (index 0), and of each role's inventory."""


def sample_roles(
    model: Model, roles: Integers, sweep_count: int, strength: float, random: np.random.Generator
) -> Integers:
    """Return `Sampler.roles` after each sweep from `roles`. Without a stem, a word gets none."""
    size, word_count = MAX_LENGTH + 1, len(model.word_starts) - 1
    sampler = Sampler(
        roles.copy(),
        np.zeros((len(model.nodes) + 2, ROLE_COUNT), _CONTEXT),
        np.zeros((1 << (3 * len(roles)).bit_length(), 2), np.int64),
        np.empty((ROLE_COUNT, size, size)),
        np.empty((ROLE_COUNT, size, size)),
        np.empty((ROLE_COUNT, size, size, size)),
        np.empty(len(roles) + 2 * word_count),
        np.array([strength, 5.0, 100.0, 5.0]),
    )
    samples = []
    for _ in range(sweep_count):
        # Counting afresh removes the keys whose count has fallen to 0.
        sampler.contexts.view(np.int32).fill(0)
        sampler.bigrams.fill(0)
        random.random(out=sampler.uniforms)
        _run_sweep(model._replace(events=model.events.copy()), sampler, STEM in roles)
        samples.append(sampler.roles.copy())
    return np.array(samples)


@inner_kernel
def _find_bigram(bigrams: Integers, key: int) -> int:
    index = (key * 0x1E3779B97F4A7C15 >> 30) & (len(bigrams) - 1)
    while bigrams[index, 0] and bigrams[index, 0] != key:
        index = (index + 1) & (len(bigrams) - 1)
    return index


@inline_kernel
def _get_key(context: int, node: int, role: int) -> int:
    return ((context - OPENING) << 32) + node * ROLE_COUNT + role


@inner_kernel
def _count_word(model: Model, sampler: Sampler, word: int, delta: int) -> None:
    start, last = model.word_starts[word], model.word_starts[word + 1]
    contexts, context = sampler.contexts, wide(OPENING)
    for end in range(start + 1, last + 1):
        if end < last and not sampler.roles[end]:
            continue
        role, node, is_table = sampler.roles[start], get_node(model, start, end), True
        if role == STEM:
            contexts[context, PREFIX].stops += delta
        else:
            key = _get_key(context, node, role)
            index = _find_bigram(sampler.bigrams, key)
            count = sampler.bigrams[index, 1]
            sampler.bigrams[index, 0], sampler.bigrams[index, 1] = key, count + delta
            is_table = min(count, count + delta) == 0
            contexts[context, role].visits += delta
            contexts[context, role].options += delta * is_table
        if is_table:
            uses = contexts[node, role].uses
            contexts[node, role].uses += delta
            contexts[INVENTORY, role].visits += delta
            if min(uses, uses + delta) == 0:
                contexts[INVENTORY, role].options += delta
                count_spelling(model, start, end, delta)
        context, start = OPENING if role == STEM else node, end
    contexts[context, SUFFIX].stops += delta


@inner_kernel
def _weigh_spans(model: Model, sampler: Sampler, first: int, length: int) -> None:
    spans = sampler.spans
    price_spellings(model, spans[0], first, length)
    for start in range(length):
        for end in range(start + 1, length + 1):
            node, base = get_node(model, first + start, first + end), np.exp2(-spans[0, start, end])
            for role in range(PREFIX, ROLE_COUNT):
                inventory, strength = sampler.contexts[INVENTORY, role], sampler.strengths[role]
                mass = max(sampler.contexts[node, role].uses - DISCOUNT, 0.0)
                mass += (strength + DISCOUNT * inventory.options) * base
                spans[role, start, end] = mass / (inventory.visits + strength)


@inline_kernel
def _extend_affixes(
    model: Model, sampler: Sampler, role: int, first: int, start: int, length: int
) -> float:
    """Fill `forward` for the affixes from `start`; return the probability of stopping there."""
    forward, weights, stopped, min_mass = sampler.forward, sampler.weights, 0.0, 0.0
    for end in range(start + 1, length + 1):
        forward[role, start, end] = 0.0
    for previous in range(start + 1):
        min_mass = max(min_mass, BEAM * forward[role, previous, start])
    for previous in range(start + 1):
        if forward[role, previous, start] <= min_mass:
            for end in range(start, length + 1):
                weights[role, start, end, previous] = 0.0
            continue
        context = get_node(model, first + previous, first + start) if previous < start else OPENING
        counts, mass = sampler.contexts[context, role], forward[role, previous, start]
        stop = (counts.stops + 0.5) / (counts.visits + counts.stops + 1)
        weights[role, start, start, previous] = mass * stop
        stopped += mass * stop
        mass *= (1 - stop) / (counts.visits + sampler.strengths[0])
        for end in range(start + 1, length + 1):
            weight = (sampler.strengths[0] + DISCOUNT * counts.options) * sampler.spans[
                role, start, end
            ]
            node = get_node(model, first + start, first + end)
            if counts.visits and sampler.contexts[node, role].uses:
                index = _find_bigram(sampler.bigrams, _get_key(context, node, role))
                weight += max(sampler.bigrams[index, 1] - DISCOUNT, 0.0)
            weights[role, start, end, previous] = mass * weight
            forward[role, start, end] += mass * weight
    return stopped


@inner_kernel
def _draw_index(weights: Floats, count: int, uniform: float) -> int:
    total = 0.0
    for index in range(count):
        total += weights[index]
    total *= uniform
    for index in range(count - 1):
        total -= weights[index]
        if total < 0:
            return index
    return count - 1


@inner_kernel
def _sample_word(model: Model, sampler: Sampler, word: int, has_stem: bool) -> None:
    first, forward, weights = model.word_starts[word], sampler.forward, sampler.weights
    length = model.word_starts[word + 1] - first
    model.totals[0].work += length * length * 2
    _weigh_spans(model, sampler, first, length)
    for start in range(length + 1):
        forward[PREFIX, start, start] = start == 0 and has_stem
        forward[SUFFIX, start, start] = start == 0 and not has_stem
        for previous in range(start):
            weights[STEM, start, start, previous] = (
                forward[STEM, previous, 0] * sampler.spans[STEM, previous, start]
            )
            forward[SUFFIX, start, start] += weights[STEM, start, start, previous]
        forward[STEM, start, 0] = _extend_affixes(
            model, sampler, wide(PREFIX), first, start, length
        )
        _extend_affixes(model, sampler, wide(SUFFIX), first, start, length)
    for position in range(first, first + length):
        sampler.roles[position] = 0
    role, start, end, draw = wide(SUFFIX), length, length, first + 2 * word
    while start:
        previous = _draw_index(
            weights[role, start, end], start + (role != STEM), sampler.uniforms[draw]
        )
        if previous < start:
            sampler.roles[first + previous] = role
        if previous == start or role == STEM:
            role, start, end = role - 1, previous, previous
        else:
            start, end = previous, start
        draw += 1


@lean_kernel
def _run_sweep(model: Model, sampler: Sampler, has_stem: bool) -> None:
    """Sample the words in their order, in which their nodes are adjacent in memory."""
    for word in range(len(model.word_starts) - 1):
        _count_word(model, sampler, word, wide(1))
    for word in range(len(model.word_starts) - 1):
        _count_word(model, sampler, word, wide(-1))
        _sample_word(model, sampler, word, has_stem)
        _count_word(model, sampler, word, wide(1))
