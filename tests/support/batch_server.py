"""The scripted model with OpenAI's Files and Batches endpoints, on loopback.

Every object that it returns is built with the openai package's own types. A batch takes one step
each time that it is retrieved, so no test waits for a clock.
"""

import itertools
import json
import time
from email.parser import BytesParser
from email.policy import HTTP
from urllib.parse import parse_qs, urlsplit

from openai.types import Batch, FileDeleted, FileObject

from tests.support.model_server import Raw, ScriptedModel, _Handler, error

RUNNING = ("validating", "in_progress")


class BatchModel(ScriptedModel):
    """`before` and `after` see each request's "METHOD /path", and may return a Raw in its place."""

    def __init__(self, script=None, *, queue_tokens=None, **options):
        super().__init__(script, **options)
        self._server.RequestHandlerClass = _BatchHandler
        self.queue_tokens = queue_tokens
        self.others_tokens = 0  # queued by someone else on the account
        self.endings = []  # for the next batches: (status, how many lines are answered first)
        self.before = self.after = lambda call: None
        self.files = {}  # id: (FileObject, bytes)
        self.uploads = []  # the bytes of every input file
        self.batches = {}
        self.batched = []  # the id of every line that was run
        self._tokens = {}
        self._ids = itertools.count()

    @property
    def ordinary_calls(self):
        return len(self.requests) - len(self.batched)

    def route(self, method, target, content_type, body):
        address = urlsplit(target)
        call = f"{method} {address.path.removeprefix('/v1')}"
        if response := self.before(call):
            return response
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        match method, *address.path.split("/")[2:]:
            case "POST", "files":
                response = self._upload(content_type, body)
            case "GET", "files":
                files = [file for file, _ in self.files.values()]
                response = _page([f for f in files if f.purpose == query["purpose"]], query)
            case "GET", "files", id, "content" if id in self.files:
                response = Raw(200, self.files[id][1])
            case "DELETE", "files", id if id in self.files:
                del self.files[id]
                response = _ok(FileDeleted(id=id, deleted=True, object="file"))
            case "POST", "batches":
                response = self._create(json.loads(body))
            case "GET", "batches":
                response = _page([Batch(**batch) for batch in self.batches.values()], query)
            case "GET", "batches", id if id in self.batches:
                self._step(self.batches[id])
                response = _ok(Batch(**self.batches[id]))
            case _:
                response = error(404, "No such object")
        return self.after(call) or response

    def _upload(self, content_type, body):
        form = BytesParser(policy=HTTP).parsebytes(
            f"Content-Type: {content_type}\r\n\r\n".encode() + body
        )
        parts = {p.get_param("name", header="content-disposition"): p for p in form.iter_parts()}
        data = parts["file"].get_payload(decode=True)
        self.uploads.append(data)
        return _ok(self._keep(parts["file"].get_filename(), parts["purpose"].get_payload(), data))

    def _keep(self, name, purpose, data):
        file = FileObject(
            id=f"file-{next(self._ids)}",
            bytes=len(data),
            created_at=int(time.time()),
            filename=name,
            object="file",
            purpose=purpose,
            status="processed",
        )
        self.files[file.id] = file, data
        return file

    def _create(self, asked):
        asked.pop("output_expires_after", None)
        if asked["input_file_id"] not in self.files or asked["completion_window"] != "24h":
            return error(400, "Invalid batch")
        id = f"batch_{next(self._ids)}"
        made = {"id": id, "object": "batch", "status": "validating", "created_at": int(time.time())}
        self.batches[id] = asked | made
        return _ok(Batch(**self.batches[id]))

    def _step(self, batch):
        if batch["status"] in RUNNING:
            data = self.files[batch["input_file_id"]][1]
            lines = [json.loads(line) for line in data.splitlines()]
            (self._validate if batch["status"] == "validating" else self._run)(batch, lines)

    def _validate(self, batch, lines):
        ids = {line["custom_id"] for line in lines}
        prompts = (message["content"] for line in lines for message in line["body"]["messages"])
        self._tokens[batch["id"]] = sum(map(self._count, prompts))
        running = [id for id, each in self.batches.items() if each["status"] in RUNNING]
        queued = self.others_tokens + sum(self._tokens.get(id, 0) for id in running)
        if len(ids) < len(lines) or max(map(len, ids)) > 64:
            _fail(batch, "duplicate_custom_id", "Each custom_id must be short and unique.")
        elif any((line["method"], line["url"]) != ("POST", batch["endpoint"]) for line in lines):
            _fail(batch, "mismatched_url", "The URL does not match the batch's endpoint.")
        elif self.queue_tokens and queued > self.queue_tokens:
            limit = f"Limit: {self.queue_tokens:,} enqueued tokens."
            _fail(batch, "token_limit_exceeded", f"Enqueued token limit reached. {limit}")
        elif self.endings and self.endings[0][0] == "failed":
            _fail(batch, "model_not_found", f"Not supported: {lines[0]}")
        else:
            counts = {"completed": 0, "failed": 0, "total": len(lines)}
            batch.update(status="in_progress", request_counts=counts)

    def _run(self, batch, lines):
        status, answered = self.endings.pop(0) if self.endings else ("completed", len(lines))
        good, bad = [], []
        for place, line in enumerate(lines):
            result = {"id": f"batch_req_{place}", "custom_id": line["custom_id"], "error": None}
            if place >= answered:
                unrun = {"code": f"batch_{status}", "message": "This request was not run."}
                bad.append(result | {"response": None, "error": unrun})
                continue
            self.batched.append(line["custom_id"])
            raw = self.respond(line["body"])
            response = {"status_code": raw.status, "request_id": "r", "body": json.loads(raw.body)}
            (good if raw.status == 200 else bad).append(result | {"response": response})
        for field, results in ("output_file_id", good), ("error_file_id", bad):
            if results:  # in no promised order
                text = "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in reversed(results))
                batch[field] = self._keep("output.jsonl", "batch_output", text.encode()).id
        counts = {"completed": len(good), "failed": len(bad), "total": len(lines)}
        batch.update(status=status, request_counts=counts)


def _fail(batch, code, message):
    errors = {"object": "list", "data": [{"code": code, "message": message}]}
    batch.update(status="failed", errors=errors)


def _ok(model):
    return Raw(200, model.model_dump_json().encode())


def _page(objects, query):
    """Newest first, two to a page, so that paging is exercised."""
    objects = objects[::-1]
    start = 1 + [each.id for each in objects].index(query["after"]) if "after" in query else 0
    data = [each.model_dump() for each in objects[start : start + 2]]
    page = {"object": "list", "data": data, "has_more": start + 2 < len(objects)}
    return Raw(200, json.dumps(page).encode())


class _BatchHandler(_Handler):
    def do_POST(self):
        if self.path == "/v1/chat/completions":
            super().do_POST()
        else:
            self.do_GET()

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        model = self.server.model
        self.answer(model.route(self.command, self.path, self.headers["Content-Type"], body))

    def do_DELETE(self):
        self.do_GET()
