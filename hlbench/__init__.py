"""hlbench: a plugin-based benchmark suite for summary highlights.

Names are imported when first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hlbench.version import __version__ as __version__

if TYPE_CHECKING:
    from hlbench.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name == "api" or (name.startswith("_") and name != "__all__"):
            raise AttributeError(name)
        try:
            return getattr(import_module("hlbench.api"), name)
        except AttributeError:
            raise AttributeError(f"module 'hlbench' has no attribute '{name}'") from None

    def __dir__() -> list[str]:
        return import_module("hlbench.api").__all__
