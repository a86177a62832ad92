"""A plugin built from its blueprint, with the plugins nested in it."""

import inspect
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from hlbench.catalog import Catalog
from hlbench.errors import HlbenchError, PluginError
from hlbench.interfaces import Described, Fingerprinted, Importing, Provenance
from hlbench.plugins.blueprints import Blueprint, names_path
from hlbench.plugins.guards import GUARDS, Guard
from hlbench.plugins.options import options_of
from hlbench.plugins.registry import Plugin, describe
from hlbench.summaries import Summary
from hlbench.support.cache import Cache, active_cache
from hlbench.support.fingerprints import fingerprint
from hlbench.support.pretrained import Pretrained, locate
from hlbench.support.reads import Reads, by_module, unwatched, watching
from hlbench.support.secrets import is_credential
from hlbench.support.sources import helpers_of
from hlbench.support.stores import Store


class PluginInstance:
    """A plugin that is ready to run. Without `retry`, its first error is final."""

    def __init__(self, blueprint: Blueprint, built: object = None, *, retry: bool = True) -> None:
        self.blueprint = blueprint
        self.name = f"{blueprint.plugin.kind} {blueprint.plugin.name}"
        self.reproducible = built is None
        """Whether its spec alone rebuilds it, which caching and workers need."""
        self.catalog: Catalog | None = None
        """The run's documents, once a part that serves stored results has been told of them."""
        self.context = ""
        """Covers what a metric has learnt from the whole of the run's references."""
        self._retry = retry
        # These are in the key already, and other rows of the same plugin don't depend on them.
        self._named_paths = tuple(map(str, blueprint.paths()))
        self._stores: dict[tuple[Cache, str], Store] = {}
        self._nested = {
            name: PluginInstance(value, retry=retry)
            for name, value in blueprint.values.items()
            if isinstance(value, Blueprint)
        }
        guards = {name: nested.guarded for name, nested in self._nested.items()}
        with self._running():
            self.instance: Any = (
                blueprint.plugin.factory(**{**blueprint.values, **guards})
                if built is None
                else built
            )

    @classmethod
    def of_object(cls, kind: str, name: str, built: object) -> "PluginInstance":
        """Take an object that the caller built, as it is."""
        return cls(Blueprint(Plugin(kind, name, type(built), package=""), {}), built)

    @property
    def guarded(self) -> Any:
        """The plugin behind the checks of its contract.

        Keeping it here would make a cycle, and a model would outlive its row.
        """
        guard = GUARDS.get(self.blueprint.plugin.kind, Guard)
        return guard(self.instance, self.name, self.results_store, self._watched, self._retry)

    def parts(self) -> Iterator["PluginInstance"]:
        """The nested plugins, innermost first, and then this one."""
        for nested in self._nested.values():
            yield from nested.parts()
        yield self

    @cached_property
    def inputs(self) -> str:
        """Covers the options, and the files and models that they name."""
        options = options_of(self.blueprint.plugin.factory) if self.reproducible else {}
        values = {
            name: self._nested[name].inputs
            if name in self._nested
            else _named_by(options[name].type, value)
            for name, value in self.blueprint.values.items()
            if name != "device" and not (is_credential(name) and options[name].type is str)
        }
        return fingerprint(self.blueprint.plugin.name, values)

    @cached_property
    def key(self) -> str:
        """Covers the inputs and the code."""
        if not self.reproducible:
            return uuid.uuid4().hex
        with blamed_on(self.name):
            hook = _hook(self.instance, Fingerprinted.fingerprint)
            own = hook() if hook else ""
        nested = [part.key for part in self._nested.values()]
        device = self.blueprint.values.get("device")
        return fingerprint(self.blueprint.plugin.factory, self.inputs, device, nested, own)

    def store(self, cache: Cache, generation: str | None = None) -> Store:
        """Where its results are kept. A worker is told the generation."""
        key = fingerprint(self.key, self.catalog and self.catalog.fingerprint, self.context)
        if generation is not None:
            self._stores[cache, key] = Store(cache, key, generation, self.reads)
        elif (cache, key) not in self._stores:
            self._stores[cache, key] = Store.open(cache, key, self.reads)
        return self._stores[cache, key]

    def results_store(self) -> Store | None:
        """The run's store for each document's result, if those are worth keeping."""
        cache = active_cache()
        return self.store(cache) if cache and self.reproducible and not self.cheap else None

    @cached_property
    def reads(self) -> list[Reads]:
        """The files that the parts from other packages, and their helpers, have opened."""
        plugins = [each.plugin for each in self.blueprint.parts() if not each.plugin.bundled]
        with unwatched():
            classes = [plugin.factory for plugin in plugins if self.reproducible]
            helpers = [name for each in classes for name in helpers_of(each)]
        return [*(by_module[name] for name in helpers), *(plugin.reads for plugin in plugins)]

    @property
    def imports(self) -> bool:
        """Whether any part of it serves stored results."""
        return any(_serves_stored_results(part.instance) for part in self.parts())

    @property
    def cheap(self) -> bool:
        """Whether making a result is faster than keeping it."""
        declared = all(getattr(part.instance, "cheap", False) is True for part in self.parts())
        looks_up = self.imports and not self._nested and not self.reads
        return declared or looks_up

    @property
    def runs_in_workers(self) -> bool:
        """A metric that has read all the references knows more than its spec can tell a worker."""
        return self.reproducible and not self.cheap and not self.context

    @property
    def reads_references(self) -> bool:
        """Whether it is a metric that must see all of a run's references before it scores."""
        has_hook = hasattr(self.instance, "read_references")
        return has_hook and getattr(self.instance, "needs_all_references", True)

    def read_references(self, references: Iterable[Sequence[Summary]]) -> None:
        """Show such a metric the references."""
        with blamed_on(self.name):
            self.instance.read_references(references)

    def prepare(self, catalog: Catalog) -> None:
        """Tell the parts that serve stored results which documents will be asked for."""
        if self.catalog is None and self.imports:
            for nested in self._nested.values():
                nested.prepare(catalog)
            if _serves_stored_results(self.instance):
                with self._running():
                    self.instance.prepare(catalog)
            self.catalog = catalog

    def provenance(self) -> Provenance:
        """The provenance of all its parts together."""
        found = [Provenance(oracle=self.blueprint.plugin.oracle)]
        for part in self.parts():
            if hook := _hook(part.instance, Described.provenance):
                with part._running():
                    found.append(hook())
        return Provenance.together(found)

    def _watched(self) -> AbstractContextManager[None]:
        plugin = self.blueprint.plugin
        if plugin.bundled or not self.reproducible or plugin.kind == "dataset":
            return nullcontext()
        return watching(plugin.reads, ignored=self._named_paths)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with blamed_on(self.name), self._watched():
            yield


