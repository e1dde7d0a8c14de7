"""From logs to tests: the file of failed cases, and the timeline of releases."""

import csv
import json
import re
from pathlib import Path

import pytest

from tests.harness import prompt_of, read_jsonl, served, write_jsonl

CHECK = "criteria:\n  - {name: polite, description: The answer is polite.}\n"


@pytest.fixture
def marking(judgebench, serve):
    """A judge that fails an answer that says RUDE, and cannot mark one that says ODD."""

    def respond(body):
        text = prompt_of(body)
        mark = {"reason": "SECRET REASON", "mark": "fail" if "RUDE" in text else "pass"}
        count = len(body["response_format"]["json_schema"]["schema"]["properties"])
        return "no idea" if "ODD" in text else json.dumps({n + 1: mark for n in range(count)})

    Path("rubric.yaml").write_text(CHECK)
    return ["judge=rubric", "judge.rubric=rubric.yaml", "max_failure_rate=1", *served("judge_model", serve(respond))]


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


LOGS = {
    "logs": [
        {
            "id": "a",
            "messages": chat("Hi", "Hello", "Refund?", "RUDE"),
            "checklist": "Names the fee",
            "goal": "A refund",
        }
        | {"category": "money", "plan": "gold", "notes": "SECRET NOTE", "reward": "SECRET 0"},
    ],
    "tries": [
        {"id": "a", "sample": 0, "messages": chat("Hey", "Fine"), "goal": "A refund", "reward": 1},
        {"id": "a", "sample": 1, "messages": chat("Hi", "Hello", "Refund?", "RUDE"), "goal": "A refund", "reward": 0},
    ],
    "expected": [
        {"id": "a", "question": "Fee?", "answer": "RUDE", "expected": "Names the fee"},
        {"id": "b", "question": "When?", "answer": "RUDE", "expected": "- Names the day\n- Names the hour"},
        {"id": "c", "question": "Who?", "answer": "RUDE", "expected": "Names the clerk"},
    ],
    "turns": [
        {"id": "a", "turn": 1, "question": "Hi", "answer": "Hello", "checklist": "Greets", "reference": "Good day"},
        {"id": "a", "turn": 2, "question": "Fee?", "answer": "RUDE", "checklist": "Names the fee", "reference": "$5"},
    ],
}


@pytest.mark.parametrize("layout", LOGS)
def test_failed_cases_are_asked_and_marked_again_as_they_were(judgebench, serve, marking, layout):
    write_jsonl("logs.jsonl", LOGS[layout])
    first = judgebench("answers=logs.jsonl", "export=failures", *marking)
    assert first.code == 0, first.err
    assert not re.search("SECRET|RUDE", (first.folder / "failures.jsonl").read_text())
    bot = served("model", serve(lambda body: "Gladly."))
    again = judgebench(f"questions={first.folder}/failures.jsonl", "gate.min_case_pass_rate=1", *bot, *marking)
    assert again.code == 0, again.err

    def asked(run, sample):
        rows = [row for row in run.rows("answers") if row["sample"] == sample]
        cells = [[row["fields"].get(name) for name in ("goal", "plan")] for row in rows]
        marks = [
            (j["question_id"], j["turn"], j["wording"]) for j in run.rows("judgments") if j.get("sample", 0) == sample
        ]
        return (
            [[row[key] for key in ("question_id", "question", "category", "reference")] for row in rows],
            cells,
            marks,
        )

    assert asked(again, 0) == asked(first, int(layout == "tries"))


def test_only_failed_cases_are_written_and_the_unjudged_are_named(judgebench, marking):
    write_jsonl(
        "logs.jsonl",
        [{"id": text, "question": f"Q{n}", "answer": text} for n, text in enumerate(["ok", "RUDE", "ODD"])],
    )
    run = judgebench("answers=logs.jsonl", "export=failures", *marking)
    assert read_jsonl(run.folder / "failures.jsonl") == [{"id": "RUDE", "turns": ["Q1"]}]
    assert "is not in failures.jsonl: ODD" in run.err
    assert "pass or fail" in judgebench("answers=logs.jsonl", "export=failures").err
    assert "task=evaluate" in judgebench("task=analyze", f"judgments={run.folder}", "export=failures").err


