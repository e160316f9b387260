"""Random lexicons of several shapes."""

import textwrap
from dataclasses import replace

from mdlc.corpus.segmenter import get_segmenter
from mdlc.language.syntax.morphemes import spell_morpheme
from mdlc.model.lexicon import FINAL, Hmm, State

STEM_SHAPES = ("CVC", "CVC", "CVCV", "CVCV", "CVCVC", "CVCVC", "VCVC", "CVK", "CVKV", "CVCVK")
SUFFIX_SHAPES = ("V", "C", "VC", "VC", "CV", "CV", "CVC", "VCV")
PREFIX_SHAPES = ("V", "VC", "CV", "CVC")
OPEN_STEM_SHAPES = ("CVCV", "CVCV", "CVCVCV")
OPEN_AFFIX_SHAPES = ("CV", "CV", "CV", "CVCV")

# For each morphology: the fraction of its words in the corpus, and its states as
# (name, min_count, max_count, successors). The middle entry lists the initial states.
MORPHOLOGIES = {
    "one suffix": (0.8, ["stem"], [("stem", 45, 70, ["suffix"]), ("suffix", 6, 9, [])]),
    "two suffixes": (
        0.55,
        ["stem"],
        [("stem", 40, 60, ["suffix"]), ("suffix", 5, 7, ["ending"]), ("ending", 3, 5, [])],
    ),
    "three suffixes": (
        0.5,
        ["stem"],
        [
            ("stem", 35, 50, ["suffix"]),
            ("suffix", 3, 4, ["second"]),
            ("second", 3, 4, ["ending"]),
            ("ending", 3, 4, []),
        ],
    ),
    "prefix": (0.8, ["prefix"], [("prefix", 6, 9, ["stem"]), ("stem", 45, 70, [])]),
    "prefix and suffix": (
        0.55,
        ["prefix"],
        [("prefix", 3, 5, ["stem"]), ("stem", 40, 60, ["suffix"]), ("suffix", 5, 8, [])],
    ),
    "inflection classes": (
        0.85,
        ["stem1", "stem2"],
        [
            ("stem1", 30, 45, ["suffix1"]),
            ("stem2", 25, 40, ["suffix2"]),
            ("suffix1", 6, 8, []),
            ("suffix2", 5, 7, []),
        ],
    ),
}


def draw_morphemes(rng, inventory, table, shapes, count):
    # Segment frequencies are non-uniform, as in natural languages.
    pools = {
        "V": inventory.underlying_vowels.split() or inventory.vowels,
        "C": inventory.consonants.split(),
    }
    pools["K"] = inventory.clusters.split()
    weights = {key: [rng.uniform(0.3, 1.5) for _ in pool] for key, pool in pools.items()}
    texts = {}
    while len(texts) < count:
        texts["".join(rng.choices(pools[k], weights[k])[0] for k in rng.choice(shapes))] = None
    return [get_segmenter(table).split(text) for text in texts]


def draw_morpheme_pool(rng, inventory, table, morphology):
    """Return an oversized lexicon to sample from, with no morpheme in two states."""
    _, initial, slots = MORPHOLOGIES[morphology]
    index_by_name = {name: index for index, (name, *_) in enumerate(slots)}
    used, states = set(), []
    for name, _, max_count, successors in slots:
        shapes = {"stem": STEM_SHAPES, "pref": PREFIX_SHAPES}.get(name[:4], SUFFIX_SHAPES)
        is_affix = shapes is not STEM_SHAPES
        if inventory.has_open_syllables:
            shapes = OPEN_AFFIX_SHAPES if is_affix else OPEN_STEM_SHAPES
        unused = [
            m
            for m in draw_morphemes(rng, inventory, table, shapes, 2 * max_count + 20)
            if m not in used
        ]
        used.update(unused)
        empty = [""] * is_affix
        successor_indices = tuple(index_by_name[successor] for successor in successors) or (FINAL,)
        states.append(State(name, (*empty, *unused), successor_indices))
    return Hmm(tuple(index_by_name[name] for name in initial), tuple(states))


def draw_path(rng, pool):
    path, index = [], rng.choice(pool.initial)
    while index != FINAL:
        listed = pool.states[index].morphemes
        if listed[0] or rng.random() > 0.2:
            path.append((index, rng.choice(listed[1:])))
        index = rng.choice(pool.states[index].successors)
    return tuple(path)


def draw_lexicon(rng, pool, morphology, alternants):
    """Sample a lexicon from `pool`; up to half of each state comes from `alternants`."""
    states = []
    for index, (_, min_count, max_count, _) in enumerate(MORPHOLOGIES[morphology][2]):
        state, size = pool.states[index], rng.randint(min_count, max_count)
        alternating = [
            [m for state_index, m in entries if state_index == index] for entries in alternants
        ]
        count_per_rule = max(size // (2 * len(alternating)), 1)
        selected = [m for ms in alternating for m in rng.sample(ms, min(count_per_rule, len(ms)))]
        nonempty = list(filter(None, state.morphemes))
        empty = [""] * ("" in state.morphemes and rng.random() < 0.85)
        listed = list(dict.fromkeys(empty + selected + rng.sample(nonempty, len(nonempty))))
        states.append(replace(state, morphemes=tuple(sorted(listed[:size]))))
    return replace(pool, states=tuple(states))


def list_paths(lexicon, successors=None):
    """Yield each path of `lexicon` as (state, morpheme) pairs, without empty morphemes."""
    for index in lexicon.initial if successors is None else successors:
        if index == FINAL:
            yield ()
            continue
        state = lexicon.states[index]
        for rest in list_paths(lexicon, state.successors):
            yield from (((index, m), *rest) if m else rest for m in state.morphemes)


def format_lexicon_block(lexicon, table):
    def format_names(indices):
        return ", ".join("end" if i == FINAL else lexicon.states[i].name for i in indices)

    lines = [f"  start -> {format_names(lexicon.initial)}"]
    for state in lexicon.states:
        listed = " ".join(spell_morpheme(morpheme, table) for morpheme in state.list_morphemes())
        body = textwrap.fill(listed, 96, initial_indent="    ", subsequent_indent="    ")
        lines.append(f"  {state.name} {{\n{body}\n  }} -> {format_names(state.successors)}")
    return "lexicon {\n" + "\n".join(lines) + "\n}\n"
