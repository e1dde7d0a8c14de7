"""A report's answer is on its first screen, on a laptop and on a phone."""

import json
import re
from pathlib import Path

import pytest

from tests.browser import DESKTOP, SCREENS, chromium, visit
from tests.harness import prompt_of, served, write_jsonl

pytestmark = pytest.mark.slow

# How many answers in ten are rude.
RUDENESS = {"steady": 0, "erratic": 5, "surly": 8}


@pytest.fixture
def rubric(judgebench, serve):
    """Writes each model's answers, and gives the keys that judge them."""

    def marks(body):
        mark = "fail" if "Go away" in prompt_of(body) else "pass"
        return json.dumps({"1": {"reason": "By its tone.", "mark": mark}, "2": {"reason": "Brief.", "mark": "pass"}})

    for model, rude in RUDENESS.items():
        rows = [
            {"id": n, "question": f"Q{n}?", "answer": "Go away." if n % 10 < rude else "Gladly."} for n in range(60)
        ]
        write_jsonl(f"{model}.jsonl", rows)
    Path("rubric.txt").write_text("polite\nshort\n")
    return "judge=rubric", "judge.rubric=rubric.txt", *served("judge_model", serve(marks))


def assert_on_first_screen(run, title, *selectors):
    with chromium() as browser:
        for width, height in SCREENS:
            with visit(browser, (run.folder / "report.html").as_uri(), width, height) as seen:
                assert re.match(title, seen.page.inner_text("h1"))
                assert width != DESKTOP or seen.page.locator("h1").bounding_box()["height"] < 40
                for selector in selectors:
                    assert seen.page.locator(selector).first.bounding_box()["y"] < height - 20, (selector, width)
                assert seen.errors == [] and not seen.scrolls_sideways()


def test_a_sweep_leads_with_its_winner_and_its_main_table(judgebench, rubric):
    run = judgebench("-m", "answers=steady.jsonl,erratic.jsonl,surly.jsonl", *rubric)
    assert_on_first_screen(run, "steady.* wins the sweep", "#tables tbody tr")


def test_an_early_stop_leads_with_its_winner_and_the_leaderboard(judgebench, rubric):
    run = judgebench("answers=[steady.jsonl,erratic.jsonl,surly.jsonl]", "early_stop=best", *rubric)
    assert_on_first_screen(run, "steady is the best of 3", ".board tbody tr")


def test_a_comparison_leads_with_the_change_and_the_worse_cases(judgebench, rubric):
    before, after = (judgebench(f"answers={model}.jsonl", *rubric).folder for model in ("steady", "erratic"))
    run = judgebench("task=compare", f"compare.before={before}", f"compare.after={after}")
    assert_on_first_screen(run, "The gate failed", "#main-table tbody tr", "#examples summary")
