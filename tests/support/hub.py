"""Enough of the Hub, on loopback, for its real client."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN, READ_TOKEN = "hf_write", "hf_read"


@dataclass
class Repo:
    private: bool = False
    commits: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)

    @property
    def files(self):
        return next(reversed(self.commits.values()), {})

    def commit(self, files):
        sha = hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()
        self.commits[sha] = files
        return sha


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repos, self.requests = {}, []
        self.fault = None
        """A status to answer with, or "drop" to break the connection."""
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def add(self, name, folder, private=False):
        files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
        return self.repos.setdefault(name, Repo(private)).commit(files)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, token = unquote(url.path), self.headers.get("Authorization", "").removeprefix("Bearer ")
        hub.requests.append((self.command, path, token))
        if hub.fault == "drop":
            return self.connection.close()
        if hub.fault:
            return self.reply({"error": "fault"}, hub.fault)
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/models":
            base = parse_qs(url.query)["filter"][0].removeprefix("base_model:adapter:")
            tag = f"base_model: {base}\n".encode()
            listed = (name for name, repo in hub.repos.items() if token == TOKEN or not repo.private)
            return self.reply([{"id": name} for name in listed if tag in hub.repos[name].files.get("README.md", b"")])
        if self.command == "POST" and token != TOKEN:
            return self.reply({"error": "no"}, 403 if token == READ_TOKEN else 401)
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            status = 409 if name in hub.repos else 200
            hub.repos.setdefault(name, Repo(asked.get("visibility") == "private", settings=asked))
            return self.reply({"url": f"{hub.url}/{'spaces/' * (asked.get('type') == 'space')}{name}"}, status)
        found = re.fullmatch(r"(?:/api/(?:models|spaces))?/([^/]+/[^/]+)(?:/(\w+)/([^/]+)(?:/(.*))?)?", path)
        repo = found and hub.repos.get(found[1])
        if not repo or (repo.private and token not in (TOKEN, READ_TOKEN)):
            return self.reply({"error": "none"}, 404 if token else 401, X_Error_Code="RepoNotFound")
        return self.within(repo, *found.groups(), body)

    do_HEAD = do_POST = do_GET

    def within(self, repo, name, action, revision, file, body):
        if action == "preupload":
            asked = json.loads(body)["files"]
            return self.reply(
                {"files": [{"path": one["path"], "uploadMode": "regular", "shouldIgnore": False} for one in asked]}
            )
        if action == "commit":
            files = dict(repo.files)
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del files[line["value"]["path"]]
            sha = repo.commit(files)
            return self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha})
        sha = next(reversed(repo.commits), "0" * 40) if revision in (None, "main") else revision
        if repo.commits and sha not in repo.commits:
            return self.reply({"error": "none"}, 404, X_Error_Code="RevisionNotFound")
        files = repo.commits.get(sha, {})
        if action == "tree":
            return self.reply(
                [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
            )
        if action != "resolve":
            return self.reply({"id": name, "sha": sha, "cardData": {"license": "apache-2.0"}})
        if file not in files:
            return self.reply({"error": "none"}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        return self.reply(files[file], ETag=f'"{hashlib.sha1(files[file]).hexdigest()}"', X_Repo_Commit=sha)
