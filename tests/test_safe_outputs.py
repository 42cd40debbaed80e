"""`tag` and `summarize` destroy nothing that a user made, put no result on the wrong row, and leak no path."""

import json
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pyarrow.parquet
import pytest
from openpyxl import load_workbook

from exports import save
from helpers import SAMPLES, worker_processes, write_jsonl
from keyphrasekit.corpora.documents import read_rows
from keyphrasekit.corpora.readers.formats import read_records
from keyphrasekit.store.files import cache_folder

ROWS = [{"id": n, "title": f"title{n}", "text": f"word{n} other{n}"} for n in range(6)]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, modes and links")


class Echo:
    """A pipeline that gives a text's words, all but the first from below the cut. `events` run before a document."""

    model = SimpleNamespace(folder=None)

    def __init__(self):
        self.events = {}

    def __call__(self, documents):
        for document in documents:
            self.events.pop(document.id, lambda: None)()
            yield [
                {"keyphrase": word, "score": 0.5, "present": True, "spans": []} | ({"below_cut": True} if n else {})
                for n, word in enumerate(document.text.split())
            ]


@pytest.fixture
def echo(tmp_path, monkeypatch):
    pipeline = Echo()
    monkeypatch.setattr("keyphrasekit.cli.arguments.load_tagger", lambda args: pipeline)
    monkeypatch.setattr("keyphrasekit.jobs.tagging.job._model_digest", lambda pipeline: "echo")
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "in.jsonl", ROWS)
    return pipeline


@pytest.fixture
def stopped(run, echo, tmp_path):
    def stopped(name):
        echo.events[3] = lambda: signal.raise_signal(signal.SIGINT)
        assert run("tag", "in.jsonl", "-o", name)[0] == 130
        return tmp_path / name

    return stopped


def records(path):
    return [record for _, record in read_records(str(path), {})]


def edit(path):
    """Change one cell, and in a text file keep the size."""
    if path.suffix == ".xlsx":
        book = load_workbook(path)
        book.active["D2"] = "mine"
        book.save(path)
    else:
        path.write_bytes(path.read_bytes().replace(b"other0", b"mine00"))
    return path.read_bytes()


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
def test_resume_keeps_an_edited_output(run, refused, stopped, name):
    command = ("tag", "in.jsonl", "-o", name, "--resume")
    path = stopped(name)
    for _ in ("stopped", "finished"):
        edited = edit(path)
        assert "--overwrite" in refused(*command)
        assert path.read_bytes() == edited
        assert run(*command, "--overwrite")[0] == 0
        assert (len(records(path)), "mine" in str(records(path))) == (6, False)


def test_resume_keeps_added_rows_and_drops_a_power_cuts_zeros(run, refused, stopped):
    path = stopped("a.jsonl")
    ours = path.read_bytes()
    path.write_bytes(ours + b"mine\n")
    assert "has changed" in refused("tag", "in.jsonl", "-o", path, "--resume")
    assert path.read_bytes() == ours + b"mine\n"
    path.write_bytes(ours[:-9] + bytes(5_000))
    assert run("tag", "in.jsonl", "-o", path, "--resume")[0] == 0
    assert [record["id"] for record in records(path)] == list(range(6))


@pytest.mark.parametrize("line", range(4))
def test_a_damaged_journal_costs_only_time(run, stopped, tmp_path, line):
    path = stopped("a.csv")
    journal = tmp_path / ".a.csv.progress/1-of-1"
    lines = journal.read_bytes().splitlines(keepends=True)
    lines[line] = lines[line].replace(b"o", b"\xff")
    journal.write_bytes(b"".join(lines))
    assert run("tag", "in.jsonl", "-o", path, "--resume")[0] == 0
    assert [record["predicted_keyphrases"] for record in records(path)] == [f"word{n}; other{n}" for n in range(6)]


