"""The results of one computation, each kept as it arrives."""

import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import msgspec
import xxhash

from hlbench.errors import MiscountError
from hlbench.support.cache import Cache, active_cache
from hlbench.support.fingerprints import fingerprint
from hlbench.support.reads import CREATED, OUTPUT, Reads, digest_now

Item = TypeVar("Item")
_SECONDS_AT_RISK = 0.02  # results that arrive faster than this are written together


@dataclass
class Store:
    """Results under one key.

    Which files a plugin reads is known only once it has run, so they can't be in the key. Results
    made from the same files form a generation, which is used as long as those files are unchanged.
    """

    cache: Cache
    key: str
    generation: str = ""
    reads: Sequence[Reads] = ()
    """The digests of the files read so far, by path. They grow while the plugins run."""
    _noted: dict[str, str] = field(default_factory=dict)

    @classmethod
    def open(cls, cache: Cache, key: str, reads: Sequence[Reads]) -> Self:
        """The generation that fits the files as they are now, or else a new one."""
        if not reads:
            return cls(cache, key)
        generations: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for generation, path, digest in cache.reads(key):
            generations[generation].append((path, digest))
        for generation, files in generations.items():
            written = {path for path, digest in files if digest == OUTPUT}
            if all(path in written or digest == digest_now(path) for path, digest in files):
                # A system that uses these results depends on the files without opening them.
                reads[-1].update(dict(files) | dict.fromkeys(written, OUTPUT) | reads[-1])
                return cls(cache, key, generation, reads)
        # Builds that start together, one for each task, share a generation that is still empty.
        if key not in cache.new_generations or cache.new_generations[key] in generations:
            cache.new_generations[key] = uuid.uuid4().hex
        return cls(cache, key, cache.new_generations[key], reads)

    @property
    def name(self) -> str:
        """Covers all that the results depend on."""
        return self.key + self.generation

    def get(self, items: Sequence[bytes]) -> dict[bytes, bytes]:
        """The results that are there, by item."""
        return self.cache.get(self.name, items)

    def put(self, results: dict[bytes, bytes]) -> None:
        """Keep results, after the files that they were made from."""
        if results:
            self.note_reads()
            self.cache.put(self.name, results)

    def note_reads(self, elsewhere: Mapping[str, str] | None = None) -> None:
        """Tie the generation to the files read so far, here or by a worker."""
        if self.reads:
            read = {"": ""}  # so that a generation that reads nothing is found again
            for digests in (*self.reads, elsewhere or {}):
                read |= digests
            read |= {path: digest_now(path) for path in read if read[path] == CREATED}
            new = {path: each for path, each in read.items() if self._noted.get(path) != each}
            self.cache.note_reads(self.key, self.generation, new)
            self._noted |= new

    def results(
        self, items: Sequence[bytes], compute: Callable[[list[int]], Iterable[bytes]]
    ) -> list[bytes]:
        """Each item's result. `compute` is given the positions of those that are missing."""
        known = self.get(items)
        missing = {item: index for index, item in enumerate(items) if item not in known}
        arrived: dict[bytes, bytes] = {}
        written_at = time.monotonic()
        try:
            results = compute(list(missing.values())) if missing else ()
            for item, result in zip(missing, results, strict=True):
                known[item] = arrived[item] = result
                if time.monotonic() - written_at > _SECONDS_AT_RISK:
                    self.put(arrived)
                    arrived, written_at = {}, time.monotonic()
        except MiscountError:  # one result too few puts all the later ones on the wrong items
            arrived = {}
            self.cache.forget(self.name, list(missing))
            raise
        finally:
            self.put(arrived)
        return [known[item] for item in items]


def digest(*parts: bytes) -> bytes:
    """Names an item that is made of these packed parts."""
    return xxhash.xxh3_128_digest(b"".join(parts))


def remember(
    key: str, items: Sequence[Item], compute: Callable[[Sequence[Item]], Iterable[Any]]
) -> list[Any]:
    """One result for each item, computed once for all the systems and runs that share `key`.

    Items are documents or plain values. `compute` is given those that have no result yet, and
    each result that it yields is kept at once. Any thread may call this.

    `key` must cover all else that results depend on: make it once, with `fingerprint`, from the
    plugin's class, its model's folder and the options that matter. Results are plain values
    (numbers, text, bytes, lists, dicts), and tuples come back as lists.
    """

    def packed(positions: Sequence[int]) -> Iterable[bytes]:
        count = 0
        for count, result in enumerate(compute([items[index] for index in positions]), 1):
            if count <= len(positions):
                yield msgspec.msgpack.encode(result)
        if count != len(positions):
            raise MiscountError(
                f"remember got {count} results for {len(positions)} items. "
                "Compute exactly one for each item that you are given."
            )

    if (cache := active_cache()) is None:
        results = list(packed(range(len(items))))
    else:
        names = [bytes.fromhex(fingerprint(item)) for item in items]
        results = Store(cache, fingerprint(key)).results(names, packed)
    return list(map(msgspec.msgpack.decode, results))
