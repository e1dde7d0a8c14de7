import select
import signal
import socket
import threading

import pytest
import yaml
from playwright.sync_api import expect

from judgebench.data.labelling.vote_store import read_store
from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.budget import BudgetError
from judgebench.models.interface import Reply
from judgebench.tasks.arena.settings import ArenaSettings
from judgebench.tasks.arena.streaming import Contender
from tests.browser import PHONE, chromium, visit
from tests.models.asking import build_model
from tests.tasks.arena.sites import NAMES, arena_process, contender, good_and_poor, streaming

pytestmark = pytest.mark.slow

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def say(page, text):
    page.fill("#prompt", text)
    page.press("#prompt", "Enter")


def test_a_visitor_battles_votes_and_reads_the_leaderboard(browser, site, store):
    client = site(good_and_poor())
    for number in range(7):
        client.vote_for("good" if number > 1 else "poor", "Hi")
    with visit(browser, client.url) as seen:
        page = seen.page
        for turn in (1, 2):
            say(page, "Hello")
            expect(page.locator(".said strong")).to_have_count(turn)
            expect(page.locator("#votes")).to_be_visible()
        assert not [name for name in NAMES if name in page.content()]
        side = "a" if "good" in page.locator(".said").first.inner_text() else "b"
        page.dblclick(f"[data-vote={side}]")
        expect(page.locator("#outcome")).to_contain_text(f"{side.upper()} was {NAMES[0]}")
        page.click("[data-tab=leaderboard]")
        # Odds of 6 to 2 are 191 points.
        expect(page.locator("#ratings tbody b")).to_have_text(["1095", "75.0%", "905", "25.0%"])
        assert seen.errors == []
    assert [vote.turn for vote in read_store(store).votes] == [1] * 7 + [2]


def test_answers_stream_and_a_failure_offers_no_vote(browser, site):
    go_on = threading.Event()

    def stream(request):
        yield "First words "
        go_on.wait(60)
        yield Reply(id=request.id, error="yak-3b is down")

    with visit(browser, site([good_and_poor()[0], Contender(NAMES[1], {}, streaming(stream))]).url) as seen:
        say(seen.page, "Hello")
        expect(seen.page.locator("#conversation")).to_contain_text("First words")
        go_on.set()
        expect(seen.page.locator("#outcome")).to_contain_text("takes no vote")
        expect(seen.page.locator(".failures")).to_have_text("This model failed to answer.")
        expect(seen.page.locator("#votes")).to_be_hidden()


def test_hostile_markdown_runs_nothing_and_loads_nothing(browser, site):
    hostile = (
        "<script>document.title='ran'</script><img src=/stolen onerror=\"document.title='ran'\">\n\n"
        "![picture](/stolen.png) [click](javascript:document.title='ran') <iframe src=/stolen></iframe>\n\n"
        f'|a|b|\n|--:|:-:|\n|1|2|\n\n```"><b id=x>\n{"wide" * 200}\n```\n{"long" * 200} \ud83d'
    )
    with visit(browser, site([contender(name, lambda _: hostile) for name in NAMES]).url, PHONE) as seen:
        say(seen.page, "<img src=/stolen>")
        expect(seen.page.locator("#votes")).to_be_visible()
        expect(seen.page.locator(".said table")).to_have_count(2)
        expect(seen.page.locator("#conversation :is(script, img, iframe, [href], #x)")).to_have_count(0)
        assert seen.page.title() == "judgebench Arena" and not seen.scrolls_sideways()
        assert seen.errors == [] and not [url for url in seen.requests if "stolen" in url]


def live(label, server, **keys):
    settings = OpenAISettings(**{"name": label, "base_url": server.base_url} | keys)
    return Contender(label, settings.traits(), build_model(settings, None))


