"""The opening of the document."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import hlbench
from hlbench import Bounds, Document, Span


@dataclass
class Lead:
    """The first sentences, or the first words."""

    sentences: Annotated[int, "how many sentences, if there is no budget", Bounds(1)] = 3
    budget: Annotated[int | None, "take exactly this many words instead", Bounds(1)] = None

    def highlight(self, documents: Sequence[Document]) -> Iterator[list[Span]]:
        for document in documents:
            if self.budget is None:
                yield document.sentences[: self.sentences]
            else:
                yield [
                    document.span(words.start, min(words.stop, self.budget))
                    for words in document.sentence_words
                    if words.start < self.budget
                ]


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("lead", Lead)