# A letter for each release: passes, fails, cannot be judged, is absent.
HISTORIES = {
    "steady": "ppp",
    "broke": "pff",
    "mended": "pfp",
    "gap": "p-f",
    "blind": "puf",
    "born": "-ff",
    "lost": "ppu",
}
HISTORIES |= {f"fine{n}": "ppp" for n in range(3)}


@pytest.fixture
def releases(judgebench, marking):
    for place, name in enumerate(["v1.9", "v1.10", "v2.0"]):
        said = {case: {"p": "Gladly.", "f": "RUDE", "u": "ODD"}.get(own[place]) for case, own in HISTORIES.items()}
        write_jsonl("bot.jsonl", [{"id": c, "question": f"About {c}?", "answer": a} for c, a in said.items() if a])
        assert judgebench("answers=bot.jsonl", *marking, out=f"releases/{name}").code == 0


def test_the_timeline_says_where_each_case_first_broke(judgebench, marking, releases):
    run = judgebench("task=analyze", "analyze.releases=releases", out="timeline")
    assert run.code == 0, run.err
    with (run.folder / "timeline.csv").open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    broke = {case: (row["last_passed"], row["first_broke"]) for case, row in rows.items() if row["first_broke"]}
    assert broke == dict.fromkeys(["broke", "mended"], ("v1.9", "v1.10")) | dict.fromkeys(
        ["gap", "blind"], ("v1.9", "v2.0")
    )
    assert (rows["gap"]["v1.10"], rows["lost"]["v2.0"]) == ("absent", "unjudged")
    assert run.summary["findings"][0].startswith("4 of 10 cases broke over 3 releases, and 3")
    assert {each["name"] for each in run.summary["estimates"]} == {"release_result"}
    assert run.estimate("release_result", release="v2.0")["value"] == pytest.approx(5 / 9)
    assert run.estimate("release_result", release="v2.0", variant="shared_cases")["value"] == pytest.approx(5 / 7)
    assert "after v1.9, by v2.0" in (run.folder / "report.html").read_text()
    assert (run.folder / "charts/timeline.svg").exists()
    japanese = judgebench("task=analyze", "analyze.releases=releases", "language=ja", out="timeline_ja")
    assert "各ケースが初めて不合格に転じたリリース" in japanese.out

    ranked = judgebench("task=analyze", "judgments=[releases/v1.9,releases/v1.10,releases/v2.0]")
    assert "difference" in {each["name"] for each in ranked.summary["estimates"]}
    assert "analyze.releases=" in ranked.out + ranked.err

    Path("rubric.yaml").write_text(CHECK.replace("is polite", "is very polite"))
    write_jsonl("bot.jsonl", [{"id": "steady", "question": "Something else?", "answer": "RUDE"}])
    judgebench("answers=bot.jsonl", *marking, out="releases/v3")
    refused = judgebench("task=analyze", "analyze.releases=releases")
    assert refused.code == 2 and "v2.0 and v3 were judged differently" in refused.err
    forced = judgebench("task=analyze", "analyze.releases=releases", "analyze.force=true")
    assert "judged differently" in forced.err and "edited between releases" in forced.err
    assert forced.summary["findings"][0].startswith("4 of 11")


def test_graded_releases_have_a_timeline_and_no_broken_case(judgebench, serve):
    judge = served("judge_model", serve(lambda body: "[[3]]" if "RUDE" in prompt_of(body) else "[[9]]"))
    for name, answer in (("old", "Gladly."), ("new", "RUDE")):
        write_jsonl("bot.jsonl", [{"question": f"Q{n}", "answer": answer} for n in range(5)])
        judgebench("answers=bot.jsonl", *judge, out=name)
    run = judgebench("task=analyze", "analyze.releases=[old,new]")
    assert run.summary["headline"]["value"] == 3 and "no case is called broken" in run.out
    assert "two or more" in judgebench("task=analyze", "analyze.releases=old").err
