"""Whole runs, read in a browser."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, chromium, visit
from tests.harness import prompt_of, served, shown_pair, write_jsonl
from tests.loopback_server import completion

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def report(run):
    return (run.folder / "report.html").as_uri()


def test_a_flagged_pair_shows_the_verdict_that_disagrees_peoples_choice_and_turn_one(browser, judgebench):
    write_jsonl("q.jsonl", [{"question_id": 1, "turns": ["Which is the first of the questions here?", "Second?"]}])
    write_jsonl(
        "a.jsonl", [{"question_id": 1, "model_id": m, "choices": [{"turns": [f"{m} one", f"{m} two"]}]} for m in "xy"]
    )
    pair = {"question_id": 1, "turn": 2, "model_a": "x", "model_b": "y"}
    write_jsonl(
        "j.jsonl", [pair | {"judge": "agrees", "winner": "model_a"}, pair | {"judge": "balks", "winner": "model_b"}]
    )
    write_jsonl("v.jsonl", [pair | {"winner": "model_a"}])
    run = judgebench("task=analyze", "questions=q.jsonl", "answers=a.jsonl", "judgments=j.jsonl", "votes=v.jsonl")
    with visit(browser, report(run), PHONE) as seen:
        page = seen.page
        page.check("#filter-disagrees")
        chips = ["balks (pairwise): y wins", "disagrees with people", "People: x wins ×1"]
        expect(page.locator(".case > summary .chip")).to_have_text(chips)
        expect(page.locator(".case .earlier .answer .text")).to_have_text(["x one", "y one"])
        page.click(".question > summary")
        assert page.locator(".wording-start").bounding_box()["width"] > 250
        assert seen.smallest_target() >= 44 and seen.errors == []


def test_a_comparison_leads_with_the_gate_and_lists_every_worse_case_under_a_filter(browser, judgebench, serve):
    def marks(body):
        answer = re.search(r"\n(fine|rude|long) \d+\n", prompt_of(body))[1]
        return json.dumps(
            {
                str(n): {"reason": f"It is {answer}.", "mark": "fail" if answer == fault else "pass"}
                for n, fault in enumerate(("rude", "long"), 1)
            }
        )

    Path("rubric.txt").write_text("polite\nshort\n")
    keys, runs = ("judge=rubric", "judge.rubric=rubric.txt", *served("judge_model", serve(marks))), []
    for word in (lambda n: "fine", lambda n: "rude" if n < 60 else "long"):
        Path("app.csv").write_text("id,question,answer\n" + "".join(f"{n},Q{n}?,{word(n)} {n}\n" for n in range(70)))
        runs.append(judgebench("answers=app.csv", *keys).folder)
    run = judgebench("task=compare", f"compare.before={runs[0]}", f"compare.after={runs[1]}")
    with visit(browser, report(run)) as seen:
        page = seen.page
        expect(page.locator("h1")).to_contain_text(re.compile("^The gate failed"))
        expect(page.locator(".findings li").first).to_contain_text("What fell most: polite")
        before, after = (page.locator(".example").first.locator(".column").nth(n) for n in (0, 1))
        expect(before.locator("h5")).to_have_text(["Answer before", "Judge before"])
        expect(after.locator("h5")).to_have_text(["Answer after", "Judge after"])
        page.click("text=Show more")
        expect(page.locator(".example:visible")).to_have_count(70)
        page.select_option(".example-filters select", "short")
        expect(page.locator(".example:visible")).to_have_count(10)
        page.fill(".example-filters input", "long 69")
        expect(page.locator(".example:visible")).to_have_count(1)
        assert seen.errors == []


def pairs():
    rows = [
        {"id": n, "question": f"Q{n}?", "model": m, "answer": f"{m} {n}"} for n in range(40) for m in ("good", "poor")
    ]
    return f"answers={write_jsonl('answers.jsonl', rows)}"


def test_an_audits_card_reads_on_a_phone_in_japanese(browser, judgebench, serve):
    run = judgebench(
        "task=audit",
        "audit.probes=[position]",
        "language=ja",
        pairs(),
        *served("judge_model", serve(lambda _: "[[A]]")),
    )
    with visit(browser, report(run), PHONE) as seen:
        row = seen.page.locator("#tables tbody tr").first
        verdict = row.locator(".chip.unmet").bounding_box()
        assert verdict["height"] < 25 and verdict["x"] + verdict["width"] <= PHONE
        expect(row).to_contain_text("≤ 25.0%")
        assert not re.search(r"audit\.position|（position", seen.page.inner_text("body"))


def test_a_constant_lean_of_log_probabilities_is_explained_and_brands_nobody(judgebench, serve):
    def leans(body):
        first = 0.9 if shown_pair(body)[0].startswith("good") else 0.7
        return completion("[[A]]", top_logprobs={"A": first, "B": 1 - first})

    keys = (pairs(), "judge=pairwise", "judge.verdict=logprobs", *served("judge_model", serve(leans)))
    run = judgebench(*keys)
    assert [run.estimate(name)["value"] for name in ("position_first", "inconsistent_rate")] == [1, 0]
    assert "unreliable" not in run.out and "cancels a constant lean" in run.out and "known answers" in run.out
    assert judgebench("task=audit", "audit.probes=[position]", *keys).summary["run"]["audit"] == {
        "judge_model": {"position": "clear"}
    }
    votes = [{"question_id": n, "model_a": "good", "model_b": "poor", "winner": "model_b"} for n in range(40)]
    assert "unreliable" in judgebench(*keys, f"votes={write_jsonl('votes.jsonl', votes)}").out


def test_a_list_of_passages_reads_as_paragraphs(judgebench, serve):
    row = {"question": "Why?", "answer": "So.", "retrieved_contexts": ["First passage.", "Second passage."]}
    run = judgebench(
        f"answers={write_jsonl('a.jsonl', [row])}",
        "judge=factcheck",
        *served("judge_model", serve(lambda _: "[[YES]]")),
    )
    assert r'"First passage.\n\nSecond passage."' in (run.folder / "report.html").read_text("utf-8")


def test_the_leaderboard_that_is_open_is_the_one_that_the_title_is_about(browser, judgebench, data_dir):
    with visit(browser, report(judgebench("task=analyze", "judgments=released"))) as seen:
        expect(seen.page.locator("h1")).to_contain_text("best of 5 models")
        expect(seen.page.locator("table.board:visible tbody tr")).to_have_count(5)
