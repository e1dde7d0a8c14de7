import json
import threading

import pytest
from playwright.sync_api import expect

from judgebench.arena.streaming import Contender
from judgebench.data.labelling.stored_votes import read_store
from judgebench.models.interface import Reply
from tests.arena.sites import NAMES, contender, good_and_poor, judged_run
from tests.browser import PHONE, chromium, visit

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

    with visit(browser, site([good_and_poor()[0], Contender(NAMES[1], {}, stream)]).url) as seen:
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


def test_a_rater_signs_in_and_grades_by_keyboard_in_japanese(browser, site, store, judgebench, serve, monkeypatch):
    monkeypatch.setenv("JUDGEBENCH_ARENA_TOKEN", "a-long-enough-secret")
    with visit(browser, site(run=judged_run(judgebench, serve)).url + "/?lang=ja", PHONE) as seen:
        page = seen.page
        for field, text in (("#token", "a-long-enough-secret"), ("#rater", "千代")):
            page.fill(field, text)
            page.press(field, "Enter")
        expect(page.locator("#progress")).to_contain_text("20 件中 0 件")
        for key, done in (("0", 1), ("5", 2), ("u", 1), ("9", 2)):
            page.keyboard.press(key)
            expect(page.locator("#progress")).to_contain_text(f"千代 さんは {done} 件")
        with page.expect_response("**/api/skip"):
            page.keyboard.press("s")
        page.click("[data-tab=leaderboard]")
        expect(page.locator("#board")).to_contain_text("ラベルは 2 件、スキップされたままの項目は 1 件")
        expect(page.locator("#judged tbody td:nth-child(3) b")).to_have_text(["9.00", "2.00"])
        assert not seen.scrolls_sideways()
    assert [(j.rater, j.score) for j in read_store(store).label_judgments] == [("千代", 10), ("千代", 9)]


def test_a_rubric_is_marked_by_keyboard(browser, site, store, judgebench, serve, tmp_path):
    (tmp_path / "rubric.txt").write_text("Polite\nClear\nShort\n")
    marks = json.dumps({key: {"mark": "pass"} for key in "123"})
    run = judged_run(judgebench, serve, "judge=rubric", "judge.rubric=rubric.txt", questions=1, respond=lambda _: marks)
    with visit(browser, site(run=run).url) as seen:
        seen.page.fill("#rater", "ann")
        seen.page.press("#rater", "Enter")
        expect(seen.page.locator("#submit")).to_be_disabled()
        expect(seen.page.locator(".field")).to_have_count(3)
        for key in ("y", "n", "y", "Enter"):
            seen.page.keyboard.press(key)
        expect(seen.page.locator("#progress")).to_contain_text("1 of 2 items")
    assert [j.passed for j in read_store(store).label_judgments] == [True, False, True]


def test_a_double_click_labels_one_item(browser, site, store, judgebench, serve):
    with visit(browser, site(run=judged_run(judgebench, serve, "judge=pairwise")).url) as seen:
        seen.page.fill("#rater", "ann")
        seen.page.press("#rater", "Enter")
        seen.page.dblclick("text=B is better", delay=150)
        expect(seen.page.locator("#progress")).to_contain_text("1 of 10 items")
    assert [j.winner for j in read_store(store).label_judgments] == ["opponent"]
