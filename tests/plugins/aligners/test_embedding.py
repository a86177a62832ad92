import numpy as np

from hlbench import Document
from hlbench_plugins.aligners.embedding.matching import Vectors, match

MEANINGS = {
    "car": [1, 0, 0],
    "automobile": [0.9, 0.1, 0],
    "red": [0, 1, 0],
    "sky": [0, 0, 1],
    ".": [1, 1, 1],
}


def vectors(text):
    document = Document("", text)
    return Vectors.of(document, np.array([MEANINGS[word] for word in document.words], np.float32))


def test_links_paraphrases_where_they_run_on_and_leaves_the_unlike():
    source, target = vectors("red automobile sky"), vectors("car . red car .")
    assert match(source, target, threshold=0.4, continuity=0.2) == [(0, 2), (1, 3)]
