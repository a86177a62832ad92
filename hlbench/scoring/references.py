"""What predictions are scored against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from hlbench.corpus.store import Corpus
from hlbench.predicting.outputs import Outputs
from hlbench.summaries import Example, Prediction, Summary


@dataclass(frozen=True)
class Reference:
    """The dataset's abstracts or spans, or else a system's output."""

    name: str
    outputs: Outputs | None = None
    own_rows: frozenset[str] = frozenset()
    """The rows that made it, which aren't ranked against it."""

    def summaries(self, corpus: Corpus) -> Iterator[list[Summary]]:
        """Each example's alternative references. One that has none isn't scored."""
        if self.outputs:
            return map(self.of, corpus, self.outputs)
        return map(self.of, corpus) if self.name == "spans" else map(_abstracts, corpus.abstracts())

    def of(self, example: Example, prediction: Prediction | None = None) -> list[Summary]:
        """The alternative references for one document."""
        if prediction:
            summary = Summary.from_prediction(example.document, prediction)
            return [summary] if any(summary.sentences) else []
        if self.name != "spans":
            return _abstracts(example.references)
        if not example.spans and not any(example.annotations):
            return []
        return [Summary.from_spans(example.document, example.spans or (), example.annotations)]

    def lacking(self, corpus: Corpus) -> int:
        """How many documents have no such reference."""
        if self.outputs:
            return sum(not (each.spans or any(each.sentences)) for each in self.outputs)
        return corpus.without_spans if self.name == "spans" else corpus.without_abstract

    def subset(self, indexes: Sequence[int]) -> Self:
        """The same for the documents at these positions."""
        return replace(self, outputs=self.outputs and self.outputs.subset(indexes))


def _abstracts(references: Sequence[tuple[str, ...]]) -> list[Summary]:
    return [Summary(sentences) for sentences in references if any(sentences)]
