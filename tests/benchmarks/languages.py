"""Seeded languages to learn: `python -m tests.benchmarks.languages DIRECTORY --seeds 0-19`.

A language is an inventory, one to four ordered rules and a morphology, with gaps in its paradigms.
It is kept only if every rule has alternations in the corpus and reduces the total. Words and
scores come from the brute-force oracle; only the length of rules and tags is the product's count.

`--family extended` gives each language one of `EXTENDED_KINDS`, and up to two other rules.
`--paradigms` writes a paradigm table with its key of stems, in place of the word list.
"""

import argparse
import json
import random
import re
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from mdlc.language.load import parse_grammar
from mdlc.model.grammar import Grammar
from tests.benchmarks.evidence import (
    count_alternations,
    count_lexicon_and_data_bits,
    derive_paths,
    find_interactions,
    get_surface,
    is_every_rule_justified,
    join_path,
)
from tests.benchmarks.inventories import EXTENDED_INVENTORIES, INVENTORIES
from tests.benchmarks.morphologies import (
    MORPHOLOGIES,
    draw_lexicon,
    draw_morpheme_pool,
    draw_path,
    format_lexicon_block,
    list_paths,
)
from tests.benchmarks.paradigm_tables import build_problem_files
from tests.benchmarks.rewriting import EXEMPT, derive_surfaces, tag_exceptions

ORDERS = ("feeding", "bleeding", "counterfeeding", "counterbleeding")

EXCEPTIONS = "lexical exceptions"
EXTENDED_KINDS = (
    "metathesis",
    "coalescence",
    "compensatory lengthening",
    "coda",
    "fixed stress",
    "tone shift",
    EXCEPTIONS,
)
ALL_INVENTORIES = (*INVENTORIES, *EXTENDED_INVENTORIES)

MIN_ALTERNATING_WORDS = 15
"""Corpus words in which a rule must change a morpheme that is unchanged elsewhere."""


@dataclass(frozen=True)
class Language:
    features: str
    processes: tuple
    grammar: Grammar
    corpus: list
    unseen: list
    foils: list
    kinds: list
    score: dict
    observed: list
    """The path and the history of each corpus word."""


@cache
def compile_inventory(index):
    """Return the table of inventory `index`, and the rule of each of its processes."""
    inventory = ALL_INVENTORIES[index]
    rules = "\n".join(process.rule for process in inventory.processes)
    grammar = parse_grammar(f"{inventory.features_block}rules {{\n{rules}\n}}\n")
    return grammar.table, dict(zip(inventory.processes, grammar.phonology, strict=True))


def try_generate_language(rng, index, processes, morphology, order, lexicon, irregular=None):
    """Return the language of `processes` and `lexicon`, or None if its evidence is insufficient.

    The morphemes marked `EXEMPT` are exceptions to the process `irregular`.
    """
    inventory, (table, rule_by_process) = ALL_INVENTORIES[index], compile_inventory(index)
    rules = tuple(
        replace(rule_by_process[p], name=p.name) if p == irregular else rule_by_process[p]
        for p in processes
    )
    paths = list(list_paths(lexicon))
    rng.shuffle(paths)
    all_derivations = derive_paths(table, rules, paths)
    observed = [pair for pair in all_derivations if rng.random() < MORPHOLOGIES[morphology][0]]
    if set(chain(*paths)) != {entry for path, _ in observed for entry in path}:
        return None
    for counts in (count_alternations(observed, k) for k in range(len(rules))):
        if len(counts) < 2 or sum(counts.values()) < MIN_ALTERNATING_WORDS:
            return None
    if irregular and len(find_visible_exceptions(table, rules, observed)) < 2:
        return None
    orders = find_interactions(table, rules, (history[0] for _, history in observed[:200]))
    if order and order not in orders:
        return None
    grammar = Grammar(table, lexicon, rules)
    corpus = {get_surface(history) for _, history in observed}
    score = count_lexicon_and_data_bits(grammar, sorted(corpus))
    if not is_every_rule_justified(grammar, observed, sorted(corpus), score):
        return None
    grammatical = {get_surface(history) for _, history in all_derivations}
    ablated_cascades = (
        [*rules[:k], *rules[k + 1 :]] for k, rule in enumerate(rules) if not rule.optional
    )
    foils = {
        w
        for cascade in ablated_cascades
        for p in paths
        for w in derive_surfaces(table, cascade, join_path(p))
    }
    kinds = [
        f"{len(rules)} rule{'s' * (len(rules) > 1)}",
        morphology,
        inventory.name,
        *sorted(orders),
        *sorted({kind for process in processes for kind in process.kinds.split(", ")}),
        *([EXCEPTIONS] if irregular else []),
    ]
    word_sets = (corpus, grammatical - corpus, foils - grammatical)
    spelled = (sorted(map(table.spell, words)) for words in word_sets)
    return Language(inventory.features_block, processes, grammar, *spelled, kinds, score, observed)


