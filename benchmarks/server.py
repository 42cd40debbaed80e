"""`serve` with eight clients beside `tag` on the same documents, and the server's memory over many requests.

    python benchmarks/server.py CORPORA/acm/unlabelled.jsonl.gz

Each request holds one document. The memory run uses the fastest model, and no document twice.
"""

import argparse
import itertools
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

import keyphrasekit
from keyphrasekit.corpora.documents import read_documents

CLIENTS = 8


@contextmanager
def server(port: int, *flags: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [sys.executable, "-m", "keyphrasekit", "serve", "--port", str(port), *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any("running on" in line for line in process.stderr):
                sys.exit("The server did not start.")
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client:
                yield client, psutil.Process(process.pid)
        finally:
            process.terminate()


def ask(client: httpx.Client, documents: list[dict]) -> list[list[dict]]:
    with ThreadPoolExecutor(CLIENTS) as pool:
        answers = pool.map(lambda document: client.post("/keyphrases", json={"documents": [document]}), documents)
        return [answer.raise_for_status().json()["results"][0] for answer in answers]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--documents", type=int, default=200, help="for the rates")
    parser.add_argument("--requests", type=int, default=10_000, help="for the memory")
    parser.add_argument("--port", type=int, default=8765)
    args = parser.parse_args()
    read = itertools.islice(read_documents([args.corpus]), max(args.requests, args.documents + 16))
    documents = [{"title": document.title, "text": document.text} for document in read]
    warm, timed = documents[:16], documents[16:][: args.documents]

    for method in ("generate", "extract") if timed else ():
        tagger = keyphrasekit.load(method)
        with server(args.port, "--model", method) as (client, _):
            runs = []
            for tag in (tagger, lambda own, client=client: ask(client, own)):
                tag(warm)
                start = time.perf_counter()
                runs.append((tag(timed), len(timed) / (time.perf_counter() - start)))
        (alone, rate), (served, own_rate) = runs
        same = sum(first == second for first, second in zip(alone, served, strict=True))
        print(f"{method}: {own_rate:.1f} a second, {own_rate / rate:.2f} of tag's; {same} of {len(timed)} are the same")

    step = args.requests // 10
    with server(args.port, "--model", "extract", "--preset", "fast") as (client, process):
        for start in range(0, args.requests, step or 1):
            ask(client, documents[start : start + step])
            print(f"After {start + step:,} requests: {process.memory_info().rss / 1e6:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
