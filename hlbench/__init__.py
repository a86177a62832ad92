"""hlbench: a plugin-based benchmark suite for summary highlights.

The names of `hlbench.api` are imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from hlbench.version import __version__ as __version__

if TYPE_CHECKING:
    from hlbench.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name.isidentifier() and find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        if name != "__all__" and (name.startswith("_") or name not in __dir__()):
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return globals().setdefault(name, getattr(import_module("hlbench.api"), name))

    def __dir__() -> list[str]:
        return import_module("hlbench.api").__all__
