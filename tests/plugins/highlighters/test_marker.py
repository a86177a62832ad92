import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hlbench import Document
from hlbench.compiled import forced
from hlbench_plugins.highlighters.marker import Marker, clues, description
from hlbench_plugins.highlighters.marker.augmentation import augmented
from hlbench_plugins.highlighters.marker.lessons import Lesson
from hlbench_plugins.highlighters.marker.model import open_checkpoint
from hlbench_plugins.highlighters.marker.queries import parse

STORY = """\
The Harwick ferry was taken out of service on Monday after inspectors found a crack in its hull. \
The ferry carries about 900 passengers a day between Harwick and the island of Skell. It was a \
grey morning and few people were about. Repairs will cost 80,000 pounds and take six weeks. A \
smaller boat will carry passengers until then, but it cannot take cars. Shopkeepers on the island \
fear that they will lose the summer trade. The school has moved its examinations to the village \
hall. The harbour board will meet again on Friday to discuss buying a new vessel."""
FOREIGN = {
    "German": "Der Gemeinderat hat am Montag beschlossen, die alte Brücke für zwei Jahre zu "
    "sperren. Viele Händler fürchten nun um ihre Kundschaft. Die Bauarbeiten kosten vier "
    "Millionen Euro. Eine Fähre bringt die Schüler über den Fluss.",
    "French": "Le conseil municipal a décidé lundi de fermer le vieux pont pendant deux ans. Les "
    "commerçants craignent une importante diminution de la clientèle. La construction coûtera "
    "quatre millions d'euros. Un service de transport sera organisé pour les élèves.",
    "Russian": "Совет решил закрыть старый мост на два года. Торговцы боятся потерять покупателей. "
    "Строительство обойдётся в четыре миллиона. Школьников будет возить паром.",
}
MODEL = Marker()._model


def highlights(text, query=None, **options):
    document = Document("", text, query=query)
    (spans,) = Marker(**options).highlight([document])
    return list(map(document.text_of, spans))


def chatter(sentences, seed):
    words = Document("", "we should check the size of buttons and screens for our new model").words
    choices = random.Random(seed).choices
    return " ".join(" ".join(choices(words, k=12)).capitalize() + "." for _ in range(sentences))


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("How much will the repairs cost?", "80,000 pounds"),
        ("What do the shopkeepers fear?", "summer trade"),
        ("Where are the school examinations held?", "village hall"),
    ],
)
def test_the_highlights_answer_the_query(query, answer):
    assert answer in " ".join(highlights(STORY, query))


def test_a_query_without_an_answer_gets_nothing_unless_a_share_is_asked_for():
    query = "How do volcanoes form?"
    assert highlights(STORY, query) == highlights(STORY, query, budget=30) == []
    assert highlights(STORY, query, share=0.3)


@pytest.mark.parametrize(
    "query", ["", " ? ", "Summarize the whole text.", "What are the key points?"]
)
def test_a_request_for_the_main_points_is_no_query(query):
    assert highlights(STORY, query) == highlights(STORY) != []


def test_with_no_length_it_takes_a_part_and_less_of_a_long_text():
    short, long = (
        len(" ".join(highlights(text))) / len(text) for text in (STORY, chatter(800, seed=0))
    )
    assert 0.15 < short < 0.5
    assert 0.02 < long < 0.1


def test_a_smaller_budget_gives_fewer_spans_and_no_scraps():
    few, many = (highlights(STORY, budget=budget) for budget in (20, 70))
    assert 0 < len(few) < len(many)
    assert min(len(span.split()) for span in few + many) >= 6


@pytest.mark.parametrize("unit", ["span", "sentence"])
def test_highlights_gather_where_a_long_text_discusses_the_query(unit):
    before = chatter(300, seed=1)
    document = Document(
        "", f"{before} {STORY} {chatter(200, seed=2)}", query="What happened to the Harwick ferry?"
    )
    (spans,) = Marker(budget=60, unit=unit).highlight([document])
    assert spans
    assert all(-300 < start - len(before) < len(STORY) + 300 for start, _ in spans)


def test_a_text_with_many_queries_is_described_once(monkeypatch):
    calls, sections = [], description.sections
    monkeypatch.setattr(description, "sections", lambda each: calls.append(1) or sections(each))
    documents = [Document(query, STORY, query=query) for query in ("repairs", "school", "cars")]
    together = Marker().highlight(documents)
    assert len(calls) == 1
    assert together == [Marker().highlight([document])[0] for document in documents]


