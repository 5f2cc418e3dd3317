import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from contam.pipeline.rewording import ENCODER

# Its own network, with loopback alone; and its own process ids, so that none outlives the one that the test stops.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]


@pytest.fixture
def on_ray(start, command, tmp_path):
    """Scan the corpus on two nodes, of which the first is killed midway."""
    if not shutil.which("unshare") or subprocess.run([*ISOLATED, "true"]).returncode:
        assert not os.environ.get("CI")
        pytest.skip("needs Linux namespaces, to keep Ray on loopback")
    # Without this file Ray asks the clouds' metadata servers where it is, even with usage statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")

    def scan(*options):
        with tempfile.TemporaryDirectory() as short:  # a socket's path has a length limit
            environment = os.environ | {
                "HOME": str(tmp_path),
                "RAY_TMPDIR": short,
                "RAY_USAGE_STATS_ENABLED": "0",
                "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # use loopback, and look for no route out
                "RAY_health_check_initial_delay_ms": "0",
                "RAY_health_check_period_ms": "1000",
            }
            job = [*command, "scan", "corpus", "-b", "quiz.jsonl", "--out", "run", "--executor", "ray", *options]
            nodes = Path(__file__).with_name("two_nodes.py")
            process = start(*ISOLATED, sys.executable, nodes, *job, env=environment, stdout=subprocess.PIPE, text=True)
            assert "killed midway" in process.communicate(timeout=300)[0] and process.returncode == 0

    return scan


def test_ray_gives_the_same_rows_when_a_node_is_lost(expected, rows, on_ray):
    on_ray()
    assert rows("matches") == expected


def test_ray_gives_the_same_translations(shards, small_chunks, jsonl, contam, rows, on_ray):
    shards()
    spanish = "Un ferry lleva 48 coches en cada travesía y hace 7 travesías al día. ¿Cuántos coches lleva?"
    jsonl("corpus/es.jsonl", [spanish])
    folder = snapshot_download(ENCODER, allow_patterns=["*.json", "model.safetensors"])  # the nodes have no network
    contam("scan", "corpus", "-b", "quiz.jsonl", "--out", "local", "--encoder", folder)
    on_ray("--encoder", folder)
    assert ("es.jsonl", "reworded") in rows("matches", "shard", "verdict")
    assert rows("matches") == rows("matches", run="local")