def find_visible_exceptions(table, rules, observed):
    """Return the exempt morphemes that occur in a word which the marker changes."""
    return {
        morpheme
        for path, history in observed
        for _, morpheme in path
        if EXEMPT in morpheme
        and get_surface(history)
        not in derive_surfaces(table, rules, history[0].replace(EXEMPT, ""))
    }


def draw_processes(rng, available, size, optional):
    """Draw `size` distinct processes from `available`, with a uniform distribution over kinds.

    Insertions and optional rules pass the filters most often, so at most one is an insertion, and
    exactly one is optional if `optional` is true and none otherwise.
    """
    kinds = sorted({process.kinds.split(",")[0] for process in available})
    while True:
        drawn = rng.choices(kinds, k=size)
        chosen = [rng.choice([p for p in available if p.kinds.startswith(k)]) for k in drawn]
        has_optional_count = sum("optional" in process.kinds for process in chosen) == optional
        if has_optional_count and drawn.count("epenthesis") < 2 and len(set(chosen)) == size:
            return tuple(chosen)


def draw_morphology(rng):
    return rng.choices(list(MORPHOLOGIES), [4, 3, 1, 1, 3, 2])[0]


def generate_language(seed):
    """Return a language with `1 + seed % 4` rules; most cascades must show a drawn interaction."""
    rng = random.Random(seed)
    size, index = 1 + seed % 4, rng.randrange(len(INVENTORIES))
    morphology = draw_morphology(rng)
    order = rng.choice([*ORDERS, None]) if size > 1 else None
    optional = rng.random() < 0.2
    inventory, (table, rule_by_process) = ALL_INVENTORIES[index], compile_inventory(index)
    while True:
        processes = draw_processes(rng, inventory.processes, size, optional)
        rules = tuple(rule_by_process[process] for process in processes)
        pool = draw_morpheme_pool(rng, inventory, table, morphology)
        sample = derive_paths(table, rules, (draw_path(rng, pool) for _ in range(700)))
        alternants = [count_alternations(sample, k) for k in range(size)]
        if min(map(len, alternants)) < 3:
            continue
        if order and order not in find_interactions(table, rules, (h[0] for _, h in sample[:300])):
            continue
        for _ in range(2):
            lexicon = draw_lexicon(rng, pool, morphology, alternants)
            if language := try_generate_language(rng, index, processes, morphology, order, lexicon):
                return language


def draw_extended_processes(rng, kind, size):
    """Return an inventory's index, its processes in order, and the one among them of `kind`."""

    def has_kind(process):
        if kind == EXCEPTIONS:
            return not re.search("optional|epenthesis", process.kinds)
        return process.kinds.startswith(kind)

    first = 0 if kind == EXCEPTIONS else len(INVENTORIES)
    last = len(INVENTORIES) if kind == EXCEPTIONS else len(ALL_INVENTORIES)
    index = rng.choice(
        [i for i in range(first, last) if any(map(has_kind, ALL_INVENTORIES[i].processes))]
    )
    available = ALL_INVENTORIES[index].processes
    primary = rng.choice(list(filter(has_kind, available)))
    others = [p for p in available if p != primary and not p.kinds.startswith(kind)]
    processes = [primary, *draw_processes(rng, others, size - 1, optional=False)]
    rng.shuffle(processes)
    return index, tuple(processes), primary


