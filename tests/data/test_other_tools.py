"""Other tools' files, through the command line: what the judge is shown, and what the run says."""

import pytest

from tests.harness import CASES, prompt_of, served


@pytest.fixture
def cases():
    return CASES / "replies_and_files" / "files"


@pytest.fixture
def judged(judgebench, serve, cases):
    def run(*arguments, reply="Rating: [[7]]", **files):
        server = serve(lambda body: reply)
        paths = [f"{key}={cases / name}" for key, name in files.items()]
        outcome = judgebench(*served("judge_model", server), "language=en", "max_failure_rate=1", *paths, *arguments)
        outcome.prompts = [prompt_of(body) for body in server.requests]
        outcome.said = " ".join(outcome.err.split())
        return outcome

    return run


@pytest.mark.parametrize(
    ("files", "shown", "note"),
    [
        ({"answers": "arena_hard_answers.jsonl"}, ['Lima.\n\nIt lies on the "Pacific" coast.', "It is 42."], ""),
        ({"answers": "batch_output.jsonl", "questions": "batch_questions.jsonl"}, ["Lima."], ""),
        ({"answers": "list_in_cell.csv"}, ["A cherry.", "A banana."], "read as the turns"),
        ({"answers": "sharegpt.json"}, ["A cherry.", "A banana."], ""),
        ({"answers": "ragas_samples.jsonl"}, ["At nine."], "does not see these columns: retrieved_contexts"),
        ({"answers": "midline_think_end.jsonl"}, ["It is 42."], "reasoning, which the judge does not see"),
        ({"answers": "other_think_tags.jsonl"}, ["It is 42.", "It is 72."], "2 answers begin with reasoning"),
        ({"answers": "lone_surrogate.jsonl"}, ["Hello \ufffd", "Goodbye."], "lone surrogate"),
    ],
    ids=lambda value: value["answers"] if isinstance(value, dict) else "",
)
def test_the_judge_sees_the_answer_alone(judged, files, shown, note):
    run = judged(**files)
    assert run.code == 0, run.err
    seen = [prompt.split("[Answer to grade]\n")[1].split("\n[End of answer]")[0] for prompt in run.prompts]
    assert sorted(seen) == sorted(shown)
    assert note in run.said
    assert ("column" in run.said) == ("column" in note)


@pytest.mark.parametrize(
    ("files", "causes"),
    [
        (
            {"answers": "fastchat_plain_error.jsonl", "questions": "fastchat_questions.jsonl"},
            ["the file has ERROR", "the file has ERROR"],
        ),
        ({"answers": "unclosed_think.jsonl"}, ["only reasoning, so it was probably cut off"]),
    ],
)
def test_what_is_no_answer_fails_with_its_cause_and_costs_no_call(judged, files, causes):
    run = judged(**files)
    assert run.prompts == []
    for row, cause in zip(run.rows("answers"), causes, strict=True):
        assert row["status"] == "failed"
        assert cause in row["error"]


@pytest.mark.parametrize("mapping", [[], ["columns.question_id=custom_id"]])
def test_batch_results_join_on_custom_id(judged, mapping):
    run = judged(*mapping, answers="batch_output.jsonl", questions="batch_questions.jsonl")
    assert [(row["model"], row["question_id"], row["text"], row["error"]) for row in run.rows("answers")] == [
        ("mock", "q1", "Lima.", None),
        ("mock", "q2", None, "the batch request failed: batch_expired: Not run in time."),
    ]


@pytest.mark.parametrize("mapping", [[], ["columns.question=user_input"]])
def test_a_fact_check_sees_retrieved_passages(judged, mapping):
    run = judged("judge=factcheck", *mapping, answers="ragas_samples.jsonl", reply="Verdict: [[NO]]")
    assert "[Context]\nThe Elm Street pool opens at 06:30.\n\nIt is closed on Mondays.\n" in run.prompts[0]
    assert "does not see" not in run.said


def test_a_column_that_reaches_no_prompt_is_named(judged):
    mapping = "columns.question=input", "columns.reference=output"
    run = judged(*mapping, questions="elyza_tasks.csv", answers="elyza_answers.jsonl")
    assert "does not see these columns: eval_aspect" in " ".join(run.summary["notes"])


def test_promptfoos_assertions_are_said_to_be_unused(judged, serve):
    run = judged(*served("model", serve(lambda body: "Lima.")), questions="promptfoo_tests.csv")
    assert (run.code, len(run.prompts)) == (0, 2)
    assert "assertions (__expected) are not used" in run.said


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        ([], {"answers": "promptfoo_tests.csv"}, "promptfoo tests, and holds no answers"),
        ([], {"answers": "inspect_log.json"}, "an Inspect log. Convert it"),
        (["task=analyze"], {"votes": "label_studio_export.json"}, "a Label Studio export. Export it as CSV"),
    ],
)
def test_an_unread_format_is_refused_by_name(judged, arguments, files, message):
    run = judged(*arguments, **files)
    assert (run.code, run.prompts) == (2, [])
    assert message in run.said


def test_alpaca_evals_preferences_are_winners_with_probabilities(judgebench, cases):
    run = judgebench("task=analyze", f"judgments={cases / 'alpaca_annotations.json'}")
    assert run.code == 0, run.err
    rows = run.rows("judgments")
    assert {(row["model"], row["opponent"]) for row in rows} == {("base-7b", "tuned-7b")}
    assert [row.get("winner") for row in rows] == ["model", "opponent", "tie", "tie", None]
    assert [row.get("probabilities") for row in rows] == [[0.98, 0.02, 0], [0.03, 0.97, 0], [0.5, 0.5, 0], None, None]
    rate = run.estimate("win_rate", model="tuned-7b")
    assert (rate["value"], rate["failed"]) == (0.5, 1)


def test_judgments_that_all_failed_are_no_success(judgebench, cases):
    run = judgebench("task=analyze", f"judgments={cases / 'all_failed_grades.jsonl'}")
    assert (run.code, run.summary["run"]["status"]) == (3, "failed")


def test_a_turn_that_only_calls_a_tool_is_judged_by_its_call(judged):
    (prompt,) = judged(answers="tool_call_only.jsonl").prompts
    assert "<tool_call>" in prompt and "no_tool_result" in prompt
