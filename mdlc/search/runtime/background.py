"""Computation in a thread, so that the main thread can act on a deadline or on Ctrl-C.

A compiled kernel releases the GIL but cannot be interrupted, and may run for seconds.
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from threading import Lock, Thread, Timer, current_thread
from typing import Any

POLL_SECONDS = 0.1

COMPUTE_LOCK = Lock()
"""Held while kernels run, because cached automata and workspaces are not thread-safe."""


class _Cancellation(SystemExit):
    """Ends the thread of a cancelled task."""


def _raise_cancellation(thread: Thread) -> None:
    if thread.is_alive():
        thread_id = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(_Cancellation))


@cache
def _install_unraisable_hook() -> None:
    """Raise a cancellation again if it lands in a callback of LLVM, which prints and ignores it."""
    previous_hook = sys.unraisablehook

    def handle_exception(event: Any) -> None:
        if event.exc_type is _Cancellation:
            Timer(POLL_SECONDS / 10, _raise_cancellation, [current_thread()]).start()
        else:
            previous_hook(event)

    sys.unraisablehook = handle_exception


class BackgroundTask[Result]:
    """Calls `function` in a new thread, under `COMPUTE_LOCK`."""

    def __init__(self, function: Callable[[], Result]) -> None:
        self.future: Future[Result] = Future()
        self._thread = Thread(target=self._run, args=[function], daemon=False)
        self._thread.start()

    def _run(self, function: Callable[[], Result]) -> None:
        try:
            with COMPUTE_LOCK:
                self.future.set_result(function())
        except BaseException as error:
            if not self.future.done():
                self.future.set_exception(error)

    def cancel(self) -> None:
        """Raise SystemExit in the thread as soon as it runs Python code, and wait briefly."""
        if not self.future.done():
            _install_unraisable_hook()
            _raise_cancellation(self._thread)
        self._thread.join(POLL_SECONDS)

    def wait(self, timeout: float) -> bool:
        """Return whether the function has ended within `timeout` seconds."""
        self._thread.join(max(0, timeout))
        return self.future.done()


def call_interruptibly[Result](
    function: Callable[[], Result], deadline: float = math.inf
) -> Result:
    """Return `function()`, or raise TimeoutError once `time.time()` passes `deadline`."""
    task = BackgroundTask(function)
    try:
        while not task.wait(min(POLL_SECONDS, deadline - time.time())):
            if time.time() >= deadline:
                raise TimeoutError
        return task.future.result()
    finally:
        task.cancel()
