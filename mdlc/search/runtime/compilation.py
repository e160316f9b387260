"""Compiles independent kernels in helper processes, while the main process compiles its own.

A package with kernels has a module `warm_up` whose `compile_kernels` calls them on a small input.
The processes share their results through the kernel cache.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from threading import Thread

from mdlc.automata.kernel_cache import listen_for_cache_misses
from mdlc.model.corpus import Corpus
from mdlc.model.grammar import Grammar
from mdlc.search.runtime.worker import WorkerProcess

MIN_TIME_LIMIT = 10
"""Under a shorter `time`, helpers would only delay the kernels that score the start."""

_SEARCH_DIRECTORY = Path(__file__).parents[1]


@contextmanager
def compile_in_parallel(grammar: Grammar, corpus: Corpus, job_count: int) -> Iterator[None]:
    """Start the helpers at the first kernel that is not cached, and kill them on exit."""
    processes: list[WorkerProcess] = []

    def start_helpers() -> None:
        search = grammar.search
        is_short = search.time is not None and search.time < MIN_TIME_LIMIT
        if job_count > 1 and search.strategy == "guided" and not is_short:
            # A paradigm table needs only the rule search.
            for module in find_warm_up_modules("rules" if corpus.paradigms else "**"):
                processes.append(WorkerProcess())
                Thread(target=_run_helper, args=[processes[-1], module], daemon=True).start()

    try:
        with listen_for_cache_misses(start_helpers, shared=True):
            yield
    finally:
        for process in processes:
            process.kill()


def find_warm_up_modules(package_pattern: str) -> list[str]:
    paths = sorted(_SEARCH_DIRECTORY.glob(f"guided/{package_pattern}/warm_up.py"))
    parts = (path.relative_to(_SEARCH_DIRECTORY).with_suffix("").parts for path in paths)
    return [".".join(["mdlc.search", *names]) for names in parts]


def _run_helper(process: WorkerProcess, module: str) -> None:
    # If a helper fails, the main process compiles the kernel when it needs it.
    with suppress(Exception):
        process.set_function(_compile_module)
        process.call(module)
    process.kill()


def _compile_module(name: str) -> None:
    import_module(name).compile_kernels()
