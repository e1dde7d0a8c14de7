import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from judgebench.data.downloads import DataFolder, PublicFile, public_files
from judgebench.errors import InputError

BODY = b'{"turns": ["Hi"]}\n'


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests += 1
            self.send_response(200)
            self.end_headers()
            self.wfile.write(httpd.body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests, httpd.body = 0, BODY
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.fixture
def folder(server, tmp_path):
    url = f"http://127.0.0.1:{server.server_port}/q.jsonl"
    file = PublicFile(url=url, sha256=hashlib.sha256(BODY).hexdigest(), license="MIT", credit="test")
    return DataFolder(tmp_path, {"set/q.jsonl": file})


def test_a_file_is_downloaded_once_however_many_ask(folder, server):
    with ThreadPoolExecutor(4) as pool:
        assert [path.read_bytes() for path in pool.map(folder.fetch, ["set/q.jsonl"] * 4)] == [BODY] * 4
    assert server.requests == 1


def test_a_wrong_download_is_discarded(folder, server):
    server.body = b"<html>Please sign in</html>"
    with pytest.raises(InputError, match="wrong SHA-256"):
        folder.fetch("set/q.jsonl")
    assert not (folder.root / "set/q.jsonl").exists()


def test_a_file_already_there_is_checked_and_nothing_is_written(folder, server, write):
    path = write("set/q.jsonl", BODY.decode())
    assert folder.fetch("set/q.jsonl") == path
    assert (list(path.parent.iterdir()), server.requests) == ([path], 0)
    path.write_text("edited")
    with pytest.raises(InputError, match="not the published file"):
        folder.fetch("set/q.jsonl")


def test_with_no_network_the_error_says_which_file_to_put_where(folder, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError) as error:
        folder.fetch("set/q.jsonl")
    assert f"/q.jsonl and save it as {folder.root / 'set/q.jsonl'}" in str(error.value)


def test_the_default_folder_comes_from_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("JUDGEBENCH_DATA", str(tmp_path))
    assert DataFolder(None).root == tmp_path


def test_the_shipped_facts_match_the_data_folders_manifest(data_dir):
    if not (data_dir / "manifest.json").exists():
        pytest.skip("this data folder has no manifest")
    manifest = {entry.pop("path"): entry for entry in json.loads((data_dir / "manifest.json").read_text())}
    later = {entry.pop("path"): entry for entry in json.loads((data_dir / "manifest_benchmarks.json").read_text())}
    shipped = {path: file.model_dump() for path, file in public_files().items()}
    assert shipped.items() >= manifest.items()
    for path in shipped.keys() - manifest.keys() & later.keys():
        assert shipped[path].items() <= later[path].items()
