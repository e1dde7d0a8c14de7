import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judgebench.data.labelling.vote_store import read_store
from tests.browser import DESKTOP, PHONE, SCREENS, chromium, visit
from tests.harness import prompt_of, served, write_jsonl
from tests.tasks.arena.sites import NAMES, judged_run

pytestmark = pytest.mark.slow

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def start(page, name="ann"):
    page.fill("#rater", name)
    page.press("#rater", "Enter")
    ready(page)


def ready(page):
    expect(page.locator("#controls")).to_have_attribute("aria-busy", "false")


def press(page, *keys):
    """As a person would: once the item has been there long enough to read."""
    for key in keys:
        ready(page)
        page.keyboard.press(key)
    ready(page)


def scores(store):
    return [j.score for j in read_store(store).label_judgments]


def test_a_rater_signs_in_and_grades_by_keyboard_in_japanese(browser, site, store, judgebench, serve, monkeypatch):
    monkeypatch.setenv("JUDGEBENCH_ARENA_TOKEN", "a-long-enough-secret")
    with visit(browser, site(run=judged_run(judgebench, serve)).url + "/?lang=ja", PHONE) as seen:
        page = seen.page
        page.fill("#token", "a-long-enough-secret")
        page.press("#token", "Enter")
        start(page, "千代")
        press(page, "0", "1", "0", "5", "u", "9", "s")
        expect(page.locator("#progress")).to_contain_text("千代 さんは 2 件")
        assert seen.smallest_target() >= 44
        page.click("[data-tab=leaderboard]")
        expect(page.locator("#board")).to_contain_text("ラベルは 2 件、スキップされたままの項目は 1 件")
        expect(page.locator("#judged tbody td:nth-child(3) b")).to_have_text(["9.00", "2.00"])
        assert not seen.scrolls_sideways()
    assert [(j.rater, j.score) for j in read_store(store).label_judgments] == [("千代", 10), ("千代", 9)]


def test_ten_can_be_typed_and_no_key_lands_on_an_unseen_item(browser, site, store, judgebench, serve):
    with visit(browser, site(run=judged_run(judgebench, serve)).url) as seen:
        page = seen.page
        start(page)
        press(page, "1", "0")
        expect(page.locator("#saved")).to_have_text("Saved for the last item: 10")
        press(page, "1", "Enter")
        # The second key comes the moment that the next item is drawn.
        page.evaluate(
            """() => new MutationObserver((_, observer) => {
              observer.disconnect();
              document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "7", bubbles: true }));
            }).observe(document.getElementById("item"), { childList: true })"""
        )
        press(page, "7")
        page.evaluate(
            "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'Process', code: 'Digit4', bubbles: true}))"
        )
        ready(page)
    assert scores(store) == [10, 1, 7, 4]


def test_a_double_click_labels_one_item(browser, site, store, judgebench, serve):
    with visit(browser, site(run=judged_run(judgebench, serve, "judge=pairwise")).url) as seen:
        start(seen.page)
        seen.page.dblclick("text=B is better", delay=150)
        expect(seen.page.locator("#progress")).to_contain_text("1 of 10 items")
    assert [j.winner for j in read_store(store).label_judgments] == ["opponent"]


def test_a_save_that_hangs_or_comes_second_is_said_to(browser, site, store, judgebench, serve):
    client, held = site(run=judged_run(judgebench, serve)), []
    with visit(browser, client.url) as seen:
        page = seen.page
        start(page)
        page.route("**/api/label", lambda route: held.append(route), times=1)
        page.keyboard.press("7")
        expect(page.locator("#saved")).to_have_text("Saving…")
        client.post("label", rater="ann", position=0, values=["7"])
        expect(page.locator("#saved")).to_contain_text("may not have been saved")
        press(page, "3")
        expect(page.locator("#saved")).to_contain_text("Not saved: you had already given the last item 7")
        assert scores(store) == [7]
        press(page, "u", "3")
    assert scores(store) == [3]


