"""Training items, packed on disk so that a corpus is never held as Python objects."""

import tempfile
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from hlbench.neural.batches import Indexes, pad, to_device


class _Field:
    """One value of every item, end to end in a temporary file."""

    def __init__(self, first: NDArray[Any]) -> None:
        self.scalar, self._inner_shape = first.ndim == 0, first.shape[1:]
        floats = np.float16 if first.dtype == np.float16 else np.float32
        self._dtype = {"f": floats, "b": np.bool_}.get(first.dtype.kind, np.int32)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `seal`)
        self._ends = array("q", [0])

    def append(self, value: ArrayLike) -> None:
        values: NDArray[Any] = np.array(value, self._dtype, ndmin=1)
        self._file.write(values.tobytes())
        self._ends.append(self._ends[-1] + len(values))

    def seal(self) -> None:
        self.append(np.zeros((1, *self._inner_shape)))  # an empty file can't be mapped
        with self._file as file:
            file.flush()
            mapped: NDArray[Any] = np.memmap(file, self._dtype, "r")
        self.values: NDArray[Any] = np.asarray(mapped).reshape(-1, *self._inner_shape)
        self.bounds = np.frombuffer(self._ends, np.int64)[:-1]


class Items:
    """Items that are mappings with the same keys. A value is a number, or an array of any length.

    An item's length, by which batches are cut, is that of its first value.
    """

    def __init__(self, items: Iterable[Mapping[str, ArrayLike]]) -> None:
        self._fields: dict[str, _Field] = {}
        for item in items:
            if not self._fields:
                self._fields = {name: _Field(np.asarray(value)) for name, value in item.items()}
            for name, field in self._fields.items():
                field.append(item[name])
        for field in self._fields.values():
            field.seal()
        first = next(iter(self._fields.values()), None)
        self.lengths: NDArray[np.int64] = np.diff(first.bounds if first else [0])

    def __len__(self) -> int:
        return len(self.lengths)

    def batch(self, indexes: Indexes, device: torch.device, spent: float = 1.0) -> "Batch":
        """The items as tensors on the device."""
        values, masks = {}, {}
        for name, field in self._fields.items():
            starts, stops = field.bounds[indexes], field.bounds[indexes + 1]
            if field.scalar:
                values[name] = to_device(field.values[starts], device)
            else:
                rows = list(map(field.values.__getitem__, map(slice, starts, stops)))
                values[name], masks[name] = pad(rows, device)
        return Batch(values, masks, spent)


@dataclass(frozen=True)
class Batch:
    """Items side by side: `batch[name]` is a tensor with one row an item, padded with zeros."""

    values: Mapping[str, torch.Tensor]
    masks: Mapping[str, torch.Tensor]
    """For each array, where it is not padding."""
    spent: float = 1.0
    """The share of the training budget that is used up. In validation, 1."""

    @classmethod
    def of(cls, item: Mapping[str, ArrayLike], device: torch.device) -> Self:
        """The batch of one item whose values are all arrays."""
        return cls.of_many([item], device)

    @classmethod
    def of_many(cls, items: Sequence[Mapping[str, ArrayLike]], device: torch.device) -> Self:
        """The batch of several items whose values are all arrays."""
        values, masks = {}, {}
        for name in items[0]:
            values[name], masks[name] = pad([np.asarray(item[name]) for item in items], device)
        return cls(values, masks)

    def __getitem__(self, name: str) -> torch.Tensor:
        return self.values[name]
