"""The two ways in which Firth compiles Python: whole kernels, and the steps inlined into them.

Neither may allocate: callers pass scratch space in, which spares the loops all reference counting.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled on first use, cached on disk, and run without the interpreter lock."""
    return cast(Function, njit(function, cache=True, nogil=True, error_model="numpy", _nrt=False))


def step(function: Function) -> Function:
    """Inlined into the kernels that call it."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, njit(function, forceinline=True, error_model="numpy", _nrt=False, **options))