@pytest.mark.parametrize("shards", [[[]], [["--shard", "1/2"], ["--shard", "2/2"]]])
def test_a_progress_folder_that_stays_is_no_unfinished_run(run, refused, echo, tmp_path, monkeypatch, shards):
    monkeypatch.setattr("shutil.rmtree", lambda *args, **options: None)
    for flags in shards:
        assert run("tag", "in.jsonl", "-o", "a.csv", *flags)[0] == 0
    assert (tmp_path / ".a.csv.progress").is_dir()
    assert "finished already" in run("tag", "in.jsonl", "-o", "a.csv", "--resume")[2]
    edit(tmp_path / "a.csv")
    assert "--overwrite" in refused("tag", "in.jsonl", "-o", "a.csv", "--resume")


def test_a_receipt_holds_no_option_yet_names_the_one_that_changed(run, refused, echo, monkeypatch):
    monkeypatch.setenv("KEYPHRASEKIT_CACHE", "cache")
    run("tag", "in.jsonl", "-o", "a.csv", "--exclude", "a secret")
    [receipt] = (cache_folder() / "finished").iterdir()
    assert "secret" not in receipt.read_text()
    assert "another --exclude" in refused("tag", "in.jsonl", "-o", "a.csv", "--resume")


@pytest.mark.parametrize("rows", [ROWS[::-1], ROWS[:4], ROWS * 2], ids=["reordered", "shorter", "longer"])
@pytest.mark.parametrize("sharded", [False, True])
def test_an_input_that_is_replaced_is_refused(run, refused, echo, tmp_path, monkeypatch, rows, sharded):
    command = ["tag", "in.jsonl", "-o", "a.csv"]
    if sharded:
        run(*command, "--shard", "1/2")
        command += ["--shard", "2/2"]

    def replace_and_load(args):
        write_jsonl(tmp_path / "in.jsonl", rows)
        return echo

    monkeypatch.setattr("keyphrasekit.cli.arguments.load_tagger", replace_and_load)
    assert "the input has changed" in refused(*command)


def test_standard_output_is_no_input(tmp_path):
    write_jsonl(tmp_path / "in.jsonl", ROWS)
    code = "import sys\nfrom keyphrasekit.corpora.documents import list_files\nprint(*list_files(['.']))"
    with (tmp_path / "out.txt").open("w") as out, (tmp_path / "log.txt").open("w") as log:
        subprocess.run([sys.executable, "-c", code], stdout=out, stderr=log, cwd=tmp_path, check=True)
    assert (tmp_path / "out.txt").read_text() == "in.jsonl\n"
    with (tmp_path / "in.jsonl").open("a") as out:
        done = subprocess.run([sys.executable, "-c", code], stdout=out, stderr=subprocess.PIPE, cwd=tmp_path)
    assert b"in.jsonl is also where standard output goes" in done.stderr


@posix
@pytest.mark.parametrize(
    ("command", "name"), [("tag", "a.xlsx"), ("tag", "a.parquet"), ("tag", "a.csv"), ("summarize", "a.html")]
)
def test_overwriting_keeps_the_mode_and_the_link(run, echo, tmp_path, command, name):
    target = save(tmp_path / "target", "old")
    target.chmod(0o600)
    (tmp_path / name).symlink_to(target)
    write_jsonl(tmp_path / "in.jsonl", [row | {"keywords": ["k"]} for row in ROWS])
    assert run(command, "in.jsonl", "-o", name, "--overwrite")[0] == 0
    assert ((tmp_path / name).is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)
    assert target.stat().st_size > 100


