"""The one way in which hlbench compiles a function.

Importing numba and loading compiled code takes half a second, and compiling takes about as long
again for each function. Small inputs are done sooner than that in plain Python, so a function that
says what is small runs uncompiled until that has cost as much as compiling would.
"""

import inspect
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np
import xxhash

__all__ = ["at_once", "compiled"]

Function = TypeVar("Function", bound=Callable[..., object])

_SECONDS_TO_LOAD = 0.6  # numba itself, once for all functions
_SECONDS_TO_COMPILE = 0.5  # each function that is not cached on disk yet


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(*, small: Callable[..., bool]) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, *, small: Callable[..., bool] | None = None) -> Any:
    """Compile with numba when needed, cached on disk and free of the GIL.

    `small` takes the function's arguments, and says whether this call would take under about
    0.2 seconds uncompiled. The function, with the compiled ones that it calls, must then give the
    same result either way. Mind that NumPy keeps narrow types in arithmetic, and numba widens them.
    """
    return partial(_Compiled, small=small) if function is None else _Compiled(function, small)


class _Mode(threading.local):
    compile: bool | None = None


_mode = _Mode()


@contextmanager
def forced(*, compile: bool) -> Iterator[None]:
    """Run this thread's functions compiled, or uncompiled, whatever the size of their input."""
    before, _mode.compile = _mode.compile, compile
    try:
        with np.errstate(over="ignore"):  # integers wrap silently in compiled code too
            yield
    finally:
        _mode.compile = before


class _Compiled:
    seconds_of_all = 0.0

    def __init__(self, function: Callable[..., Any], small: Callable[..., bool] | None) -> None:
        update_wrapper(self, function)
        # numba names its cache files after the function, and misses edits to what it calls.
        function.__qualname__ += f"_{_source_hash(Path(inspect.getfile(function)).parent)}"
        self._function, self._small = function, small
        self._seconds = 0.0

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if (compile := _mode.compile) is not None:
            return (self._dispatcher if compile else self._function)(*arguments, **keywords)
        if self._small and self._compiling_pays():
            self._small = None
        small = self._small
        if not (small and small(*arguments, **keywords)):
            self._small = None
            return self._dispatcher(*arguments, **keywords)
        start = time.thread_time()
        with forced(compile=False):
            result = self._function(*arguments, **keywords)
        seconds = time.thread_time() - start
        self._seconds += seconds
        _Compiled.seconds_of_all += seconds
        return result

    def _compiling_pays(self) -> bool:
        if "numba" not in sys.modules and _Compiled.seconds_of_all < _SECONDS_TO_LOAD:
            return False
        return self._is_on_disk or self._seconds > _SECONDS_TO_COMPILE

    @cached_property
    def _is_on_disk(self) -> bool:
        stats = getattr(self._dispatcher, "stats", None)  # none under NUMBA_DISABLE_JIT
        folder = stats and stats.cache_path
        return any(Path(folder).glob(f"*.{self._function.__qualname__}-*.nbi")) if folder else False

    @cached_property
    def _dispatcher(self) -> Any:
        import numba

        try:
            return numba.njit(cache=True, nogil=True)(self._function)
        except RuntimeError:  # there is no folder that the cache could be written to
            return numba.njit(nogil=True)(self._function)

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this where another compiled function calls it."""
        return self._dispatcher._numba_type_


@cache
def _source_hash(folder: Path) -> str:
    return xxhash.xxh32_hexdigest(b"".join(map(Path.read_bytes, sorted(folder.glob("*.py")))))


class _AtOnce(_Compiled):
    def __call__(self, count: int) -> Iterable[Any]:
        return [slice(count)]


@partial(_AtOnce, small=None)
def at_once(count: int) -> Iterable[Any]:
    """`range(count)` for a compiled loop whose turns don't depend on each other.

    Uncompiled, the loop takes one turn, with a slice of all the indexes, at the speed of NumPy.
    """
    return range(count)