@contextmanager
def blamed_on(plugin: str) -> Iterator[None]:
    """Turn an exception in a plugin's code into an error that names the plugin."""
    try:
        yield
    except HlbenchError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{plugin} failed: {describe(error)}") from error


def _hook(instance: object, declared: Callable[..., object]) -> Any:
    """The instance's own version of a protocol's method, or None.

    A helper that shares the method's name, but needs another number of arguments, is not it.
    """
    method = getattr(instance, declared.__name__, None)
    fits = callable(method) and len(_required(method)) == len(_required(declared)) - 1  # `self`
    return method if fits else None


def _serves_stored_results(instance: object) -> bool:
    hook = _hook(instance, Importing.prepare)
    takes_catalog = bool(hook) and "catalog" in str(_required(hook)[0]).lower()
    return takes_catalog and getattr(instance, "imports", True) is not False


def _required(method: Any) -> list[inspect.Parameter]:
    parameters = inspect.signature(method).parameters.values()
    return [each for each in parameters if each.default is each.empty]


def _named_by(option_type: object, value: object) -> object:
    """The value with whatever it names on disk or on the hub, as `fingerprint` takes them."""
    if isinstance(value, tuple | list):
        return [_named_by(option_type, item) for item in value]
    if not isinstance(value, str) or not value:
        return value
    if option_type is Pretrained:
        folder = locate(value)  # a download's folder is named by its revision
        return folder if folder == Path(value).expanduser() else [value, folder.name]
    return [value, Path(value)] if option_type is str and names_path(value) else value
