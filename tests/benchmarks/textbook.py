"""Solve a directory of textbook problems with the defaults of `init` and `learn`.

    python -m tests.benchmarks.textbook DIRECTORY [NAME...] [--processes] [--keep OUTPUT]

A problem is a subdirectory with `key.json`, and `paradigms.csv` or `corpus.txt`. A key has "stems",
the accepted stems of each lexeme, or "allophones", a list of sets. The checks use only `parse` and
`derive` on the learned file.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import normalize

import mdlc
from mdlc.corpus.segmenter import get_segmenter

FORMS_PER_EXCEPTION = 20
SEARCH_OPTIONS = ("jobs", "seed", "time", "steps")


def is_only_output(grammar: mdlc.Grammar, parses: Sequence[dict[str, Any]]) -> list[bool]:
    """Return, for each entry of `parse --json`, whether `derive` gives its word and no other."""
    arguments = [parse.get("underlying") or "+".join(parse["morphemes"]) for parse in parses]
    derivations = mdlc.derive(grammar, *filter(None, arguments))
    return [
        bool(argument) and derivations[argument] == [parse["word"]]
        for argument, parse in zip(arguments, parses, strict=True)
    ]


def list_paradigm_failures(grammar: mdlc.Grammar, corpus: Path, key: dict[str, Any]) -> list[str]:
    """Return the reasons why the problem is not solved."""
    parses = mdlc.parse(grammar, corpus).json()
    stems = {parse["lexeme"]: parse["stem"] or "" for parse in parses}
    wrong_stems = [
        f"/{stem}/ for /{key['stems'][lexeme][0]}/"
        for lexeme, stem in stems.items()
        if normalize("NFD", stem.replace("+", ""))
        not in [normalize("NFD", accepted) for accepted in key["stems"][lexeme]]
    ]
    derived = is_only_output(grammar, parses)
    exceptions = [parse["word"] for parse, ok in zip(parses, derived, strict=True) if not ok]
    failures = []
    if wrong_stems:
        failures.append(f"{len(wrong_stems)} of {len(stems)} stems: {', '.join(wrong_stems[:4])}")
    if len(exceptions) > ceil(len(parses) / FORMS_PER_EXCEPTION):
        failures.append(
            f"{len(exceptions)} of {len(parses)} exceptions: {' '.join(exceptions[:4])}"
        )
    return failures


def list_allophony_failures(grammar: mdlc.Grammar, corpus: Path, key: dict[str, Any]) -> list[str]:
    """Return the reasons why the problem is not solved."""
    parses, segmenter = mdlc.parse(grammar, corpus).json(), get_segmenter(grammar.table)
    morphemes = [morpheme for parse in parses for morpheme in parse["morphemes"]]
    used = set("".join(filter(None, segmenter.split_all(morphemes))))
    failures = [
        f"{count} of {' '.join(members)} are underlying"
        for members in key["allophones"]
        if (count := len(used.intersection(segmenter.split_all(members)))) != 1
    ]
    derived = is_only_output(grammar, parses)
    if missed := [parse["word"] for parse, ok in zip(parses, derived, strict=True) if not ok]:
        failures.append(f"not the only output: {' '.join(missed[:4])}")
    return failures


def learn_grammar(
    corpus: Path, output_directory: Path, options: dict[str, Any], in_process: bool = True
) -> mdlc.Grammar:
    """Run `init` and `learn`, with those of `options` that are not None."""
    start, learned = output_directory / "start.mdl", output_directory / "learned.mdl"
    options = {name: value for name, value in options.items() if value is not None}
    output_directory.mkdir(parents=True, exist_ok=True)
    start.unlink(missing_ok=True)
    if in_process:
        mdlc.init(corpus, output=start)
        mdlc.learn(start, corpus, output=learned, **options)
    else:
        flags = [f"--{name}={value}" for name, value in options.items()]
        for arguments in (["init", corpus, "-o", start], ["learn", start, corpus, "-o", learned]):
            command = [sys.executable, "-m", "mdlc", *arguments, *flags * (arguments[0] == "learn")]
            process = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
            if process.returncode:
                raise mdlc.MdlError(process.stderr)
    return mdlc.load(learned)


def solve_problem(
    problem: Path, output_directory: Path, options: dict[str, Any], in_process: bool = True
) -> tuple[list[str], float, float]:
    """Return the failures of the solution, and the wall-clock and CPU seconds that it took."""
    key = json.loads((problem / "key.json").read_text("utf-8"))
    corpus, list_failures = problem / "paradigms.csv", list_paradigm_failures
    if "allophones" in key:
        corpus, list_failures = problem / "corpus.txt", list_allophony_failures
        options = options | {"allophones": ", ".join(map(" ".join, key["allophones"]))}
    start_time, cpu_start_time = time.monotonic(), sum(os.times()[:4])
    try:
        grammar = learn_grammar(corpus, output_directory, options, in_process)
    except mdlc.MdlError as error:
        return [f"error: {error}"], 0, 0
    seconds, cpu_seconds = time.monotonic() - start_time, sum(os.times()[:4]) - cpu_start_time
    return list_failures(grammar, corpus, key), seconds, cpu_seconds


def list_problems(directory: Path, names: Sequence[str], pattern: str = "key.json") -> list[Path]:
    """Return the subdirectories that have the file `pattern` and any of `names` in their name."""
    problems = sorted(path.parent for path in directory.glob(f"*/{pattern}"))
    return [path for path in problems if not names or any(name in path.name for name in names)]


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path)
    parser.add_argument("names", nargs="*", help="only problems whose name contains one of these")
    parser.add_argument("--keep", type=Path, help="keep the grammars in this directory")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--time", type=float)
    parser.add_argument("--steps", type=int)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_common_arguments(parser)
    parser.add_argument("--only", choices=["paradigms", "allophony"])
    parser.add_argument("--processes", action="store_true", help="run the commands as processes")
    arguments = parser.parse_args()
    options = {name: getattr(arguments, name) for name in SEARCH_OPTIONS}
    pattern = {"paradigms": "paradigms.csv", "allophony": "corpus.txt", None: "key.json"}
    problems = list_problems(arguments.directory, arguments.names, pattern[arguments.only])
    solved_count = 0
    with TemporaryDirectory() as temporary_directory:
        for problem in problems:
            output_directory = (arguments.keep or Path(temporary_directory)) / problem.name
            failures, seconds, cpu_seconds = solve_problem(
                problem, output_directory, options, not arguments.processes
            )
            solved_count += not failures
            verdict = "; ".join(failures) or "solved"
            print(
                f"{problem.name:32}{seconds:6.1f} s{cpu_seconds:6.1f} CPU s  {verdict}", flush=True
            )
    print(f"solved {solved_count} of {len(problems)}")


if __name__ == "__main__":
    main()
