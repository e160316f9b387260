"""Passes the state of a search to its checkpoint, its history and the progress callback."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from mdlc.search.runtime.checkpoint import Checkpoint
from mdlc.search.runtime.history import History
from mdlc.search.runtime.outcome import Progress
from mdlc.search.runtime.scheduler import Run

SAVE_SECONDS = 2.0


@dataclass
class Recorder:
    start_time: float
    """By `time.time()`, less the seconds of the runs that this one resumes."""
    checkpoint: Checkpoint | None
    history: History | None
    progress: Callable[[Progress], None] | None
    _saved_run: Run | None = None
    _next_save: float = 0

    @property
    def seconds(self) -> float:
        return time.time() - self.start_time

    def record(self, run: Run, is_final: bool = False) -> None:
        progress = Progress(self.seconds, run.steps, run.best.grammar, run.best.score)
        if self.history:
            self.history.record(progress, is_final)
        is_due = progress.seconds >= self._next_save and run != self._saved_run
        if self.checkpoint and (is_due or is_final):
            self.checkpoint.save(run, progress.seconds)
            # However large the state, saving takes at most a tenth of the time.
            interval = max(SAVE_SECONDS, 10 * (self.seconds - progress.seconds))
            self._saved_run, self._next_save = run, progress.seconds + interval
        if self.progress and not is_final:
            self.progress(progress)
