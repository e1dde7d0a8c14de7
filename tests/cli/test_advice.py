"""Advice appears only where it fits, a refusal appears once, and the main result leads."""

from pathlib import Path

import pytest

from judgebench.messages import Phrases, for_readers
from judgebench.models import progress
from tests.harness import served, write_jsonl

ROWS = [{"id": n, "question": f"Question {n}?", "answer": f"Answer {n}.", "model": "bot"} for n in range(8)]
PASSES = '{"1": {"reason": "Fine.", "mark": "pass"}}'


@pytest.fixture
def answers(judgebench):
    return f"answers={write_jsonl('answers.jsonl', ROWS)}"


def grades_by(raters):
    rows = [{"question_id": n % 8, "model": "bot", "score": n % 8 + 1, "rater": name} for n, name in enumerate(raters)]
    return f"votes={write_jsonl('votes.jsonl', rows)}"


def test_a_run_of_checks_alone_says_nothing_about_a_judge_even_if_a_check_breaks(judgebench):
    write_jsonl("answers.jsonl", [row | {"solved": "perhaps" if row["id"] % 2 else "true"} for row in ROWS])
    Path("rubric.yaml").write_text("criteria:\n- {name: solved, check: is_true, column: solved}\n")
    run = judgebench("answers=answers.jsonl", "judge=rubric", "judge.rubric=rubric.yaml")
    assert run.estimate("failure_rate", stage="judging")["value"] == 0.5
    assert "unreliable" not in run.out and "judge" not in run.err


@pytest.mark.parametrize(("reply", "is_doubted"), [(PASSES, False), ("No idea.", True)])
def test_a_judge_is_doubted_for_its_own_failures_and_not_for_missing_passages(judgebench, serve, reply, is_doubted):
    write_jsonl("answers.jsonl", [row | {"context": "A passage." * (row["id"] < 4)} for row in ROWS])
    judge = served("judge_model", serve(lambda _: reply))
    run = judgebench("answers=answers.jsonl", "judge=rubric", "judge.rubric=faithfulness", *judge)
    assert run.estimate("failure_rate", stage="judging")["value"] == (1 if is_doubted else 0.5)
    assert ("unreliable" in run.out, "as many as 50%" in run.out) == (is_doubted, is_doubted)


@pytest.mark.parametrize(
    ("mode", "reply"), [(["judge=single"], "[[7]]"), (["judge=rubric", "judge.rubric=r.yaml"], PASSES)]
)
def test_measuring_a_judge_is_suggested_once_for_each_judge(judgebench, serve, answers, mode, reply):
    Path("r.yaml").write_text("criteria:\n- {name: polite, description: It is polite.}\n")
    server = serve(lambda _: reply)
    runs = [judgebench(answers, *mode, *served("judge_model", server, name)) for name in ("one", "one", "other")]
    assert ["To learn how often" in run.err for run in runs] == [True, False, True]


def test_a_refusal_that_quotes_a_note_is_not_printed_as_a_note_too(judgebench, serve):
    write_jsonl("answers.jsonl", [row | {"checklist": "Is short."} for row in ROWS])
    run = judgebench("answers=answers.jsonl", "gate.min_score=5", *served("judge_model", serve(lambda _: "[[7]]")))
    assert run.code == 2 and run.err.count("does not check the checklist") == 1


def test_a_sweep_prints_the_refusal_of_all_its_jobs_once(judgebench, answers):
    run = judgebench("-m", answers, "seed=1,2,3", "limti=3")
    assert run.code == 2 and run.err.count("limti") == run.out.count("limti") == 1


def test_a_jury_comes_before_its_members_in_the_agreement_and_the_cautions(judgebench, serve, answers):
    server = serve(lambda _: "[[7]]")
    Path("conf/model").mkdir(parents=True)
    for name in ("ann", "bob"):
        Path(f"conf/model/{name}.yaml").write_text(f"defaults: [openai]\nname: {name}\nbase_url: {server.base_url}\n")
    lines = judgebench(answers, "judge.jury=[ann,bob]", grades_by(["aiko"] * 8)).out.splitlines()
    for kind in ("scores", "agreement:", "kappa:", "is unreliable:"):
        first, *others = (line for line in lines if kind in line)
        assert "jury of ann, bob" in first and others


def test_many_people_are_listed_in_short_with_the_odd_name_among_them(judgebench, serve, answers):
    people = [*(f"expert_{n}" for n in range(57)), "zeta"]
    run = judgebench(answers, grades_by(people), *served("judge_model", serve(lambda _: "[[7]]")))
    (line,) = (line for line in run.err.splitlines() if "58 raters" in line)
    assert "zeta" in line and "and 50 more" in line and len(run.summary["run"]["people"]) == 58


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_fault_is_shown_without_the_instruction_to_the_judge(language):
    instruction = Phrases(language, "prompts")("fault", text="Is rude.")
    assert for_readers(instruction) == Phrases(language)("fault", text="Is rude.")
    assert for_readers("Is polite.") == "Is polite."


def test_a_checklist_is_one_criterion_in_the_agreement_and_a_fault_is_worded_for_readers(judgebench, serve):
    write_jsonl("answers.jsonl", [row | {"checklist": "Is short.\nIs rude. (-2)"} for row in ROWS])
    marks = [
        {"question_id": n, "model": "bot", "criterion": f"checklist {point}", "passed": n > point, "rater": "aiko"}
        for n in range(8)
        for point in (1, 2)
    ]
    reply = '{"1": {"reason": "Short.", "mark": "pass"}, "2": {"reason": "Rude.", "mark": "fail"}}'
    keys = ["judge=rubric", f"votes={write_jsonl('marks.jsonl', marks)}", "gate.min_case_pass_rate=0.5"]
    run = judgebench("answers=answers.jsonl", *keys, *served("judge_model", serve(lambda _: reply)))
    assert run.estimate("agreement", criterion="checklist")["n"] == 16 and "checklist 1" not in run.out
    junit = (run.folder / "junit.xml").read_text(encoding="utf-8")
    assert "Must not happen: Is rude." in junit and "This is a fault" not in junit


def test_finished_work_has_no_progress_line(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    with progress.Bars() as bars, bars.bar("judging") as report:
        report(1, 2)
        report(2, 2)
        assert not bars.tasks[0].visible
    assert [line.split()[1] for line in capsys.readouterr().err.splitlines() if line] == ["1/2"]
