"""A user's app on loopback."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def running_app(respond):
    """`respond(body, headers)` gives a document, or a status, a document and headers. An iterator is streamed."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.bodies.append(body)
            given = respond(body, self.headers)
            status, document, headers = given if isinstance(given, tuple) else (200, given, {})
            if isinstance(document, Iterator):
                return self.stream(status, document, headers)
            content = document if isinstance(document, bytes) else json.dumps(document).encode()
            with suppress(OSError):
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def stream(self, status, chunks, headers):
            """A chunk of None drops the connection."""
            self.protocol_version = "HTTP/1.1"
            with suppress(OSError):
                self.send_response(status)
                for name, value in {"Transfer-Encoding": "chunked", "Connection": "close", **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                for chunk in chunks:
                    if chunk is None:
                        return
                    self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                self.wfile.write(b"0\r\n\r\n")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.url = [], f"http://127.0.0.1:{server.server_port}/chat"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
