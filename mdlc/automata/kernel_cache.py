"""numba's disk cache, made tolerant of damaged or unwritable files and of concurrent processes."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.dispatcher import Dispatcher
lazy from filelock import FileLock

from mdlc.automata.garbage_collection import pause_garbage_collection
from mdlc.automata.kernel_linking import defer_code_generation

LOCK_TIMEOUT = 60
"""Seconds to wait for another process that compiles the same kernel, before compiling it too."""

_miss_listeners: list[Callable[[bool], None]] = []
_pending_kernels: list[str] = []


def is_compiling() -> bool:
    """Return whether this process is compiling a kernel, or waiting for another to do so."""
    return bool(_pending_kernels)


@contextmanager
def listen_for_cache_misses(listener: Callable[[], None], shared: bool = False) -> Iterator[None]:
    """Call `listener` at the first kernel that must be compiled, in the thread that needs it.

    With `shared`, call it only if other processes can share the result through the cache.
    """
    is_pending = True

    def notify_once(is_shared: bool) -> None:
        nonlocal is_pending
        if is_pending and (is_shared or not shared):
            is_pending = False
            listener()

    _miss_listeners.append(notify_once)
    try:
        yield
    finally:
        _miss_listeners.remove(notify_once)


def _notify_listeners(is_shared: bool) -> None:
    for listener in tuple(_miss_listeners):
        listener(is_shared)


class _CacheFile(IndexDataCacheFile):
    """Reads an invalid file as a missing one. Damaged machine code would crash the process."""

    def _load_index(self) -> Any:
        try:
            return super()._load_index()  # type: ignore[no-untyped-call]
        except Exception:  # Unpickling damaged bytes can raise any exception.
            return {}

    def _compute_checksum(self, payload: bytes) -> bytes:
        return crc32(payload, crc32(repr(self._source_stamp).encode())).to_bytes(4)

    def _load_data(self, name: str) -> Any:
        content = Path(self._cache_path, name).read_bytes()
        checksum, payload = content[:4], content[4:]
        return pickle.loads(payload) if checksum == self._compute_checksum(payload) else None

    def _save_data(self, name: str, data: Any) -> None:
        payload = self._dump(data)  # type: ignore[no-untyped-call]
        with self._open_for_write(Path(self._cache_path, name)) as file:
            file.write(self._compute_checksum(payload) + payload)


class _KernelCache(FunctionCache):
    """After a miss it holds a file lock, so that other processes load the kernel that it saves."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        name, stamp = self._impl.filename_base, self._impl.locator.get_source_stamp()
        self._cache_file = _CacheFile(self.cache_path, name, stamp)  # type: ignore[no-untyped-call]
        self._lock_path = Path(self.cache_path, f"{name}.lock")
        self.cleanup = ExitStack()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        load: Callable[[Any, Any], Any] = super().load_overload
        if (result := load(sig, target_context)) is not None:
            return result
        _notify_listeners(is_shared=True)
        _pending_kernels.append(self._name)
        self.cleanup.callback(_pending_kernels.remove, self._name)
        with suppress(OSError):
            self.cleanup.enter_context(FileLock(self._lock_path, LOCK_TIMEOUT, is_singleton=True))
        return load(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def enable_caching(dispatcher: Dispatcher) -> None:
    """Cache beside the source or in the user's cache directory, if either is writable."""
    compile_signature: Callable[[Any], Any] = dispatcher.compile
    cache = None
    with suppress(RuntimeError):
        dispatcher._cache = cache = _KernelCache(dispatcher.py_func)  # type: ignore[attr-defined]

    def compile_once(signature: Any) -> Any:
        if cache is None:
            _notify_listeners(is_shared=False)
        codegen = dispatcher.targetctx.codegen()  # type: ignore[attr-defined]
        cleanup = cache.cleanup if cache else ExitStack()
        with pause_garbage_collection(), defer_code_generation(codegen), cleanup:
            return compile_signature(signature)

    dispatcher.compile = compile_once  # type: ignore[method-assign, assignment]
