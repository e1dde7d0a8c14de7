import os

import pytest

from judgebench.models.hosts import route
from tests.harness import served
from tests.loopback_server import Response

ASK = ["task=generate", "question=Why?"]


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def remote(role):
    return [f"{role}=vllm", f"{role}.name=far", f"{role}.base_url=http://me:secret@far.invalid/v1"]


@pytest.mark.parametrize(
    ("address", "hosts"),
    [
        ("localhost:8000", []),
        ("127.0.0.2", []),
        ("[::1]:8000", []),
        ("localhost.invalid", ["localhost.invalid"]),
        ("127.0.0.1.invalid", ["127.0.0.1.invalid"]),
        ("localhost@far.invalid", ["far.invalid"]),
    ],
)
def test_only_loopback_addresses_are_this_machine(address, hosts):
    assert route(f"http://{address}/v1") == hosts


def test_a_run_names_the_hosts_that_receive_text(judgebench):
    run = judgebench("question=Why?", "dry_run=true", *remote("judge_model"), "tracking_uri=https://runs.invalid")
    assert "Text would be sent to runs.invalid, for MLflow (tracking_uri); far.invalid, for far." in run.out
    assert "secret" not in run.out


@pytest.mark.parametrize("role", ["model", "baseline", "judge_model"])
def test_local_only_refuses_a_remote_model_before_any_call(judgebench, serve, role):
    server = serve(lambda body: "[[A]]")
    others = [o for other in ("model", "baseline", "judge_model") if other != role for o in served(other, server)]
    run = judgebench("question=Why?", "judge=pairwise", "local_only=true", *others, *remote(role))
    assert (run.code, server.requests, run.folder.exists()) == (2, [], False)
    assert "far would send text to far.invalid" in run.err


@pytest.mark.parametrize(
    "uri",
    ["https://runs.invalid", "postgresql://runs.invalid/db", "'mysql://localhost/db?host=runs.invalid'", "databricks"],
)
def test_local_only_refuses_a_remote_tracking_store(judgebench, uri):
    run = judgebench(*ASK, "dry_run=true", "local_only=true", f"tracking_uri={uri}")
    assert run.code == 2
    assert "MLflow (tracking_uri) would send text" in run.err


def test_local_only_refuses_a_proxy_unless_the_server_is_exempt(judgebench, serve, monkeypatch):
    command = [*ASK, "local_only=true", *served("model", serve(lambda body: "Because."))]
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.invalid:3128")
    refused = judgebench(*command)
    assert refused.code == 2
    assert "the proxy proxy.invalid" in refused.err
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    allowed = judgebench(*command)
    assert (allowed.code, allowed.out.splitlines()[0]) == (0, "No text will leave this machine.")


def test_local_only_follows_a_redirect_only_on_this_machine(judgebench, serve):
    def redirected_to(url):
        server = serve(lambda body: Response(307, headers={"Location": f"{url}/chat/completions"}))
        return judgebench(*ASK, "local_only=true", *served("model", server))

    assert redirected_to(serve(lambda body: "Because.").base_url).rows("answers")[0]["status"] == "ok"
    refused = redirected_to("http://far.invalid/v1")
    assert refused.code == 2
    assert "would send text to far.invalid" in refused.err
