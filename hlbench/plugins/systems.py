"""A named row of a comparison, before it has run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hlbench.documents import Document
from hlbench.errors import UsageError
from hlbench.plugins.blueprints import Blueprint, Resolver, names_path
from hlbench.plugins.instances import PluginInstance
from hlbench.plugins.registry import RESERVED_NAMES
from hlbench.plugins.specs import Spec


@dataclass(frozen=True)
class System:
    """A blueprint, or a highlighter or function that the caller built."""

    title: str
    source: object
    written: Spec | None = None
    """The spec as the user gave it."""

    def build(self) -> PluginInstance:
        """A fresh build, whose model is freed with it."""
        if isinstance(self.source, Blueprint):
            return PluginInstance(self.source)
        built = self.source
        if callable(built) and not hasattr(built, "highlight"):
            built = _Function(built)
        return PluginInstance.of_object("highlighter", self.title, built)

    @property
    def spec(self) -> str:
        """Every option's value, or nothing for an object."""
        return str(self.source.spec()) if isinstance(self.source, Blueprint) else ""

    def paths(self) -> list[Path]:
        """The files and folders that its options name."""
        return self.source.paths() if isinstance(self.source, Blueprint) else []


def systems_of(resolver: Resolver, texts: Sequence[str]) -> list[System]:
    """The rows that the specs and sweeps make."""
    rows = (row for text in texts for row in _rows(resolver, text))
    return [System(spec.title, blueprint, spec) for spec, blueprint in rows]


def _rows(resolver: Resolver, text: str) -> list[tuple[Spec, Blueprint]]:
    try:
        return resolver.rows(text)
    except UsageError as error:
        label, mark, path = text.rpartition("=")
        is_plugin = path.partition(":")[0] in resolver.registry.names("highlighter")
        if ":" in label or is_plugin or not names_path(str(resolver.folder / path) if path else ""):
            raise
        raise UsageError(
            f"{path} is a file, not a system. To score its predictions, "
            f"write {label}{mark}{Spec('file', argument=path)}"
        ) from error


def check_titles(systems: Sequence[System]) -> None:
    """Refuse reserved and repeated row names."""
    seen = set()
    for system in systems:
        if system.title in RESERVED_NAMES:
            raise UsageError(f"'{system.title}' is reserved for --against. Choose another label.")
        if system.title in seen:
            raise UsageError(f"two rows are named '{system.title}'. Put Label= in front of one.")
        seen.add(system.title)


@dataclass(frozen=True)
class _Function:
    function: Callable[[Document], object]

    def highlight(self, documents: Sequence[Document]) -> Iterator[object]:
        return (self.function(document) for document in documents)