def test_a_rubric_is_marked_and_corrected_by_keyboard(browser, site, store, judgebench, serve, tmp_path):
    (tmp_path / "rubric.yaml").write_text("- polite\n- {name: clear, scale: 1-5}\n- short\n")
    marks = json.dumps({"1": {"mark": "pass"}, "2": {"mark": 3}, "3": {"mark": "pass"}})
    run = judged_run(judgebench, serve, "judge=rubric", "judge.rubric=rubric.yaml", respond=lambda _: marks)
    with visit(browser, site(run=run).url) as seen:
        page = seen.page
        start(page)
        expect(page.locator(".ends")).to_have_text("1 is the worst, 5 the best; 4 or more passes")
        press(page, "p", "2", "p", "ArrowUp", "4", "Enter")
        press(page, "p", "u", "f", "5", "p")
        page.click("[data-tab=leaderboard]")
        page.click("[data-tab=label]")
        expect(page.locator("#controls")).to_be_visible()
        press(page, "Enter")
        expect(page.locator("#progress")).to_contain_text("2 of 20 items")
    labels = [(j.passed, j.score) for j in read_store(store).label_judgments]
    assert labels == [(True, None), (True, 4), (True, None), (False, None), (True, 5), (True, None)]


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_answer_to_grade_is_marked_raw_and_in_view_with_the_controls(browser, site, judgebench, serve, width):
    long, last = "A line.\n" * 80, "2*3*4 = 24\n  3. \\d **「東京」**です"
    write_jsonl("q.jsonl", [{"question_id": 1, "turns": ["First?", "Second?"]}])
    write_jsonl("m.jsonl", [{"question_id": 1, "model_id": "m", "choices": [{"turns": [long, last]}]}])
    judge = serve(lambda body: "[[5]]" if "[[" in prompt_of(body) else f"Own reference to {prompt_of(body)}\n{long}")
    run = judgebench("questions=q.jsonl", "answers=m.jsonl", "judge=reference", *served("judge_model", judge))
    with visit(browser, site(run=run.folder).url, width) as seen:
        page = seen.page
        start(page)
        if not page.locator(".earlier").count():
            press(page, "5")
        assert page.locator(".judged .raw").inner_text() == last
        expect(page.locator(".box:not(.given) h3")).to_have_text(["Earlier answer, turn 1", "The answer to judge"])
        expect(page.locator(".given .raw-text")).to_contain_text(["reference to First?", "reference to Second?"])
        answer, controls = (page.locator(each).bounding_box() for each in (".judged", "#controls"))
        assert 0 <= answer["y"] < answer["y"] + answer["height"] <= controls["y"] <= 901 - controls["height"]
        assert page.locator(".earlier .raw").evaluate("raw => raw.scrollHeight <= raw.clientHeight")
        expect(page.locator("#also")).to_contain_text("More to read above")
        page.check("[data-formats=item]")
        expect(page.locator(".judged strong")).to_be_visible()


def test_people_see_what_the_judge_saw_on_the_site_and_in_the_sheet(browser, site, judgebench, serve):
    Path("cases.csv").write_text("question,answer,spec,owner,備考,checklist\nQ?,A.,the spec,bob,was NG,names a price\n")
    rubric = Path("rubric.yaml")
    rubric.write_text("description: Shop replies.\ncontext: [spec]\ncriteria:\n  - polite: No blame.\n")
    judge = served("judge_model", serve(lambda _: json.dumps({key: {"mark": "pass"} for key in "12"})))
    sheet = ("label_sheet.items=1", "label_sheet.format=csv")
    run = judgebench("answers=cases.csv", "judge=rubric", "judge.rubric=rubric.yaml", *sheet, *judge)
    rubric.write_text("description: Edited.\ncriteria:\n  - polite: Edited.\n")
    with visit(browser, site(run=run.folder).url) as seen:
        start(seen.page)
        shown = seen.page.inner_text("#work")
    for text in (shown, (run.folder / "labels.csv").read_text(encoding="utf-8")):
        assert all(part in text for part in ("Shop replies.", "the spec", "No blame.", "names a price"))
        assert not any(part in text for part in ("bob", "was NG", "Edited"))


def test_the_leaderboard_goes_by_the_corrected_figure_once_there_is_one(browser, site, judgebench, serve):
    client = site(run=judged_run(judgebench, serve, questions=30), overlap=0)
    with visit(browser, client.url + "/#leaderboard") as seen:
        expect(seen.page.locator("#judged tbody .name")).to_have_text(list(NAMES))
        for _ in range(60):
            item = client.post("next", rater="ann")["item"]
            grade = "2" if "good" in item["turns"][0]["texts"][0] else "9"
            client.post("label", rater="ann", position=item["position"], values=[grade])
        expect(seen.page.locator("#judged tbody .name")).to_have_text(list(NAMES[::-1]))
        expect(seen.page.locator("#order")).to_contain_text("Corrected")


def test_zero_saves_nothing_and_undo_takes_back_a_save_that_hangs(browser, site, store, judgebench, serve):
    client, held = site(run=judged_run(judgebench, serve)), []
    with visit(browser, client.url) as seen:
        page = seen.page
        start(page)
        press(page, "0")
        assert scores(store) == []
        for arrives_before_the_undo in (True, False):
            page.route("**/api/label", lambda route: held.append(route.request.post_data_json), times=1)
            page.keyboard.press("7")
            expect(page.locator("#saved")).to_have_text("Saving…")
            page.wait_for_timeout(200)
            if arrives_before_the_undo:
                client.post("label", **held[-1])
                assert scores(store) == [7]
            page.keyboard.press("u")
            expect(page.locator("#saved")).to_contain_text("Taken back")
            client.post("label", **held[-1])
            assert scores(store) == []
            ready(page)


