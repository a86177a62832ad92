"""A leaderboard's stored predictions, as a system or a reference."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import hlbench
from hlbench import Catalog, DataError, Document, Provenance, Span
from hlbench.boards import Board, Entry


@dataclass
class StoredEntry:
    """The spans of a leaderboard's entry: entry:BOARD/NAME."""

    name: Annotated[Path, "BOARD/NAME, where BOARD is a folder or the name of one in leaderboards"]

    @cached_property
    def _board(self) -> Board:
        folder = self.name.parent
        return Board(folder if (folder / "entries").is_dir() else Path("leaderboards", folder.name))

    @cached_property
    def _entry(self) -> Entry:
        return self._board.entry(self.name.name)

    def fingerprint(self) -> str:
        return hlbench.fingerprint(
            self._board.entry_path(self.name.name), self._board.documents_path
        )

    def prepare(self, catalog: Catalog) -> None:
        entry, documents = self._entry, self._board.documents()
        differences = documents.signature.differences(entry.signature)
        if entry.signature.max_words != catalog.max_words:
            ours, theirs = catalog.max_words or "all", entry.signature.max_words or "all"
            differences.append(f"its max-words is {theirs}, and this run's is {ours}")
        self._hashes = documents.text_hashes()
        if missing := [id for id in catalog.selected if id not in self._hashes]:
            differences.append(f"it lacks {len(missing):,} of the documents, first '{missing[0]}'")
        if differences:
            raise self._refusal("; ".join(differences))
        self._spans = dict(zip(self._hashes, entry.document_spans(), strict=True))

    def provenance(self) -> Provenance:
        entry = self._entry
        return Provenance(
            entry.kind == "oracle", facts=entry.facts, max_words=entry.signature.max_words
        )

    def highlight(self, documents: Sequence[Document]) -> Iterator[tuple[Span, ...]]:
        for document in documents:
            if not document.text_hash.startswith(self._hashes[document.id]):
                raise self._refusal(f"it was made on another edition of document '{document.id}'")
            yield self._spans[document.id]

    def _refusal(self, difference: str) -> DataError:
        return DataError(
            f"the entry {self.name} doesn't fit this run: {difference}. "
            f"Use the data and settings that {self._board.folder}/README.md names."
        )


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("entry", StoredEntry)
