"""The search for a short grammar: initialization, the choice of strategy, and the main loop."""

import math
import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from mdlc.evaluate.score import score
from mdlc.model.constraint import Ranking
from mdlc.model.corpus import Corpus
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar
from mdlc.search.initialization import build_underivable_error, initialize_search
from mdlc.search.problem import Problem, Scored, Strategy, get_freedom
from mdlc.search.runtime.background import call_interruptibly
from mdlc.search.runtime.checkpoint import VERSION, Checkpoint, SavedRun
from mdlc.search.runtime.compilation import compile_in_parallel
from mdlc.search.runtime.history import History
from mdlc.search.runtime.local import LocalWorkers
from mdlc.search.runtime.outcome import Learned, Progress
from mdlc.search.runtime.recorder import Recorder
from mdlc.search.runtime.scheduler import Deadlines, Job, Run, Workers, run_rounds
lazy from mdlc.search.baselines.anneal import Anneal
lazy from mdlc.search.baselines.genetic import Genetic
lazy from mdlc.search.guided.paradigms import ParadigmStrategy
lazy from mdlc.search.guided.strategy import GuidedStrategy
lazy from mdlc.search.guided.table_rankings import TableRankingStrategy
lazy from mdlc.search.runtime.cluster import connect_to_cluster
lazy from mdlc.search.runtime.migration import migrate_format_1

RESERVED_SECONDS = 0.6
RESERVED_SECONDS_PER_WORD = 1e-4
MAX_RESERVED_SHARE = 0.15
"""The end of `time` is reserved for the islands' last results, the output and its explanation."""


def learn(
    grammar: Grammar,
    corpus: Corpus,
    *,
    scheduler: str | None = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    back_up_checkpoint: bool = False,
    history: Path | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> Learned:
    """Return the shortest grammar found, never longer than the start.

    The options are `grammar.search`. Ctrl-C ends the search, and the result says so. Without
    `resume`, an unfinished `checkpoint` is an error, unless `back_up_checkpoint` renames it.
    """
    start_time, job_count = time.time(), grammar.search.jobs or os.process_cpu_count() or 1
    deadlines = _compute_deadlines(start_time, grammar.search.time, len(corpus.words))
    file = Checkpoint(checkpoint, grammar, corpus) if checkpoint else None
    saved = file.load() if file and resume else None
    if file and not (resume or back_up_checkpoint):
        file.check_replaceable()
    strategy = _create_strategy(grammar, corpus)

    with compile_in_parallel(grammar, corpus, job_count):
        start, notes = call_interruptibly(partial(initialize_search, grammar, corpus))
        # The search for a table keeps the morphemes of its start, so it gets only the user's own.
        problem = Problem(grammar if corpus.paradigms else start.grammar, corpus)
        free = get_freedom(grammar)
        new_run = Run(None if free.lexicon or free.order else (), start)
        run, seconds, version = saved or SavedRun(new_run, 0, VERSION)
        if version == 1:
            run = call_interruptibly(partial(migrate_format_1, run, problem))
        job = Job(strategy, replace(problem, start=run.restart or problem.start))
        if file and not resume and back_up_checkpoint and (backup := file.move_to_backup()):
            notes.append(f"An earlier search was not resumed. Its checkpoint is now {backup}.")
        log = History(history, seconds if saved else None) if history else None
        recorder, is_interrupted = Recorder(start_time - seconds, file, log, progress), False
        try:
            recorder.record(run)
            with _start_workers(job, job_count, scheduler, deadlines.soft) as workers:
                for run in run_rounds(job, run, workers, deadlines):  # noqa: B020
                    recorder.record(run)
        except KeyboardInterrupt:
            is_interrupted = True
        finally:
            recorder.record(run, is_final=True)

    best = min(start, _apply_to_start(run.best, start, corpus), key=lambda s: s.score.total)
    if best.score.underivable and not is_interrupted:
        if checkpoint and run.is_finished:
            checkpoint.unlink()
        raise build_underivable_error(best.grammar, corpus)
    return Learned(
        grammar=best.grammar,
        score=best.score,
        start=start,
        steps=run.steps,
        interrupted=is_interrupted,
        finished=run.is_finished and not is_interrupted,
        seconds=recorder.seconds,
        notes=tuple(notes),
    )


def _compute_deadlines(start_time: float, time_limit: float | None, word_count: int) -> Deadlines:
    if time_limit is None:
        return Deadlines(math.inf, math.inf)
    reserved = RESERVED_SECONDS + RESERVED_SECONDS_PER_WORD * word_count + time_limit / 50
    reserved = min(reserved, MAX_RESERVED_SHARE * time_limit)
    end_time = start_time + time_limit
    return Deadlines(soft=end_time - reserved, hard=end_time - reserved / 2)


def _apply_to_start(found: Scored, start: Scored, corpus: Corpus) -> Scored:
    """Return the start with the lexicon and phonology of `found`, rescored only if necessary."""
    parts = found.grammar
    grammar = replace(start.grammar, lexicon=parts.lexicon, phonology=parts.phonology)
    is_same = (grammar.table, grammar.metric) == (parts.table, parts.metric)
    return Scored(grammar, found.score if is_same else score(grammar, corpus))


def _create_strategy(grammar: Grammar, corpus: Corpus) -> Strategy:
    name = grammar.search.strategy
    if corpus.paradigms is not None:
        if name != "guided":
            raise MdlError(
                f"the strategy `{name}` cannot learn a paradigm table",
                hint="Use `guided`, or make a word list with `mdlc convert --words`.",
            )
        is_ranking = isinstance(grammar.phonology, Ranking)
        return TableRankingStrategy() if is_ranking else ParadigmStrategy()
    if name != "guided":
        return Anneal() if name == "anneal" else Genetic()
    return GuidedStrategy()


def _start_workers(
    job: Job, job_count: int, scheduler: str | None, deadline: float
) -> AbstractContextManager[Workers]:
    if scheduler is not None:
        return connect_to_cluster(job, scheduler, deadline)
    return closing(LocalWorkers(job, job_count))
