"""Time, peak memory and growth of every command, beside its peers: `make bench`.

Commands and peers are whole processes, with kernels and byte code already compiled. A Python call
is timed in a process of its own, from file names to its result. `report` and `parse-open`
have smaller sizes; so have `fill`, `learn`, `learn-table` and Morfessor.
"""

import argparse
import compileall
import json
import math
import os
import platform
import sys
import tempfile
import time
import timeit
from dataclasses import asdict, dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from mdlc.corpus.loading import read_corpus
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar
from tests.benchmarks.calls import CEILING_MESSAGE, get_command_name, list_jobs
from tests.benchmarks.processes import MDLC, measure_process
from tests.benchmarks.workloads import PHONOLOGIES, write_workload
from tests.oracles.openfst import PYNINI_COMMAND, has_pynini, run_pynini, serialize_grammar

ROOT = Path(__file__).parents[2]
WARM_UP_SIZE = 60
PEERS = {
    ("score", "rules"): {"pynini, in one batch": "score", "pynini, word by word": "stream"},
    ("score", "ot"): {"pynini": "score"},
    ("parse", "rules"): {"pynini, in one batch": "parse"},
    ("parse", "ot"): {"pynini": "parse"},
    ("learn", "rules"): {"morfessor": "segment"},
}
MAX_GROWTH = 12
COMPILATION_MESSAGE = "compiling the engine"


@dataclass
class Cell:
    size: int
    seconds: float
    mebibytes: float
    note: str = ""
    """`stopped`, `failed` or `ceiling` if the job did not finish."""

    def __str__(self):
        digits, note = 2 if self.seconds >= 0.1 else 3, f" ({self.note})" * bool(self.note)
        return f"{self.seconds:.{digits}f} s, {self.mebibytes:.0f} MiB{note}"


class Benchmark:
    def __init__(self, options, store):
        self.options, self.store, self.failures, self.records = options, store, [], []
        self.growths = {}
        """The time and memory growth factors of each command but `learn`, as a process."""

    def prepare_workload(self, theory, size):
        directory = self.store / f"{theory}-{size}-{self.options.seed}"
        if not (directory / "grammar.json").exists():
            write_workload(directory, theory, size, self.options.seed)
        return directory

    def build_command_line(self, name, variant, theory, size):
        directory, time_limit = self.prepare_workload(theory, size), self.options.learn_time
        if name == "decode" and not (directory / "message.bin").exists():
            measure_process(self.build_command_line("encode", "command", theory, size), directory)
        if variant == "command":
            return [MDLC, get_command_name(name), *list_jobs(directory, time_limit)[name][0]]
        if variant == "Python call":
            warm_up_directory = self.prepare_workload(theory, WARM_UP_SIZE)
            return [
                sys.executable,
                "-m",
                "tests.benchmarks.calls",
                name,
                warm_up_directory,
                time_limit,
            ]
        if variant == "morfessor":
            return [sys.executable, "-m", "tests.benchmarks.peers"]
        return [*PYNINI_COMMAND, PEERS[name, theory][variant]]

    def measure_cell(self, name, variant, theory, size):
        command, directory = (
            self.build_command_line(name, variant, theory, size),
            self.prepare_workload(theory, size),
        )
        runs = [
            measure_process(command, directory, self.options.timeout)
            for _ in range(self.options.repeats)
        ]
        if COMPILATION_MESSAGE in runs[0].errors:
            runs[0] = measure_process(command, directory, self.options.timeout)
        run = min(runs, key=lambda run: run.seconds)
        cell = Cell(size, run.seconds, run.mebibytes)
        if run.status != 0:
            cell.note = "stopped" if run.status is None else "failed"
            self.failures.append(
                f"{name}, {theory}, {variant}, {size}: {cell.note} {run.errors[-500:]}"
            )
        elif variant == "Python call":
            cell.seconds = float(run.output.split()[-1])
        elif variant.startswith("pynini"):
            self.check_bits(directory, float(run.output.split()[-1]))
        if CEILING_MESSAGE in run.errors:
            cell.note = "ceiling"
        return cell

    def check_bits(self, directory, peer_bits):
        mdlc_result = count_data_bits(directory)
        # OpenFst's weights have single precision.
        if not math.isclose(mdlc_result, peer_bits, rel_tol=1e-6):
            self.failures.append(
                f"{directory.name}: pynini counts {peer_bits} data bits, mdlc {mdlc_result}"
            )

    def print_table(self, names, sizes):
        headers = [
            "job",
            "theory",
            "how",
            *(f"{size:,} words" for size in sizes),
            "growth",
            "mdlc is",
        ]
        print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")
        for name in names:
            for theory in self.options.theories:
                self.print_rows(name, theory, sizes)

    def print_rows(self, name, theory, sizes):
        if get_command_name(name) == "learn":
            # Workers compile kernels too, without printing `COMPILATION_MESSAGE`.
            command = self.build_command_line(name, "command", theory, WARM_UP_SIZE)
            measure_process(command, self.prepare_workload(theory, WARM_UP_SIZE))
        for variant in self.list_variants(name, theory):
            cells = [self.measure_cell(name, variant, theory, size) for size in sizes]
            factors, speedup = compute_growth(cells), ""
            if variant == "command":
                mdlc_result = cells[-1]
                if factors and get_command_name(name) != "learn":
                    self.growths[f"{name}, {theory}"] = factors
            elif variant != "Python call" and not (mdlc_result.note or cells[-1].note):
                speedup = f"{cells[-1].seconds / mdlc_result.seconds:.2f}× as fast"
            growth = "time ×{:.1f}, memory ×{:.1f}".format(*factors) if factors else ""
            print(f"| {' | '.join([name, theory, variant, *map(str, cells), growth, speedup])} |")
            self.records += [dict(job=name, theory=theory, how=variant, **asdict(c)) for c in cells]

    def print_summary(self):
        for index, part in enumerate(("time", "memory")) if self.growths else ():
            factor, job = max((factors[index], job) for job, factors in self.growths.items())
            verdict = "within" if factor <= MAX_GROWTH else "OVER"
            print(f"Worst growth in {part}: ×{factor:.1f} ({job}), {verdict} ×{MAX_GROWTH}")

    def list_variants(self, name, theory):
        yield "command"
        if self.options.calls:
            yield "Python call"
        if self.options.peers:
            yield from PEERS.get((name, theory), ())


