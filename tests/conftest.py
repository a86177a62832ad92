import functools
import json
import os
import string
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from hlbench.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# With or without the data, no test downloads from the authors' repositories.
os.environ["HLBENCH_MIRROR"] = os.environ.get("HLBENCH_SHARED", "no-shared") + "/data/upstream"

SLOW_FIXTURES = {"browser", "ray_cluster", "shared", "shell", "start", "tiny_model", "workers"}
SLOW_FOLDERS = {"boards", "neural"}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.path.parent.name in SLOW_FOLDERS:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and cases, which is not part of the repository."""
    folder = os.environ.get("HLBENCH_SHARED", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set HLBENCH_SHARED to its folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HLBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def run_json(cli):
    """`hlbench run`, parsed."""
    return lambda *arguments, code=0: json.loads(
        cli("run", *arguments, "--format", "json", code=code).stdout
    )


@pytest.fixture
def write_jsonl(tmp_path):
    def write(name, records):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def towns(write_jsonl):
    """Makes a dataset of any size, whose abstracts repeat the second sentence."""

    def make(count, name="towns.jsonl"):
        records = (
            {
                "id": f"t{n}",
                "article": f"Town {n} woke early. The council of town {n} built {n % 7} new "
                f"bridges over the river. Nobody had asked for them{' at all' * (n % 3)}.",
                "abstract": f"The council of town {n} built {n % 7} new bridges.",
            }
            for n in range(count)
        )
        return write_jsonl(name, records)

    return make


@pytest.fixture
def plugin_file(tmp_path):
    """Writes a file that registers its class `Mine` as `mine`."""

    def write(source, kind="highlighter", name="mine"):
        path = tmp_path / f"{name}.py"
        hook = f"@hlbench.hookimpl\ndef register_{kind}s(register):\n    register({name!r}, Mine)\n"
        path.write_text(f"import hlbench\n{textwrap.dedent(source)}\n{hook}")
        os.utime(path, (0, 0))  # as if written before this process began, so that results are kept
        return path

    return write


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Makes the folder of a random "bert", "roberta", "distilbert", "t5" or "bart".

    Its tokenizer knows single letters, and the words w0 to w19.
    """
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    torch.set_num_threads(1)
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *string.punctuation]
    tokens += [f"##{letter}" for letter in letters] + [f"w{n}" for n in range(20)]
    layers = {"num_hidden_layers": 2, "num_attention_heads": 2, "hidden_size": 32}
    window = {"max_position_embeddings": 64}
    settings = {
        "bert": {**layers, **window, "intermediate_size": 64},
        "roberta": {**layers, **window, "intermediate_size": 64},
        "distilbert": {**layers, **window, "hidden_dim": 64},
        "t5": {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 3, "num_heads": 2}
        | {"task_specific_params": {"summarization": {"prefix": "w1: "}}},
        "bart": {"d_model": 32, "encoder_layers": 1, "decoder_layers": 3, "init_std": 0.3}
        | {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64, **window},
    }

    @functools.cache
    def make(kind):
        folder = tmp_path_factory.mktemp(kind)
        tokenizer = Tokenizer(models.WordPiece({token: n for n, token in enumerate(tokens)}))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A [SEP]" if kind == "t5" else "[CLS] $A [SEP]",
            special_tokens=[("[CLS]", 2), ("[SEP]", 3)],
        )
        tokenizer.save(str(folder / "tokenizer.json"))
        special = {"pad_token_id": 0, "decoder_start_token_id": 0, "vocab_size": len(tokens)}
        config = transformers.AutoConfig.for_model(kind, **settings[kind], **special)
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return str(folder)

    return make
