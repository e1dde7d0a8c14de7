"""Records what the installed judgebench sends and stores: python -m tests.releases.record tests/releases/COMMIT

Run it once, at a release's commit. The recordings are never edited.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from judgebench.cli.main import run
from tests.batch_server import BatchServer
from tests.harness import write_jsonl
from tests.loopback_server import LoopbackServer, Response
from tests.releases.commands import COMMANDS, LABELLED, PENDING, TRAINING
from tests.releases.inputs import write_inputs
from tests.releases.labels import fill_in, fill_store
from tests.releases.presets import model_presets
from tests.releases.stand_in import PORT, respond
from tests.releases.written import names_written


def places(name, store):
    return [f"output_dir=runs/{name}", "cache_dir=cache", f"tracking_uri={store}"]


def call(name, arguments, store):
    with redirect_stdout(sys.stderr):
        code = run([*arguments, *places(name, store)])
    assert code == 0, arguments


def record_requests(store):
    rows = []
    for name, arguments in COMMANDS.items():
        with LoopbackServer(respond, PORT) as server:
            call(name, arguments, store)
        rows += [{"run": name, "body": body} for body in sorted(server.requests, key=json.dumps)]
    write_jsonl("requests.jsonl", rows)


def record_labels(store):
    """Returns the commands that read them."""
    commands = {}
    for name in LABELLED:
        fill_in(f"runs/{name}/labels.xlsx")
        fill_store(name)
        for source, votes in (("sheet", f"runs/{name}/labels.xlsx"), ("arena", f"arena/{name}.db")):
            commands[f"{name}_{source}"] = ["task=analyze", f"judgments=runs/{name}", f"votes={votes}"]
    for name, arguments in commands.items():
        call(name, arguments, store)
    return commands


def record_pending_batch(store):
    """Kills a run as it first asks after its batch, and saves what the provider then holds."""

    def kill(method, route):
        if route.startswith("batches/"):
            process.kill()
            process.wait()
            return Response(dropped=True)

    with BatchServer(respond, PORT) as server:
        server.before = kill
        process = subprocess.Popen([sys.executable, "-m", "judgebench", *PENDING, *places("pending", store)])
        process.wait()
    assert len(server.batches) == 1
    save_json("pending.json", {"command": PENDING, "batches": server.batches, "rows": server.rows})


def record_training(store):
    call("trained", TRAINING, store)
    save_json("training.json", TRAINING)
    # The trained judge's preset names its folder in full, which is no other machine's.
    for path in Path("runs/trained").rglob("*"):
        if path.suffix in (".yaml", ".json", ".jsonl", ".md"):
            path.write_bytes(path.read_bytes().replace(f"{Path.cwd()}/".encode(), b""))


def save_json(name, content):
    Path(name).write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def drop_what_is_remade():
    for path in list(Path().rglob("*")):
        if path.name in ("charts", "outputs", "__pycache__"):
            shutil.rmtree(path)
        # A killed run's ledger is still in its write-ahead log, so only an empty log may go.
        elif re.search(r"\.html$|\.lock$|-shm$", path.name) or (path.name.endswith("-wal") and not path.stat().st_size):
            path.unlink()


def record(target, store):
    target.mkdir(parents=True)
    os.chdir(target)
    save_json("presets.json", model_presets())
    write_inputs()
    record_requests(store)
    commands = COMMANDS | record_labels(store)
    save_json("commands.json", commands)
    write_jsonl("written.jsonl", [{"run": name, "names": names_written(f"runs/{name}", store)} for name in commands])
    record_training(store)
    record_pending_batch(store)
    drop_what_is_remade()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        record(Path(sys.argv[1]).resolve(), f"sqlite:///{folder}/mlflow.db")
