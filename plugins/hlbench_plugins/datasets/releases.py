"""What the datasets that come from their authors' repositories have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar

import msgspec

import hlbench
from hlbench import Document, Example, Span
from hlbench.text import split_sentences

_PARALLEL_DOWNLOADS = 8


class Release(ABC):
    """A published dataset. A text that occurs in its test split is left out of the others."""

    split_names: ClassVar[tuple[str, ...]] = ("train", "test")

    def splits(self) -> list[str]:
        return list(self.split_names)

    def examples(self, split: str | None) -> Iterator[Example]:
        if split is None or split not in self.split_names:
            raise hlbench.UsageError(f"choose one of the splits {', '.join(self.split_names)}.")
        if split == "test":
            return iter(self._tested())
        tested = {example.document.content_hash for example in self._tested()}
        return (one for one in self.read(split) if one.document.content_hash not in tested)

    def _tested(self) -> list[Example]:
        """The test split. Its files are pinned, so the code and the options decide it."""
        key = hlbench.fingerprint(type(self), vars(self))
        (plain,) = hlbench.remember(key, ["test"], lambda _: [list(self.read("test"))])
        return msgspec.convert(plain, list[Example])

    @abstractmethod
    def read(self, split: str) -> Iterator[Example]:
        """All the examples that the release has in this split."""


@dataclass(frozen=True)
class Repository:
    """A GitHub repository at one commit. `SHA256SUMS` lists the files that are used."""

    name: str
    commit: str

    @property
    def url(self) -> str:
        """The repository's page."""
        return f"https://github.com/{self.name}"

    def paths(self) -> list[str]:
        """The path of each listed file."""
        prefix = f"{self.name}/{self.commit}/"
        return [path.removeprefix(prefix) for path in _checksums() if path.startswith(prefix)]

    def text(self, path: str) -> str:
        """A file's text, with its line ends unchanged."""
        checksum = _checksums()[f"{self.name}/{self.commit}/{path}"]
        return hlbench.download(self.name, self.commit, path, checksum).read_bytes().decode()

    def texts(self, paths: list[str]) -> list[str]:
        """The text of each of many small files, which are fetched side by side."""
        texts = []
        with (
            ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool,
            hlbench.progress(self.name, len(paths), "files") as bar,
        ):
            for text in pool.map(self.text, paths):
                texts.append(text)
                bar.update()
        return texts

    def records(self, path: str) -> list[dict[str, Any]]:
        """The records of a JSON Lines file."""
        return [json.loads(line) for line in self.text(path).split("\n") if line]


@cache
def _checksums() -> dict[str, str]:
    lines = Path(__file__).with_name("SHA256SUMS").read_text(encoding="utf-8").splitlines()
    return {path: checksum for checksum, path in map(str.split, lines)}


def split_of(number: int) -> str:
    """Where a release has no splits, odd topics or stories are tested and even ones train."""
    return "test" if number % 2 else "train"


def spans_of_pieces(pieces: Iterable[str]) -> list[Span]:
    """Where each piece lies in the text that joins them with one character."""
    lengths = list(map(len, pieces))
    starts = accumulate((length + 1 for length in lengths), initial=0)
    return [Span(start, start + length) for start, length in zip(starts, lengths, strict=False)]


def conversation(id: str, turns: list[str]) -> Document:
    """A document with a turn on each line, in which no sentence runs into the next turn."""
    text = "\n".join(turns)
    starts = []
    end = 0
    for turn in turns:
        for sentence in split_sentences(turn):
            starts.append(text.index(sentence, end))
            end = starts[-1] + len(sentence)
    return Document(id, text, tuple(starts[1:]))
