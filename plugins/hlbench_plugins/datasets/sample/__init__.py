"""The embedded sample. Its texts are model-written and invented, and its spans model-labelled.

Each document is a text file: the article with its highlights between ⟦ and ⟧, a line of `---`,
and the abstract with one sentence a line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import hlbench
from hlbench import Document, Example, Span
from hlbench.files import read_text, summary_sentences


@dataclass
class Sample:
    """About thirty short model-written documents, with abstracts and model-labelled spans."""

    def splits(self) -> list[str]:
        return []

    def examples(self, split: str | None) -> Iterator[Example]:
        return map(_example, sorted(Path(__file__).parent.glob("*.txt")))


def _example(path: Path) -> Example:
    marked, _, abstract = read_text(path).replace("\r\n", "\n").partition("\n---\n")
    pieces = re.split("[⟦⟧]", marked)
    ends = list(accumulate(map(len, pieces)))
    spans = tuple(map(Span, ends[::2], ends[1::2]))
    references = (summary_sentences(abstract.splitlines()),)
    return Example(Document(path.stem, "".join(pieces)), references, spans)


@hlbench.hookimpl
def register_datasets(register: hlbench.Register) -> None:
    register("sample", Sample)
