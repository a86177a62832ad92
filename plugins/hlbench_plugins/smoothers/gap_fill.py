"""The smoothing rule of Arumae et al. 2019."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import hlbench
from hlbench import Bounds, Document, Span

from .runs import runs_by_sentence


@dataclass
class GapFill:
    """Bridges short gaps and keeps each sentence's longest run, if it is long enough."""

    max_gap: Annotated[int, "the longest gap to bridge, in words", Bounds(0)] = 4
    min_words: Annotated[int, "the shortest run to keep", Bounds(1)] = 6

    def smooth(self, document: Document, selected: Sequence[int]) -> list[Span]:
        longest = (
            max(runs, key=len) for runs in runs_by_sentence(document, selected, self.max_gap)
        )
        return [document.span(run.start, run.stop) for run in longest if len(run) >= self.min_words]


@hlbench.hookimpl
def register_smoothers(register: hlbench.Register) -> None:
    register("gap-fill", GapFill)
