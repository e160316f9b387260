"""The grammars a second that a baseline scores: `python -m tests.benchmarks.rates CASE ...`.

A case is a directory with `start.mdl` and `corpus.txt`. Write `CASE=212` to compare with a
published 212 grammars a second. The search runs to its end on one core with its defaults. Time is
CPU time with the kernels loaded, and includes the counting done here.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from mdlc.corpus.loading import read_corpus
from mdlc.language.load import load_grammar
from mdlc.search.baselines import rule_evaluator
from mdlc.search.baselines.scorer import BoundedScorer
from mdlc.search.learn import learn

WARM_UP_STEPS = 400
INITIAL_FRACTION = 0.1
"""The fraction of steps whose rate is reported separately: random grammars score slowest."""


class SearchStatistics:
    """Counters and timings of one search."""

    def __init__(self):
        self.grammar_hashes = set()
        self.parsed_count = 0
        """Grammars with rules that were run on the corpus; the rest were repeats, or too long."""
        self.fully_parsed_count = 0
        """Those that were run on every word."""
        self.timings = []

    def run_search(self, grammar, corpus):
        get_candidate, price_words = BoundedScorer.get_candidate, rule_evaluator.price_words

        def count_candidate(scorer, lexicon, phonology, parent=None):
            self.grammar_hashes.add(hash((lexicon, phonology)))
            return get_candidate(scorer, lexicon, phonology, parent)

        def count_pricing(*arguments):
            evaluation = price_words(*arguments)
            self.parsed_count += 1
            self.fully_parsed_count += evaluation[2]
            return evaluation

        def record_time(progress):
            self.timings.append((progress.steps, time.process_time() - start_time))

        start_time = time.process_time()
        with (
            patch.object(BoundedScorer, "get_candidate", count_candidate),
            patch.object(rule_evaluator, "price_words", count_pricing),
        ):
            self.learned = learn(grammar, corpus, progress=record_time)
        record_time(self.learned)

    def format_report(self, published):
        def format_rate(count, seconds):
            speedup = f" ({count / seconds / published:.0f}x)" if published else ""
            return f"{count / seconds:,.0f}/s{speedup}"

        steps, seconds = self.timings[-1]
        initial = next(point for point in self.timings if point[0] >= INITIAL_FRACTION * steps)
        return (
            f"{format_rate(steps, seconds)}, opening {format_rate(*initial)},"
            f" distinct {format_rate(len(self.grammar_hashes), seconds)};"
            f" parsed {self.parsed_count / steps:.1%},"
            f" in full {self.fully_parsed_count / steps:.1%};"
            f" {self.learned.start.score.total:.1f} to {self.learned.score.total:.1f} bits"
            f" in {steps:,} steps"
        )


def measure_rates(case, **options):
    def override_options(grammar, **changes):
        return replace(grammar, search=replace(grammar.search, **changes))

    grammar = override_options(load_grammar(case / "start.mdl"), jobs=1, **options)
    corpus = read_corpus(case / "corpus.txt", grammar.table)
    learn(override_options(grammar, steps=WARM_UP_STEPS, seed=grammar.search.seed + 1), corpus)
    statistics = SearchStatistics()
    statistics.run_search(grammar, corpus)
    return statistics


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", metavar="CASE[=RATE]")
    parser.add_argument("--strategy", choices=["genetic", "anneal"], default="genetic")
    for option in ("--steps", "--islands", "--seed"):
        parser.add_argument(option, type=int, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    for case in options.pop("cases"):
        directory, _, published = case.partition("=")
        report = measure_rates(Path(directory), **options).format_report(float(published or 0))
        print(f"{Path(directory).name}: {report}", flush=True)


if __name__ == "__main__":
    main()
