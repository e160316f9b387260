"""A child process that calls one function on each request, and the parent's handle on it.

The processes of `multiprocessing` and loky do not serve: they receive the terminal's Ctrl-C while
they start, and outlive a killed parent. Those of `multiprocessing` also rerun the caller's script.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

_SCRIPT = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve_requests()"


class WorkerProcess:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SCRIPT, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C goes to the terminal's process group, and only the parent should receive it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def set_function(self, function: Callable[[Any], Any]) -> None:
        """Return once the process has imported `function`."""
        self.call(function)

    def call(self, argument: object) -> Any:
        """Return the function's result. Raises ChildProcessError if the process has died."""
        assert self._process.stdin and self._process.stdout
        try:
            _send(self._process.stdin, argument)
            response = pickle.loads(pickle.load(self._process.stdout))
        except (OSError, ValueError, EOFError, pickle.UnpicklingError) as error:
            raise ChildProcessError from error
        if isinstance(response, Exception):
            raise response
        return response

    def kill(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _send(pipe: IO[bytes], message: object) -> None:
    # Pickled twice, so that reading a message never waits for an import.
    pickle.dump(pickle.dumps(message), pipe)
    pipe.flush()


def serve_requests() -> None:
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests: SimpleQueue[bytes] = SimpleQueue()

    def read_requests() -> None:
        """The pipe closes however the parent ends, and this process then exits at once."""
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    Thread(target=read_requests, daemon=True).start()
    function, response = pickle.loads(requests.get()), None
    while True:
        try:
            _send(responses, response)
        except OSError:
            os._exit(0)
        try:
            response = function(pickle.loads(requests.get()))
        except Exception as error:
            error.add_note(traceback.format_exc())
            response = error
