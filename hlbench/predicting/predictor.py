"""Run a highlighter or a metric over many documents, computing only what the cache lacks."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from hlbench.catalog import Catalog
from hlbench.corpus.store import Corpus
from hlbench.documents import Document
from hlbench.errors import DataError, PluginError
from hlbench.plugins.guards import Item
from hlbench.plugins.instances import PluginInstance
from hlbench.predicting.executors import Executor, WorkerLostError
from hlbench.predicting.outputs import Outputs, Speed
from hlbench.predicting.workers import Assignment, Finished
from hlbench.support.cache import Cache
from hlbench.support.hardware import describe_hardware
from hlbench.support.messages import progress
from hlbench.support.stores import Store, digest

Batch: TypeAlias = dict[int, Item]
"""Items by their positions in the run."""

DOCUMENTS_PER_CALL = 256
_LOOKED_UP_TOGETHER = 2048
_MAX_ATTEMPTS = 4


class Job(NamedTuple):
    """A highlighter or a metric, and what it is to run on."""

    plugin: PluginInstance
    items: Iterable[Item]


class _Parcel(NamedTuple):
    """A batch for a worker, and where its results are kept."""

    assignment: Assignment
    batch: Batch
    store: Store


class Run(NamedTuple):
    """Each document's packed result, and the speed if it could be measured."""

    results: list[bytes]
    speed: Speed | None


@dataclass(frozen=True)
class Predictor:
    """Batches are the same wherever they run, so results are too."""

    cache: Cache
    executor: Executor | None = None
    plugin_files: tuple[Path, ...] = ()

    def predict(
        self, title: str, plugin: PluginInstance, corpus: Corpus, catalog: Catalog
    ) -> Outputs:
        """A highlighter's predictions."""
        job = highlighting(plugin, corpus, catalog)
        with progress(title, len(corpus)) as bar:
            results, speed = self.run(*job, bar.update)
        return Outputs(results, None if plugin.imports else speed)

    def run(
        self,
        plugin: PluginInstance,
        items: Iterable[Item],
        advance: Callable[[int], object] = lambda _: None,
    ) -> Run:
        """The plugin's result for each item. `advance` is told of the progress."""
        done: dict[int, bytes] = {}
        timed: list[tuple[int, float]] = []
        with self.cache.active():
            store = plugin.results_store()
            batches = _batches(plugin, _missing(store, items, done, advance))
            finished: Iterable[tuple[Batch, list[bytes], float | None]]
            if self.executor and store and plugin.runs_in_workers:
                finished = _in_workers(self.executor, self._parcels(plugin, store, batches))
            else:
                finished = self._here(plugin, batches)
            for batch, results, took in finished:
                done.update(zip(batch, results, strict=True))
                advance(len(batch))
                if took:
                    timed.append((len(batch), took))
        speed = _speed(plugin, timed, len(done))
        return Run([done[index] for index in range(len(done))], speed)

    def run_together(self, title: str, jobs: Iterable[Job]) -> None:
        """Have the workers fill the cache, each job starting before the last one has ended."""

        def parcels() -> Iterator[_Parcel]:
            for plugin, items in jobs:
                if plugin.runs_in_workers and (store := plugin.results_store()):
                    missing = _missing(store, items, {}, lambda _: None)
                    yield from self._parcels(plugin, store, _batches(plugin, missing))

        with self.cache.active(), progress(title) as bar:
            for batch, _, _ in _in_workers(self.executor, parcels()) if self.executor else ():
                bar.update(len(batch))

    def _here(
        self, plugin: PluginInstance, batches: Iterable[Batch]
    ) -> Iterator[tuple[Batch, list[bytes], float | None]]:
        for number, batch in enumerate(batches):
            hits, start = self.cache.hits, time.perf_counter()
            results = plugin.guarded.run(list(batch.values()))
            fair = number > 0 and self.cache.hits == hits
            yield batch, results, time.perf_counter() - start if fair else None

    def _parcels(
        self, plugin: PluginInstance, store: Store, batches: Iterable[Batch]
    ) -> Iterator[_Parcel]:
        assignment = Assignment(
            kind=plugin.blueprint.plugin.kind,
            spec=plugin.blueprint.anchored().spec(),
            plugin_files=self.plugin_files,
            working_folder=Path.cwd(),
            catalog=plugin.catalog,
            cache_folder=self.cache.folder,
            key=plugin.key,
            generation=store.generation,
        )
        return (_Parcel(assignment, batch, store) for batch in batches)


