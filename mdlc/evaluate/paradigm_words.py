"""The words of a grammar that was learned from a paradigm table.

Read as a plain HMM, it would pair any prefix with any suffix, and give an irregular lexeme its
regular forms too.
"""

from itertools import islice, product
from math import log2
from random import Random

from mdlc.evaluate.paradigms import build_inputs, complete_affixes
from mdlc.evaluate.runners.protocol import Word
from mdlc.evaluate.surfaces import derive_outputs
from mdlc.model.grammar import Grammar
from mdlc.model.inflection import EXCEPTION_STATE, SLOTS, read_paradigm_lexicon
from mdlc.model.lexicon import Hmm, Lexicon, join_input

type Labels = tuple[list[str], list[str]]
"""The lexemes and the cells."""


def find_table_labels(lexicon: Lexicon) -> Labels | None:
    """Return the labels if `build_hmm` wrote `lexicon` and a plain HMM would misread it."""
    states = lexicon.states if isinstance(lexicon, Hmm) else ()
    labels = {
        state.name: [tags[0] for tags in state.tags]
        for state in states
        if state.name in (*SLOTS, EXCEPTION_STATE) and state.tags and all(state.tags)
    }
    cells = labels.get("suffix") or labels.get("prefix")
    if len(labels) < len(states) or "stem" not in labels or not cells:
        return None
    if "prefix" in labels and "suffix" in labels:
        is_table = set(labels["prefix"]) == set(labels["suffix"])
    else:
        is_table = EXCEPTION_STATE in labels
    return (labels["stem"], cells) if is_table else None


def generate_table_words(
    grammar: Grammar, labels: Labels, count: int, seed: int | None
) -> list[Word]:
    """Return up to `count` distinct words, row by row, or with a `seed` so many random tokens."""
    lexemes, cells = labels
    lexicon = complete_affixes(read_paradigm_lexicon(grammar.lexicon, lexemes, cells), cells)
    random, bits = Random(seed), log2(len(lexemes) * len(cells))
    pairs = product(lexemes, cells)
    words: list[Word] = []
    seen = set()
    while len(words) < count:
        if seed is None:
            batch = list(islice(pairs, count))
        else:
            batch = [
                (random.choice(lexemes), random.choice(cells)) for _ in range(count - len(words))
            ]
        inputs = build_inputs(lexicon, grammar.rules, batch)
        for pair, morphemes, tie in zip(
            batch, inputs, derive_outputs(grammar, inputs), strict=True
        ):
            listed = lexicon.exceptions.get(pair)
            size = len(listed) if listed else tie.size
            for rank in range(min(size, count)) if seed is None else [random.randrange(size)]:
                surface = listed[rank] if listed else tie.form(rank)
                if surface and (seed is not None or surface not in seen):
                    seen.add(surface)
                    words.append(
                        Word(
                            bits + log2(size), surface, surface if listed else join_input(morphemes)
                        )
                    )
        if not batch or seed is not None:
            break
    return words[:count]
