"""What a worker process does: rebuild a system from its spec, and run it on shards."""

import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from hlbench.blueprints import Resolver
from hlbench.cache import Cache
from hlbench.corpus import Shard
from hlbench.interfaces import Catalog
from hlbench.registry import Registry
from hlbench.running.assembly import Assembly
from hlbench.running.outputs import pack
from hlbench.specs import Spec


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs to know of a system."""

    key: str
    spec: Spec
    plugin_files: tuple[Path, ...]
    catalog: Catalog | None
    cache_folder: Path


_loaded: dict[str, Assembly] = {}


def work(assignment: Assignment, shard: Shard) -> bytes:
    """The packed predictions for a shard. A worker keeps one system, and so one model, loaded."""
    with redirect_stdout(sys.stderr), Cache(assignment.cache_folder).active():
        if assignment.key not in _loaded:
            _loaded.clear()
            resolver = Resolver(Registry(assignment.plugin_files))
            assembly = Assembly(resolver.resolve("highlighter", assignment.spec))
            if assignment.catalog:
                assembly.prepare(assignment.catalog)
            _loaded[assignment.key] = assembly
        return pack(_loaded[assignment.key].predict(shard))
