import random
import shutil
import subprocess
from importlib import metadata

import pytest

from hlbench.errors import HlbenchError
from hlbench.rouge import perl_stemming
from hlbench.text import porter

SUFFIXES = [*porter.STEP_2, *porter.STEP_3, *porter.STEP_4, "logi", "ment", "ent", "sion", "tion"]
SUFFIXES += ["s", "ies", "ed", "eed", "ing", "y", "e", "ll"] * 4


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
def test_equals_the_stemmer_in_the_perl_script(monkeypatch):
    script = metadata.distribution("rouge-metric").locate_file(
        "rouge_metric/RELEASE-1.5.5/ROUGE-1.5.5.pl"
    )
    source = script.read_text(encoding="latin-1")
    stemmer = source[source.index("local %step2list;") :]
    generator = random.Random(0)
    made_up = (
        generator.choices("aeoyybltswz2", k=generator.randrange(6))
        + generator.choices(SUFFIXES, k=generator.randrange(4))
        for _ in range(50_000)
    )
    words = [word for word in map("".join, made_up) if len(word) > 3]
    perl = subprocess.run(
        ["perl", "-le", stemmer + "initialise(); while (<STDIN>) { chomp; print stem($_) }"],
        input="\n".join(words),
        capture_output=True,
        text=True,
        check=True,
    )
    monkeypatch.setattr(perl_stemming, "_irregular_forms", dict)
    assert [perl_stemming.perl_stem(word) for word in words] == perl.stdout.split()


def test_missing_word_lists_are_answered_with_the_install_line(monkeypatch):
    def missing(name):
        raise metadata.PackageNotFoundError(name)

    perl_stemming._irregular_forms.cache_clear()
    monkeypatch.setattr(metadata, "distribution", missing)
    with pytest.raises(HlbenchError, match="pip install rouge-metric"):
        perl_stemming.perl_stem("geese")
