"""A password or key in an address is used, and written nowhere."""

from base64 import b64encode
from pathlib import Path

import pytest

from judgebench.credentials import bare, secrets_in
from tests.harness import served
from tests.loopback_server import refusal
from tests.models.asking import ask, served_by, streamed

PASSWORD, KEY = "madeUpPass77", "madeUpKey88"
BASIC = b64encode(f"me:{PASSWORD}".encode()).decode()


def with_secrets(url):
    return url.replace("//", f"//me:{PASSWORD}@") + f"?api-key={KEY}"


def assert_nowhere(run, *folders):
    files = [path for folder in (".", *folders) for path in Path(folder).rglob("*") if "conf" not in path.parts]
    written = (run.out + run.err + str(files)).encode() + b"".join(p.read_bytes() for p in files if p.is_file())
    assert [secret for secret in (PASSWORD, KEY, BASIC) if secret.encode() in written] == []
    assert "\x1b" not in run.out + run.err


def echoing(serve):
    def respond(body):
        text = f"\x1b[2J{PASSWORD} {server.paths[-1]} {server.headers[-1]['authorization']}"
        return refusal(400, text) if body["model"] == "refuses" else f"{text} [[7]]"

    server = serve(respond)
    return server


@pytest.mark.parametrize("name", ["answers", "refuses"])
def test_a_sweep_over_addresses(judgebench, serve, tracking_uri, name):
    server = echoing(serve)
    url = with_secrets(server.base_url)
    roles = [*served("model", server), *served("judge_model", server, name)]
    # With a key of its own, Hydra runs the sweep and saves its config.
    roles.append("hydra.sweep.dir=launched")
    run = judgebench("-m", "question=Why?", *roles, f"model.base_url={url}", f"judge_model.base_url={url},{url}&x=1")
    assert run.code == (0 if name == "answers" else 3), run.err
    assert (server.headers[0]["authorization"], server.paths[0]) == (
        f"Basic {BASIC}",
        f"/v1/chat/completions?api-key={KEY}",
    )
    assert list(Path().rglob("multirun.yaml"))
    assert_nowhere(run, Path(tracking_uri.removeprefix("sqlite:///")).parent)


@pytest.mark.parametrize("flags", [["-m", "seed=1,2"], ["--cfg", "all"], ["--help"]])
def test_an_address_in_a_preset_or_inside_a_list(judgebench, serve, flags):
    server = echoing(serve)
    url = with_secrets(server.base_url)
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/mine.yaml").write_text(f"backend: openai\nname: mine\nbase_url: {url}\n")
    jury = f"judge.jury=[mine,{{backend:openai,name:other,base_url:'{url}'}}]"
    run = judgebench(*flags, "question=Why?", "model=mine", jury)
    assert run.code == 0, run.err
    assert all(headers["authorization"] == f"Basic {BASIC}" for headers in server.headers)
    assert_nowhere(run)


def test_a_tracking_server_that_refuses(judgebench, serve, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    server = serve(lambda _: "[[7]]")
    run = judgebench(
        "-m",
        "task=generate",
        "question=Why?",
        *served("model", server),
        f"tracking_uri={with_secrets(server.base_url)}",
    )
    assert (run.code, "MLflow's store cannot be used" in run.err) == (2, True)
    assert_nowhere(run)


def test_mlflows_variable_is_honoured_and_local_only_sees_it(judgebench, serve, monkeypatch):
    command = [
        "task=generate",
        "question=Why?",
        *served("model", serve(lambda _: "So.")),
        "local_only=true",
        "dry_run=true",
    ]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", with_secrets("http://tracking.invalid"))
    run = judgebench(*command, "tracking_uri=null")
    assert (run.code, "would send text to tracking.invalid" in run.err) == (2, True)
    assert_nowhere(run)
    assert judgebench(*command).code == 0


def test_a_secret_that_a_stream_splits_is_still_hidden(serve):
    server = serve(lambda _: "It is two words77 and two more")
    *pieces, reply = streamed(served_by(server, base_url=server.base_url.replace("//", "//me:two%20words77@")), ask())
    assert "".join(pieces) == reply.text == "It is <key> and two more"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://me:p@ss/w@db:5432/runs?password=other", "postgresql://db:5432/runs"),
        ("http://me:pass/w@host/v1", "http://host/v1"),
        ("https://token@host/@team/v1", "https://host/@team/v1"),
        ("me:pass@host/v1", "host/v1"),
    ],
)
def test_an_address_as_people_type_it(url, shown):
    assert bare(url) == shown
    assert secrets_in(url)


def test_an_address_in_other_text_reaches_the_model_as_typed(judgebench, serve):
    server, url = serve(lambda _: "So."), "https://example.invalid/a?b=1#c"
    stops = f"model.stop=['see {url} now','{url}']"
    run = judgebench(
        "task=generate", f"question={url} is what?", f"model.system_prompt={url}", stops, *served("model", server)
    )
    assert run.code == 0, run.err
    assert [message["content"] for message in server.requests[0]["messages"]] == [url, f"{url} is what?"]
    assert server.requests[0]["stop"] == [f"see {url} now", url]
