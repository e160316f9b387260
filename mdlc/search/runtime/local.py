"""Workers on this computer: a thread of this process, joined later by child processes."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Queue, ShutDown
from threading import Thread

from mdlc.model.diagnostic import MdlError
from mdlc.search.problem import Island
from mdlc.search.runtime.background import BackgroundTask
from mdlc.search.runtime.scheduler import Job, Slice
from mdlc.search.runtime.worker import WorkerProcess

PROCESS_DELAY = 0.7
"""Seconds of search before child processes start. Starting one costs about as much."""


class LocalWorkers:
    """Up to `job_count` workers, which take slices from one queue."""

    def __init__(self, job: Job, job_count: int) -> None:
        self._job, self._job_count = job, job_count
        self._queue: Queue[tuple[Slice, Future[Island]]] = Queue()
        self._task: BackgroundTask[Island] | None = None
        self._processes: list[WorkerProcess] = []
        self._process_start_time = time.monotonic() + PROCESS_DELAY
        self._error: BaseException | None = None
        self._start_consumer(None)

    def submit(self, work: Slice) -> Future[Island]:
        future: Future[Island] = Future()
        self._queue.put((work, future))
        return future

    def poll(self, pending_count: int) -> None:
        if isinstance(self._error, ChildProcessError):
            raise MdlError(
                "a worker process died, perhaps for lack of memory",
                hint="Try fewer `jobs`. A run that has a checkpoint can be resumed.",
            )
        if self._error:
            raise self._error
        if time.monotonic() >= self._process_start_time:
            while 1 + len(self._processes) < min(self._job_count, pending_count):
                self._processes.append(WorkerProcess())
                self._start_consumer(self._processes[-1])

    def close(self) -> None:
        self._queue.shutdown(immediate=True)
        for process in self._processes:
            process.kill()
        if self._task:
            self._task.cancel()

    def _start_consumer(self, process: WorkerProcess | None) -> None:
        Thread(target=self._consume_slices, args=[process], daemon=True).start()

    def _consume_slices(self, process: WorkerProcess | None) -> None:
        advance: Callable[[Slice], Island] = process.call if process else self._advance_here
        try:
            if process:
                process.set_function(self._job.advance)
            with suppress(ShutDown):
                while True:
                    work, future = self._queue.get()
                    future.set_result(advance(work))
        except BaseException as error:
            self._error = error

    def _advance_here(self, work: Slice) -> Island:
        self._task = BackgroundTask(lambda: self._job.advance(work))
        if self._queue.is_shutdown:
            self._task.cancel()
        return self._task.future.result()