def mark_exceptions(rng, lexicon, alternants):
    """Exempt one in six of the stems among `alternants`, and at least two."""
    stems = [
        (index, morpheme)
        for index, state in enumerate(lexicon.states)
        for morpheme in state.morphemes
        if state.name.startswith("stem") and (index, morpheme) in alternants
    ]
    exempt = rng.sample(stems, max(2, len(stems) // 6)) if len(stems) >= 8 else []
    states = (
        replace(state, morphemes=tuple(EXEMPT * ((i, m) in exempt) + m for m in state.morphemes))
        for i, state in enumerate(lexicon.states)
    )
    return replace(lexicon, states=tuple(states))


def generate_extended_language(seed):
    """Return a language; `seed` cycles through `EXTENDED_KINDS`, then through 1 to 3 rules."""
    rng = random.Random(f"extended {seed}")
    round_index, kind_index = divmod(seed, len(EXTENDED_KINDS))
    kind, size = EXTENDED_KINDS[kind_index], 1 + round_index % 3
    while True:
        morphology = draw_morphology(rng)
        index, processes, primary = draw_extended_processes(rng, kind, size)
        table, rule_by_process = compile_inventory(index)
        rules = tuple(rule_by_process[process] for process in processes)
        pool = draw_morpheme_pool(rng, ALL_INVENTORIES[index], table, morphology)
        sample = derive_paths(table, rules, (draw_path(rng, pool) for _ in range(500)))
        alternants = [count_alternations(sample, k) for k in range(size)]
        if min(map(len, alternants)) < 3:
            continue
        lexicon = draw_lexicon(rng, pool, morphology, alternants)
        irregular = primary if kind == EXCEPTIONS else None
        if irregular:
            all_derivations = derive_paths(table, rules, list_paths(lexicon))
            lexicon = mark_exceptions(
                rng, lexicon, count_alternations(all_derivations, processes.index(primary))
            )
        if language := try_generate_language(
            rng, index, processes, morphology, None, lexicon, irregular
        ):
            return language


FAMILIES = {"basic": generate_language, "extended": generate_extended_language}


def write_files(directory, files):
    directory.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if content:
            text = content if isinstance(content, str) else "\n".join(content) + "\n"
            (directory / name).write_text(text, encoding="utf-8")


def write_case(language, directory, as_paradigms=False):
    rules = "".join(f"  {process.name}: {process.rule}\n" for process in language.processes)
    lexicon = format_lexicon_block(tag_exceptions(language.grammar), language.grammar.table)
    files = {
        "start.mdl": language.features,
        "reference.mdl": f"{language.features}\n{lexicon}\nrules {{\n{rules}}}\n",
        "corpus.txt": language.corpus,
        "unseen.txt": language.unseen,
        "foils.txt": language.foils,
        "kinds.txt": language.kinds,
        "expected.json": [json.dumps({"reference.mdl": language.score})],
    }
    if as_paradigms:
        files = {name: files[name] for name in ("reference.mdl", "kinds.txt")}
        files |= build_problem_files(language)
    write_files(directory, files)


def parse_seeds(text):
    """Parse comma-separated seeds and inclusive ranges, such as `0-9,15`."""
    spans = (re.fullmatch(r"(\d+)(?:-(\d+))?", part) for part in text.split(","))
    return list(chain(*(range(int(s[1]), int(s[2] or s[1]) + 1) for s in spans)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--seeds", type=parse_seeds, default="0-19")
    parser.add_argument("--family", choices=list(FAMILIES), default="basic")
    parser.add_argument("--paradigms", action="store_true", help="write tables with their keys")
    arguments = parser.parse_args()
    for seed in arguments.seeds:
        language = FAMILIES[arguments.family](seed)
        write_case(language, arguments.directory / f"{seed:04}", arguments.paradigms)
        names = ", ".join(process.name for process in language.processes)
        print(
            f"{seed:04} {len(language.corpus):5} words  {names}  [{'; '.join(language.kinds)}]",
            flush=True,
        )


if __name__ == "__main__":
    main()