@cache
def count_data_bits(directory):
    grammar = load_grammar(directory / "grammar.mdl")
    return score(grammar, read_corpus(directory / "corpus.txt", grammar.table)).data


def compute_growth(cells):
    """Return the maximum growth factors of time and of memory for 10 times the input size."""
    steps = [(a, b) for a, b in pairwise(cells) if not (a.note or b.note)]
    if not steps:
        return None
    return tuple(
        max(
            (getattr(b, part) / getattr(a, part)) ** (1 / math.log10(b.size / a.size))
            for a, b in steps
        )
        for part in ("seconds", "mebibytes")
    )


def time_small_grammar(with_pynini):
    """Compile and score Catalan in this process, clearing all caches before each repeat."""
    grammar = load_grammar(ROOT / "examples/catalan/catalan.mdl")
    corpus = read_corpus(ROOT / "examples/catalan/corpus.txt", grammar.table)

    def score_data():
        return score(grammar, corpus).data

    def measure_milliseconds(job, setup):
        return 1000 * min(timeit.repeat(job, setup, number=1, repeat=200))

    score_data()
    modules = [m for name, m in sys.modules.items() if name.startswith("mdlc.")]
    caches = {
        v for m in modules for v in vars(m).values() if hasattr(v, "cache_clear") and callable(v)
    }
    cold = measure_milliseconds(score_data, lambda: [cached.cache_clear() for cached in caches])
    print(f"\nCompiling and scoring Catalan in one process: {cold:.2f} ms", end="")
    print(f" ({measure_milliseconds(score_data, 'pass'):.2f} ms with its rules already compiled)")
    if with_pynini:
        bits, peer = run_pynini("time", [serialize_grammar(grammar), corpus.words])
        assert math.isclose(score_data(), bits, rel_tol=1e-6)
        print(f"With pynini: {peer:.2f} ms; mdlc is {peer / cold:.1f}× as fast")


def parse_arguments(argv):
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--commands", nargs="+", help="these only; `catalan` is the small grammar in one process")
    add("--theories", nargs="+", choices=PHONOLOGIES, default=list(PHONOLOGIES))
    add("--sizes", nargs="+", type=int, default=[5_000, 50_000, 500_000], help="distinct words")
    add("--report-sizes", nargs="+", type=int, default=[500, 5_000, 50_000])
    add("--learn-sizes", nargs="+", type=int, default=[15, 150, 1_500])
    add("--learn-time", type=float, default=40, help="time limit for `learn` in seconds (40)")
    add("--calls", action=argparse.BooleanOptionalAction, default=True, help="time Python calls")
    add("--peers", action=argparse.BooleanOptionalAction, default=True, help="time the peers")
    add("--repeats", type=int, default=1, help="report the fastest of so many runs")
    add("--timeout", type=float, default=180, help="stop any run after so many seconds (180)")
    add("--seed", type=int, default=0, help="of the generated inputs")
    add("--store", type=Path, help="keep the inputs here, and use those already there")
    add("--json", type=Path, help="write every figure to this file")
    return parser.parse_args(argv)


def main(argv=None):
    options = parse_arguments(argv)
    if options.peers and not has_pynini():
        raise SystemExit("pynini is not installed: run `make pynini`, or pass --no-peers")
    os.environ["PYTHONPATH"] = str(ROOT)
    sys.stdout.reconfigure(line_buffering=True)
    start_time = time.monotonic()
    # An installer does this. Without it, PYTHONDONTWRITEBYTECODE would slow every process.
    for package in ("mdlc", "tests"):
        compileall.compile_dir(ROOT / package, quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as temporary_directory:
        benchmark = Benchmark(options, (options.store or Path(temporary_directory)).resolve())
        known = [
            *list_jobs(benchmark.prepare_workload(options.theories[0], WARM_UP_SIZE), 1),
            "catalan",
        ]
        names = options.commands or known
        if unknown := set(names) - set(known):
            raise SystemExit(f"no command {' '.join(unknown)}; choose from {' '.join(known)}")
        sizes_by_job = dict.fromkeys(("report", "parse-open"), options.report_sizes)
        sizes_by_job |= dict.fromkeys(("fill", "learn", "learn-table"), options.learn_sizes)
        if others := [name for name in names if name not in (*sizes_by_job, "catalan")]:
            benchmark.print_table(others, sorted(set(options.sizes)))
        for name in filter(names.__contains__, sizes_by_job):
            benchmark.print_table([name], sorted(set(sizes_by_job[name])))
        if "catalan" in names:
            time_small_grammar(options.peers)
    print()
    benchmark.print_summary()
    print(f"The benchmark took {time.monotonic() - start_time:.0f} s")
    if options.json:
        options.json.write_text(json.dumps(benchmark.records, indent=1), encoding="utf-8")
    if benchmark.failures:
        raise SystemExit("\n".join(benchmark.failures))


if __name__ == "__main__":
    main()
