"""How `tag` bears a large, long or hostile input, and being killed. Each check runs the real command.

    python benchmarks/collection.py CORPUS.jsonl memory length limits kills -- --method extract

Flags after `--` go to `tag`. It needs Linux.
"""

import argparse
import gzip
import itertools
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.corpora.writers.tables import write_table

split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
TAG = [sys.executable, "-m", "keyphrasekit", "tag", *sys.argv[split + 1 :]]


def export(corpus: Path, rows: int) -> str:
    documents = itertools.islice(read_documents([corpus]), rows)
    write_table(Path(f"{rows}.csv"), [{"id": d.id, "title": d.title, "text": d.text} for d in documents])
    return f"{rows}.csv"


def memory(corpus: Path) -> None:
    """The peak at 2,000 and at 20,000 rows."""
    peaks = []
    for rows in (2_000, 20_000):
        process = subprocess.Popen([*TAG, export(corpus, rows), "-o", f"{rows}.xlsx"])
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss / 1024)
    print(f"memory: {peaks[0]:.0f} MB at 2,000 rows and {peaks[1]:.0f} MB at 20,000: {peaks[1] / peaks[0]:.2f} times")


def pubmed(corpus: Path) -> None:
    """The peak while PubMed XML of 3,000 and of 30,000 records is read."""
    texts = [escape(document.text) for document in itertools.islice(read_documents([corpus]), 500)]
    authors = "<Author><LastName>Doe</LastName><ForeName>J</ForeName></Author>" * 20
    for count in (3_000, 30_000):
        with Path("pubmed.xml").open("w", encoding="utf-8") as file:
            file.write("<PubmedArticleSet>")
            for n, text in zip(range(count), itertools.cycle(texts)):
                article = f"<Abstract><AbstractText>{text}</AbstractText></Abstract><AuthorList>{authors}</AuthorList>"
                file.write(f"<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article>{article}</Article>")
                file.write("</MedlineCitation></PubmedArticle>")
            file.write("</PubmedArticleSet>")
        code = "from keyphrasekit.corpora.documents import *; print(sum(1 for _ in read_documents(['pubmed.xml'])))"
        _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-c", code]).pid, 0)
        assert status == 0
        print(f"pubmed: {usage.ru_maxrss / 1024:.0f} MB and {usage.ru_utime:.1f} s for {count:,} records", flush=True)


def length(corpus: Path) -> None:
    """Seconds for one document, with the model loaded."""
    from keyphrasekit import pipeline

    words = [word for d in itertools.islice(read_documents([corpus]), 600) for word in d.text.split()]
    for task in ("keyphrase-generation", "keyphrase-extraction"):
        find = pipeline(task)
        seconds = []
        for start, size in ((0, 5_000), (5_000, 2_000), (7_000, 20_000)):  # the first warms the caches
            began = time.perf_counter()
            find(" ".join(words[start : start + size]))
            seconds.append(time.perf_counter() - began)
        print(f"length: {task} takes {seconds[2] / seconds[1]:.1f} times as long for 20,000 words as for 2,000")


def limits(corpus: Path) -> None:
    """Seconds to a refusal, with 2 GB of address space."""
    import pyarrow.parquet

    Path("long.txt").write_text("word " * 20_000_000)
    Path("long.csv").write_text('id,text\n1,"' + "word " * 20_000_000)
    Path("long.jsonl").write_text(json.dumps({"text": "word " * 20_000_000}))
    Path("deep.json").write_text('[{"a":' * 1_000_000)
    Path("long.xml").write_text("<PubmedArticleSet><PubmedArticle>" + "<a/>" * 20_000_000)
    Path("deep.xml").write_text("<PubmedArticleSet>" + "<a>" * 1_000_000)
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    Path("swollen.xml").write_text(f'<!DOCTYPE xml [<!ENTITY e0 "ha">{laughs}]><xml a="&e12;">&e12;</xml>')
    bodies = {"long": "<p/>" * 40_000_000, "deep": "<p>" * 1_000_000, "swollen": " " * 400_000_000}
    for name, body in bodies.items():
        with zipfile.ZipFile(f"{name}.docx", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("word/document.xml", f"<document>{body}</document>")
    Path("swollen.jsonl.gz").write_bytes(gzip.compress(b"\n" * 100_000_000) * 50)
    write_table(Path("swollen.xlsx"), [{"text": "x"}])
    with zipfile.ZipFile("swollen.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(400_000_000))
    pyarrow.parquet.write_table(pyarrow.table({"text": ["x" * 300_000_000]}), "swollen.parquet", compression="zstd")
    for path in sorted(path for name in ("long", "deep", "swollen") for path in Path().glob(f"{name}.*")):
        began = time.perf_counter()
        cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))  # noqa: E731
        done = subprocess.run([*TAG, path], preexec_fn=cap, capture_output=True, text=True)
        print(f"limits: {time.perf_counter() - began:.1f} s, status {done.returncode}, {done.stderr.strip()[-200:]}")


def kills(corpus: Path) -> None:
    """Twenty times SIGKILL, each at a random moment after the run has taken up its work."""
    source = export(corpus, 600)
    draw = random.Random(1)
    part = Path(".killed.csv.progress/1-of-1")
    began = time.perf_counter()
    subprocess.run([*TAG, source, "-o", "whole.csv"], check=True)
    seconds = time.perf_counter() - began
    command = [*TAG, source, "-o", "killed.csv", "--resume"]
    landed = 0
    for _ in range(20):
        before = part.stat().st_mtime_ns if part.exists() else None
        with subprocess.Popen(command) as process:
            while process.poll() is None and (part.stat().st_mtime_ns if part.exists() else None) == before:
                time.sleep(0.002)
            time.sleep(draw.uniform(0, seconds / 25))
            landed += process.poll() is None
            process.kill()
    subprocess.run(command, check=True)
    same = Path("killed.csv").read_bytes() == Path("whole.csv").read_bytes()
    print(f"kills: after {landed} of them the output is {'the same' if same else 'DIFFERENT'}")


def main() -> None:
    checks = {check.__name__: check for check in (memory, pubmed, length, limits, kills)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=lambda name: Path(name).resolve())
    parser.add_argument("checks", nargs="+", choices=list(checks))
    args = parser.parse_args(sys.argv[1:split])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in args.checks:
            checks[name](args.corpus)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
