from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hlbench import DataError, Document
from hlbench_plugins.highlighters import marker_encoder
from hlbench_plugins.highlighters.marker import Marker
from hlbench_plugins.highlighters.marker_encoder import MarkerEncoder

pytestmark = pytest.mark.slow
torch = pytest.importorskip("torch")

from safetensors.torch import save_file  # noqa: E402

from hlbench import neural  # noqa: E402
from hlbench_plugins.highlighters.marker_encoder.network import Head  # noqa: E402
from hlbench_plugins.highlighters.marker_encoder.reader import _joined, _Reading  # noqa: E402
from hlbench_plugins.highlighters.marker_encoder.windows import Windows  # noqa: E402

MODEL = Marker()._model
STORY = """\
The Harwick ferry was taken out of service on Monday after inspectors found a crack in its hull. \
It was a grey morning and few people were about. The work will come to 80,000 pounds. Shopkeepers \
on the island fear that they will lose the summer trade. The school has moved its examinations to \
the village hall. The harbour board will meet again on Friday."""


@pytest.fixture(scope="module")
def shipped():
    checkpoint = MarkerEncoder()._checkpoint
    try:
        neural.load_tokenizer(checkpoint)
    except DataError as error:
        pytest.skip(f"the encoder can't be downloaded: {error}")
    return MarkerEncoder(device="cpu")


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["w1", "w2", "w3", "w4", ". ", ", ", "!"]), max_size=200))
def test_windows_hold_every_token_once_at_its_own_piece(tiny_model, words):
    tokenizer = neural.load_tokenizer(str(tiny_model("bert")))
    windows, description = (
        Windows(tokenizer, 64),
        MODEL.describe(Document("", " ".join(["w0", *words]))),
    )
    items = windows.items(description, None, "span", list(range(len(windows.parts(description)))))
    read = np.concatenate([item["pieces"][item["places"]] for item in items]).tolist()
    tokens = [word for word in description.document.words if word.isalnum()]
    assert list(map(tokenizer.tokenizer.id_to_token, read)) == tokens
    assert all(len(item["types"]) == len(item["pieces"]) <= 64 for item in items)


def test_it_learns_from_annotations(cli, marked_notes, tiny_model):
    path, note, wanted = marked_notes
    system = f"marker-encoder:encoder={tiny_model('bert')}"
    cli("train", system, "--dataset", path, "--epochs", 25, "--out", "own")
    document = Document("", note)
    (spans,) = MarkerEncoder(checkpoint="own", unit="sentence", share=0.15).highlight([document])
    assert list(map(document.text_of, spans)) == [wanted]
    asked = [Document("", STORY, query="school")]  # and it was shown no queries
    assert MarkerEncoder(checkpoint="own").highlight(asked) == Marker().highlight(asked)


def test_a_head_from_an_older_checkpoint_rates_a_sentence_by_itself(tiny_model, tmp_path):
    newer = {"centre", "spread", "context", "relevance"}
    stored = {name: each for name, each in Head(8).state_dict().items() if name not in newer}
    save_file(stored, tmp_path / "head")
    head = Head(8).eval()
    head.load(tmp_path / "head")
    windows = Windows(neural.load_tokenizer(str(tiny_model("bert"))), 512)
    (item,) = windows.items(MODEL.describe(Document("", STORY)), None, "span", [0])
    batch = neural.Batch.of(item, torch.device("cpu"))
    states = torch.randn(1, 1 + len(item["places"]), 8, generator=torch.manual_seed(0))
    logits, answers = head(batch, states)

    first = item["sentences"] == 0
    tokens = torch.nn.functional.gelu(head.states(states[0, 1:]) + head.signs(batch["signs"][0]))
    main_points = (head.token(tokens[first]) + head.sentence(tokens[first].mean(0)))[:, 0] - 1
    torch.testing.assert_close(logits[first], main_points)
    torch.testing.assert_close(answers, head.answers(states[0, 0]))
    assert torch.equal(head.states.weight, stored["states.weight"])


def test_the_shipped_weights_are_small():
    folder = Path(marker_encoder.__file__).with_name("weights")
    assert sum(path.stat().st_size for path in folder.iterdir()) < 2_000_000


def test_it_answers_in_other_words_and_knows_when_it_cannot(shipped):
    asked, other = (
        Document("", STORY, query=query)
        for query in ("How much will the ferry's repairs cost?", "How do volcanoes form?")
    )
    answer, nothing = shipped.highlight([asked, other])
    assert "80,000 pounds" in " ".join(map(asked.text_of, answer))
    assert nothing == []


def test_a_faint_answer_counts_in_one_window_but_not_among_many():
    judgement = MODEL.judge(Document("", STORY, query="school"), "span")

    def answers(*logits):
        parts = [slice(at, at + 1) for at in range(len(logits))]
        readings = [_Reading(np.zeros(1), logit) for logit in logits]
        return _joined(judgement, parts, readings).answers

    assert answers(0.5)
    assert not answers(0.5, *[-3] * 11)
    assert answers(2, *[-3] * 11)


def test_no_result_depends_on_the_batch(shipped):
    queries = [None, "school", "trade", "What did the inspectors find?"]
    documents = [Document("", text, query=query) for text in (STORY, "") for query in queries]
    assert shipped.highlight(documents) == [shipped.highlight([each])[0] for each in documents]


def test_another_language_is_left_to_marker(shipped):
    text = (
        "Совет решил закрыть старый мост на два года. Торговцы боятся потерять покупателей. "
        "Строительство обойдётся в четыре миллиона. Школьников будет возить паром."
    )
    documents = [Document("", text), Document("", text, query="паром")]
    assert shipped.highlight(documents) == Marker().highlight(documents)


def test_a_share_of_a_long_text_is_left_to_marker(shipped):
    documents = [Document("", " ".join([STORY] * 80), query="What did the inspectors find?")]
    judged = shipped._reader.judge(documents, MarkerEncoder(share=0.2))
    np.testing.assert_array_equal(next(judged).logits, MODEL.judge(documents[0], "span").logits)
