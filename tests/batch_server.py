"""A stand-in for OpenAI's Files and Batch APIs on 127.0.0.1. What it sends must fit the SDK's own types."""

import json
import time
from email import message_from_bytes
from urllib.parse import parse_qs, urlsplit

from openai.types import Batch, BatchCreateParams, FileObject

from tests.loopback_server import LoopbackServer, Response, completion, refusal

EXPIRED = {
    "code": "batch_expired",
    "message": "This request could not be executed before the completion window expired.",
}


def _typed(kind, values):
    assert values.keys() <= kind.model_fields.keys()
    return kind.model_validate(values, strict=True).to_dict()


class BatchServer(LoopbackServer):
    """`requests` holds ordinary calls, and `rows` each batch's input. `respond` may give EXPIRED, or None."""

    def __init__(self, respond, port=0):
        super().__init__(respond, port)
        self.files, self.batches, self.rows = {}, [], []
        # While set, no batch ends.
        self.held = False
        self.most_queued = 50_000
        # Called with the method and the route, before and after the work. A Response is sent in place of the usual.
        self.before = self.after = lambda method, route: None
        handler = self._server.RequestHandlerClass
        handler.do_GET = handler.do_DELETE = handler.do_POST

    def _serve(self, handler):
        url = urlsplit(handler.path)
        route = url.path.removeprefix("/v1/")
        if route == "chat/completions":
            return super()._serve(handler)
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        with self._lock:
            response = self.before(handler.command, route)
            if response is None:
                usual = self._answer(handler, route.split("/"), parse_qs(url.query), body)
                response = self.after(handler.command, route) or usual
        if response.dropped:
            handler.close_connection = True
            return None
        payload = json.dumps(response.json).encode() if response.raw is None else response.raw
        handler.send_response(response.status)
        kind = "application/json" if response.raw is None else "application/octet-stream"
        for name, value in {"Content-Type": kind, "Content-Length": len(payload), **response.headers}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        return handler.wfile.write(payload)

    def _answer(self, handler, route, query, body):
        ids = [batch["id"] for batch in self.batches]
        match handler.command, route:
            case "POST", ["files"]:
                return self._upload(handler.headers["Content-Type"], body)
            case "POST", ["batches"]:
                return self._create(json.loads(body))
            case "GET", ["batches"]:
                # Newest first, in small pages.
                older = self.batches[: ids.index(query["after"][0]) if "after" in query else None][::-1]
                page = [_typed(Batch, batch) for batch in older[:2]]
                return Response(json={"object": "list", "data": page, "has_more": len(older) > 2})
            case "GET", ["batches", name] if name in ids:
                return self._advance(ids.index(name))
            case "GET", ["files", name, "content"] if name in self.files:
                return Response(raw=self.files[name])
            case "DELETE", ["files", name] if name in self.files:
                del self.files[name]
                return Response(json={"id": name, "object": "file", "deleted": True})
        return refusal(404, "Not found")

    def _store(self, content):
        self.files[name := f"file-{time.time_ns()}"] = content
        return name

    def _upload(self, kind, body):
        form = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload()
        parts = {part.get_param("name", header="content-disposition"): part for part in form}
        content, filename = parts["file"].get_payload(decode=True), parts["file"].get_filename()
        assert parts["purpose"].get_payload() == "batch" and filename.endswith(".jsonl")
        file = {"id": self._store(content), "bytes": len(content), "created_at": int(time.time()), "object": "file"}
        return Response(
            json=_typed(FileObject, file | {"filename": filename, "purpose": "batch", "status": "processed"})
        )

    def _create(self, asked):
        assert asked.keys() <= BatchCreateParams.__annotations__.keys() and asked["completion_window"] == "24h"
        rows = [json.loads(line) for line in self.files[asked["input_file_id"]].splitlines()]
        assert len({row["custom_id"] for row in rows}) == len(rows) <= 50_000
        assert {(row["method"], row["url"]) for row in rows} == {("POST", asked["endpoint"])}
        batch = {"id": f"batch_{len(self.batches)}", "object": "batch", "created_at": int(time.time()), **asked}
        self.batches.append(batch | {"status": "validating"})
        self.rows.append(rows)
        return Response(json=_typed(Batch, self.batches[-1]))

    def fail(self, number, code, message):
        errors = {"object": "list", "data": [{"code": code, "message": message}]}
        self.batches[number] |= {"status": "failed", "errors": errors}

    def _advance(self, number):
        batch, rows = self.batches[number], self.rows[number]
        if batch["status"] == "validating" and len(rows) > self.most_queued:
            self.fail(number, "token_limit_exceeded", "Enqueued token limit reached")
        elif batch["status"] == "validating":
            batch |= {"status": "in_progress", "request_counts": {"completed": 0, "failed": 0, "total": len(rows)}}
        elif batch["status"] == "in_progress" and not self.held:
            self._run(batch, rows)
        return Response(json=_typed(Batch, batch))

    def _run(self, batch, rows):
        good, bad = [], []
        batch["status"] = "completed"
        # The order of the results is not promised.
        for row in reversed(rows):
            result = self.respond(row["body"])
            result = completion(result) if isinstance(result, str) else result
            line = {"id": "batch_req_1", "custom_id": row["custom_id"], "response": None, "error": None}
            if result is EXPIRED:
                batch["status"] = "expired"
                bad.append(line | {"error": EXPIRED})
            elif result is not None:
                response = {"status_code": result.status, "request_id": "req_1", "body": result.json}
                (good if result.status == 200 else bad).append(line | {"response": response})
        batch["request_counts"] |= {"completed": len(good), "failed": len(bad)}
        for name, lines in (("output_file_id", good), ("error_file_id", bad)):
            if lines:
                batch[name] = self._store("".join(json.dumps(x, ensure_ascii=False) + "\n" for x in lines).encode())
