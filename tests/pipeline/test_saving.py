import errno
import json
import shutil
from pathlib import Path

import pytest
from mlflow import MlflowClient

from judgebench.api import load_run
from judgebench.data.run_folder import RunFolder
from tests.harness import prompt_of, served, write_jsonl
from tests.loopback_server import refusal


@pytest.fixture
def graded(judgebench, serve):
    """The same command each time, with an empty cache."""
    write_jsonl("a.jsonl", [{"question": f"Q{n}?", "answer": f"A{n}."} for n in range(10)])
    server = serve(None)

    def run(respond, *arguments):
        shutil.rmtree("cache", ignore_errors=True)
        server.respond = respond
        return judgebench("answers=a.jsonl", *served("judge_model", server), *arguments, out="run")

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("failing", "code"), [("A", 3), ("A1.", 0)])
def test_a_less_complete_rerun_is_saved_elsewhere(graded, failing, code):
    before = contents(graded(lambda _: "[[8]]").folder)
    rerun = graded(lambda body: refusal(400, "No.") if failing in prompt_of(body) else "[[2]]")
    assert rerun.code == code and contents(rerun.folder) == before
    (elsewhere,) = Path("outputs").glob("2*")
    assert f"This one is saved in {elsewhere}" in rerun.err and len(load_run(elsewhere).judgments) == 10


@pytest.mark.parametrize("status", [401, 404])
def test_a_run_that_its_first_reply_stops_is_billed_for_no_call(graded, status):
    run = graded(lambda _: refusal(status, "No."), "judge_model.concurrency=1")
    assert run.code == 2 and f"HTTP {status}" in run.err and " made, " not in run.out


def test_a_rerun_that_is_as_complete_replaces_it_and_names_older_exports(graded):
    graded(lambda _: "[[8]]", "export=xlsx")
    rerun = graded(lambda _: "[[2]]")
    assert rerun.estimate("score")["value"] == 2 and "not brought up to date: results.xlsx" in rerun.err


def test_a_full_disk_is_one_line_and_keeps_the_earlier_run(graded, monkeypatch):
    before = contents(graded(lambda _: "[[8]]").folder)
    opened = Path.open

    def full(path, *arguments, **options):
        if "report.html" in path.name and arguments == ("w",):
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", full)
    rerun = graded(lambda _: "[[2]]")
    assert rerun.code == 2 and "No space left on device" in rerun.err and "bug" not in rerun.err
    assert contents(rerun.folder) == before


def test_a_stop_while_files_move_in_is_finished_by_the_next_reader(graded, monkeypatch):
    moved = Path.replace

    def stop(path, target):
        if path.name == "report.html":
            raise KeyboardInterrupt
        return moved(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop)
        run = graded(lambda _: "[[8]]")
    assert run.code == 130 and run.summary["run"]["status"] == "started"
    assert RunFolder(run.folder).summary()["run"]["status"] == "finished" and (run.folder / "report.html").exists()


def test_a_stop_while_logging_leaves_no_run_running(graded, monkeypatch, tracking_uri):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MlflowClient, "log_artifact", stop)
    graded(lambda _: "[[8]]", "experiment_name=stopped")
    client = MlflowClient(tracking_uri)
    (run,) = client.search_runs([client.get_experiment_by_name("stopped").experiment_id])
    assert run.info.status == "KILLED"


@pytest.mark.parametrize(("question", "said"), [("Why?", "Interrupted."), ("なぜですか。", "中断しました。")])
def test_a_stop_is_told_in_the_language_of_the_questions(graded, monkeypatch, question, said):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MlflowClient, "log_artifact", stop)
    write_jsonl("a.jsonl", [{"question": question, "answer": question}])
    run = graded(lambda _: "[[8]]")
    assert run.code == 130 and run.err.splitlines()[-1].startswith(said)


def test_a_call_is_stored_once_however_many_criteria_it_marks(judgebench, serve):
    write_jsonl("a.jsonl", [{"question": f"Q{n}?", "answer": "Yes. " * 200} for n in range(3)])
    sizes = []
    for count in (10, 100):
        Path("rubric.txt").write_text("".join(f"Point {n} is made.\n" for n in range(count)))
        reply = json.dumps({str(n + 1): {"reason": "It is there.", "mark": "pass"} for n in range(count)})
        judge = served("judge_model", serve(lambda _, reply=reply: reply))
        run = judgebench("answers=a.jsonl", "judge=rubric", "judge.rubric=rubric.txt", *judge)
        sizes.append((run.folder / "judgments.jsonl").stat().st_size)
    assert sizes[1] < 10 * sizes[0]
    assert {(j.reply, len(j.prompt)) for j in load_run(run.folder).judgments} == {(reply, 1)}


def test_a_run_reads_back_though_its_prompts_pass_the_limit_on_input(judgebench, serve):
    write_jsonl("a.jsonl", [{"question": "Q?", "model": model, "answer": model * 600_000} for model in "ab"])
    run = judgebench("answers=a.jsonl", "judge=pairwise", *served("judge_model", serve(lambda _: "[[C]]")))
    assert judgebench("task=analyze", f"judgments={run.folder}").estimate("tie_rate")["value"] == 1
