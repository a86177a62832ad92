"""The gold sentences of Arumae et al. 2019."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import hlbench
from hlbench import Example, Span

from .oracle_segment import OracleSegment


@dataclass
class OracleSentence(OracleSegment):
    """The whole sentences that hold the spans of oracle-segment."""

    def highlight(self, examples: Sequence[Example]) -> Iterator[list[Span]]:
        for example, spans in zip(examples, super().highlight(examples), strict=True):
            sentences = example.document.sentences
            starts, ends = np.reshape(sentences, (-1, 2)).T
            touched: set[int] = set()
            for start, end in spans:
                touched.update(range(ends.searchsorted(start, "right"), starts.searchsorted(end)))
            yield [sentences[index] for index in sorted(touched)]


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("oracle-sentence", OracleSentence)
