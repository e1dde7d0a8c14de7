import io
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import transformers
from huggingface_hub.file_download import http_get

from judgebench.models.backends.hf.loading import download_progress
from judgebench.models.progress import shown_on


def test_a_download_reports_its_megabytes_though_the_hubs_bars_are_off(tmp_path):
    transformers.logging.disable_progress_bar()
    (tmp_path / "weights").write_bytes(bytes(2_000_000))
    reported = []

    @contextmanager
    def display(label):
        yield lambda done, total: reported.append((label, done, total))

    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.handle_request, daemon=True).start()
        with shown_on(display), download_progress("tiny") as options:
            http_get(f"http://127.0.0.1:{server.server_port}/weights", io.BytesIO(), **options)
    assert reported[-1] == ("downloading tiny (MB)", 2.0, 2.0)
