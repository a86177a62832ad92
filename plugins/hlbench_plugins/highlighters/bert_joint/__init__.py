"""The joint sentence and span model of Arumae et al. 2019."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import hlbench
from hlbench import Bounds, Document, Pretrained, Provenance, Span, TrainingJob, UsageError

from .choices import Choice, Unit, select

if TYPE_CHECKING:
    from hlbench.checkpoints import Checkpoint

    from .prediction import Predictor

NAME = "bert-joint"


@dataclass
class BertJoint:
    """Classifies each sentence and finds its best segment, with a trained BERT-like encoder."""

    labels: ClassVar[str] = "oracle-segment:aligner=attention"
    documents_per_call: ClassVar[int] = 1024

    checkpoint: Annotated[Pretrained | None, "what hlbench train wrote"] = None
    unit: Annotated[Unit, "highlight the chosen sentences whole, or their segments"] = "segment"
    threshold: Annotated[
        str, "the probability that a sentence needs, or `validation` for the one chosen there"
    ] = "0.5"
    at_least: Annotated[int, "keep this many sentences even below the threshold", Bounds(0)] = 0
    precision: Annotated[
        Literal["auto", "float32", "int8"],
        "auto is bfloat16 where the hardware has it; int8 is for the CPU, faster and coarser",
    ] = "auto"
    device: Annotated[str, "auto, cpu, mps, cuda or cuda:N"] = "auto"
    encoder: Annotated[Pretrained | None, "training: the encoder; none means BERT-base"] = None
    positions: Annotated[bool, "training: embed each sentence's place in its document"] = True
    span_weight: Annotated[float, "training: the weight λ of the span loss", Bounds(0)] = 0.1
    learning_rate: Annotated[float, "training: Adam's peak rate", Bounds(0, 1)] = 3e-5
    new_rate: Annotated[
        float | None, "training: another rate for the heads and sentence positions", Bounds(0, 1)
    ] = None
    dropout: Annotated[float, "training: the dropout probability", Bounds(0, 0.9)] = 0.1
    batch_tokens: Annotated[
        int | None, "training: pieces a batch; none suits the data and device", Bounds(1)
    ] = None
    checks: Annotated[int, "training: how many times to validate", Bounds(1)] = 8

    def __post_init__(self) -> None:
        try:
            valid = self.threshold == "validation" or 0 <= float(self.threshold) <= 1
        except ValueError:
            valid = False
        if not valid:
            raise UsageError(
                f"{NAME}: threshold takes a number from 0 to 1 or `validation`, "
                f"not '{self.threshold}'."
            )

    @cached_property
    def _checkpoint(self) -> "Checkpoint":
        from hlbench import checkpoints

        hlbench.require_extra("neural")
        return checkpoints.load_for(self, NAME)

    @cached_property
    def _threshold(self) -> float:
        if self.threshold != "validation":
            return float(self.threshold)
        if (chosen := self._checkpoint.settings["threshold"]) is None:
            raise UsageError(f"{self.checkpoint} was never validated. Give threshold a number.")
        return float(chosen)

    @cached_property
    def _predictor(self) -> "Predictor":
        hlbench.require_extra("neural")
        from .prediction import Predictor

        return Predictor.load(self._checkpoint, self.device, self.precision)

    @cached_property
    def _pass_key(self) -> str:
        """Leaves out the unit and the threshold, so that one pass serves them all."""
        return hlbench.fingerprint(
            BertJoint, self._checkpoint.checksum, self.device, self.precision
        )

    def provenance(self) -> Provenance:
        origin = "chosen on validation" if self.threshold == "validation" else "fixed"
        return self._checkpoint.provenance(
            unit="sentence" if self.unit == "sentence" else "span",
            positions="yes" if self._checkpoint.settings["positions"] else "no",
            threshold=f"{self._threshold:g}, {origin}",
        )

    def highlight(self, documents: Sequence[Document]) -> Iterator[list[Span]]:
        threshold = self._threshold
        passes: list[list[Choice]] = hlbench.remember(
            self._pass_key, documents, lambda batch: self._predictor.predict(batch)
        )
        for document, choices in zip(documents, passes, strict=True):
            yield select(document, choices, self.unit, threshold, self.at_least)

    def train(self, job: TrainingJob) -> None:
        hlbench.require_extra("neural")
        from .training import train

        train(self, job, NAME)


@hlbench.hookimpl
def register_highlighters(register: hlbench.Register) -> None:
    register(NAME, BertJoint)
