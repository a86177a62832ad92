"""Keep Python's garbage collector from slowing a run down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """A run makes millions of small objects and hardly any cycles, so it seldom looks for them."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
