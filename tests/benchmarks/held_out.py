"""Boundary F1 of `parse --open` on unseen words: `python -m tests.benchmarks.held_out CASE...`.

A case is a directory with `corpus.txt`, `gold.tsv` and optionally `start.mdl`. The grammar is
learned on nine tenths of the lines, drawn with a fixed seed, and segments the other tenth.
"""

import argparse
import random
import tempfile
from pathlib import Path

import mdlc
from tests.benchmarks.segmentation import compute_boundary_f1, read_gold


def split_corpus(corpus_path, output_directory):
    """Write the training and the held-out lines, and return the two paths."""
    lines = corpus_path.read_text(encoding="utf-8").splitlines(keepends=True)
    random.Random(0).shuffle(lines)
    held_out_count = len(lines) // 10
    paths = output_directory / "training.txt", output_directory / "held-out.txt"
    for path, part in zip(paths, (lines[held_out_count:], lines[:held_out_count]), strict=True):
        path.write_text("".join(part), encoding="utf-8")
    return paths


def compute_f1(gold, parses):
    return compute_boundary_f1(
        gold, {parse.word: parse.pieces or (parse.word,) for parse in parses}
    )


def run_case(case, output_directory, options):
    output_directory.mkdir(parents=True, exist_ok=True)
    training, held_out = split_corpus(case / "corpus.txt", output_directory)
    learned, start = output_directory / "learned.mdl", case / "start.mdl"
    if not learned.exists():
        if not start.exists():
            mdlc.init(training, output=(start := output_directory / "start.mdl"))
        mdlc.learn(start, training, output=learned, time=options.time, jobs=options.jobs)
    grammar, gold = mdlc.load(learned), read_gold(case / "gold.tsv")
    parses = mdlc.parse(grammar, held_out, open=True)
    return (
        f"{case.name:12} training F1 {compute_f1(gold, mdlc.parse(grammar, training)):.3f}"
        f"  held-out F1 {compute_f1(gold, parses):.3f}"
        f"  without a price {sum(parse.bits is None for parse in parses)} of {len(parses)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--time", type=float, default=60, help="seconds for each search")
    parser.add_argument("--jobs", type=int)
    parser.add_argument(
        "--keep", type=Path, help="a directory in which grammars are kept and reused"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        for case in options.cases:
            print(
                run_case(case, (options.keep or Path(temporary_directory)) / case.name, options),
                flush=True,
            )


if __name__ == "__main__":
    main()
