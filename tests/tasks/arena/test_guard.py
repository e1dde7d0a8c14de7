import pytest

from tests.tasks.arena.sites import good_and_poor

PROMPT, TOKEN = {"prompt": "Hi"}, "a-long-enough-secret"


def test_other_sites_and_foreign_host_names_are_refused(site):
    client = site(good_and_poor())
    assert client.send("/api/ask", PROMPT, Origin=client.url).status == 200
    assert client.send("/api/ask", PROMPT, Origin="http://other.example").status == 403
    assert client.send("/api/ask", PROMPT, Sec_Fetch_Site="same-site").status == 403
    assert client.send("/api/ask", PROMPT, Content_Type="text/plain").status == 415
    assert client.send("/", Host="other.example").status == 403
    assert client.send("/").getheader("Content-Security-Policy").startswith("default-src 'none'; script-src 'self';")


def test_prompts_and_requests_have_limits(site):
    client = site(good_and_poor(), max_prompt_chars=10, prompts_per_minute=2, requests_per_minute=8)
    prompts = ["x" * 11, "x" * 5000, " ", "x" * 10, "x", "x"]
    assert [client.send("/api/ask", {"prompt": text}).status for text in prompts] == [413, 413, 400, 200, 200, 429]
    assert [client.send("/api/access").status for _ in range(3)] == [200, 200, 429]


def test_a_token_is_required_once_set_and_is_kept_nowhere(site, store, monkeypatch, caplog):
    monkeypatch.setenv("MY_TOKEN", TOKEN)
    client = site(good_and_poor(), token_env="MY_TOKEN")
    assert client.send("/api/leaderboard").status == 401
    assert client.send("/api/ask", PROMPT, Authorization="Bearer wrong").status == 401
    assert client.send("/api/ask", PROMPT, Authorization=f"Bearer {TOKEN}").status == 200
    assert TOKEN not in client.send("/").text + caplog.text
    assert not any(TOKEN.encode() in file.read_bytes() for file in store.parent.glob("arena.db*"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs arena.models=[NAME,NAME] for battles, arena.run=FOLDER"),
        (["arena.run=missing"], "is not the output folder of a finished run"),
        (["arena.run=missing", "arena.host=0.0.0.0"], "needs an access token"),
        (["arena.run=missing", "arena.allowed_hosts=[arena.example]"], "needs an access token"),
        (["arena.run=missing", "arena.host=0.0.0.0", "local_only=true"], "cannot serve other machines"),
    ],
)
def test_the_site_does_not_start_without_what_it_needs(judgebench, store, arguments, message):
    outcome = judgebench("task=arena", *arguments)
    assert outcome.code == 2 and message in outcome.err
    assert not store.exists()
