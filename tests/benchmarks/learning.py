"""The learner's success rate and run time: `python -m tests.benchmarks.learning`.

Runs generated languages (`--languages 0-19`), random syllables (`--syllables 0-9`) or every case
under the given directories. `judge.py` defines a case and when it counts as learned.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from mdlc.corpus.loading import read_corpus
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.model.diagnostic import MdlError
from tests.benchmarks import judge, languages, syllables
from tests.benchmarks.processes import MDLC, measure_process
from tests.benchmarks.segmentation import compute_boundary_f1, read_gold, segment_with_morfessor


@dataclass
class Result:
    case: str
    seed: int
    kinds: list
    learned: bool | None = False
    """None where the case has no criterion."""
    misses: list = field(default_factory=list)
    seconds: float = 0
    mebibytes: float | None = None
    total: float | None = None
    reference: float | None = None
    f1: float | None = None
    morfessor_f1: float | None = None

    def __str__(self):
        verdict = {True: "learned", False: "MISSED", None: "ran"}[self.learned]
        figures = [
            (self.mebibytes, "{:.0f} MiB"),
            (self.total, "total {:.1f}"),
            (self.reference, "reference {:.1f}"),
            (self.f1, "F1 {:.3f}"),
            (self.morfessor_f1, "Morfessor {:.3f}"),
        ]
        notes = [template.format(value) for value, template in figures if value is not None]
        prefix = f"{self.case:32} seed {self.seed:<2} {verdict:7} {self.seconds:6.1f} s"
        return "  ".join([prefix, *notes, *self.misses])


def learn_in_process(start, corpus_path, is_learned=None):
    from mdlc.search.learn import learn

    def stop_if_learned(progress):
        if is_learned and is_learned(progress.grammar, progress.score.total):
            raise KeyboardInterrupt

    start_time = time.perf_counter()
    grammar = learn(start, read_corpus(corpus_path, start.table), progress=stop_if_learned).grammar
    return grammar, time.perf_counter() - start_time, None


def learn_in_subprocess(start, corpus_path):
    with tempfile.TemporaryDirectory() as temporary_directory:
        source, target = (
            Path(temporary_directory, "start.mdl"),
            Path(temporary_directory, "learned.mdl"),
        )
        source.write_text(print_grammar(start), encoding="utf-8")
        run = measure_process([MDLC, "learn", source, corpus_path, "-o", target])
        if run.status != 0:
            raise MdlError(f"exit status {run.status}: {run.errors[-300:]}")
        return load_grammar(target), run.seconds, run.mebibytes


def build_stop_condition(case, start, corpus_path):
    reference = judge.compute_reference_total(case, start, corpus_path)

    def is_learned(grammar, total):
        is_short = reference is not None and total <= reference + judge.TOLERANCE
        return is_short and all(
            is_met for is_met, _ in judge.check_criteria(case, grammar, [], total, reference)
        )

    return is_learned


def run_case(case, seed, options):
    result = Result(f"{case.parent.name}/{case.name}", seed, judge.read_kinds(case))
    start, corpus_path = load_grammar(case / "start.mdl"), case / options.corpus
    overrides = {name: vars(options)[name] for name in ("time", "steps", "jobs", "strategy")}
    overrides = {name: value for name, value in overrides.items() if value is not None}
    start = replace(start, search=replace(start.search, seed=seed, **overrides))
    if options.bits:
        start = replace(start, metric=replace(start.metric, bits=options.bits))
    try:
        learner = learn_in_subprocess if options.process else learn_in_process
        if options.stop_early:
            learner = partial(
                learn_in_process, is_learned=build_stop_condition(case, start, corpus_path)
            )
        grammar, result.seconds, result.mebibytes = learner(start, corpus_path)
    except MdlError as error:
        result.misses = [str(error)]
        return result
    if options.keep:
        name = f"{case.parent.name}-{case.name}-{seed}.mdl"
        languages.write_files(options.keep, {name: print_grammar(grammar)})
    corpus = read_corpus(corpus_path, grammar.table)
    analyses = parse(grammar, corpus)
    result.total = score(grammar, corpus).total
    result.reference = judge.compute_reference_total(case, grammar, corpus_path)
    checks = list(judge.check_criteria(case, grammar, analyses, result.total, result.reference))
    result.misses = [finding for is_met, finding in checks if not is_met]
    result.learned = not result.misses if checks else None
    if (case / "gold.tsv").exists():
        gold = read_gold(case / "gold.tsv")
        result.f1 = compute_boundary_f1(
            gold, {analysis.word: analysis.pieces for analysis in analyses}
        )
        if options.morfessor:
            words = [tuple(grammar.table.symbols(word)) for word in corpus.words]
            result.morfessor_f1 = compute_boundary_f1(gold, segment_with_morfessor(words, seed))
    return result


def format_summary(results):
    by_kind = defaultdict(list)
    for result in results:
        for kind in ("all", *result.kinds) if result.learned is not None else ():
            by_kind[kind].append(result)
    lines = ["| kind | learned | share | median s | longest s |", "|---|--:|--:|--:|--:|"]
    for kind in sorted(by_kind, key=lambda kind: (kind == "all", kind)):
        runs = by_kind[kind]
        learned, seconds = sum(run.learned for run in runs), [run.seconds for run in runs]
        lines.append(
            f"| {kind} | {learned} of {len(runs)} | {learned / len(runs):.0%} "
            f"| {statistics.median(seconds):.1f} | {max(seconds):.1f} |"
        )
    return "\n".join(lines)


def list_cases(options, store):
    for directory in options.directories:
        if not (cases := judge.list_cases(directory.resolve())):
            raise SystemExit(f"no start.mdl under {directory}")
        yield from cases
    default = range(0 if options.directories or options.syllables else 20)
    family_directory = "languages" if options.family == "basic" else f"{options.family}-languages"
    for seed in options.languages or default:
        if not (case := store / family_directory / f"{seed:04}").exists():
            languages.write_case(languages.FAMILIES[options.family](seed), case)
        yield case
    for seed in options.syllables:
        syllables.write_case(seed, 1000, case := store / "syllables" / f"{seed:04}")
        yield case


def build_parser(description=__doc__):
    parser = argparse.ArgumentParser(description=description)
    add, seeds = parser.add_argument, languages.parse_seeds
    add("directories", nargs="*", type=Path, help="cases, or directories of cases")
    add("--languages", type=seeds, default=[], help="seeds of generated languages")
    add("--family", choices=list(languages.FAMILIES), default="basic", help="of those languages")
    add("--syllables", type=seeds, default=[], help="seeds of lists of random syllables")
    add("--store", type=Path, help="keep generated cases here, and use those already there")
    add("--seeds", type=seeds, default="0", help="the learner's seeds, such as 0-9")
    add("--time", type=float, default=30, help="time limit for each run in seconds (30)")
    add("--steps", type=int, help="work budget for each run")
    add("--jobs", type=int, help="the learner's jobs (every core)")
    add("--strategy", choices=["guided", "anneal", "genetic"])
    add("--bits", choices=["whole", "fractional", "adaptive"], help="override each case's code")
    add("--corpus", default="corpus.txt", help="the corpus's name in each case")
    add("--process", action="store_true", help="run `mdlc learn`, and measure its peak memory")
    add("--stop-early", action="store_true", help="end a run as soon as the case is learned")
    add("--morfessor", action="store_true", help="give Morfessor's F1 where there is a gold.tsv")
    add("--keep", type=Path, help="write the learned grammars to this directory")
    add("--json", type=Path, help="write one line of JSON for each run to this file")
    return parser


def main(argv=None):
    options, results = build_parser().parse_args(argv), []
    with tempfile.TemporaryDirectory() as temporary_directory:
        for case in list_cases(options, (options.store or Path(temporary_directory)).resolve()):
            for seed in options.seeds:
                results.append(run_case(case, seed, options))
                print(results[-1], flush=True)
    if options.json:
        lines = (json.dumps(asdict(result), ensure_ascii=False) + "\n" for result in results)
        options.json.write_text("".join(lines), encoding="utf-8")
    print(f"\n{format_summary(results)}")
    return results


if __name__ == "__main__":
    main()
