import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hlbench import Document
from hlbench_plugins.search import whole

neural = pytest.importorskip("hlbench.neural", exc_type=Exception)
model = pytest.importorskip("hlbench_plugins.highlighters.salience_encoder.model")

WORDS = st.lists(st.sampled_from(["w1", "w2-w3", ",", "W4", "(", "xyz"]), max_size=150)


def item_of(text, folder):
    return model.item_of(whole(Document("", text)), neural.load_tokenizer(folder), 64)


@given(words=WORDS)
def test_every_token_finds_its_first_piece_in_windows_that_fit(tiny_model, words):
    text = " ".join(["w0", *words])
    item, tokenizer = item_of(text, tiny_model("bert")), neural.load_tokenizer(tiny_model("bert"))
    firsts = [tokenizer.tokenizer.id_to_token(piece) for piece in item["pieces"][item["firsts"]]]
    plain = text.lower().replace("-", " ").replace("xyz", "x")
    assert firsts == [word for word in plain.split() if word.isalnum()]
    assert item["windows"].max() <= 64
    assert item["windows"].sum() == len(item["pieces"])


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_padding_does_not_change_a_passages_outputs(tiny_model, kind):
    folder, device = tiny_model(kind), neural.choose_device("cpu")
    texts = "w1 w2, w3. " * 3, "w4 w5. " * 5, "w5 w6. " * 70
    items = neural.Items(item_of(text, folder) for text in texts)
    network = model.Model(neural.load_model(folder)).eval()
    short = network(items.batch(np.arange(2), device)).numpy(force=True)
    padded = network(items.batch(np.arange(3), device)).numpy(force=True)
    assert len(short) == 19
    assert padded[:9] == pytest.approx(short[:9], abs=5e-4)


def test_without_a_checkpoint_the_error_says_how_to_make_one(cli):
    assert "hlbench train salience-encoder" in cli("run", "salience-encoder", code=1).stderr
