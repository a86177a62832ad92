"""Datasets on the Hugging Face hub. Only data files are fetched, never a loading script."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath
from typing import Annotated

import hlbench
from hlbench import DataError, Example, UsageError
from hlbench.files import Columns, Splits, group_splits, read_examples, split_files


@dataclass
class Hub(Columns):
    """A dataset on the Hugging Face hub, of which only the split in use is downloaded."""

    repository: Annotated[str, "owner/name, or owner/name@revision"]
    config: Annotated[str | None, "the folder of one edition, where there are several"] = None

    def splits(self) -> list[str]:
        return [name for name in self._files if name]

    def examples(self, split: str | None) -> Iterator[Example]:
        files = split_files(self._files, split, self.repository)
        download(self.repository, self._targets_beside(files))
        return read_examples(download(self.repository, files), self)

    def _targets_beside(self, files: Sequence[PurePath]) -> list[PurePosixPath]:
        """The other halves of parallel files, which are read from the same folder."""
        stems = {(file.parent, file.name.partition(".")[0]) for file in files}
        targets = (file for file in self._listing if {".target", ".tgt"} & {*file.suffixes})
        return [file for file in targets if (file.parent, file.name.partition(".")[0]) in stems]

    @cached_property
    def _listing(self) -> list[PurePosixPath]:
        with _explained(self.repository):
            return list(map(PurePosixPath, _list_files(self.repository)))

    @cached_property
    def _files(self) -> Splits:
        files = [file for file in self._listing if self.config in (None, *file.parent.parts)]
        if self.config and not files:
            folders = sorted({file.parent.name for file in self._listing} - {""})
            raise UsageError(
                f"{self.repository} has no config {self.config!r}. "
                f"Its folders: {', '.join(folders) or 'none'}."
            )
        return group_splits(files, self.repository)


def download(repository: str, files: Iterable[PurePath]) -> list[Path]:
    """The local copies of a dataset's files, fetched unless the hub's cache has them."""
    from huggingface_hub import hf_hub_download

    name, revision = _name_and_revision(repository)
    with _explained(repository):
        return [
            Path(hf_hub_download(name, file.as_posix(), repo_type="dataset", revision=revision))
            for file in files
        ]


def _list_files(repository: str) -> list[str]:
    """The files on the hub or, when it is out of reach, those that were downloaded before."""
    from huggingface_hub import HfApi

    name, revision = _name_and_revision(repository)
    try:
        return HfApi().list_repo_files(name, repo_type="dataset", revision=revision)
    except Exception:
        if cached := _cached_files(name, revision):
            return cached
        raise


def _cached_files(name: str, revision: str) -> list[str]:
    from huggingface_hub import scan_cache_dir
    from huggingface_hub.errors import CacheNotFound

    try:
        copies = scan_cache_dir().repos
    except CacheNotFound:
        return []
    return [
        file.file_path.relative_to(known.snapshot_path).as_posix()
        for copy in copies
        if (copy.repo_type, copy.repo_id) == ("dataset", name)
        for known in copy.revisions
        if revision in (known.commit_hash, *known.refs)
        for file in known.files
    ]


def _name_and_revision(repository: str) -> tuple[str, str]:
    name, _, revision = repository.partition("@")
    return name, revision or "main"


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub client raises its own, its HTTP library's and OS errors
        cause = str(error).strip().partition("\n")[0]
        raise DataError(
            f"The hub did not give the dataset '{repository}' ({cause}). "
            "Check its name and your connection, or give --dataset the path of a local copy."
        ) from error


@hlbench.hookimpl
def register_datasets(register: hlbench.Register) -> None:
    register("hub", Hub)
