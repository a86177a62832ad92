"""The real hub client, in a process of its own, against a loopback server in the hub's layout."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

COMMIT = "a" * 40
READ = """
import json, sys
from hlbench import HlbenchError
from hlbench_plugins.datasets.cnndm import CnnDailyMail
from hlbench_plugins.datasets.hub import Hub
for options, split in json.loads(sys.argv[1]):
    try:
        examples = (Hub(**options) if options else CnnDailyMail()).examples(split)
        print([(example.document.text, *example.references[0]) for example in examples])
    except HlbenchError as error:
        print(error)
"""


def parquet(text):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({"article": [text], "highlights": ["A .\nB ."], "id": [text]}), sink)
    return sink.getvalue().to_pybytes()


REPOSITORIES = {
    "abisee/cnn_dailymail": {
        "1.0.0/test-00000-of-00001.parquet": parquet("old"),
        "3.0.0/test-00000-of-00001.parquet": parquet("test"),
        "3.0.0/validation-00000-of-00001.parquet": parquet("validation"),
        **{f"3.0.0/train-0000{n}-of-00003.parquet": parquet(f"train {n}") for n in range(3)},
    },
    "owner/pairs": {"dev.source": b"Article", "dev.target": b"Summary", "pairs.py": b"exit(1)"},
    "owner/script": {"script.py": b"exit(1)"},
}


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = unquote(urlsplit(self.path).path).removeprefix("/api").removeprefix("/datasets/")
        owner, name, action, _, file = [*path.split("/", 4), "", "", "", ""][:5]
        files = REPOSITORIES.get(f"{owner}/{name}", {})
        body = files.get(file)
        if files and action == "tree":
            entries = [{"type": "file", "path": n, "size": 1, "oid": COMMIT} for n in files]
            body = json.dumps(entries).encode()
        elif body and self.command == "GET":
            self.server.downloads.append(file)
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("ETag", f'"{hashlib.sha1(body or b"").hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if body and self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.downloads = []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def python(hub, tmp_path):
    def python(*arguments, offline=False):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "HUGGING"))}
        environment |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_OFFLINE": str(int(offline)),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, env=environment, text=True).splitlines()

    return python


@pytest.fixture
def read(python):
    return lambda *requests, **settings: python("-c", READ, json.dumps(requests), **settings)


def test_both_plugins_keep_their_contract(python):
    for name in ("cnndm", "hub:owner/pairs"):
        (finding,) = python("-m", "hlbench", "plugins", "check", name)
        assert finding.startswith("ok")


def test_only_the_split_in_use_is_downloaded_and_then_serves_offline(hub, read):
    requests = [({}, "test"), ({"repository": "abisee/cnn_dailymail", "config": "3.0.0"}, "test")]
    expected = ["[('test', 'A .', 'B .')]"] * 2
    assert read(*requests) == expected
    assert hub.downloads == ["3.0.0/test-00000-of-00001.parquet"]
    *found, train = read(*requests, ({}, "train"), offline=True)
    assert found == expected
    assert train.startswith("The hub did not give the dataset 'abisee/cnn_dailymail'")


def test_parts_pairs_and_refusals(hub, read):
    train, pairs, editions, config, script, unknown = read(
        ({}, "train"),
        ({"repository": "owner/pairs"}, "validation"),
        ({"repository": "abisee/cnn_dailymail"}, "test"),
        ({"repository": "abisee/cnn_dailymail", "config": "4"}, "test"),
        ({"repository": "owner/script"}, "test"),
        ({"repository": "owner/unknown"}, "test"),
    )
    assert train == str([(f"train {n}", "A .", "B .") for n in range(3)])
    assert pairs == "[('Article', 'Summary')]"
    assert "several editions" in editions
    assert "Its folders: 1.0.0, 3.0.0" in config
    assert "no data files" in script
    assert "did not give the dataset 'owner/unknown'" in unknown
    assert not [file for file in hub.downloads if file.endswith(".py")]
