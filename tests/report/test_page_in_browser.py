from contextlib import ExitStack
from dataclasses import replace

import pytest

from judgebench.records import RunInfo
from judgebench.report.html.render import render_report
from tests.browser import DESKTOP, PHONE, chromium, visit
from tests.harness import vote
from tests.report.runs import HOSTILE, contest, finished, graded, hostile, marked

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report, and checks afterwards that it fetched nothing and raised nothing."""
    path, visits = tmp_path / "report.html", []

    def opened(result, width=DESKTOP):
        path.write_text(render_report(result), encoding="utf-8")
        visits.append(pages.enter_context(visit(browser, path.as_uri(), width)))
        return visits[-1]

    with ExitStack() as pages:
        yield opened
    assert [(seen.requests, seen.errors) for seen in visits] == [([path.as_uri()], [])] * len(visits)


def listed(page):
    return page.locator(".question > summary > b").all_text_contents()


def test_filters_and_pages_narrow_the_questions(show):
    page = show(contest()).page
    page.click("#next")
    assert listed(page) == ["q20", "q21", "q22", "q23"]
    page.select_option("#filter-category", "日本語")
    assert listed(page) == [f"q{n}" for n in range(2, 24, 3)]
    page.select_option("#filter-verdict", "inconsistent")
    assert listed(page) == ["q2"]
    page.select_option("#filter-category", "")
    page.select_option("#filter-verdict", "failed")
    assert listed(page) == ["q1"]
    page.select_option("#filter-model", "ant")
    page.select_option("#filter-verdict", "lost")
    assert listed(page) == ["q3"]
    page.select_option("#filter-rater", "judge (pairwise)")
    assert page.inner_text("#matches") == "No question matches."
    page.select_option("#filter-verdict", "")
    page.fill("#filter-search", "CAT on q17")
    assert listed(page) == ["q17"]


def test_a_disagreement_shows_both_answers_both_orders_and_the_persons_vote(show):
    page = show(contest()).page
    page.check("#filter-disagrees")
    assert listed(page) == ["q3"]
    assert page.locator(".answer .text").all_text_contents() == ["ant on q3.", "bee on q3."]
    left, right = (answer.bounding_box() for answer in page.locator(".answer").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    assert page.locator(".verdict .text").all_text_contents() == ["I read ant first.", "I read bee first."]
    assert page.locator(".verdict").last.inner_text().strip() == "kim bee wins"


def test_the_leaderboard_switches_between_raters(show):
    page = show(contest()).page
    assert page.locator(".board:visible tbody tr").count() == 3
    page.get_by_role("button", name="People").click()
    assert page.locator(".board:visible tbody tr").count() == 2


def test_markup_in_any_text_stays_text(show):
    seen = show(hostile(), PHONE)
    seen.page.click("#examples summary")
    seen.page.click(".question > summary")
    seen.page.wait_for_selector(".answer")
    assert seen.page.locator(".answer .text").first.text_content() == HOSTILE
    assert seen.page.text_content("#tables td") == seen.page.text_content("#examples .text") == HOSTILE
    assert (seen.page.locator("img").count(), seen.page.locator("script").count()) == (0, 2)
    assert seen.page.title() == f"{HOSTILE} · judgebench"
    assert not seen.scrolls_sideways()


def test_the_japanese_page_fits_a_phone(show):
    seen = show(contest("ja"), PHONE)
    seen.page.check("#filter-disagrees")
    assert seen.page.inner_text("#leaderboard h2") == "リーダーボード"
    assert seen.page.inner_text("#matches") == "1問中 1〜1問目"
    assert not seen.scrolls_sideways()


def test_a_lone_question_is_open_even_with_nothing_but_a_vote(show):
    assert show(graded(1)).page.inner_text(".answer .chip") == "5 / 10"
    assert show(finished(judgments=[vote("ant", "bee", 7, "tie")])).page.inner_text(".verdict .chip") == "tie"


def test_marks_lead_with_the_gate_the_failed_cases_and_the_worst_criterion(show):
    result = marked()
    result = replace(result, info=RunInfo(gate="failed"), opening=["The gate failed."])
    page = show(result).page
    assert (page.inner_text("#gate"), page.inner_text("h1")) == ("× Release gate failed", "The gate failed.")
    assert page.locator("section h2").all_text_contents()[:3] == ["Cases", "Criteria", "Leaderboard"]
    assert page.locator(".tally button").all_text_contents() == ["× 4 fail", "? 1 not judged", "○ 35 pass"]
    assert listed(page)[:6] == ["q7", "q17", "q27", "q37", "q3", "q0"]
    names = page.locator(".criterion .label b").all_text_contents()
    assert (names[:2], len(names)) == (["c30", "c01"], 30)
    assert page.locator(".board thead th").nth(3).inner_text() == "Case pass rate"


def test_cases_filter_by_criterion_and_category_and_show_what_the_judge_saw(show):
    page = show(marked()).page
    page.select_option("#filter-criterion", "c30")
    assert listed(page) == ["q7", "q17", "q27", "q37"]
    page.select_option("#filter-category", "日本語")
    assert listed(page) == ["q17"]
    assert page.locator(".mark").first.text_content().startswith("× fail c30")
    assert page.locator(".mark.unmet .text").all_text_contents() == ["Wording 30.", "ReasonBecause. q17 30"]
    assert page.locator(".columns dl > *").all_text_contents() == ["context", "Passage q17."]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_judges_error_has_its_own_look_count_and_filter(show, language):
    seen = show(marked(language), PHONE)
    page = seen.page
    page.select_option("#filter-verdict", "failed")
    assert listed(page) == ["q7", "q3"]
    page.click(".criterion a.failed[data-criterion=c30]")
    assert listed(page) == ["q3"]
    page.click(".tally .unjudged")
    assert listed(page) == ["q3"]
    text = page.inner_text(".question")
    assert text.count("HTTP 500") == 1 and not any(word in text for word in ("×", "fail", "不合格", "失敗"))
    assert page.locator(".question .unmet").count() == 0
    assert not seen.scrolls_sideways()


@pytest.mark.parametrize("leave", ["back", "reload"])
def test_the_page_is_as_it_was_left(show, tmp_path, leave):
    seen = show(contest())
    page = seen.page
    page.select_option("#filter-category", "日本語")
    page.fill("#filter-search", "q1")
    page.locator(".question > summary").last.click()
    page.wait_for_selector(".question[open] .case")
    page.locator(".question[open]").scroll_into_view_if_needed()
    state = (
        "[scrollY, document.querySelector('#question-list').innerText, document.querySelector('#matches').innerText]"
    )
    left = page.evaluate(state)
    if leave == "back":
        page.goto("about:blank")
        page.go_back()
    else:
        page.reload()
    assert page.evaluate(state) == left and left[0] > 0 and listed(page) == ["q11", "q14", "q17"]
    del seen.requests[1:]
