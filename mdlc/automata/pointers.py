"""Flat arrays as pointers, for the innermost kernels.

An array takes seven arguments in a call, and each index into it is tested for being negative. A
pointer takes one, and no index is tested.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic, overload


def get_pointer[Array](array: Array) -> Array:
    """In a kernel, return the address of the contiguous `array`, which the caller keeps alive."""
    return array


@intrinsic
def _get_data(_: Any, array: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), generate_code  # type: ignore[no-untyped-call]


@overload(get_pointer, strict=False)
def _compile_get_pointer(array: Any) -> Callable[[Any], Any] | None:
    get_data: Any = _get_data
    return (lambda array: get_data(array)) if array.layout == "C" else None