def test_maths_japanese_emphasis_and_code_keep_their_meaning(browser, site):
    text = (
        "2*3*4 = 24 and **「東京」**です\n\n1. one\n5. five\n\n"
        "C:\\new\\_dir __init__\nif x:\n    y\n\n$\\frac{a}{b}$ costs $5 or $6"
    )
    with visit(browser, site([contender(name, lambda _: text) for name in NAMES]).url) as seen:
        say(seen.page, "Hello")
        expect(seen.page.locator("#votes")).to_be_visible()
        said = seen.page.locator(".said").first
        for kept in ("2*3*4 = 24", "C:\\new\\_dir __init__", "\u00a0" * 4 + "y", "costs $5 or $6"):
            assert kept in said.inner_text()
        expect(said.locator("strong")).to_have_text("「東京」")
        expect(said.locator("math mfrac")).to_be_visible()
        assert said.locator("li").evaluate_all("items => items.map(item => item.value)") == [1, 5]
        seen.page.uncheck("[data-formats=conversation]")
        assert seen.page.locator(".raw").first.inner_text() == text and seen.errors == []


def test_a_hung_model_is_waited_for_aloud_fails_in_time_and_the_message_is_kept(browser, site, store):
    hangs = threading.Event()

    def reply(messages):
        if len(messages) > 1 and not hangs.is_set():
            hangs.wait(60)
        return "Fine."

    with visit(browser, site([good_and_poor()[0], contender(NAMES[1], reply)], patience=8).url) as seen:
        page = seen.page
        say(page, "First")
        expect(page.locator("#votes")).to_be_visible()
        say(page, "Second")
        expect(page.locator(".waiting")).to_contain_text("Still waiting")
        expect(page.locator(".failures")).to_have_text("This model stopped responding.")
        expect(page.locator("#prompt")).to_have_value("Second")
        hangs.set()
        page.click("button:text('Try again')")
        page.click("[data-vote=tie]")
        expect(page.locator("#outcome")).to_contain_text("Your vote")
    assert read_store(store).battles[0].question.turns == ("First", "Second")
    assert ArenaSettings().patience < 90


def test_leaving_cancels_the_calls_and_ctrl_c_then_ends_the_site_quietly(browser, tmp_path):
    (tmp_path / "conf/model").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        for name in NAMES:
            keys = {"defaults": ["openai"], "name": name, "base_url": f"http://127.0.0.1:{silent.getsockname()[1]}/v1"}
            (tmp_path / f"conf/model/{name}.yaml").write_text(yaml.safe_dump(keys))

        def both_calls():
            return [silent.accept()[0] for _ in NAMES]

        with (
            (tmp_path / "log").open("w") as log,
            arena_process(tmp_path, f"arena.models=[{','.join(NAMES)}]", stderr=log) as (process, client),
        ):
            with visit(browser, client.url) as seen:
                say(seen.page, "Hello")
                calls = both_calls()
                seen.page.reload()
                for call in calls:
                    with call:
                        call.settimeout(20)
                        while call.recv(65536):
                            pass
                assert select.select([silent], [], [], 2)[0] == []
                expect(seen.page.locator("#prompt")).to_have_value("Hello")
                seen.page.click("#send")
                calls = both_calls()
                process.send_signal(signal.SIGINT)
                assert process.wait(20) == 0
            for call in calls:
                call.close()
    assert (tmp_path / "log").read_text() == ""


def test_the_battle_and_the_token_outlive_a_reload_back_and_the_language_link(browser, site, store, monkeypatch):
    monkeypatch.setenv("JUDGEBENCH_ARENA_TOKEN", "a-long-enough-secret")
    with visit(browser, site(good_and_poor()).url) as seen:
        page = seen.page
        for token, error in (("wrong", "is wrong"), ("ｗｒｏｎｇ", "is wrong"), ("a-long-enough-secret", "")):
            page.fill("#token", token)
            page.press("#token", "Enter")
            expect(page.locator("#error")).to_contain_text(error)
        say(page, "Hello")
        for leave in (page.reload, lambda: page.click(".language"), page.go_back):
            expect(page.locator("#votes")).to_be_visible()
            leave()
            expect(page.locator(".said strong")).to_have_text("good")
        page.click("[data-vote=tie]")
        expect(page.locator("#outcome")).to_contain_text("Your vote")
    assert len(read_store(store).votes) == 1


