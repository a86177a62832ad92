from hlbench import Document
from hlbench_plugins.aligners.lexical import Lexical


def links(text, abstract):
    (found,) = Lexical().align([Document("", text)], [Document("", abstract)])
    return found


def test_links_stems_where_they_run_on():
    text = "The mayor slept. Floods hit. The mayor closed bridges, sadly."
    assert links(text, "The mayor closes bridge sadly") == [
        (0, 7),
        (1, 8),
        (2, 9),
        (3, 10),
        (4, 12),
    ]


def test_a_lone_function_word_and_an_unknown_word_stay_unlinked():
    assert links("Cats sleep. Nothing of note.", "Dreams of cats") == [(2, 0)]
