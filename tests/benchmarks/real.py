"""Boundary F1 and unified allomorphs on real languages, and learning at scale.

    python -m tests.benchmarks.real DIRECTORY [NAME ...] [--mode learn|segmenter|published]
    python -m tests.benchmarks.real --regular 25000
    python -m tests.benchmarks.real --agglutinative 50000

A case is a directory with corpus.txt, gold.tsv and perhaps allomorphs.txt, which has the shapes of
one affix a line (`-taj -tej`). `learn` runs `init`, `learn` and `parse` with their defaults.
`segmenter` runs the segmenter alone, and `published` starts it from the published segmentation.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections import Counter
from itertools import accumulate
from pathlib import Path

import mdlc
from mdlc.api.inputs import read_both
from mdlc.corpus.segmenter import get_segmenter
from mdlc.model.form import BOUNDARY
from mdlc.model.roles import STEM
from mdlc.search.guided import segmentation
from mdlc.search.guided.segmentation.model import STATES_PER_ROLE
from mdlc.search.guided.segmentation.paths import build_segmentation
from mdlc.text.symbols import normalize
from tests.benchmarks.processes import MDLC, measure_process
from tests.benchmarks.segmentation import list_boundaries, read_analyses

SEGMENTER_SECONDS = 18


def score_boundaries(gold, predicted):
    """Return F1, precision and recall, comparing each word with its nearest `gold` analysis."""
    hit_count = found_count = gold_count = 0
    for word in gold.keys() & predicted:
        actual = list_boundaries(predicted[word])
        expected = min(
            map(list_boundaries, gold[word]), key=lambda boundaries: len(boundaries ^ actual)
        )
        hit_count += len(actual & expected)
        found_count, gold_count = found_count + len(actual), gold_count + len(expected)
    return tuple(
        hit_count / max(total, 1)
        for total in ((found_count + gold_count) / 2, found_count, gold_count)
    )


def is_unified(shapes, gold, analyses):
    """Return whether most words with each of `shapes` have it as a piece of one morpheme."""
    sources = set()
    for shape in shapes:
        index, piece = (-1 if shape.startswith("-") else 0), shape.strip("-")
        words = [
            w for w in gold.keys() & analyses if any(a[1:] and a[index] == piece for a in gold[w])
        ]
        edges = [analyses[word][index] for word in words]
        counts = Counter(morpheme for actual, morpheme in edges if actual == piece)
        if 2 * counts.total() <= len(words):
            return False
        sources.add(counts.most_common(1)[0][0])
    return len(sources) == 1


def run_learner(corpus, output_directory, learn_options):
    """Return each word's (piece, morpheme) pairs, and the measurements of `learn`."""
    start, learned = output_directory / "start.mdl", output_directory / "learned.mdl"
    mdlc.init(corpus, output=start, force=True)
    run = measure_process(
        [MDLC, "learn", start, corpus, "-o", learned, "--force", "-q", *learn_options]
    )
    if run.status != 0:
        raise SystemExit(f"learn failed on {corpus}: {run.errors[-500:]}")
    rows = json.loads(measure_process([MDLC, "parse", learned, corpus, "--json"]).output)
    analyses = {
        row["word"].replace(" ", ""): [
            (piece.replace(" ", ""), morpheme)
            for piece, morpheme in zip(row["pieces"], row["morphemes"], strict=True)
            if piece
        ]
        for row in rows
    }
    return analyses, f"learn {run.seconds:.0f} s, {run.mebibytes:.0f} MiB"


def build_published_segmentation(forms, pieces):
    """Return a three-state segmentation in which a word's stem is its rarest and longest piece."""
    counts = Counter(piece for form in forms for piece in pieces[form])
    paths = []
    for form in forms:
        ranks = [counts[piece] / len(piece) ** 2 for piece in pieces[form]]
        stem = ranks.index(min(ranks))
        roles = [STEM + (index > stem) - (index < stem) for index in range(len(ranks))]
        paths.append([(r * STATES_PER_ROLE, p) for r, p in zip(roles, pieces[form], strict=True)])
    return build_segmentation(paths, 0)


def run_segmenter(corpus, output_directory, gold, seed):
    """Segment from scratch, or from the first analyses of `gold` if it is given."""
    mdlc.init(corpus, output=output_directory / "start.mdl", force=True)
    grammar, loaded = read_both(output_directory / "start.mdl", corpus, None, None)
    table, forms, initial = grammar.table, loaded.words, None
    if gold:
        read_form = get_segmenter(table).underlying
        pieces = {
            read_form(word): list(map(read_form, alternatives[0]))
            for word, alternatives in gold.items()
        }
        pieces = {f: pieces[f] if "".join(pieces.get(f, "")) == f else [f] for f in forms}
        initial = build_published_segmentation(forms, pieces)
    work = SEGMENTER_SECONDS * segmentation.WORK_PER_SECOND
    result = segmentation.segment_words(forms, table, seed, work, initial=initial)
    parts = (BOUNDARY.join(entry for _, entry in path).split(BOUNDARY) for path in result.paths)
    spelled = (list(map(table.spell, morphemes)) for morphemes in parts)
    analyses = {"".join(word): [(piece, piece) for piece in word] for word in spelled}
    return analyses, f"{len(result.hmm.states)} states"


