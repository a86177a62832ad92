"""The gold highlights of Arumae et al. 2019."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import hlbench
from hlbench import Aligner, Example, Smoother, nested

from ..alignment import aligned_spans


@dataclass
class OracleSegment:
    """The spans that an aligner and a smoother make from the abstract."""

    oracle: ClassVar[Literal[True]] = True
    aligner: Annotated[Aligner, "selects the words"] = nested("lexical")
    smoother: Annotated[Smoother, "joins them into spans"] = nested("gap-fill")

    def highlight(self, examples: Sequence[Example]) -> Iterable[Sequence[tuple[int, int]]]:
        documents = [example.document for example in examples]
        abstracts = [example.abstract for example in examples]
        return aligned_spans(self.aligner, self.smoother, documents, abstracts)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register("oracle-segment", OracleSegment)
