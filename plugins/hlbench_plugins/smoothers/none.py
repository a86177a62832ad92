"""No smoothing."""

from collections.abc import Sequence

import hlbench
from hlbench import Document, Span

from .runs import runs_by_sentence


class NoSmoothing:
    """The selected words as they are, with neighbours in a sentence as one span."""

    def smooth(self, document: Document, selected: Sequence[int]) -> list[Span]:
        return [
            document.span(run.start, run.stop)
            for runs in runs_by_sentence(document, selected, max_gap=0)
            for run in runs
        ]


@hlbench.hookimpl
def register_smoothers(register: hlbench.Register) -> None:
    register("none", NoSmoothing)
