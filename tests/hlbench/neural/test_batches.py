import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from hlbench import HlbenchError, UsageError, neural

CPU = torch.device("cpu")


@given(st.lists(st.integers(0, 40)), st.integers(0, 100), st.booleans())
def test_batches_hold_each_item_once_within_the_limit(lengths, tokens, padded):
    batches = neural.token_batches(lengths, tokens, padded=padded)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        own = [lengths[index] for index in batch]
        assert len(own) == 1 or len(own) * max(own) <= tokens
        assert padded or len(set(own)) == 1


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), MemoryError(), RuntimeError("MPS backend out of memory")]
)
def test_a_batch_that_runs_out_of_memory_is_split(error):
    def compute(batch, room):
        if len(batch) > room:
            raise error
        return batch.sum()

    results = neural.map_batches(lambda batch: compute(batch, 2), [np.arange(7)])
    assert [total for _, total in results] == [0 + 1, 2 + 3, 4 + 5, 6]
    with pytest.raises(HlbenchError, match="does not fit"):
        list(neural.map_batches(lambda batch: compute(batch, 0), [np.arange(7)]))


def test_other_errors_are_not_mistaken_for_it():
    with pytest.raises(RuntimeError, match="size"):
        list(neural.map_batches(lambda _: torch.ones(2) @ torch.ones(3), [np.arange(2)]))


@given(st.lists(st.lists(st.integers(1, 99), max_size=5), min_size=1, max_size=8))
def test_items_come_back_from_disk_padded(rows):
    items = neural.Items(
        {"ids": np.array(row, int), "pairs": np.ones((len(row), 2)), "number": number}
        for number, row in enumerate(rows)
    )
    batch = items.batch(np.arange(len(rows))[::-1], CPU)
    width = max(map(len, rows))
    assert items.lengths.tolist() == list(map(len, rows))
    assert batch["ids"].tolist() == [row + [0] * (width - len(row)) for row in rows[::-1]]
    assert torch.equal(batch.masks["ids"], batch["ids"] > 0)
    assert torch.equal(batch["pairs"].sum(-1), 2.0 * batch.masks["ids"])
    assert batch["number"].tolist() == list(range(len(rows)))[::-1]


def test_auto_prefers_cuda_then_mps_and_an_absent_device_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setenv("LOCAL_RANK", "1")
    assert neural.choose_device("auto") == torch.device("cuda:1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert neural.choose_device("auto") == torch.device("mps")
    with pytest.raises(UsageError, match=r"no device 'cuda' here\. Choose auto, mps, cpu"):
        neural.choose_device("cuda")


def test_precision_is_reduced_only_in_hardware(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    assert neural.fast_dtype(CPU) == torch.bfloat16
    assert neural.fast_dtype(CPU, "float32") == torch.float32
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    assert neural.fast_dtype(CPU) == torch.float32
