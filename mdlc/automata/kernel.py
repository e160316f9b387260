"""The decorators that compile kernels.

Machine code is kept beside the source or, where that cannot be written, in the user's cache.
"""

from collections.abc import Callable
from hashlib import sha256
from numbers import Number
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, cast

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

from mdlc.automata.kernel_cache import enable_caching
from mdlc.automata.kernel_linking import register_inner_function

wide = cast(Callable[[Any], int], np.int64)
"""Widens an integer argument: a kernel is compiled anew for each mix of argument types."""

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

_source_digests: dict[str, str] = {}
"""For each module that defines kernels, the digest of its source and of its dependencies."""

_dependency_digests: dict[str, str] = {}


def _describe_dependency(name: str, value: object) -> object:
    """What a kernel could compile in from the global `name`, or None."""
    if isinstance(value, ModuleType):
        return _source_digests.get(value.__name__)
    if isinstance(value, type):
        return getattr(value, "_fields", None)
    if isinstance(value, FunctionType | Dispatcher):
        return _source_digests.get(value.__module__)
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, tuple):
        return [_describe_dependency(name, item) for item in value]
    return value if isinstance(value, Number | str) and name.isupper() else None


def _digest_dependencies(function: Callable[..., Any]) -> str:
    """Digest the kernels, constants and named tuples that the module of `function` imports.

    numba compiles these into a kernel, but checks only the kernel's own file for changes.
    """
    module = function.__module__
    if module not in _dependency_digests:
        described = (
            (name, _describe_dependency(name, value))
            for name, value in function.__globals__.items()
            if not name.startswith("__")
        )
        dependencies = repr([pair for pair in described if pair[1] is not None]).encode()
        source = Path(function.__code__.co_filename).read_bytes()
        _dependency_digests[module] = sha256(dependencies).hexdigest()[:8]
        _source_digests[module] = sha256(dependencies + source).hexdigest()
    return _dependency_digests[module]


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    # numba names the cache file after `__qualname__`.
    function.__qualname__ += f"_{_digest_dependencies(function)}"
    options |= _OPTIONS | {"nogil": True}
    dispatcher = numba.njit(**options)(function)
    if isinstance(dispatcher, Dispatcher):  # NUMBA_DISABLE_JIT leaves the Python function.
        enable_caching(dispatcher)
    return cast(Function, dispatcher)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip counting references to its arrays.

    With named tuples of arrays, that counting would take longer than the work.
    """
    return kernel(function, _nrt=False)


def inner_kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """A lean kernel that only other kernels call, which saves compiling a wrapper for Python."""
    _digest_dependencies(function)
    register_inner_function(function, _OPTIONS | options | {"_nrt": False})
    return function


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An inner kernel so small that passing its named tuples would cost more than running it."""
    return inner_kernel(function, forceinline=True)
