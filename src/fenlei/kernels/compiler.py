"""The one way that a function becomes a kernel."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache, partial
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core import caching
from numba.core.runtime import _nrt_python

from fenlei.core import progress

Function = TypeVar("Function", bound=Callable[..., Any])


class _MachineCode(caching.CompileResultCacheImpl):
    def reduce(self, cres: Any) -> Any:
        """Without the globals of the functions that it calls. Kernels never use them, and each means an import."""
        *parts, _environments = super().reduce(cres)
        return *parts, ()

    def rebuild(self, target_context: Any, payload: Any) -> Any:
        """Its bitcode takes as long to read as all the rest, and waits until a caller is compiled with it."""
        (name, kind, (object_code, bitcode)), description, *others = payload
        target_context.codegen()._engine._defined_symbols.add(description.llvm_cpython_wrapper_name)
        library = name, kind, (object_code, llvm.parse_assembly("").as_bitcode())
        compiled = super().rebuild(target_context, (library, description, *others))
        compiled.library._get_module_for_linking = partial(llvm.parse_bitcode, bitcode)
        return compiled


@cache
def _link_runtime() -> None:
    """The C functions that manage arrays. `rtsys.initialize` also compiles some, which a kernel has built in."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


class _QuickCache(caching.FunctionCache):
    """Numba's cache imports the whole compiler before it loads machine code, which needs only the runtime."""

    _impl_class = _MachineCode

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        _link_runtime()
        with self._guard_against_spurious_io_errors():
            if (loaded := self._load_overload(sig, target_context)) is not None:
                return loaded
        progress.listener.compiling(kept=True)
        return None

    def _guard_against_spurious_io_errors(self) -> AbstractContextManager[None]:
        """Numba calls this around loading and saving. A full disk or a damaged cache costs only a compilation."""
        return suppress(OSError, EOFError, UnpicklingError)


class _NoCache(caching.NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        progress.listener.compiling(kept=False)


def kernel(function: Function, **options: bool) -> Function:
    """Compile on first use, release the GIL, and keep the machine code if any cache folder is writable."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    compiled._compilation_chain_init_hook = lambda: None  # it would search every package for Numba's extensions
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:
        compiled._cache = _NoCache()
    return cast(Function, compiled)


def allocation_free(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references to the many that it passes to its steps."""
    return kernel(function, _nrt=False)


def inline(function: Function) -> Function:
    """A step of a kernel, compiled into each caller."""
    return cast(Function, numba.njit(nogil=True, error_model="numpy", forceinline=True)(function))


def borrowing(function: Function) -> Function:
    """As `inline`, for a step that neither makes nor returns an array, and so need not count references to any.

    Numba can seldom drop those counts from a step with several branches, and they cost more than a short step's work.
    """
    return cast(Function, numba.njit(nogil=True, error_model="numpy", forceinline=True, _nrt=False)(function))


def reordered(function: Function) -> Function:
    """A step of a kernel whose sums may be regrouped into vector instructions."""
    return cast(Function, numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc"})(function))
