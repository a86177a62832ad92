"""Results kept on disk as they are made, in SQLite files that runs can share."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import platformdirs
import xxhash

from hlbench.support.messages import log

_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS results (key TEXT, item BLOB, value BLOB, checksum BLOB,
    PRIMARY KEY (key, item));
CREATE TABLE IF NOT EXISTS reads (key TEXT, generation TEXT, path BLOB, digest TEXT,
    PRIMARY KEY (key, generation, path, digest));
"""
_ITEMS_PER_QUERY = 900  # under the oldest SQLite's limit on parameters
_active: list["Cache"] = []


def cache_folder() -> Path:
    """Where results and downloads are kept."""
    folder = os.environ.get("HLBENCH_CACHE") or platformdirs.user_cache_dir("hlbench")
    return Path(folder).expanduser().absolute()


class Cache:
    """Values by key and item. The key names a computation, and the item what it was given."""

    def __init__(self, folder: Path | None = None, *, temporary: bool = False) -> None:
        self.folder = folder or cache_folder()
        self.temporary = temporary
        """Whether it ends with the run, so that only what stages share is worth keeping."""
        self.new_generations: dict[str, str] = {}
        """By key, the last generation that this run has started."""
        self.hits = 0
        self._warned = False

    def get(self, key: str, items: Sequence[bytes]) -> dict[bytes, bytes]:
        """The values of those items that are there and undamaged."""
        found: dict[bytes, bytes] = {}
        with self._database(key) as database:
            for start in range(0, len(items), _ITEMS_PER_QUERY):
                asked = items[start : start + _ITEMS_PER_QUERY]
                query = "SELECT item, value, checksum FROM results WHERE key = ? AND item IN "
                rows = database.execute(f"{query}({','.join('?' * len(asked))})", [key, *asked])
                found |= {
                    item: value
                    for item, value, checksum in rows
                    if isinstance(value, bytes) and checksum == _checksum(item, value)
                }
        self.hits += len(found)
        return found

    def put(self, key: str, values: dict[bytes, bytes]) -> None:
        """Keep the values, all or none."""
        rows = [(key, item, value, _checksum(item, value)) for item, value in values.items()]
        self._write(key, "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", rows)

    def forget(self, key: str, items: Sequence[bytes]) -> None:
        """Drop the items' values."""
        rows = [(key, item) for item in items]
        self._write(key, "DELETE FROM results WHERE key = ? AND item = ?", rows)

    def reads(self, key: str) -> list[tuple[str, str, str]]:
        """What `note_reads` was told: a generation, a path and a digest for each file."""
        found: list[tuple[str, str, str]] = []
        with self._database(key) as database:
            rows = database.execute("SELECT * FROM reads WHERE key = ? ORDER BY rowid", [key])
            found += [(row[1], os.fsdecode(row[2]), row[3]) for row in rows]
        return found

    def note_reads(self, key: str, generation: str, digests: dict[str, str]) -> None:
        """Keep the digests of the files that a generation of results was made from."""
        rows = [(key, generation, os.fsencode(path), each) for path, each in digests.items()]
        self._write(key, "INSERT OR IGNORE INTO reads VALUES (?, ?, ?, ?)", rows)

    def files(self) -> list[Path]:
        """What the cache has written, in this release or an earlier one, and nothing else."""
        return [*self.folder.glob("results/??.sqlite"), *self.folder.glob("??/*.hlbench-result")]

    def count(self) -> int:
        """How many results it holds."""
        count = 0
        for file in self.folder.glob("results/??.sqlite"):
            with self._database(file.stem) as database:
                count += database.execute("SELECT count(*) FROM results").fetchone()[0]
        return count

    def clear(self) -> None:
        """Forget every result."""
        for file in self.files():
            file.unlink(missing_ok=True)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make this the cache that plugins use, from any thread."""
        _active.append(self)
        try:
            yield
        finally:
            _active.remove(self)

    def _write(self, key: str, statement: str, rows: Sequence[tuple[Any, ...]]) -> None:
        if rows:
            with self._database(key, create=True) as database, database:
                database.executemany(statement, rows)

    @contextmanager
    def _database(self, key: str, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """A damaged file, or a full or read-only disk, costs the cache and not the run."""
        path = self.folder / "results" / f"{key[:2]}.sqlite"
        try:
            with closing(self._connect(path, create=create)) as database:
                yield database
        except sqlite3.Error as error:
            self._recover(path, error)

    def _connect(self, path: Path, *, create: bool) -> sqlite3.Connection:
        try:
            if create:
                path.parent.mkdir(parents=True, exist_ok=True)
            if create or path.exists():
                return _opened(path)
        except (OSError, sqlite3.Error) as error:
            self._recover(path, error)
        return _opened(":memory:")

    def _recover(self, path: Path, error: Exception) -> None:
        if type(error) is sqlite3.DatabaseError:  # its subclasses mean other troubles than damage
            with suppress(OSError):
                path.unlink()
        elif not self._warned:
            log.warning(f"results are not being cached in {self.folder}: {error}")
            self._warned = True


def active_cache() -> Cache | None:
    """The cache of the run that is under way."""
    return _active[-1] if _active else None


@contextmanager
def open_cache(keep: bool) -> Iterator[Cache]:
    """The user's cache, or else one that lasts for the block, so that stages are still shared."""
    if keep:
        yield Cache()
    else:
        with TemporaryDirectory(prefix="hlbench-") as folder:
            yield Cache(Path(folder), temporary=True)


def _opened(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60)
    try:
        database.executescript(_SCHEMA)
    except sqlite3.Error:
        database.close()
        raise
    return database


def _checksum(item: bytes, value: bytes) -> bytes:
    return xxhash.xxh3_64_digest(item + value)
