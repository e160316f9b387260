"""Workers on a Dask cluster. Dask itself reassigns the slices of a lost worker.

The client runs in an event loop of its own, so that no call into Dask can block the search.
"""

import asyncio
import logging
import pickle
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Thread
from typing import Any

from mdlc.model.diagnostic import MdlError
from mdlc.search.problem import Island
from mdlc.search.runtime.background import COMPUTE_LOCK
from mdlc.search.runtime.scheduler import Job, Slice, Workers

CONNECT_TIMEOUT = 5
RESPONSE_TIMEOUT = 15
"""Seconds after which a connected scheduler that does not respond is taken for dead."""
WORKER_TIMEOUT = 20
"""Seconds for which the cluster may have no worker."""
HEARTBEAT_SECONDS = 0.25


@contextmanager
def connect_to_cluster(job: Job, address: str, deadline: float) -> Iterator[Workers]:
    try:
        dask = import_module("distributed")
    except ImportError:
        raise MdlError(
            "running on a cluster needs Dask, which is not installed",
            hint="Install mdlc with its `cluster` extra: pip install '.[cluster]'.",
        ) from None
    # Dask logs a traceback for each failure that is reported here as an MdlError.
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    cluster = _Cluster(dask, address)
    try:
        cluster.connect(job, min(CONNECT_TIMEOUT, max(0.5, deadline - time.time())))
        yield cluster
        if time.time() >= deadline and not cluster.has_results:
            cluster.check_health(response_timeout=1, worker_timeout=0)
    finally:
        if cluster.close():
            logger.setLevel(level)


class _Cluster:
    def __init__(self, dask: Any, address: str) -> None:
        self._dask, self._address = dask, address
        self._client: Any = None
        self._job: Any = None
        self._error: BaseException | None = None
        self._has_workers = self.has_results = False
        self._last_response = self._last_worker = time.monotonic()
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda *_: None)
        Thread(target=self._loop.run_forever, daemon=True).start()

    def connect(self, job: Job, timeout: float) -> None:
        try:
            asyncio.run_coroutine_threadsafe(self._open(job, timeout), self._loop).result(timeout)
        except Exception as error:
            raise MdlError(
                f"no Dask scheduler answers at `{self._address}`",
                hint="Give the address that `dask scheduler` prints, such as tcp://HOST:8786.",
            ) from error
        self._last_response = self._last_worker = time.monotonic()
        asyncio.run_coroutine_threadsafe(self._monitor_scheduler(), self._loop)

    def submit(self, work: Slice) -> Future[Island]:
        future: Future[Island] = Future()
        asyncio.run_coroutine_threadsafe(self._run_slice(work, future), self._loop)
        return future

    def poll(self, pending_count: int) -> None:
        self.check_health(RESPONSE_TIMEOUT, WORKER_TIMEOUT)

    def check_health(self, response_timeout: float, worker_timeout: float) -> None:
        error, now = self._error, time.monotonic()
        if isinstance(error, MdlError | MemoryError):
            raise error
        if isinstance(error, ImportError):
            raise MdlError(
                f"a worker of the cluster lacks `{error.name}`",
                hint="Start the workers from an environment with the same version of mdlc.",
            ) from error
        if error or now - self._last_response > response_timeout:
            raise MdlError(
                f"the cluster at `{self._address}` stopped working",
                hint="See its logs. A run with a checkpoint can resume.",
            ) from error
        if not self._has_workers and now - self._last_worker > worker_timeout:
            raise MdlError(
                f"the Dask scheduler at `{self._address}` has no workers",
                hint=f"Start some with `dask worker {self._address}`, and run again.",
            )

    def close(self) -> bool:
        """Return whether the client closed in time."""
        closing = asyncio.run_coroutine_threadsafe(self._close_client(), self._loop)
        with suppress(Exception):
            closing.result(0.5)
        closing.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        return closing.done()

    async def _open(self, job: Job, timeout: float) -> None:
        options = {"timeout": timeout, "asynchronous": True, "set_as_default": False}
        self._client = self._dask.Client(self._address, **options)
        await self._client
        # A task and not scattered data: the scheduler stores it, so it outlives any worker.
        self._job = self._client.submit(pickle.loads, pickle.dumps(job), pure=False)

    async def _close_client(self) -> None:
        if self._client:
            await self._client.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in filter(None, others):
            task.cancel()
        await asyncio.gather(*filter(None, others), return_exceptions=True)

    async def _monitor_scheduler(self) -> None:
        try:
            while True:
                self._has_workers = bool(await self._client.nthreads())
                self._last_response = time.monotonic()
                self._last_worker = self._last_response if self._has_workers else self._last_worker
                await asyncio.sleep(HEARTBEAT_SECONDS)
        except Exception as error:
            self._error = error

    async def _run_slice(self, work: Slice, future: Future[Island]) -> None:
        try:
            # As bytes, or Dask would traverse every grammar in search of tasks.
            task = self._client.submit(_advance_island, self._job, pickle.dumps(work), pure=False)
            future.set_result(pickle.loads(await task))
            self.has_results = True
        except (Exception, asyncio.CancelledError) as error:
            self._error = error


def _advance_island(job: Job, work: bytes) -> bytes:
    with COMPUTE_LOCK:
        return pickle.dumps(job.advance(pickle.loads(work)))
