"""Alignment by contextual similarity, so that paraphrases align."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import hlbench
from hlbench import Bounds, Document, Links, Pretrained

from .matching import match

if TYPE_CHECKING:
    from .encoding import WordEncoder


@dataclass
class Embedding:
    """Links words whose contextual vectors are alike, favouring links that run on."""

    model: Annotated[Pretrained, "any BERT-like encoder"] = Pretrained(
        "sentence-transformers/all-MiniLM-L6-v2"
    )
    threshold: Annotated[float, "the similarity from which a link pays", Bounds(0, 1)] = 0.4
    continuity: Annotated[float, "reward for a link close to the last", Bounds(0)] = 0.2
    device: Annotated[str, "auto, cpu, cuda or mps"] = "auto"

    @cached_property
    def _encoder(self) -> "WordEncoder":
        hlbench.require_extra("neural")
        from .encoding import WordEncoder

        return WordEncoder(self.model, self.device)

    def align(
        self, documents: Sequence[Document], abstracts: Sequence[Document]
    ) -> Iterator[Links]:
        for document, abstract in zip(documents, abstracts, strict=True):
            target, source = map(self._encoder.encode, (document, abstract))
            yield match(source, target, self.threshold, self.continuity)


@hlbench.hookimpl
def register_aligners(register: hlbench.Register) -> None:
    register("embedding", Embedding)