def write_regular_case(directory, stem_count):
    """Write a case with eight words a stem, whose final obstruents are devoiced."""
    rng, stems = random.Random(0), set()
    while len(stems) < stem_count:
        stems.add("".join(map(rng.choice, ["ptkbdɡmnlrsz", "aeiou"] * 3 + ["ptkbdɡmnlrsz"])))
    lines = []
    for stem in sorted(stems):
        bare = stem[:-1] + stem[-1].translate(str.maketrans("bdɡz", "ptks"))
        lines.append(f"{bare}\t{bare}")
        lines += [f"{stem}{s}\t{stem}-{s}" for s in ("a", "en", "im", "ol", "ura", "iti", "omu")]
    rng.shuffle(lines)
    write_case(directory, lines)


def write_agglutinative_case(directory, word_count):
    """Write a sample of a language of nouns and verbs, in which all choices follow Zipf's law.

    A suffix's `a` becomes `e` after a front vowel, and the first of two adjacent vowels is deleted.
    """
    rng, lines = random.Random(0), {}

    def generate_form(shape):
        return "".join(rng.choice({"C": "ptkbdɡmnlrszʃxv", "V": "aeiou"}[kind]) for kind in shape)

    def generate_slot(size, shapes, is_optional=True):
        forms = [""] * is_optional + [generate_form(rng.choice(shapes)) for _ in range(size)]
        return forms, list(accumulate(1 / rank for rank in range(1, len(forms) + 1)))

    stem_shapes, affix_shapes = ["CVC", "CVCC", "CVCV", "CVCVC", "CVCCVC"], ["CV", "VC", "C", "CVC"]
    templates = [
        (
            [generate_slot(size, ["CV", "CVC"]) for size in prefix_sizes],
            generate_slot(word_count // 12, stem_shapes, is_optional=False),
            [generate_slot(size, affix_shapes) for size in suffix_sizes],
        )
        for prefix_sizes, suffix_sizes in (([1], [6, 1, 7, 2]), ([6, 3], [3, 5, 6]))
    ]
    while len(lines) < word_count:
        prefixes, stems, suffixes = rng.choice(templates)
        pieces = []
        for index, (forms, weights) in enumerate([*prefixes, stems, *suffixes]):
            form = rng.choices(forms, cum_weights=weights)[0]
            if index > len(prefixes) and re.search("[ei][^aou]*$", "".join(pieces)):
                form = form.replace("a", "e")
            pieces += filter(None, [form])
        analysis = re.sub("[aeiou](?=-[aeiou])", "", "-".join(pieces))
        lines.setdefault(analysis.replace("-", ""), analysis)
    write_case(directory, [f"{word}\t{analysis}" for word, analysis in lines.items()])


def write_case(directory, lines):
    """Write gold.tsv from its `lines`, and corpus.txt."""
    directory.mkdir()
    (directory / "gold.tsv").write_text("\n".join(lines), encoding="utf-8")
    words = dict.fromkeys(line.split("\t")[0] for line in lines)
    (directory / "corpus.txt").write_text("\n".join(words), encoding="utf-8")


def run_case(case, output_directory, options):
    gold, corpus = read_analyses(case / "gold.tsv"), case / "corpus.txt"
    output_directory.mkdir(parents=True, exist_ok=True)
    start_time = sum(os.times()[:4])
    if options.mode == "learn":
        learn_options = ["--seed", options.seed, *(["--jobs", options.jobs] * bool(options.jobs))]
        analyses, note = run_learner(corpus, output_directory, learn_options)
    else:
        start = gold if options.mode == "published" else None
        analyses, note = run_segmenter(corpus, output_directory, start, options.seed)
    seconds = sum(os.times()[:4]) - start_time
    predicted = {word: [piece for piece, _ in pairs] for word, pairs in analyses.items()}
    f1, precision, recall = score_boundaries(gold, predicted)
    line = f"{case.name:10} F1 {f1:.3f}  precision {precision:.3f}  recall {recall:.3f}"
    line += f"  {len(gold.keys() & predicted)} words, {seconds:.0f} CPU s, {note}"
    if options.mode == "learn" and (path := case / "allomorphs.txt").exists():
        sets = normalize(path.read_text(encoding="utf-8")).splitlines()
        missed = [shapes for shapes in sets if not is_unified(shapes.split(), gold, analyses)]
        line += f"  unified {len(sets) - len(missed)} of {len(sets)}; missed: {missed}"
    print(line, flush=True)


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", type=Path, nargs="?")
    parser.add_argument("names", nargs="*")
    parser.add_argument("--mode", choices=("learn", "segmenter", "published"), default="learn")
    parser.add_argument("--regular", type=int, metavar="STEMS", help="run a generated case")
    parser.add_argument("--agglutinative", type=int, metavar="WORDS", help="run a generated case")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="write the grammars to this directory")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as temporary_directory:
        gold_paths = sorted(options.directory.glob("*/gold.tsv")) if options.directory else []
        cases = [
            g.parent for g in gold_paths if not options.names or g.parent.name in options.names
        ]
        if options.regular:
            cases.append(Path(temporary_directory, "regular"))
            write_regular_case(cases[-1], options.regular)
        if options.agglutinative:
            cases.append(Path(temporary_directory, "agglutinative"))
            write_agglutinative_case(cases[-1], options.agglutinative)
        for case in cases:
            run_case(
                case, (options.keep or Path(temporary_directory, "output")) / case.name, options
            )


if __name__ == "__main__":
    main()
