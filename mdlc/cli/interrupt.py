"""How `learn` handles Ctrl-C and SIGTERM: both raise KeyboardInterrupt."""

import signal
import threading
import time
from _thread import interrupt_main
from typing import Any, Self

DEFERRAL_SECONDS = 1.0
"""How long a signal is deferred while the search has no grammar to write."""

DUPLICATE_SECONDS = 0.3
"""A signal this soon after another is ignored: `timeout` signals a process and also its group."""


class InterruptHandler:
    """Defers the first signal until `stop_deferring`, for at most `DEFERRAL_SECONDS`."""

    def __enter__(self) -> Self:
        self._is_deferring, self._last_signal_time = True, -DUPLICATE_SECONDS
        self._timer: threading.Timer | None = None
        self._previous_handlers: dict[int, Any] = {}
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) in (signal.default_int_handler, signal.SIG_DFL):
                    self._previous_handlers[number] = signal.signal(number, self._handle_signal)
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)

    @property
    def has_received_signal(self) -> bool:
        return self._last_signal_time > 0

    def stop_deferring(self) -> None:
        self._is_deferring = False
        if self._timer:
            self._timer.cancel()
            self._timer = None
            raise KeyboardInterrupt

    def _handle_signal(self, number: int, _: object) -> None:
        if time.monotonic() - self._last_signal_time < DUPLICATE_SECONDS:
            return
        self._last_signal_time = time.monotonic()
        if self._timer or not self._is_deferring:
            raise KeyboardInterrupt
        self._timer = threading.Timer(DEFERRAL_SECONDS, interrupt_main, [signal.Signals(number)])
        self._timer.start()
