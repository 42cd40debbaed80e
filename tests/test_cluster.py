"""`tag --scheduler`, on a Dask cluster of this machine."""

import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow.parquet
import pytest

from helpers import CORPUS, SAMPLES, free_port, write_jsonl
from keyphrasekit.jobs.tagging import workers

ROWS = [row | {"id": number} for number, row in enumerate(CORPUS * 10)]


@pytest.fixture(scope="module")
def cluster(tiny_model):
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as local, Client(local, set_as_default=False) as client:
        yield client


@pytest.fixture
def command(tiny_model, tmp_path):
    return ["tag", write_jsonl(tmp_path / "in.jsonl", ROWS), "--model", tiny_model, "--num-beams", 2]


def parts(folder):
    return sorted(folder.glob("part-*"))


def loads():
    return workers._loaded.cache_info().misses


def test_a_run_outlives_a_killed_worker_and_loses_or_doubles_no_row(cluster, command, run, tmp_path):
    run(*command, "-o", tmp_path / "whole.jsonl")
    output = tmp_path / "tagged"
    flags = ["-o", output, "--scheduler", cluster.scheduler.address, "--part-size", 25]
    victim = next(iter(cluster.run(lambda: psutil.Process().pid).values()))
    with subprocess.Popen([sys.executable, "-m", "keyphrasekit", *map(str, [*command, *flags])]) as process:
        while len(parts(output)) < 2 and process.poll() is None:
            time.sleep(0.005)
        psutil.Process(victim).kill()
        assert len(parts(output)) < 12
    assert (process.returncode, len(parts(output))) == (0, 15)
    assert b"".join(path.read_bytes() for path in parts(output)) == (tmp_path / "whole.jsonl").read_bytes()
    assert max(cluster.run(loads).values()) == 1


def test_a_stopped_run_does_only_the_parts_that_are_missing(cluster, command, run, refused, tmp_path, monkeypatch):
    output = tmp_path / "tagged"
    command += ["-o", output, "--scheduler", cluster.scheduler.address, "--part-size", 100, "--format", "parquet"]
    sent = []
    submit = workers.ClusterWorkers.submit

    def counting(own, part):
        sent.extend(document.id for document in part.documents)
        if len(parts(output)) == 1 and stop:
            raise KeyboardInterrupt
        return submit(own, part)

    monkeypatch.setattr(workers.ClusterWorkers, "submit", counting)
    stop = True
    assert run(*command)[0] == 130
    assert "is unfinished" in refused("summarize", output, "-o", tmp_path / "overview.html")
    assert "--resume" in refused(*command)
    assert "another --top-k" in refused(*command, "--resume", "--top-k", 1)
    stop = False
    sent.clear()
    status, _, err = run(*command, "--resume")
    assert (status, sent, "360 documents" in err, "100 were done before" in err) == (
        0,
        list(range(100, 360)),
        True,
        True,
    )
    assert pyarrow.parquet.read_table(output)["id"].to_pylist() == list(range(360))
    assert run("summarize", output, "-o", tmp_path / "overview.html")[0] == 0
    (output / "notes.txt").write_text("mine")
    assert "holds other files" in refused(*command, "--overwrite")


def test_a_cluster_can_write_one_file_too(cluster, tiny_model, run, corpus, tmp_path):
    for name, flags in (("alone.csv", []), ("shared.csv", ["--scheduler", cluster.scheduler.address])):
        assert run("tag", corpus, "--model", tiny_model, "-o", tmp_path / name, *flags)[0] == 0
    assert (tmp_path / "shared.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()


def test_parts_need_no_cluster_and_keep_their_keys_apart(run, tmp_path):
    gold = write_jsonl(tmp_path / "in.jsonl", [CORPUS[0] | {"id": "a"}] * 3)
    command = ["tag", gold, "--model", SAMPLES / "generator-v1", "--part-size", 2, "-o"]
    assert run(*command, f"{tmp_path}/out.bib/")[0] == run(*command, f"{tmp_path}/out.v2/")[0] == 0
    assert re.findall(r"@article{(\w+)", "".join(map(Path.read_text, parts(tmp_path / "out.bib")))) == [
        "a",
        "a_2",
        "a_3",
    ]
    assert "3 documents" in run("evaluate", gold, "--predictions", tmp_path / "out.v2")[1]


def test_a_scheduler_that_is_not_there_is_one_line(corpus, refused, tmp_path):
    import dask

    with dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        message = refused("tag", corpus, "-o", tmp_path / "out", "--scheduler", f"tcp://127.0.0.1:{free_port()}")
    assert ("cannot reach a Dask scheduler" in message, list(tmp_path.iterdir())) == (True, [])
    assert "goes with -o FOLDER/" in refused("tag", corpus, "--part-size", 5)
