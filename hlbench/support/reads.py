"""Notice which files a plugin reads, so that editing one doesn't leave old results in use."""

import os
import site
import sys
import sysconfig
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any, TypeAlias

import xxhash

Reads: TypeAlias = dict[str, str]
"""The digest of each file as it was read, by its path as it was given."""

OUTPUT = "output"
"""In place of a digest: the plugin changes this file itself, so it is no input."""
CREATED = "created"
"""In place of a digest: the plugin missed this file and wrote it, as with default settings."""

by_module: defaultdict[str, Reads] = defaultdict(dict)
"""What each module's code has read. It may remember that for any plugin that imports it."""
as_imported: Reads = {}
"""The source files of modules, as they were when Python last loaded them."""

_LARGEST_HASHED = 64 << 20
_IGNORED_FOLDERS = ("/dev/", "/etc/ssl/", "/proc/", "/sys/", "/usr/lib/", "/usr/share/")
_RAM_DISK = "/dev/shm/"  # unlike the rest of /dev, it holds people's files
_NUMBA_FILES = (".nbc", ".nbi")
_EVENTS = {"open", "os.listdir", "os.scandir", "os.rename", "os.remove", "shutil.rmtree"}
_watchers: list[tuple[Reads, tuple[str, ...]]] = []
_thread = threading.local()


@contextmanager
def watching(reads: Reads, ignored: tuple[str, ...] = ()) -> Iterator[None]:
    """Note each file that any thread opens, and each folder that it lists."""
    _install_hook()
    watcher = (reads, tuple(path + os.sep for path in ignored))
    _watchers.append(watcher)
    try:
        yield
    finally:
        del _watchers[max(index for index, each in enumerate(_watchers) if each is watcher)]


@contextmanager
def unwatched() -> Iterator[None]:
    """What this thread opens meanwhile is hlbench's own business."""
    was, _thread.paused = getattr(_thread, "paused", False), True
    try:
        yield
    finally:
        _thread.paused = was


def digest_now(path: str) -> str:
    """Changes with a file's content or a folder's list of names. Empty if there is neither."""
    file = Path(path)
    with unwatched(), suppress(OSError, ValueError):
        if path and file.is_dir():
            names = sorted(each.name for each in file.glob("[!._]*"))
            return xxhash.xxh3_128_hexdigest(os.fsencode("/".join(names)))
        if (status := file.stat()).st_size > _LARGEST_HASHED:
            return f"{status.st_size}:{status.st_mtime_ns}"
        if file.is_file():
            return xxhash.xxh3_128_hexdigest(file.read_bytes())
    return ""


def is_installed(path: str | Path) -> bool:
    """Whether a file belongs to Python or an installed library."""
    return (os.path.realpath(path) + os.sep).startswith(_library_folders())


@cache
def _library_folders() -> tuple[str, ...]:
    folders = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    folders += tuple(each for each in sys.path if Path(each).name == "site-packages")
    return tuple(os.path.realpath(folder) + os.sep for folder in folders)


@cache
def _install_hook() -> None:
    _library_folders()
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or getattr(_thread, "paused", False):
        return
    name = arguments[1 if event == "os.rename" else 0]
    if not isinstance(name, str | bytes | os.PathLike) or not _is_users(path := os.fsdecode(name)):
        return
    caller = sys._getframe().f_back
    flags = arguments[2] if event == "open" else 0
    writes = event == "os.rename" or flags & (os.O_WRONLY | os.O_RDWR)
    if caller and caller.f_code.co_filename.startswith("<frozen importlib"):
        if event != "open" or writes:
            return
        with suppress(ValueError):
            path = source_from_cache(path)
        as_imported[path] = digest_now(path)
    for reads in _interested(path, caller):
        if event in ("os.remove", "shutil.rmtree"):
            gone = [each for each in reads if (each + os.sep).startswith(path + os.sep)]
            reads.update(dict.fromkeys(gone, OUTPUT))
        elif writes:
            _note_write(reads, path, appending=bool(flags & os.O_APPEND))
        elif reads.get(path) != OUTPUT and (event == "open" or not _holds_anything(path)):
            reads[path] = digest_now(path)


def _note_write(reads: Reads, path: str, *, appending: bool) -> None:
    reads[str(Path(path).parent)] = OUTPUT
    if appending or Path(path).exists():
        reads[path] = OUTPUT
    elif reads.get(path) == "":
        reads[path] = CREATED


def _interested(path: str, frame: FrameType | None) -> Iterator[Reads]:
    if not _watchers or any((path + os.sep).startswith(ignored) for _, ignored in _watchers):
        return
    yield from (reads for reads, _ in list(_watchers))
    modules = set()
    while frame:
        modules.add(frame.f_globals.get("__name__", ""))
        frame = frame.f_back
    yield from (by_module[name] for name in modules)


def _is_users(path: str) -> bool:
    own = (
        folder + os.sep
        for name in ("hlbench", "hlbench_plugins")
        for folder in getattr(sys.modules.get(name), "__path__", ())
    )
    ignored = () if path.startswith(_RAM_DISK) else _IGNORED_FOLDERS
    elsewhere = (path + os.sep).startswith((*ignored, *own))
    return not (elsewhere or path.endswith(_NUMBA_FILES) or is_installed(path))


def _holds_anything(folder: str) -> bool:
    """The working folder and those with code gain unrelated files all the time."""
    return os.path.realpath(folder) in {os.path.realpath(each) for each in (".", *sys.path)}
