"""Inputs of any size for timing: a grammar of each theory, and words that it derives."""

import json
import random
from dataclasses import replace

import mdlc
from mdlc.language.load import load_grammar
from mdlc.model.lexicon import FINAL, Hmm, State
from tests.benchmarks.inventories import FIVE_VOWELS
from tests.benchmarks.languages import compile_inventory, write_files
from tests.benchmarks.morphologies import SUFFIX_SHAPES, draw_morphemes, format_lexicon_block
from tests.oracles.openfst import serialize_grammar

STEMS_PER_WORD = 0.07
SUFFIX_COUNT = 17
STEM_SHAPES = ("CVC", "CVCV", "CVCVC", "VCVC", "CVKV", "CVCVK", "CVCVCV", "CVKVC", "CVCVCVC")

PHONOLOGIES = {
    "rules": """rules {
  epenthesis: 0 -> i / [-son] _ [-son]
  voicing: [-son] -> [+voice] / [+syl] _ [+syl]
  harmony: [+syl] -> [+back] / [+syl +back] [-syl]* _ left-to-right
  devoicing: [-son] -> [-voice] / _ #
}
""",
    # [i] is inserted between obstruents, and either of two adjacent vowels is deleted: a tie.
    "ot": """constraints {
  *[-son][-son] >> *[+syl][+syl] >> Max([-syl]) >> Dep([-high]) >> Dep([+back]) >> Faith
}
""",
}

# Rules that give one of the ranking's winners for each input, and run faster than EVAL.
WINNING_RULES = "rules {\n 0 -> i / [-son] _ [-son]\n [+syl] -> 0 / _ [+syl]\n}\n"


def build_hmm(stems, suffixes):
    states = (State("stem", tuple(sorted(stems)), (1,)), State("suffix", tuple(suffixes), (FINAL,)))
    return Hmm((0,), states)


def write_workload(directory, theory, size, seed):
    """Write `size` distinct words, from stems in proportion: 35,000 for half a million."""
    rng, (table, _) = random.Random(seed), compile_inventory(0)
    features, phonology = FIVE_VOWELS.features_block, PHONOLOGIES[theory]
    suffixes = ["", *draw_morphemes(rng, FIVE_VOWELS, table, SUFFIX_SHAPES, SUFFIX_COUNT - 1)]
    stem_count, words = max(round(size * STEMS_PER_WORD), 6), []
    # Homophones can leave fewer than `size` distinct words; then more stems are drawn.
    while len(words) < size:
        stems = draw_morphemes(rng, FIVE_VOWELS, table, STEM_SHAPES, stem_count)
        hmm = build_hmm(stems, suffixes)
        rules = WINNING_RULES if theory == "ot" else phonology
        generator = mdlc.loads(features + format_lexicon_block(hmm, table) + rules)
        words = list(mdlc.generate(generator, stem_count * SUFFIX_COUNT))
        stem_count += stem_count // 8 + 1
    words = rng.sample(words, size)
    stem_state, suffix_state = hmm.states
    lexicons = {
        "grammar.mdl": hmm,
        "rival.mdl": Hmm((0,), (replace(stem_state, successors=(1, FINAL)), suffix_state)),
        "partial.mdl": build_hmm(stems[::2], suffixes),
        "tagged.mdl": Hmm(
            (0,), (tag_morphemes(stem_state, table), tag_morphemes(suffix_state, table))
        ),
    }
    rows = [("segment", *table.features)]
    rows += [(segment, *row) for segment, row in zip(table.segments, table.rows, strict=True)]
    inputs = [f"{table.spell(stem)}+{table.spell(suffixes[1])}" for stem in stems]
    files = {
        name: f"{features}\n{format_lexicon_block(lexicon, table)}\n{phonology}"
        for name, lexicon in lexicons.items()
    }
    files |= {
        "start.mdl": features + "\nconstraints { Faith }\n" * (theory == "ot"),
        "features.csv": [",".join(row) for row in rows],
        "inputs.txt": inputs[: max(size // 5000, 1)],
        "corpus.txt": [generated.word for generated in words],
        "paradigms.csv": ["lexeme,cell,word", *map(format_paradigm_row, words)],
    }
    write_files(directory, files)
    # The peer reads the grammar as JSON, so its time excludes parsing `.mdl`.
    serialized = serialize_grammar(load_grammar(directory / "grammar.mdl"))
    (directory / "grammar.json").write_text(json.dumps(serialized))


def tag_morphemes(state, table):
    """Tag each morpheme with the label that `format_paradigm_row` gives it."""
    return replace(state, tags=tuple((f"{state.name}_{table.spell(m)}",) for m in state.morphemes))


def format_paradigm_row(generated):
    stem, *suffix = generated.morphemes
    return f"stem_{stem},suffix_{''.join(suffix)},{generated.word}"