def test_a_failed_summary_replaces_nothing(run, refused, echo, tmp_path, monkeypatch):
    def full_disk(path, records):
        raise OSError("No space left on device")

    run("tag", "in.jsonl", "-o", "a.csv")
    page = save(tmp_path / "r.html", "old")
    monkeypatch.setattr("keyphrasekit.corpora.writers.tables.write_table", full_disk)
    assert "No space" in refused("summarize", "a.csv", "-o", page, "--counts", "c.csv", "--overwrite")
    assert (page.read_text(), len(list(tmp_path.iterdir()))) == ("old", 3)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_their_parent(tmp_path, name):
    command = [sys.executable, "-m", "keyphrasekit", "tag", "--workers", "2", "--model", SAMPLES / "generator-v1"]
    with subprocess.Popen(
        [*command, write_jsonl(tmp_path / "in.jsonl", ROWS * 2000)], stdout=subprocess.DEVNULL
    ) as parent:
        while len(workers := worker_processes(parent.pid)) < 2:
            time.sleep(0.05)
        parent.send_signal(getattr(signal, name))
    deadline = time.monotonic() + 30
    while (alive := list(filter(is_working, workers))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for worker in alive:
        worker.kill()
    assert alive == []


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.parquet"])
def test_odd_cells_survive_a_round_trip(run, echo, tmp_path, name):
    cells = {"text": "a\ud800b", "=name": "'=1", "more": "''+x", "formula": "=1", "quote": "'tis", "nul": "a\0b"}
    assert run("tag", write_jsonl(tmp_path / "in.jsonl", [cells]), "-o", name)[0] == 0
    [row] = read_rows([name])
    del row.record["predicted_keyphrases"], row.record["suggested_keyphrases"]
    assert row.record == cells | {"text": "a\ufffdb", "nul": "a\ufffdb" if name.endswith("sv") else "a\0b"}


def test_a_workbook_stays_within_excels_limits(run, refused, echo, tmp_path, monkeypatch):
    monkeypatch.setattr("keyphrasekit.corpora.writers.xlsx.SHEET_ROWS", 7)
    assert run("tag", "in.jsonl", "-o", "a.xlsx", "--long")[0] == 0
    assert [sheet.max_row for sheet in load_workbook("a.xlsx")] == [8, 6]
    assert [record["keyphrase"] for record in records("a.xlsx")] == " ".join(row["text"] for row in ROWS).split()
    assert run("tag", "--text", "word " * 9_000, "-o", "b.xlsx")[0] == 0
    assert max(len(str(cell.value)) for cell in load_workbook("b.xlsx").active[2]) <= 32_767
    assert records("b.xlsx")[0]["predicted_keyphrases"] == "; ".join(["word"] * 9_000)
    monkeypatch.setattr("keyphrasekit.corpora.writers.xlsx.SHEET_COLUMNS", 3)
    assert "this table has 5" in refused("tag", "in.jsonl", "-o", "c.xlsx")


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_the_mark_of_phrases_below_the_cut_is_kept(run, echo, name):
    run("tag", "in.jsonl", "-o", name, "--top-k", 2, "--keep-columns")
    assert [phrase.get("below_cut") for phrase in records(name)[0]["predicted_keyphrases"]] == [None, True]
    run("tag", "in.jsonl", "-o", name, "--top-k", 2, "--long", "--overwrite")
    assert [record["below_cut"] for record in records(name)[:2]] == [False, True]


def test_parquet_has_that_field_only_where_it_can_be_set(run, echo):
    run("tag", "in.jsonl", "-o", "a.parquet")
    assert "below_cut" not in str(pyarrow.parquet.read_schema("a.parquet"))


def test_pages_show_no_folders(run, echo, tmp_path):
    (tmp_path / "private").mkdir()
    text = save(tmp_path / "private/paper.txt", "spam $x$ <b> \x01 北京")
    run("tag", text, "-o", "a.html")
    run("tag", text, "-o", "a.jsonl")
    assert run("summarize", tmp_path / "a.jsonl", "-o", "r.html", "--documents", text)[0] == 0
    for page in (tmp_path / "a.html", tmp_path / "r.html"):
        assert ["paper.txt" in page.read_text(), "private" in page.read_text()] == [True, False]
    assert ">$x$</text>" in (tmp_path / "r.html").read_text()
    assert ">&lt;b&gt;</text>" in (tmp_path / "r.html").read_text()


def years_of_phrases(run, *arguments):
    status, _, err = run("summarize", *arguments, "-o", "r.html", "--counts", "c.csv", "--overwrite")
    assert status == 0, err
    return {row["keyphrase"]: next(year for year in list(row)[3:] if row[year] == "1") for row in records("c.csv")}


@pytest.mark.parametrize("ids", [[None] * 4, [0, 1, 0, 1], [0, 0, 0, 0], list("wxyz")])
def test_phrases_go_under_their_own_papers(run, echo, tmp_path, ids):
    expected = {"ant": "2001", "bee": "2002", "cat": "2003", "dog": "2004"}
    rows = [{"id": n, "text": word, "year": year} for n, (word, year) in zip(ids, expected.items(), strict=True)]
    run("tag", write_jsonl(tmp_path / "a.jsonl", rows[:2]), "-o", "a-out.jsonl")
    run("tag", write_jsonl(tmp_path / "b.jsonl", rows[2:]), "-o", "b-out.jsonl")
    run("tag", "a.jsonl", "b.jsonl", "-o", "both.jsonl")
    documents = ("--documents", "a.jsonl", "--documents", "b.jsonl")
    assert years_of_phrases(run, "a-out.jsonl", "b-out.jsonl", *documents) == expected
    assert years_of_phrases(run, "both.jsonl", *documents) == expected


def test_a_long_table_may_be_sorted_and_thinned(run, echo, tmp_path):
    rows = [
        {"id": 0, "title": "A", "text": "ant bee", "year": 2001},
        {"id": 0, "title": "B", "text": "x cat", "year": 2002},
    ]
    run("tag", write_jsonl(tmp_path / "a.jsonl", rows), "--long", "-o", "long.jsonl")
    ant, bee, _, cat = records("long.jsonl")
    path = write_jsonl(tmp_path / "sorted.jsonl", [ant, cat, bee])
    assert years_of_phrases(run, path) == {"ant": "2001", "bee": "2001", "cat": "2002"}


def test_an_id_that_could_mean_two_papers_is_refused(run, refused, echo, tmp_path):
    run("tag", "in.jsonl", "-o", "a.jsonl")
    other = write_jsonl(tmp_path / "other.jsonl", [{"text": "other"}] * len(ROWS))
    flags = ("--documents", other, "--documents", "in.jsonl")
    assert "one --documents for each" in refused("summarize", "a.jsonl", "-o", "r.html", *flags)


def test_an_interrupted_output_is_not_counted_as_whole(refused, stopped, tmp_path):
    path = stopped("a.jsonl")
    assert "unfinished" in refused("summarize", path, "-o", "r.html")
    assert "unfinished" in refused("evaluate", path, "--predictions", path)
    copy = save(tmp_path / "copy.jsonl", path.read_bytes())
    assert "stops after 3" in refused("summarize", copy, "-o", "r.html", "--documents", "in.jsonl")


def test_a_name_that_cannot_be_printed_stops_nothing(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"text": "spam", "keyphrases": ["spam"]}])
    command = [sys.executable, "-m", "keyphrasekit", "summarize", "a.jsonl", "-o", "北.html"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (done.returncode, done.stdout.split()[-1], done.stderr.count(b"\n")) == (0, b"\\u5317.html.", 1)


def test_tagging_a_text_imports_nothing_heavy():
    code = (
        "import json, sys, keyphrasekit.cli.main, keyphrasekit.jobs.tagging.job\n"
        "print(json.dumps([name.partition('.')[0] for name in sys.modules]))"
    )
    loaded = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    heavy = {"matplotlib", "pyarrow", "networkx", "openpyxl", "chardet", "ijson", "pypdf", "filelock"}
    assert heavy & set(loaded) == set()
