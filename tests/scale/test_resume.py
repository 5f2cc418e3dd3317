import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

SCAN = ("scan", "corpus", "-b", "quiz.jsonl", "--out", "run")
INDEX = ("index", "corpus", "--out", "index")
SCAN_INDEX = ("scan", "index", *SCAN[2:])
linux = pytest.mark.skipif(sys.platform != "linux", reason="finds workers through /proc")


def units(tmp_path):
    found = [*tmp_path.glob("run/.work/*/[!.]*/unit.json"), *tmp_path.glob("index/parts/[!.]*/unit.json")]
    return {path: path.stat().st_mtime_ns for path in found}


def midway(process, tmp_path):
    """Wait until some chunks are done, and return the workers."""
    while len(units(tmp_path)) < 5 or not (
        workers := Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    ):
        assert process.poll() is None
        time.sleep(0.002)
    return [int(pid) for pid in workers.split()]


def all_end(pids):
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while any(map(running, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return not any(map(running, pids))


@pytest.mark.parametrize("workers", [2, 7])
def test_rows_do_not_depend_on_the_workers(contam, expected, rows, workers):
    contam(*SCAN, "--workers", workers)
    assert rows("matches") == expected


@linux
@pytest.mark.parametrize(
    ("job", "stop"), [(SCAN, signal.SIGKILL), (SCAN, signal.SIGINT), (INDEX, signal.SIGKILL), (INDEX, signal.SIGTERM)]
)
def test_a_stopped_job_leaves_no_process_and_resumes(
    contam, expected, rows, summary, start, command, tmp_path, job, stop
):
    def hear_interrupts():  # a shell's background jobs ignore them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = start(*command, *job, "--workers", "2", stderr=subprocess.PIPE, preexec_fn=hear_interrupts)
    workers = midway(process, tmp_path)
    process.send_signal(stop)
    assert process.wait() != 0 and all_end(workers) and b"Traceback" not in process.stderr.read()
    if job == INDEX:
        contam(*SCAN_INDEX, status=3)
    assert not summary()["complete"]
    done = units(tmp_path)
    contam(*job, "--workers", "1")
    assert done.items() < units(tmp_path).items()
    if job == INDEX:
        contam(*SCAN_INDEX)
    assert rows("matches") == expected and summary()["complete"]


@linux
def test_a_killed_worker_is_replaced(expected, rows, start, command, tmp_path):
    process = start(*command, *SCAN, "--workers", "2", stderr=subprocess.PIPE, text=True)
    os.kill(midway(process, tmp_path)[-1], signal.SIGKILL)
    assert "jsonl.zst: its worker died" in process.communicate()[1] and process.returncode == 0
    assert rows("matches") == expected


@pytest.mark.parametrize("job", [SCAN, INDEX], ids=["scan", "index"])
def test_a_job_that_cannot_write_fails_plainly_and_resumes(contam, expected, rows, start, command, job):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (7000, 7000))

    process = start(*command, *job, "--workers", "2", stderr=subprocess.PIPE, text=True, preexec_fn=limit)
    assert "Traceback" not in process.communicate()[1] and process.returncode == 1
    contam(*job)
    contam(*(SCAN if job == SCAN else SCAN_INDEX))
    assert rows("matches") == expected


@pytest.mark.parametrize("slices", [2, 7])
def test_slices_are_incomplete_until_merged(contam, expected, rows, summary, tmp_path, slices):
    for number in [*range(2, slices + 1), slices]:  # the first never runs, and the last runs twice
        contam(*SCAN, "--slice", f"{number}/{slices}")
        assert not summary()["complete"] and rows("items") == []
    done = units(tmp_path)
    contam(*SCAN)
    assert done and done.items() < units(tmp_path).items()
    assert rows("matches") == expected and summary()["complete"]


def test_slices_build_an_index_side_by_side(contam, expected, rows, start, command, tmp_path):
    processes = [start(*command, *INDEX, "--slice", f"{number}/4", "--workers", "1") for number in (0, 1, 2, 3, 3)]
    assert [process.wait() for process in processes] == [0] * 5
    assert not json.loads(contam("info", "index", "--json").stdout)["complete"]
    done = units(tmp_path)
    contam(*INDEX)
    assert units(tmp_path) == done
    contam(*SCAN_INDEX)
    assert rows("matches") == expected


def test_only_a_new_shard_is_scanned(contam, shards, rows, small_chunks, tmp_path):
    shards(count=2)
    contam(*SCAN)
    done = units(tmp_path)
    shards(count=1, first=2)
    contam(*SCAN)
    assert done.items() < units(tmp_path).items() and len(rows("matches")) == 87


@pytest.mark.parametrize("corpus", ["corpus", "index"])
def test_a_sample_is_seeded_marked_and_estimated(contam, expected, rows, summary, corpus):
    if corpus == "index":
        contam(*INDEX)
    found = []
    for out, seed in ("run", 0), ("again", 0), ("other", 1):
        printed = contam("scan", corpus, "-b", "quiz.jsonl", "--out", out, "--sample", "0.25", "--seed", seed, "--json")
        found.append(rows("matches", run=out))
    assert found[0] == found[1] != found[2] and all(row in expected for row in found[0])
    assert summary()["results"][0]["read"]["documents"] == pytest.approx(420, rel=0.15) and not summary()["complete"]
    whole = summary("unbroken")["results"][0]["read"]["bytes"]
    assert json.loads(printed.stdout)["estimate"]["text_bytes"] == pytest.approx(whole, rel=0.2)
    contam("scan", corpus, *SCAN[2:])
    assert rows("matches") == expected and summary()["complete"]


def test_a_run_from_a_sampled_index_is_incomplete(contam, expected, rows, summary):
    contam(*INDEX, "--sample", "0.25")
    contam(*SCAN_INDEX)
    assert not summary()["complete"]
    contam(*INDEX)
    contam(*SCAN_INDEX)
    assert rows("matches") == expected and summary()["complete"]


def test_awkward_paths_work_everywhere(contam, shards, rows):
    odd = 'it\'s [a] "语料" x'
    shards(odd, count=1)
    contam("index", odd, "--out", f"{odd} index")
    contam("scan", f"{odd} index", "-b", "quiz.jsonl", "--out", f"{odd} run")
    assert "29" in contam("sql", f"{odd} run", "SELECT count(*) FROM matches").stdout
    assert "29" in contam("clean", "corpus", f"{odd} run", "--out", f"{odd} clean").stdout
    contam("report", f"{odd} run")
