"""The examples of a run, packed in a temporary file, so that any number of them fits."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, NamedTuple, TypeAlias, overload

import msgspec
import xxhash

from hlbench.documents import Document, Span
from hlbench.files.cells import plain
from hlbench.summaries import Example

_IN_MEMORY_BYTES = 128 << 20
_encode = msgspec.msgpack.Encoder().encode
_decode_references = msgspec.msgpack.Decoder(tuple[tuple[str, ...], ...]).decode
_decode_spans = msgspec.msgpack.Decoder(tuple[Span, ...] | None).decode
_decode_annotations = msgspec.msgpack.Decoder(tuple[tuple[Span, ...], ...]).decode


class Packed(NamedTuple):
    """An example's parts, each of which can be passed on without the others."""

    document: bytes
    references: bytes
    spans: bytes
    annotations: bytes
    """Empty if there are none, so that such data keeps its fingerprint."""


_Place: TypeAlias = Packed | list[int]
"""An example itself, or where it starts in the file and where each of its parts ends."""


class _Spool:
    """Append-only storage that a corpus shares with its subsets. Large corpora go to a file."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._size = 0

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def write(self, packed: Packed) -> _Place:
        self._size += sum(map(len, packed))
        if self._size <= _IN_MEMORY_BYTES:
            return packed
        position = self._file.tell()
        self._file.write(b"".join(packed))
        return [position, *accumulate(map(len, packed))]

    def read(self, place: _Place) -> Packed:
        if isinstance(place, Packed):
            return place
        position, first, second, third, end = place
        with self._lock:
            self._file.seek(position)
            data = self._file.read(end)
        return Packed(data[:first], data[first:second], data[second:third], data[third:])


class _Entry(NamedTuple):
    id: str
    place: _Place
    digest: bytes
    has_text: bool
    has_abstract: bool
    has_spans: bool
    references: int
    people: int
    group: str | None
    subset: str | None


class Corpus(Sequence[Example]):
    """A sequence of examples, each unpacked anew when it is asked for."""

    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self._spool = _Spool()
        self._entries = [self._store(example) for example in examples]

    def _store(self, example: Example) -> _Entry:
        document = example.document
        if document.fields:
            document = replace(document, fields=plain(document.fields))
        packed = Packed(
            document.pack(),
            _encode(example.references),
            _encode(example.spans),
            _encode(example.annotations) if example.annotations else b"",
        )
        return _Entry(
            document.id,
            self._spool.write(packed),
            xxhash.xxh3_128_digest(b"".join([*packed, (example.group or "").encode()])),
            has_text=bool(document.text) and not document.text.isspace(),
            has_abstract=any(map(any, example.references)),
            has_spans=bool(example.spans) or any(example.annotations),
            references=len(example.references),
            people=len(example.annotations),
            group=example.group,
            subset=example.subset,
        )

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "Example | Corpus":
        if isinstance(index, slice):
            return self.subset(range(len(self))[index])
        entry = self._entries[index]
        packed = self._spool.read(entry.place)
        return Example(
            Document.unpack(packed.document),
            _decode_references(packed.references),
            _decode_spans(packed.spans),
            _decode_annotations(packed.annotations) if packed.annotations else (),
            entry.group,
            entry.subset,
        )

    def subset(self, indexes: Iterable[int]) -> "Corpus":
        """The examples at these positions."""
        subset = Corpus()
        subset._spool, subset._entries = self._spool, [self._entries[index] for index in indexes]
        return subset

    def documents(self) -> Iterator[Document]:
        """Each example's document."""
        return (Document.unpack(packed.document) for packed in self.packed())

    def abstracts(self) -> Iterator[tuple[tuple[str, ...], ...]]:
        """Each example's references."""
        return (_decode_references(packed.references) for packed in self.packed())

    def packed(self) -> Iterator[Packed]:
        """Each example as it is stored."""
        return (self._spool.read(entry.place) for entry in self._entries)

    @property
    def ids(self) -> list[str]:
        """Each document's id."""
        return [entry.id for entry in self._entries]

    @property
    def groups(self) -> list[str | None]:
        """Each document's group."""
        return [entry.group for entry in self._entries]

    @property
    def subsets(self) -> list[str | None]:
        """Each document's subset."""
        return [entry.subset for entry in self._entries]

    @property
    def most_people(self) -> int:
        """The largest number of people who annotated one document."""
        return max((entry.people for entry in self._entries), default=0)

    @property
    def fingerprint(self) -> str:
        """Covers the documents, references, annotations and groups, and their order."""
        return xxhash.xxh3_64_hexdigest(b"".join(entry.digest for entry in self._entries))

    @property
    def empty_documents(self) -> int:
        """How many documents have no text."""
        return sum(not entry.has_text for entry in self._entries)

    @property
    def without_abstract(self) -> int:
        """How many documents have no abstract, or an empty one."""
        return sum(not entry.has_abstract for entry in self._entries)

    @property
    def without_spans(self) -> int:
        """How many documents have no gold highlights."""
        return sum(not entry.has_spans for entry in self._entries)

    @property
    def with_several_references(self) -> int:
        """How many documents have alternative abstracts."""
        return sum(entry.references > 1 for entry in self._entries)
