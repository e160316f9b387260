"""Makes numba optimize and emit machine code once for each kernel that Python calls.

numba does both for every inner function too, and then again within each of its callers. Here an
inner function is compiled once to LLVM IR, which is only linked into its callers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags
from numba.core.compiler_lock import global_compiler_lock
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates


class _DeferredLibrary(JITCodeLibrary):
    @cached_property
    def _is_link_only(self) -> bool:
        """Whether it holds compiled Python functions, but no wrapper that Python could call."""
        names = [f.name for f in self._final_module.functions if not f.is_declaration]
        has_wrapper = any(name.startswith("_ZN7cpython") for name in names)
        return not has_wrapper and any(name.startswith("_ZN") for name in names)

    def _optimize_functions(self, ll_module: Any) -> None:
        """Only shrink each function, at level 1: the whole kernel is optimized after linking."""
        codegen: Any = self._codegen
        ll_module.data_layout = codegen._data_layout
        for function in ll_module.functions:
            if not function.is_declaration:
                passes, builder = codegen._function_pass_manager(opt=1)
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Skip numba's first run of passes, which only helps to remove reference counting."""
        if not self._is_link_only:
            codegen: Any = self._codegen
            passes, builder = codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        if self._is_link_only:
            self._finalized = True
        else:
            super()._finalize_final_module()  # type: ignore[no-untyped-call]

    @property
    def codegen(self) -> Any:
        """numba sets a global variable in the machine code through this, if there is any."""
        if self._finalized and self._is_link_only:
            return SimpleNamespace(set_env=lambda *_: None)
        return self._codegen


@contextmanager
def defer_code_generation(codegen: Any) -> Iterator[None]:
    """Apply to the functions that `codegen` compiles within this context."""
    with global_compiler_lock:
        previous, codegen._library_class = codegen._library_class, _DeferredLibrary
        try:
            yield
        finally:
            codegen._library_class = previous


def register_inner_function(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """As `register_jitable`, which compiles `function` again for each set of its callers' flags."""
    make_template: Any = templates.make_overload_template
    options = options | {"no_cpython_wrapper": True}
    base = make_template(function, lambda *_, **__: function, options, strict=False, inline="never")

    class Template(base):  # type: ignore[misc, valid-type]
        def _get_impl(self, args: Any, kws: Any) -> Any:
            stack: Any = ConfigStack()  # type: ignore[no-untyped-call]
            flags: Any = Flags()  # type: ignore[no-untyped-call]
            # This is the one flag that an inner function inherits.
            flags.forceinline = options.get("forceinline") or stack.top().forceinline
            with stack.enter(flags):
                return super()._get_impl(args, kws)

    templates.infer_global(function, types.Function(Template))  # type: ignore[no-untyped-call]
