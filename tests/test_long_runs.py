"""Stopped, resumed and sharded runs give what one unbroken run gives."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from helpers import CORPUS, torchrun, worker_processes, write_jsonl
from keyphrasekit import load
from keyphrasekit.cli import tag
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.errors import InputError
from keyphrasekit.jobs.tagging.workers import LocalWorkers

RECORDS = [row | {"id": n, "keyphrases": row["keyphrases"] * (n % 3 == 0)} for n, row in enumerate(CORPUS[:12])]


class Stopping:
    """A pipeline that gets Ctrl-C after some documents."""

    def __init__(self, pipeline):
        self.pipeline, self.left, self.calls = pipeline, None, 0
        self.model, self.digest = pipeline.tagger.model, pipeline.tagger.digest

    def __call__(self, documents):
        for keyphrases in self.pipeline(documents, num_beams=2):
            if self.left == 0:
                signal.raise_signal(signal.SIGINT)
            self.left, self.calls = self.left and self.left - 1, self.calls + 1
            yield keyphrases


@pytest.fixture
def job(tiny, tmp_path, monkeypatch):
    pipeline = Stopping(tiny)
    monkeypatch.setattr("keyphrasekit.cli.arguments.load_tagger", lambda args: pipeline)
    return pipeline, ("tag", write_jsonl(tmp_path / "in.jsonl", RECORDS), "--fill-missing", "-o")


def records(path):
    return [record for _, record in read_records(str(path), {})]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx", "parquet", "ris", "bib"])
def test_ctrl_c_leaves_a_valid_file_and_resume_ends_it(run, refused, job, tmp_path, kind):
    pipeline, command = job
    whole, output = tmp_path / f"whole.{kind}", tmp_path / f"out.{kind}"
    run(*command, whole)
    pipeline.left = 3
    status, _, err = run(*command, output)
    assert (status, "3 documents are done" in err) == (130, True)
    assert records(output) == records(whole)[:5]
    assert "--resume" in refused(*command, output)
    pipeline.left, pipeline.calls = None, 0
    assert run(*command, output, "--resume")[0] == 0
    assert (records(output), pipeline.calls) == (records(whole), 5)
    assert "finished already" in run(*command, output, "--resume")[2]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", output.name, whole.name]


def test_files_that_are_cut_off_anywhere_resume_to_the_same_bytes(run, job, tmp_path):
    (pipeline, command), draw = job, random.Random(1)
    run(*command, tmp_path / "whole.csv")
    pipeline.left = 7
    run(*command, output := tmp_path / "out.csv")
    pipeline.left, part = None, tmp_path / ".out.csv.progress/1-of-1"
    kept = {path: path.read_bytes() for path in (part, output)}
    for _ in range(20):
        part.parent.mkdir(exist_ok=True)
        for path, data in kept.items():
            path.write_bytes(data[: draw.randrange(len(data))])
        assert run(*command, output, "--resume")[0] == 0
        assert output.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_resuming_another_run_is_refused(run, refused, job, tiny_ranked, tmp_path):
    (pipeline, command), output = job, tmp_path / "out.csv"
    pipeline.left = 2
    run(*command, output)
    before, command = output.read_bytes(), (*command, output, "--resume")
    assert "another --top-k" in refused(*command, "--top-k", 2)
    assert "in 1 shards" in refused(*command, "--shard", "1/2")
    digest, pipeline.digest = pipeline.digest, load(model=tiny_ranked).digest
    assert "another model" in refused(*command)
    pipeline.digest = digest
    write_jsonl(tmp_path / "in.jsonl", RECORDS[::-1])
    assert "another input" in refused(*command)
    assert output.read_bytes() == before
    (tmp_path / "mine.csv").write_text("mine")
    assert "--overwrite" in refused(*command[:-2], tmp_path / "mine.csv", "--resume")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_loses_nothing(run, job, tmp_path):
    import resource

    (_, command), output = job, tmp_path / "out.csv"
    run(*command, tmp_path / "whole.csv")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, before[1]))
    try:
        status, _, err = run(*command, output)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (status, err.count("\n"), "add --resume" in err) == (2, 1, True)
    assert 0 < len(part := records(output)) < len(RECORDS)
    assert part == records(tmp_path / "whole.csv")[: len(part)]
    assert run(*command, output, "--resume")[0] == 0
    assert output.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_the_last_shard_to_end_writes_the_output(run, job, tmp_path):
    (pipeline, command), output = job, tmp_path / "out.csv"
    run(*command, tmp_path / "whole.csv")
    pipeline.calls = 0
    for shard in ("3/3", "1/3", "2/3"):
        assert not output.exists()
        assert run(*command, output, "--shard", shard)[0] == 0
    assert (output.read_bytes(), pipeline.calls) == ((tmp_path / "whole.csv").read_bytes(), 8)


@pytest.fixture
def real(run, tiny_model, tmp_path):
    """A command for other processes, and what it writes in this one."""
    command = [
        "tag",
        str(write_jsonl(tmp_path / "in.jsonl", CORPUS * 6)),
        "--model",
        str(tiny_model),
        "--num-beams",
        "3",
        "-o",
    ]
    run(*command, tmp_path / "whole.csv")
    return [*command, str(tmp_path / "out.csv")], (tmp_path / "whole.csv").read_bytes()


def test_workers_give_the_same_file_though_one_is_killed(real, tmp_path):
    command, whole = real
    output = tmp_path / "out.csv"
    launch = [sys.executable, "-m", "keyphrasekit", *command, "--workers", "2"]
    with subprocess.Popen(launch, stderr=subprocess.PIPE, text=True) as parent:
        while not (output.is_file() and output.stat().st_size) and parent.poll() is None:
            time.sleep(0.005)
        worker_processes(parent.pid)[0].kill()
        assert "A worker died" in parent.stderr.read()
    assert (parent.returncode, output.read_bytes()) == (0, whole)


def test_a_part_that_kills_every_worker_ends_the_run_in_one_line():
    with closing(LocalWorkers(2)) as workers, pytest.raises(InputError, match="workers died 3 times"):
        workers.result(workers.submit(partial(os._exit, 1)))


def test_only_the_first_and_the_last_shard_open_the_input(run, job, tmp_path, monkeypatch):
    reads = []
    monkeypatch.setattr(tag, "read_rows", lambda *given: reads.append(shard) or read_rows(*given))
    for shard in range(1, 21):  # more than there are documents
        assert run(*job[1], tmp_path / "out.csv", "--shard", f"{shard}/20")[0] == 0
    assert (set(reads), job[0].calls, len(records(tmp_path / "out.csv"))) == ({1, 20}, 8, 12)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", "out.csv"]


def test_shards_that_overwrite_a_finished_run_take_only_their_shares(run, job, tmp_path):
    run(*job[1], tmp_path / "whole.csv")
    run(*job[1], tmp_path / "out.csv", "--max-chars", 9999)
    job[0].calls = 0
    for shard in ("2/2", "1/2"):
        assert run(*job[1], tmp_path / "out.csv", "--shard", shard, "--resume", "--overwrite")[0] == 0
    assert ((tmp_path / "out.csv").read_bytes(), job[0].calls) == ((tmp_path / "whole.csv").read_bytes(), 8)
    assert "finished already" in run(*job[1], tmp_path / "out.csv", "--shard", "1/2", "--resume")[2]


def test_a_shard_notices_an_input_that_has_changed_since_the_first(run, refused, job, tmp_path):
    run(*job[1], tmp_path / "out.csv", "--shard", "1/2")
    write_jsonl(tmp_path / "in.jsonl", RECORDS[::-1])
    assert "another input" in refused(*job[1], tmp_path / "out.csv", "--shard", "2/2")


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_two_torchrun_nodes_give_the_same_file_though_one_is_killed(run, real, tmp_path):
    command, whole = real
    part = tmp_path / ".out.csv.progress/2-of-2"
    with torchrun("-m", "keyphrasekit", *command) as nodes:
        while not (part.is_file() and part.read_bytes().count(b"\n") > 5) and nodes[1].poll() is None:
            time.sleep(0.005)
        nodes[1].kill_all()
    assert 5 < part.read_bytes().count(b"\n") < 3 * len(CORPUS)
    with torchrun("-m", "keyphrasekit", *command, "--resume") as nodes:
        assert [node.wait() for node in nodes] == [0, 0]
    assert (tmp_path / "out.csv").read_bytes() == whole


def test_shards_of_different_runs_are_not_merged(run, refused, job, tmp_path):
    run(*job[1], tmp_path / "out.csv", "--shard", "1/2")
    assert "another --top-k" in refused(*job[1], tmp_path / "out.csv", "--shard", "2/2", "--top-k", 1)


def test_an_output_may_lie_among_the_inputs_but_never_be_one(run, refused, job, tmp_path):
    assert "also an input" in refused("tag", tmp_path, "-o", tmp_path / "in.jsonl", "--resume", "--overwrite")
    for flags in ([], ["--overwrite"]):
        assert run("tag", tmp_path, "-o", tmp_path / "out.jsonl", *flags)[0] == 0
        assert len(records(tmp_path / "out.jsonl")) == len(RECORDS)
