"""What each move of the guided search contributes: `python -m tests.benchmarks.ablation`.

Takes the cases and options of `learning.py`, and runs each case on one core with every move and
then without each one. A case in which the move changed nothing is not repeated.
"""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial, wraps
from math import inf
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from mdlc.search.guided import schedule
from tests.benchmarks import learning


class Run(NamedTuple):
    is_learned: bool
    total: float
    """Infinite if the run ended in an error."""
    seconds: float
    productive_moves: set
    """The names of the moves that returned a grammar of another length."""


def replace_moves(transform):
    """Return a context manager in which the schedule has `transform(move)` for each move."""
    moves = {move: transform(move) for move in list_moves()}
    plans = {
        name: tuple(stage._replace(moves=tuple(map(moves.get, stage.moves))) for stage in stages)
        for name, stages in schedule.PLANS.items()
    }
    move_lists = {
        name: tuple(map(moves.get, getattr(schedule, name)))
        for name in ("RULE_SEARCH_MOVES", "PHONOLOGY_MOVES")
    }
    return patch.multiple(schedule, PLANS=plans, **move_lists)


def list_moves():
    stages = (stage for plan in schedule.PLANS.values() for stage in plan)
    return list(dict.fromkeys(move for stage in stages for move in stage.moves))


class MoveCache:
    """Replays the steps that the runs of one case share, with their work and CPU seconds."""

    def __init__(self):
        self.steps = {}
        self.replayed_seconds = 0

    def run_move(self, move, context, base):
        random_state = context.random.bit_generator.state["state"]["state"]
        key = move, base.grammar, context.metric, context.partner, random_state
        if key in self.steps:
            candidate, work, seconds = self.steps[key]
            context.work += work
            self.replayed_seconds += seconds
            return candidate
        initial_work, start = context.work, time.process_time()
        candidate = move(context, base)
        self.steps[key] = candidate, context.work - initial_work, time.process_time() - start
        return candidate


def run_without(removed_move, case, options, cache):
    productive_moves = set()

    def wrap_move(move):
        @wraps(move)
        def run_move(context, base):
            if move.__name__ == removed_move:
                return None
            candidate = cache.run_move(move, context, base)
            if candidate and candidate.cost != base.cost:
                productive_moves.add(move.__name__)
            return candidate

        return run_move

    with replace_moves(wrap_move):
        start = time.process_time() + cache.replayed_seconds
        result = learning.run_case(case, options.seeds[0], options)
        seconds = time.process_time() + cache.replayed_seconds - start
    return Run(bool(result.learned), result.total or inf, seconds, productive_moves)


def run_ablations(case, options):
    """Return the runs of `case` by the name of the removed move, and None for the baseline."""
    cache = MoveCache()
    runs = {None: (baseline := run_without(None, case, options, cache))}
    for name in sorted(baseline.productive_moves.intersection(options.moves)):
        runs[name] = run_without(name, case, options, cache)
    changed = [name for name, run in runs.items() if run.is_learned != baseline.is_learned]
    verdict = "learned" if baseline.is_learned else "missed"
    print(f"{case.name}: {verdict}; the opposite without {changed}", flush=True)
    return runs


def format_row(name, runs_by_case):
    runs = [case_runs.get(name, case_runs[None]) for case_runs in runs_by_case]
    cells = [
        f"`{name}`" if name else "nothing",
        sum(name in case_runs for case_runs in runs_by_case),
        sum(run.is_learned for run in runs),
        f"{sum(run.total for run in runs):.0f}",
        f"{sum(run.seconds for run in runs):.0f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def main(argv=None):
    names = [move.__name__ for move in list_moves()]
    parser = learning.build_parser(__doc__)
    parser.add_argument("--moves", nargs="+", choices=names, default=names, metavar="MOVE")
    options = parser.parse_args(argv)
    options.jobs, options.process, options.time = 1, False, None
    with tempfile.TemporaryDirectory() as directory, ProcessPoolExecutor() as executor:
        cases = learning.list_cases(options, (options.store or Path(directory)).resolve())
        runs_by_case = list(executor.map(partial(run_ablations, options=options), cases))
    print("\n| without | cases rerun | learned | total bits | CPU s |\n|---|--:|--:|--:|--:|")
    for name in [None, *options.moves]:
        print(format_row(name, runs_by_case))


if __name__ == "__main__":
    main()