def test_a_model_that_moves_stays_one_model_and_its_address_is_not_shown(browser, site, store, serve, judgebench):
    for _ in range(2):
        client = site([live(NAMES[0], serve(lambda _: "good")), good_and_poor()[1]])
        client.vote_for("good", "Hi")
    with visit(browser, client.url + "/#leaderboard") as seen:
        expect(seen.page.locator("#ratings tbody .name")).to_have_text(list(NAMES))
        assert "127.0.0.1" not in seen.page.inner_text("body")
    assert judgebench("task=analyze", f"votes={store}").estimate("win_rate", model=NAMES[0])["n"] == 2


def test_an_empty_answer_a_long_message_a_name_and_a_spent_budget_are_each_said(browser, site):
    def reply(messages):
        if messages[-1].content == "spend":
            raise BudgetError("Stopped.")
        return "yak-3bです" if messages[-1].content == "who" else ""

    with visit(browser, site([contender(name, reply) for name in NAMES], max_prompt_chars=10).url) as seen:
        page = seen.page
        say(page, "🙂" * 11)
        expect(page.locator("#too-long")).to_contain_text("has 11 characters, and the limit is 10")
        say(page, "🙂" * 10)
        expect(page.locator(".empty")).to_have_count(2)
        expect(page.locator("#votes")).to_be_visible()
        say(page, "who")
        expect(page.locator(".said")).to_have_count(2)
        page.click("[data-vote=a]")
        expect(page.locator("#outcome")).to_contain_text("named itself")
        say(page, "spend")
        expect(page.locator("#outcome")).to_contain_text("budget is spent")
        expect(page.locator(".failures")).to_have_count(0)


@pytest.mark.parametrize(("locale", "tab"), [("ja-JP", "対戦"), ("fr-FR", "Battle")])
def test_the_site_follows_the_browsers_language(browser, site, locale, tab):
    with visit(browser, site(good_and_poor()).url, PHONE, locale=locale) as seen:
        expect(seen.page.locator("[data-tab=battle]")).to_have_text(tab)
        expect(seen.page.locator("#send")).to_be_visible()
        assert seen.smallest_target() >= 44


def test_a_battle_streams_from_real_ollama(browser, ollama, tmp_path):
    (tmp_path / "conf/model").mkdir(parents=True)
    for name, prompt in zip(NAMES, ("Be brief.", "Be kind."), strict=True):
        keys = {"defaults": ["ollama"], "name": ollama.name, "base_url": ollama.base_url, "system_prompt": prompt}
        (tmp_path / f"conf/model/{name}.yaml").write_text(yaml.safe_dump(keys))
    options = (f"arena.models=[{','.join(NAMES)}]", "generation=greedy", "generation.max_new_tokens=40")
    with arena_process(tmp_path, *options) as (_, client), visit(browser, client.url) as seen:
        page = seen.page
        page.evaluate(
            """() => {
              window.drafts = new Set();
              const note = () =>
                document.querySelectorAll(".writing .raw").forEach((raw) => drafts.add(raw.textContent));
              new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
            }"""
        )
        say(page, "Tell me a long story about a lighthouse.")
        expect(page.locator("#votes")).to_be_visible(timeout=150_000)
        drafts, finals = page.evaluate("[...drafts]"), page.locator(".raw").all_text_contents()
        page.click("[data-vote=a]")
        expect(page.locator("#outcome")).to_contain_text("A was")
    assert any(final.startswith(draft) and final != draft for draft in drafts for final in finals)
    assert [answer.visible_text for answer in read_store(tmp_path / "arena.db").answers] == finals
