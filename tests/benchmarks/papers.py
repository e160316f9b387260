"""The papers' simulations by the papers' searches: `python -m tests.benchmarks.papers [CASE ...]`.

A case is a directory that is named after a simulation; by default those in `examples` are run. A
run stops once it is no longer than the known analysis, and `judge.check_criteria` then decides
whether it has succeeded. Time is CPU time on one core, with the kernels loaded.
"""

import argparse
import statistics
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mdlc.corpus.loading import read_corpus
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar
from mdlc.search.learn import learn
from tests.benchmarks.judge import TOLERANCE, check_criteria

EXAMPLES = Path(__file__).parents[2] / "examples"
WARM_UP_STEPS = 400

ANNEAL = {"strategy": "anneal", "cooling": 0.9999, "threshold": 0.0001}
ANNEAL_WITH_CUTOFF = ANNEAL | {"cutoff": 10_000, "removal_weight": 6}
GENETIC = {"strategy": "genetic", "generations": 600, "migration_interval": 400}
SETTINGS = {
    "abnese": ANNEAL_WITH_CUTOFF | {"islands": 4},
    "aspiration": ANNEAL_WITH_CUTOFF | {"islands": 24},
    "optionality": {"strategy": "anneal"},
    "hebrew": ANNEAL,
    "french": GENETIC,
    "catalan": GENETIC | {"islands": 8, "population": 100, "merge_rate": 0.1},
}


class Result(NamedTuple):
    failures: list[str]
    steps: int
    cpu_seconds: float


def run_simulation(case, seed, **overrides):
    start = load_grammar(case / "start.mdl")
    options = SETTINGS[case.name] | overrides
    search = replace(start.search, jobs=1, seed=seed, **options)
    corpus = read_corpus(case / "corpus.txt", start.table)
    reference_path = next(filter(Path.exists, [case / "reference.mdl", case / f"{case.name}.mdl"]))
    target = score(replace(load_grammar(reference_path), metric=start.metric), corpus).total

    def stop_at_target(progress):
        if progress.score.total <= target + TOLERANCE:
            raise KeyboardInterrupt

    learn(replace(start, search=replace(search, steps=WARM_UP_STEPS)), corpus)
    start_time = time.process_time()
    learned = learn(replace(start, search=search), corpus, progress=stop_at_target)
    cpu_seconds = time.process_time() - start_time
    checks = check_criteria(case, learned.grammar, [], learned.score.total, target)
    return Result([text for is_met, text in checks if not is_met], learned.steps, cpu_seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, metavar="CASE")
    parser.add_argument("--seeds", nargs="+", type=int, default=range(401, 406))
    arguments = parser.parse_args()
    cases = arguments.cases or [EXAMPLES / name for name in SETTINGS]
    if unknown := [case.name for case in cases if case.name not in SETTINGS]:
        parser.error(f"no settings for {', '.join(unknown)}; choose from {', '.join(SETTINGS)}")
    for case in cases:
        results = []
        for seed in arguments.seeds:
            results.append(result := run_simulation(case, seed))
            verdict = "; ".join(result.failures) or "reached"
            work = f"{result.steps:,} steps, {result.cpu_seconds:.1f} s"
            print(f"  {case.name}, seed {seed}: {verdict}; {work}", flush=True)
        success_count = sum(not result.failures for result in results)
        seconds = [result.cpu_seconds for result in results]
        print(
            f"{case.name}: reached on {success_count} of {len(results)} seeds;"
            f" median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
