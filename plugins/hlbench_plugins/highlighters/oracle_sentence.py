"""The gold sentences of Arumae et al. 2019."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import hlbench
from hlbench import Example, Span

from .oracle_segment import OracleSegment


@dataclass
class OracleSentence(OracleSegment):
    """The whole sentences that hold the spans of oracle-segment."""

    def highlight(self, examples: Sequence[Example]) -> Iterator[list[Span]]:
        for example, spans in zip(examples, super().highlight(examples), strict=True):
            document = example.document
            yield list(compress(document.sentences, document.coverage(spans)))


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("oracle-sentence", OracleSentence)
