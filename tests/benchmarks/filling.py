"""Hide one form in a quarter of the rows that have three or more, learn, and predict it.

    python -m tests.benchmarks.filling DIRECTORY [NAME...] [--split-seed N]

The problems are those of `tests.benchmarks.textbook`. Only `paradigms.csv` is read.
"""

import argparse
import csv
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unicodedata import normalize

import mdlc
from tests.benchmarks.textbook import (
    SEARCH_OPTIONS,
    add_common_arguments,
    learn_grammar,
    list_problems,
)

MIN_ROW_FORMS = 3


def hide_forms(source: Path, target: Path, rng: Random) -> dict[tuple[str, str], str]:
    """Copy the table `source` to `target` with gaps, and return their forms by lexeme and cell."""
    with source.open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    eligible = [row for row in rows if sum(map(bool, row[1:])) >= MIN_ROW_FORMS]
    hidden = {}
    for row in rng.sample(eligible, ceil(len(eligible) / 4)):
        column = rng.choice([index for index in range(1, len(row)) if row[index]])
        hidden[row[0], header[column]], row[column] = row[column], ""
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])
    return hidden


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_common_arguments(parser)
    parser.add_argument("--split-seed", type=int, default=0, help="which forms are hidden")
    parser.add_argument("--reuse", action="store_true", help="use the grammars in --keep")
    arguments = parser.parse_args()
    options = {name: getattr(arguments, name) for name in SEARCH_OPTIONS}
    ranks: list[int | None] = []
    with TemporaryDirectory() as temporary:
        for problem in list_problems(arguments.directory, arguments.names, "paradigms.csv"):
            output_directory = (arguments.keep or Path(temporary)) / problem.name
            corpus = output_directory / "paradigms.csv"
            rng = Random(f"{arguments.split_seed} {problem.name}")
            if not (hidden := hide_forms(problem / "paradigms.csv", corpus, rng)):
                continue
            if arguments.reuse:
                grammar = mdlc.load(output_directory / "learned.mdl")
            else:
                grammar = learn_grammar(corpus, output_directory, options)
            misses = []
            for lexeme, cell, forms in mdlc.fill(grammar, corpus):
                if (expected := hidden.get((lexeme, cell))) is not None:
                    predicted = [normalize("NFD", form) for form in forms]
                    normalized = normalize("NFD", expected)
                    ranks.append(predicted.index(normalized) if normalized in predicted else None)
                    misses += [f"{'/'.join(forms[:3])} for {expected}"] * (ranks[-1] != 0)
            correct_count = len(hidden) - len(misses)
            print(
                f"{problem.name:32}{correct_count:3} of {len(hidden):2}  {', '.join(misses)}",
                flush=True,
            )
    listed_count = len(ranks) - ranks.count(None)
    print(f"right first time: {ranks.count(0)} of {len(ranks)}; listed at all: {listed_count}")


if __name__ == "__main__":
    main()