def highlighting(plugin: PluginInstance, corpus: Corpus, catalog: Catalog) -> Job:
    """The job of running a highlighter on the corpus."""
    plugin.prepare(catalog)
    if plugin.blueprint.plugin.oracle and corpus.without_abstract == len(corpus):
        raise DataError("an oracle reads abstracts, and these documents have none.")
    return Job(plugin, items_for(plugin, corpus))


def items_for(highlighter: PluginInstance, corpus: Corpus) -> Iterator[Item]:
    """What a highlighter is handed. Only a declared oracle gets the abstracts."""
    oracle = highlighter.blueprint.plugin.oracle
    return ((each.document, each.references if oracle else b"") for each in corpus.packed())


def _missing(
    store: Store | None,
    items: Iterable[Item],
    done: dict[int, bytes],
    advance: Callable[[int], object],
) -> Iterator[tuple[int, Item]]:
    """The items that have no result yet. The results of the others go into `done`."""
    numbered = enumerate(items)
    while store and (some := list(islice(numbered, _LOOKED_UP_TOGETHER))):
        names = [digest(*item) for _, item in some]
        known = store.get(names)
        for (index, item), name in zip(some, names, strict=True):
            if name in known:
                done[index] = known[name]
            else:
                yield index, item
        advance(len(known))
    yield from numbered


def _batches(plugin: PluginInstance, items: Iterator[tuple[int, Item]]) -> Iterator[Batch]:
    """Batches start small, so that start-up can be kept out of the timing.

    For a plugin of unknown cost they grow slowly, since an error may lose a whole batch.
    """
    declared = max(getattr(part.instance, "documents_per_call", 0) for part in plugin.parts())
    is_bundled = not plugin.reads
    growth = 4 if is_bundled or plugin.cheap else 1 / 16
    done = 0
    while True:
        if declared:
            size = 1 if is_bundled and not done else declared
        else:
            size = min(max(1, int(growth * done)), DOCUMENTS_PER_CALL)
        if not (batch := dict(islice(items, size))):
            return
        yield batch
        done += len(batch)


def _speed(plugin: PluginInstance, timed: list[tuple[int, float]], total: int) -> Speed | None:
    """From the size and seconds of batches. A few documents of a resumed run say too little."""
    if len(timed) < 2 or 2 * sum(size for size, _ in timed) <= total:
        return None
    # Code is compiled only once the input proves large, and the slowest batch has paid for that.
    _, *others = sorted(timed, key=lambda batch: batch[0] / batch[1])
    documents_per_second = sum(size for size, _ in others) / sum(took for _, took in others)
    devices = (part.values.get("device", "cpu") for part in plugin.blueprint.parts())
    hardware = describe_hardware(accelerated=any(device != "cpu" for device in devices))
    return Speed(float(f"{documents_per_second:.3g}"), hardware)


def _in_workers(
    executor: Executor, parcels: Iterator[_Parcel]
) -> Iterator[tuple[Batch, list[bytes], None]]:
    try:
        for (_, batch, store), (results, reads) in _distribute(executor, parcels):
            store.note_reads(reads)  # the worker's cache may be on another machine
            names = (digest(*item) for item in batch.values())
            store.put(dict(zip(names, results, strict=True)))
            yield batch, results, None
    finally:
        executor.release()


def _distribute(
    executor: Executor, parcels: Iterator[_Parcel]
) -> Iterator[tuple[_Parcel, Finished]]:
    """Results as they arrive. Few batches are under way at once, so that the corpus streams."""
    running: dict[Future[Finished], tuple[_Parcel, int]] = {}

    def submit(parcel: _Parcel, attempt: int) -> None:
        running[executor.submit(parcel.assignment, list(parcel.batch.values()))] = parcel, attempt

    try:
        while True:
            while len(running) < 2 * executor.workers and (parcel := next(parcels, None)):
                submit(parcel, 1)
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                parcel, attempt = running.pop(future)
                try:
                    yield parcel, executor.result(future)
                except WorkerLostError as error:
                    if attempt == _MAX_ATTEMPTS:
                        first = Document.unpack(next(iter(parcel.batch.values()))[0])
                        name = parcel.assignment.spec.name
                        raise PluginError(
                            f"workers died {_MAX_ATTEMPTS} times running {name} "
                            f"near document '{first.id}'. "
                            "It may crash or run out of memory: try fewer --jobs."
                        ) from error
                    submit(parcel, attempt + 1)
    finally:
        for future in running:
            future.cancel()
