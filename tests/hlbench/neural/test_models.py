import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from hlbench import DataError, Document, UsageError, neural


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    return neural.load_tokenizer(tiny_model("bert"))


@pytest.fixture
def folder(tiny_model, tmp_path):
    return Path(shutil.copytree(tiny_model("bert"), tmp_path / "model"))


def test_editions_of_a_text_have_the_same_pieces(tokenizer):
    editions = [
        "“The 21-year-old (Ann’s) didn’t go — yet,” he said.",
        "`` the 21-year-old -lrb- ann 's -rrb- did n't go -- yet , '' he said .",
        "\" the 21 - year - old ( ann 's ) did n't go -- yet , \" he said .",
    ]
    raw, *tokenized = (tokenizer.split(Document("", text).words).ids.tolist() for text in editions)
    assert tokenized == [raw, raw]


@given(st.lists(st.text(st.characters(), min_size=1, max_size=60)), st.integers(24, 40))
def test_every_word_has_pieces_and_one_window(tokenizer, words, size):
    pieces = tokenizer.split(words)
    assert np.unique(pieces.words).tolist() == list(range(len(words)))
    windows = pieces.windows(0, len(words), size)
    assert [word for window in windows for word in window] == list(range(len(words)))
    assert all(pieces.bounds[each.stop] - pieces.bounds[each.start] <= size for each in windows)


@pytest.mark.parametrize(("kind", "window"), [("bert", 64), ("roberta", 63)])
def test_the_window_is_the_longest_input(tiny_model, kind, window):
    encoder = neural.load_encoder(tiny_model(kind))
    assert neural.window_of(encoder) == window
    encoder(torch.full((1, window), 5))
    with pytest.raises((RuntimeError, IndexError)):
        encoder(torch.full((1, window + 1), 5))


def test_pickled_weights_are_never_opened(folder, monkeypatch):
    torch.save(
        safetensors.torch.load_file(folder / "model.safetensors"), folder / "pytorch_model.bin"
    )
    (folder / "model.safetensors").unlink()
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(DataError, match="safetensors weights"):
        neural.load_model(str(folder))


def test_a_models_own_code_never_runs(folder):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    (folder / "config.json").write_text(json.dumps(config))
    assert type(neural.load_model(str(folder))).__name__ == "BertModel"
    (folder / "config.json").write_text(json.dumps({**config, "model_type": "own"}))
    with pytest.raises(DataError, match="built in"):
        neural.load_model(str(folder))
    assert not (folder / "ran").exists()


def test_missing_parts_are_refused_and_not_made_up(folder, tiny_model):
    weights = safetensors.torch.load(Path(folder, "model.safetensors").read_bytes())
    del weights["embeddings.word_embeddings.weight"]
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    with pytest.raises(DataError, match="lacks 1 of its weights"):
        neural.load_model(str(folder))
    (folder / "tokenizer.json").unlink()
    with pytest.raises(DataError, match="no vocabulary"):
        neural.load_tokenizer(str(folder))
    with pytest.raises(UsageError, match="not a BERT-like encoder"):
        neural.load_encoder(tiny_model("t5"))


def test_integer_layers_are_close_and_the_same_in_any_batch():
    torch.manual_seed(0)
    layer = torch.nn.Sequential(torch.nn.Linear(64, 24))
    tokens = torch.randn(2, 5, 64) * torch.tensor([0, 0.01, 1, 10, 1000])[:, None]
    exact = layer(tokens).detach()
    neural.use_integers(layer)
    error = (layer(tokens) - exact).abs().amax(-1)
    assert (error <= 0.02 * exact.abs().amax(-1)).all()
    assert torch.equal(layer(tokens)[1, 2], layer(tokens[1, 2]))
