"""The one way in which hlbench compiles a function."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile with numba on the first call, cached on disk and free of the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True)(function))
