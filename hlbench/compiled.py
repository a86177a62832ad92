"""The one way in which hlbench compiles a function."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numba
import xxhash

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile with numba on the first call, cached on disk and free of the GIL."""
    # numba names its cache files after the function, and misses edits to what it calls elsewhere.
    function.__qualname__ += f"_{_source_hash(Path(inspect.getfile(function)).parent)}"
    return cast(Function, numba.njit(cache=True, nogil=True)(function))


@cache
def _source_hash(folder: Path) -> str:
    return xxhash.xxh32_hexdigest(b"".join(map(Path.read_bytes, sorted(folder.glob("*.py")))))
