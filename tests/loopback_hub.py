"""As much of the Hub as its real clients need, on 127.0.0.1, with repositories in memory."""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_for_tests"
_API = re.compile(r"/api/(model|dataset|space)s/([\w.-]+/[\w.-]+)(?:/([\w-]+)/([^/]+)/?(.*))?")
_FILE = re.compile(r"/(?:(dataset|space)s/)?([\w.-]+/[\w.-]+)/(resolve)/([^/]+)/(.+)")


@dataclass
class Repo:
    private: bool
    sdk: str | None
    files: dict = field(default_factory=dict)
    messages: list = field(default_factory=list)
    pinned: str | None = None  # the commit of a copy of a real repository

    @property
    def sha(self):
        return self.pinned or _oid(repr([(name, _oid(data)) for name, data in sorted(self.files.items())]).encode())


class LoopbackHub(ThreadingHTTPServer):
    """`repos` is keyed by type and id. Requests that match `fault` are cut off.

    The owner `locked` refuses writes, and the owner `free` has no plan for Gradio Spaces.
    """

    def __init__(self, scratch):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.scratch = f"http://127.0.0.1:{self.server_port}", scratch
        self.repos, self.blobs, self.fault = {}, {}, None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def environment(self, home=None, **variables):
        """That of a client of this Hub, with empty caches unless `home` names those of an earlier call."""
        home = home or tempfile.mkdtemp(dir=self.scratch)
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "KEYPHRASEKIT_CACHE"))}
        environment |= {"HF_ENDPOINT": self.url, "HF_HOME": str(home), "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_XET": "1"}
        environment |= {"HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_HUB_DISABLE_TELEMETRY": "1", "NO_PROXY": "127.0.0.1"}
        return environment | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"} | variables

    def python(self, *arguments, **variables):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment(**variables), cwd=self.scratch, capture_output=True, text=True
        )

    def command(self, *arguments, **variables):
        return self.python("-m", "keyphrasekit", *arguments, **variables)

    def result(self, code, **options):
        """What the code leaves in `result`."""
        done = self.python("-c", f"{code}\nimport json; print(json.dumps(result))", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])


@cache
def _oid(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub, path = self.server, unquote(urlsplit(self.path).path)
        self.known = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if hub.fault and re.search(hub.fault, path):
            self.close_connection = True
        elif self.command == "PUT":
            hub.blobs[path.rpartition("/")[2]] = self.body
            self.send({})
        elif path == "/api/repos/create":
            self.create(json.loads(self.body))
        elif path == "/api/validate-yaml":
            self.send({})
        elif path.endswith(".git/info/lfs/objects/batch"):
            objects = json.loads(self.body)["objects"]
            self.send(
                {"objects": [o | {"actions": {"upload": {"href": f"{hub.url}/lfs/{o['oid']}"}}} for o in objects]}
            )
        elif match := _API.fullmatch(path) or _FILE.fullmatch(path):
            self.route(*match.groups())
        else:
            self.send({"error": "no such route"}, 404)

    do_HEAD = do_POST = do_PUT = do_GET

    def route(self, kind, name, action, revision, rest):
        repo = self.server.repos.get((kind or "model", name))
        if repo is None or (repo.private and not self.known):
            self.send({"error": "Repository not found"}, 404 if self.known else 401, {"X-Error-Code": "RepoNotFound"})
        elif revision not in (None, "main", repo.sha):
            self.send({"error": "Revision not found"}, 404, {"X-Error-Code": "RevisionNotFound"})
        elif action in (None, "revision"):
            siblings = [{"rfilename": file} for file in repo.files]
            self.send({"id": name, "sha": repo.sha, "private": repo.private, "siblings": siblings})
        else:
            getattr(self, action.replace("-", "_"))(repo, rest)

    def create(self, asked):
        kind, name = asked.get("type", "model"), f"{asked['organization']}/{asked['name']}"
        url = f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{name}"
        if not self.known or asked["organization"] == "locked":
            return self.send({"error": "Not allowed"}, 403 if self.known else 401)
        if (asked["organization"], asked.get("sdk")) == ("free", "gradio"):
            return self.send({"error": "Payment required"}, 402)
        status = 409 if (kind, name) in self.server.repos else 200
        self.server.repos.setdefault((kind, name), Repo(asked.get("visibility") == "private", asked.get("sdk")))
        self.send({"url": url}, status)

    def preupload(self, repo, rest):
        large = (".safetensors", ".parquet", ".whl")
        files = [{"path": f["path"], "shouldIgnore": False} for f in json.loads(self.body)["files"]]
        self.send({"files": [f | {"uploadMode": "lfs" if f["path"].endswith(large) else "regular"} for f in files]})

    def commit(self, repo, rest):
        for key, value in ((line["key"], line["value"]) for line in map(json.loads, self.body.splitlines())):
            if key == "header":
                repo.messages.append(value["summary"])
            elif key == "deletedFile":
                del repo.files[value["path"]]
            else:
                content = self.server.blobs[value["oid"]] if key == "lfsFile" else base64.b64decode(value["content"])
                repo.files[value["path"]] = content
        self.send({"commitOid": repo.sha, "commitUrl": f"{self.server.url}/owner/name/commit/{repo.sha}"})

    def tree(self, repo, folder):
        deep = parse_qs(urlsplit(self.path).query).get("recursive", [""])[0].lower() == "true"
        inside = [e for e in self.entries(repo) if e["path"].startswith(f"{folder}/" if folder else "")]
        if folder and not inside:
            return self.send({"error": "Entry not found"}, 404, {"X-Error-Code": "EntryNotFound"})
        self.send([entry for entry in inside if deep or entry["path"].rpartition("/")[0] == folder])

    def paths_info(self, repo, rest):
        wanted = parse_qs(self.body.decode()).get("paths", [])
        self.send([entry for entry in self.entries(repo) if entry["path"] in wanted])

    def entries(self, repo):
        folders = {name[: slash.start()] for name in repo.files for slash in re.finditer("/", name)}
        files = [{"type": "file", "path": n, "size": len(data), "oid": _oid(data)} for n, data in repo.files.items()]
        return files + [{"type": "directory", "path": folder, "oid": "0" * 40} for folder in sorted(folders)]

    def resolve(self, repo, name):
        headers = {"X-Repo-Commit": repo.sha}
        if name not in repo.files:
            return self.send({"error": "Entry not found"}, 404, headers | {"X-Error-Code": "EntryNotFound"})
        data = repo.files[name]
        headers |= {"ETag": f'"{_oid(data)}"', "Accept-Ranges": "bytes"}
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            return self.send(data, 200, headers)
        start, end = int(wanted[1]), min(int(wanted[2] or len(data)), len(data) - 1)
        self.send(data[start : end + 1], 206, headers | {"Content-Range": f"bytes {start}-{end}/{len(data)}"})

    def send(self, content, status=200, headers=()):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        kind = "application/octet-stream" if isinstance(content, bytes) else "application/json"
        for header in {"Content-Length": len(data), "Content-Type": kind, **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)
