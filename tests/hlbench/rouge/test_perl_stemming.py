from pathlib import Path

import pytest

from hlbench.errors import HlbenchError
from hlbench.rouge import perl_stemming
from hlbench.rouge.perl_stemming import PERL_STEMMER
from hlbench.text.porter import Stemmer


def test_equals_the_stemmer_in_the_perl_script():
    """The file has random strings of suffixes, each with what ROUGE-1.5.5.pl's `stem` gave."""
    lines = Path(__file__).with_name("perl_stems.txt").read_text().splitlines()
    expected = dict(map(str.split, lines))
    stemmer = Stemmer(perl_stemming._STEPS, irregular=dict)
    assert len(expected) > 3000
    assert {word: stemmer.stem(word) for word in expected} == expected


def test_irregular_forms_come_from_wordnet(shared):
    assert [PERL_STEMMER.stem(word) for word in ("geese", "best")] == ["goose", "well"]


def test_a_missing_word_list_is_named_with_its_address(monkeypatch, tmp_path):
    perl_stemming._irregular_forms.cache_clear()
    monkeypatch.setenv("HLBENCH_MIRROR", str(tmp_path))
    with pytest.raises(HlbenchError, match=r"Save https://\S+/adj\.exc there"):
        perl_stemming._irregular_forms()
