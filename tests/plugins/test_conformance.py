"""Every bundled plugin keeps its contract."""

import shutil

import pytest

from hlbench.plugins.registry import Registry
from hlbench.testing import assert_conforms, awkward_examples

AS_THEY_ARE = [
    *(
        "lexical",
        "clause",
        "gap-fill",
        "none",
        "sample",
        "rouge",
        "rouge-package",
        "overlap",
        "shape",
        "agreement",
    ),
    *(
        "lead",
        "random",
        "lexrank",
        "bm25",
        "salience",
        "marker",
        "oracle-sentence",
        "oracle-segment",
    ),
    *(f"oracle-best:unit={unit}" for unit in ("sentence", "clause", "span")),
]
WITH_FILES = ["files:d.jsonl", "file:p.jsonl", "project:p.jsonl", "entry:board/lead"]
RELEASES = [  # checked where their files are at hand, in test_releases.py
    *("cast-snippets", "lfqa-summary", "qmsum", "spark", "telegraphic", "scitldr", "dialogsum")
]
PRETRAINED = {"attention": "t5", "embedding": "bert", "seq2seq": "bart", "bertscore": "bert"}
TRAINED = {
    "bert-joint": "encoder={encoder}",
    "salience-encoder": "encoder={encoder}",
    "marker-encoder": "encoder={encoder}",
    "pointer-generator": "embedding=16,hidden=16",
    "qasumm": "embedding=16,hidden=16",
}


@pytest.mark.parametrize("system", AS_THEY_ARE)
@pytest.mark.slow
def test_plugins_that_need_nothing(system):
    assert_conforms(system)


@pytest.mark.parametrize("system", WITH_FILES)
def test_plugins_that_read_files(system, cli, write_jsonl):
    examples = awkward_examples()
    write_jsonl(
        "d.jsonl",
        (
            {"id": e.document.id, "article": e.document.text, "abstract": e.abstract.text}
            for e in examples
        ),
    )
    write_jsonl("p.jsonl", ({"id": e.document.id, "summary": e.abstract.text} for e in examples))
    cli("leaderboard", "board", "--new", "--dataset", "d.jsonl", "--add", "lead")
    assert_conforms(system)


@pytest.mark.parametrize("system", PRETRAINED)
def test_plugins_that_load_a_model(system, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model(PRETRAINED[system]), tmp_path / "model")
    settings = '{"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}'
    (model / "tokenizer_config.json").write_text(settings)
    more = {"seq2seq": ",max_tokens=4,precision=float32", "bertscore": ",layer=1"}.get(system, "")
    assert_conforms(f"{system}:model={model}{more}", device="cpu")


@pytest.mark.parametrize("system", TRAINED)
def test_plugins_that_are_trained_first(system, tiny_model, cli, towns):
    options = TRAINED[system].format(encoder=tiny_model("bert"))
    labels = ["--labels", "oracle-segment"] if system in ("bert-joint", "marker-encoder") else []
    cli(
        "train",
        f"{system}:{options}",
        *labels,
        "--dataset",
        towns(20),
        "--epochs",
        1,
        "--out",
        "model",
    )
    assert_conforms(f"{system}:checkpoint=model", device="cpu")


def test_no_bundled_plugin_is_left_out():
    checked = {
        system.partition(":")[0] for system in (*AS_THEY_ARE, *WITH_FILES, *PRETRAINED, *TRAINED)
    }
    bundled = {plugin.name for plugin in Registry().plugins if plugin.package == "hlbench"}
    assert bundled - checked - {*RELEASES} == {"cnndm", "hub", "llm"}  # checked beside a server