def test_case_and_tokenization_change_nothing():
    tokenized = " ".join(Document("", STORY).words).lower()
    raw, other = (
        MODEL.judge(Document("", text, query="What will repairs cost?"), "span").logits
        for text in (STORY, tokenized)
    )
    assert np.array_equal(raw, other)


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages_are_recognised_and_their_queries_matched(language):
    text = FOREIGN[language]
    assert MODEL.describe(Document("", text)).is_foreign
    third = text.split(". ")[2]
    assert third[:15] in " ".join(highlights(text, " ".join(third.split()[:3]), share=0.25))


@pytest.mark.parametrize(
    "text",
    [
        STORY,
        "Okafor met Etxeberria.",
        "Phosphorylation of the kinase inhibits apoptosis in hepatocytes, whereas ubiquitination "
        "of its catalytic subunit accelerates proteasomal degradation and mitochondrial fission.",
    ],
)
def test_names_and_jargon_are_not_taken_for_another_language(text):
    assert not MODEL.describe(Document("", text)).is_foreign


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 400), st.integers(0, 5)), min_size=1, max_size=12))
def test_running_sums_equal_a_triangular_window(sentences):
    sizes, counts = np.array(sentences).T
    places = sizes.cumsum() - sizes / 2
    before, after = clues._sums_nearby(counts[:, None], places)
    distances = places[:, None] - places
    fading = np.maximum(0, 1 - np.abs(distances) / clues._RADII[:, None, None])
    assert np.allclose(before[..., 0], fading * np.heaviside(distances, 0.5) @ counts)
    assert np.allclose(after[..., 0], fading * np.heaviside(-distances, 0.5) @ counts)


def test_the_shipped_weights_are_small_and_know_what_salience_saw():
    checkpoint = open_checkpoint(None)
    assert sum(path.stat().st_size for path in checkpoint.folder.iterdir()) < 1_500_000
    assert len(checkpoint.provenance().trained_on) > 38_588


@pytest.mark.slow
def test_highlighting_needs_no_torch():
    script = (
        "import sys, hlbench; hlbench.highlight('The ferry is late.', 'marker');"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.slow
def test_it_learns_from_annotations_and_numpy_agrees_with_torch(cli, marked_notes):
    torch = pytest.importorskip("torch")
    from hlbench import neural
    from hlbench_plugins.highlighters.marker import learning

    path, note, wanted = marked_notes
    assert highlights(note, unit="sentence", share=0.15) != [wanted]
    cli("train", "marker", "--dataset", path, "--epochs", 20, "--out", "own")
    assert highlights(note, checkpoint="own", unit="sentence", share=0.15) == [wanted]
    assert "rained" in " ".join(highlights(note, checkpoint="own", unit="word", share=0.1))

    judged = MODEL.judge(Document("", STORY, query="What will repairs cost?"), "word")
    weights = dict(MODEL.trained.weights)
    network = learning.Network(
        MODEL.trained._replace(weights={k: weights[k] for k in weights.keys() - {"clues"}})
    )
    network.load_state_dict(
        {
            ("" if k == "clues" else "network.weights.") + k: torch.tensor(v)
            for k, v in weights.items()
        }
    )
    lesson = Lesson(judged.description, judged.query, "word", np.ones_like(judged.logits), 0, 1)
    batch = neural.Items(learning.items_of([lesson], 0)).batch(np.array([0]), torch.device("cpu"))
    assert np.allclose(network.eval()(batch).detach(), judged.logits, atol=1e-4)


@pytest.mark.slow
def test_the_network_gives_the_same_logits_compiled_and_uncompiled():
    found = []
    for mode in (True, False):
        with forced(compile=mode):
            found.append(Marker()._model.judge(Document("", STORY, query="ferry"), "span").logits)
    assert np.array_equal(*found)


def test_buried_and_pointed_lessons_keep_their_labels_on_the_right_words():
    def lesson(text, query):
        described = MODEL.describe(Document("", text))
        marked = (described.sentences == 3) * 1.0
        return Lesson(described, parse(query, MODEL.rarities), "span", marked, 0, 1)

    others = [lesson(chatter(5, seed), "buttons") for seed in range(4)]
    *_, own, pointed, buried = augmented([*others, lesson(STORY, "repairs")], 0, 1, 1)
    assert len(buried.marked) > len(own.marked)
    assert np.array_equal(
        buried.description.stems[buried.marked > 0], own.description.stems[own.marked > 0]
    )
    assert np.isin(pointed.query.terms, own.description.stems[pointed.marked == 1]).any()
