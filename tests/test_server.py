"""`keyphrasekit serve`, with real clients on 127.0.0.1."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
import uvicorn

from helpers import CORPUS, SAMPLES, free_port, serving, two_domains
from keyphrasekit import load
from keyphrasekit.errors import InputError
from keyphrasekit.serving.endpoint import EndpointHandler
from keyphrasekit.serving.http.app import create_app
from keyphrasekit.serving.http.gate import Limits

TOKEN = "a-token-for-tests"
SECRET = "Zebulon's secret diagnosis"
MODELS = ["--model", f"g={SAMPLES / 'generator-v1'}", "--model", SAMPLES / "ensemble-v3"]


@contextmanager
def running(taggers, **limits):
    """A server in this process."""
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(create_app(taggers, Limits(**limits)), port=port, log_level="warning"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        while not server.started:
            time.sleep(0.01)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


class Held:
    """A tagger that waits to be let go, gives each text as its phrase, and fails on the secret."""

    method, device, vocabulary = "generate", "cpu", None

    def __init__(self):
        self.go, self.batches = threading.Event(), []

    def __call__(self, documents, **options):
        self.batches.append(len(documents))
        self.go.wait(30)
        if secret := [document.text for document in documents if document.text == SECRET]:
            raise KeyError(secret)
        return [[{"keyphrase": document.text}] for document in documents]


@pytest.fixture(scope="module")
def taggers():
    return {"g": load(model=SAMPLES / "generator-v1"), "ensemble-v3": load("extract", SAMPLES / "ensemble-v3")}


@pytest.fixture(scope="module")
def client(taggers):
    with running(taggers, max_chars=1000, max_documents=4, max_request=1) as client:
        yield client


@pytest.fixture(scope="module")
def address():
    """The command itself, with a token, and with torch out of reach."""
    port = free_port()
    code = "import sys; sys.modules['torch'] = None; from keyphrasekit.cli.main import main; main()"
    command = [sys.executable, "-c", code, "serve", *MODELS, "--port", port]
    with serving(command, port, env=os.environ | {"KEYPHRASEKIT_TOKEN": TOKEN}) as address:
        yield address


def test_eight_clients_each_get_what_they_would_get_alone(client, taggers):
    rows = CORPUS[:16] + two_domains(16, seed=5)
    questions = [("g" if n < 16 else "ensemble-v3", rows[n : n + n % 3], 2 + n % 2) for n in range(len(rows))]

    def ask(question):
        model, documents, top_k = question
        return client.post("/keyphrases", json={"model": model, "documents": documents, "top_k": top_k}).json()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(ask, questions))
    assert answers == [{"results": [taggers[m](d, top_k=k) for d in documents]} for m, documents, k in questions]
    assert sum(len(found) for answer in answers for found in answer["results"]) > 50


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ({"documents": "one text"}, 422, "documents: Input should be a valid list"),
        ({"documents": [{"body": "x"}]}, 422, "document 0 has no 'text'"),
        ({"documents": [{"text": 5}]}, 422, "documents.0.text: Input should be a valid string"),
        ({"top_k": 0}, 422, "top_k"),
        ({"min_words": 3, "max_words": 2}, 422, "is over max_words"),
        ({"strategy": "average"}, 422, "is for a model of the method 'extract'"),
        ({"model": "ensemble-v3", "strategy": "nope"}, 422, "strategy cannot be 'nope'"),
        ({"model": str(SAMPLES / "generator-v2")}, 404, "there are g, ensemble-v3"),
        ({"vocabulary": str(SAMPLES / "texts.jsonl")}, 422, "vocabulary: Input should be a valid list"),
        ({"exclude_pattern": ".*"}, 422, "exclude_pattern: Extra inputs"),
        ({"learners": ["json:loads"]}, 422, "learners: Extra inputs"),
        ({"max_chars": 10**9}, 422, "max_chars: Extra inputs"),
        ({"documents": ["x"] * 5}, 413, "4 documents"),
        ({"documents": ["x" * 1001]}, 413, "document 0 is over 1,000 characters"),
        ({"documents": ["x" * 1_000_001]}, 413, "over 1 MB"),
    ],
)
def test_a_bad_request_gets_its_cause(client, body, status, reason):
    response = client.post("/keyphrases", json={"documents": ["Owls hunt."]} | body)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert reason in response.json()["detail"]


def test_odd_bodies_and_hosts(client):
    def status(content, **headers):
        return client.post(
            "/keyphrases", content=content, headers={"content-type": "application/json"} | headers
        ).status_code

    assert [status(body) for body in (b"{", b"\xff\xfe{", b"[" * 100_000)] == [400] * 3
    assert status(iter([b" " * 600_000] * 2)) == 413  # with no length to go by
    assert status(b'{"documents": ["neural \\ud800 networks"], "exclude": [".*"]}') == 200
    assert status(b'{"documents": []}', host="rebound.example") == 400
    assert client.post("/keyphrases", data={"documents": "x"}).status_code == 400


def test_a_full_queue_gets_503_and_one_failure_is_neither_shared_nor_quoted(caplog):
    tagger = Held()
    texts = ["a", "b", "c", SECRET, "d"]
    with running({"held": tagger}, queue=5) as client, ThreadPoolExecutor(6) as pool:
        waiting = []
        for text in texts:
            waiting.append(pool.submit(client.post, "/keyphrases", json={"documents": [text]}))
            time.sleep(0.15)
        while (refused := client.post("/keyphrases", json={"documents": 1})).status_code != 503:
            time.sleep(0.01)
        assert (refused.headers["retry-after"], client.get("/health").json()) == ("1", {"status": "ok"})
        tagger.go.set()
        answers = [future.result().json() for future in waiting]
        assert client.post("/keyphrases", json={"documents": []}).json() == {"results": []}
    assert [own["results"][0][0]["keyphrase"] if "results" in own else own["status"] for own in answers] == [
        "a",
        "b",
        "c",
        500,
        "d",
    ]
    assert max(tagger.batches) > 1
    assert ("KeyError" in caplog.text, "Zebulon" in caplog.text + str(answers)) == (True, False)


def test_the_token_guards_all_but_health_and_the_docs(address, taggers):
    def ask(**headers):
        return httpx.post(f"{address}/keyphrases", json={"documents": CORPUS[:1]}, headers=headers, trust_env=False)

    wrong = [
        {},
        {"authorization": "Bearer wrong"},
        {"authorization": f"Basic {TOKEN}"},
        {"authorization": b"Bearer \xe9"},
    ]
    assert [ask(**headers).status_code for headers in wrong] == [401] * 4
    assert ask(authorization=f"Bearer {TOKEN}").json() == {"results": taggers["g"](CORPUS[:1])}
    for path in ("/health", "/docs", "/openapi.json"):
        assert httpx.get(address + path, trust_env=False).status_code == 200


def test_what_cannot_be_served_safely_is_refused(refused, monkeypatch, tmp_path):
    monkeypatch.delenv("KEYPHRASEKIT_TOKEN", raising=False)
    for host in ("0.0.0.0", "::", ""):
        assert "needs a token" in refused("serve", "--host", host)
    (tmp_path / "token").write_text("\n")
    assert "8 or more" in refused("serve", "--host", "0.0.0.0", "--token-file", tmp_path / "token")
    assert "two models are called g" in refused("serve", "--port", free_port(), *MODELS[:2], *MODELS[:2])


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(address, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    flags = ["--checks", checks, "--max-examples", "40", "--seed", "1", "--header", f"Authorization: Bearer {TOKEN}"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{address}/openapi.json", *flags]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"NO_PROXY": "127.0.0.1"}
    )
    assert (done.returncode, " passed" in done.stdout) == (0, True), done.stdout + done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_a_request_in_flight_is_finished_on_shutdown_and_no_text_is_logged():
    port = free_port()
    command = [sys.executable, "-m", "keyphrasekit", "serve", *map(str, MODELS), "--port", str(port)]
    body = json.dumps({"documents": [SECRET, "Der Hund läuft über die Straße und bellt sehr laut.", *CORPUS]}).encode()

    def slowly():
        yield body[:10]
        time.sleep(0.5)
        server.send_signal(signal.SIGTERM)
        time.sleep(0.5)
        yield body[10:]

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        while "running on" not in (line := server.stdout.readline()):
            assert line
        address = f"http://127.0.0.1:{port}/keyphrases?text=Zebulon"
        headers = {"content-type": "application/json"}
        response = httpx.post(address, content=slowly(), headers=headers, timeout=60, trust_env=False)
        log = server.stdout.read()
    assert len(response.json()["results"]) == 2 + len(CORPUS)
    assert ("Shutting down" in log, "Zebulon" in log or "English" in log) == (True, False)


def test_the_endpoint_handler_takes_only_remote_options(taggers):
    handler = EndpointHandler(str(SAMPLES / "ensemble-v3"))
    [row] = two_domains(1, seed=1)
    assert handler({"inputs": row["text"], "parameters": {"top_k": 2}}) == taggers["ensemble-v3"](row, top_k=2)
    with pytest.raises(InputError, match="vocabulary: Input should be a valid list"):
        handler({"inputs": "x", "parameters": {"vocabulary": str(SAMPLES / "texts.jsonl")}})