def test_unsaved_marks_outlive_a_reload_and_back_shows_the_answer(browser, site, store, judgebench, serve):
    Path("rubric.yaml").write_text(
        f"description: {'Read this first. ' * 400}\ncriteria: [Blames the customer, short]\n"
    )
    marks = json.dumps({key: {"mark": "pass"} for key in "12"})
    run = judged_run(judgebench, serve, "judge=rubric", "judge.rubric=rubric.yaml", respond=lambda _: marks)
    with visit(browser, site(run=run).url, PHONE) as seen:
        page = seen.page
        start(page)
        expect(page.locator(".field").first.locator("button")).to_contain_text(["Pass: no problem", "Fail: a problem"])
        press(page, "y", "f")
        page.reload()
        expect(page.locator("[aria-pressed=true]")).to_contain_text(["Fail"])
        page.click("[data-tab=leaderboard]")
        page.go_back()
        expect(page.locator(".judged")).to_be_in_viewport()
        press(page, "p", "Enter")
        expect(page.locator("#progress")).to_contain_text("1 of 20 items")
    assert [j.passed for j in read_store(store).label_judgments] == [False, True]


def test_a_few_labels_leave_the_leaderboard_in_the_judges_order(browser, site, judgebench, serve):
    client = site(run=judged_run(judgebench, serve, questions=30), overlap=0)
    for _ in range(17):
        item = client.post("next", rater="ann")["item"]
        grade = "2" if "good" in item["turns"][0]["texts"][0] else "9"
        client.post("label", rater="ann", position=item["position"], values=[grade])
    with visit(browser, client.url + "/#leaderboard") as seen:
        expect(seen.page.locator("#board")).to_contain_text("Labels: 17")
        expect(seen.page.locator("#judged tbody .name")).to_have_text(list(NAMES))


def long_conversation(judgebench, serve, *arguments):
    """Judges six turns with a call in each, on criteria for the whole conversation and for its last reply."""
    messages = []
    for turn in range(6):
        call = {"id": f"c{turn}", "type": "function", "function": {"name": "find_order", "arguments": '{"id": 7}'}}
        messages += [
            {"role": "user", "content": f"Where is my order? This is try {turn}."},
            {"role": "assistant", "content": "Let me look.", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{turn}", "content": '{"state": "shipped"}'},
            {"role": "assistant", "content": "It is on its way.\n" * 8},
        ]
    write_jsonl("log.jsonl", [{"id": 1, "messages": messages}])
    Path("rubric.yaml").write_text(
        "- {name: solved, description: The problem is solved., scope: conversation}\n"
        "- {name: clear, description: It is clear., scope: last_turn, scale: 1-5, pass_at: 4}\n"
        + "".join(f"- {{name: rule {n}, description: It keeps rule {n}., scope: conversation}}\n" for n in range(4))
    )
    marks = json.dumps({str(n): {"mark": 4 if n == 2 else "pass"} for n in range(1, 7)})
    judge = served("judge_model", serve(lambda _: marks))
    run = judgebench("answers=log.jsonl", "judge=rubric", "judge.rubric=rubric.yaml", *judge, *arguments)
    assert run.code == 0, run.err
    return run.folder


@pytest.mark.parametrize(("width", "height"), [*SCREENS, (900, 720)])
def test_paging_skips_nothing_behind_the_panel_which_folds(browser, site, judgebench, serve, width, height):
    with visit(browser, site(run=long_conversation(judgebench, serve)).url, width, height) as seen:
        page = seen.page
        start(page)
        page.evaluate("scrollTo(0, 400)")
        panel, item = (page.locator(name).bounding_box() for name in ("#controls", "#item"))
        readable = height if panel["x"] >= item["x"] + item["width"] else panel["y"]
        page.keyboard.press("PageDown")
        page.wait_for_timeout(600)
        assert 0 < page.evaluate("scrollY") - 400 <= readable
        assert readable > 0.55 * height
        page.click("#fold")
        assert page.locator("#controls").bounding_box()["height"] < 70
        press(page, "p")
        expect(page.locator("#fields")).to_be_visible()
        assert seen.errors == [] and not seen.scrolls_sideways()


def test_the_frame_follows_the_criterion_and_calls_stand_apart_from_words(browser, site, judgebench, serve):
    with visit(browser, site(run=long_conversation(judgebench, serve)).url) as seen:
        page = seen.page
        start(page)
        expect(page.locator(".judged .reply")).to_have_count(6)
        press(page, "p")
        expect(page.locator(".judged h3")).to_have_text("The answer to judge")
        expect(page.locator(".current .ends")).to_contain_text("4 or more passes")
        expect(page.locator(".judged .step")).to_contain_text(["Tool callfind_order", 'Tool result{"state"'])
        assert "find_order" not in "".join(page.locator(".raw, .said").all_text_contents())
