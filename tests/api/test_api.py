import asyncio
import json
import logging
import shutil
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import hydra
import pytest
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from mlflow import MlflowClient

from judgebench import api
from judgebench.api import JudgeSettings, OpenAISettings, Sample, judge_answers, load_run
from judgebench.errors import CallsFailedError, InputError
from judgebench.identity import content_hash
from tests.harness import prompt_of, read_jsonl, served

RELEASED_RUNS = sorted((Path(__file__).parents[1] / "releases" / "5ed3f3d" / "runs").iterdir())


def test_the_api_gives_the_command_lines_estimates_inside_an_event_loop(judgebench, serve, tmp_path):
    server = serve(lambda body: f"[[{1 + prompt_of(body).count('!')}]]")
    Path("a.csv").write_text("question,answer,model\n" + "".join(f"q{n},a{'!' * n},m\n" for n in range(8)))
    run = judgebench("answers=a.csv", *served("judge_model", server, "j"))

    async def notebook():
        samples = [Sample(f"q{n}", f"a{'!' * n}", "m") for n in range(8)]
        return judge_answers(samples, OpenAISettings(name="j", base_url=server.base_url), cache_dir=tmp_path / "own")

    results = asyncio.run(notebook())
    assert [asdict(estimate) for estimate in results.estimates] == run.summary["estimates"]
    assert results.estimate("score").value == 4.5
    assert results.findings[0] in results.report_html()


def test_failures_and_bad_input_raise(serve, tmp_path):
    judge = OpenAISettings(name="j", base_url=serve(lambda _: "No idea.").base_url)
    with pytest.raises(CallsFailedError, match="no readable verdict"):
        judge_answers([Sample("q", "a")], judge, cache_dir=tmp_path)
    with pytest.raises(InputError, match="two models"):
        judge_answers([Sample("q", "a")], judge, JudgeSettings(mode="pairwise"), cache_dir=tmp_path)
    with pytest.raises(InputError, match="must be text"):
        judge_answers([Sample("q", float("nan"))], judge, cache_dir=tmp_path)
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        judge_answers([Sample("q", "a")], "gpt-6-luna", cache_dir=tmp_path)


def test_importing_the_api_loads_nothing_heavy():
    heavy = {"hydra", "mlflow", "torch", "ray", "pandas"}
    code = f"import sys, judgebench.api; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.fixture
def run(judgebench, tmp_path, tracking_uri):
    places = {"cache_dir": tmp_path / "python", "tracking_uri": tracking_uri}
    return lambda *overrides, **keys: api.run(*overrides, **places | keys)


@pytest.fixture
def ask(serve, tmp_path):
    """judge_answers with a loopback judge. Gives the results and the judge's requests."""

    def call(samples, judge=None, respond=lambda body: "[[A]]" if "[[A]]" in prompt_of(body) else "[[5]]", **keys):
        server = serve(respond)
        model = OpenAISettings(name="j", base_url=server.base_url, price={"input": 1, "output": 1})
        return judge_answers(samples, model, judge, cache_dir=tmp_path / "cache", **keys), server.requests

    return call


def test_run_makes_the_command_lines_calls_and_leaves_the_process_as_found(judgebench, run, serve, tracking_uri):
    server = serve(lambda body: f"[[{1 + len(prompt_of(body)) % 9}]]")
    roles, text = [*served("model", server, "<b>m"), *served("judge_model", server)], "'${a}, [b]' 日本"
    typed = judgebench("benchmark=starter", "limit=5", f"model.system_prompt={text}", *roles)
    calls = sorted(server.requests, key=content_hash)
    server.requests.clear()

    def state():
        loggers = [(list(each.handlers), each.level) for each in (logging.root, logging.getLogger("judgebench"))]
        return list(sys.argv), loggers, GlobalHydra.instance().hydra, sorted(ConfigStore.instance().repo)

    async def notebook():
        return run(*roles, benchmark="starter", limit=5, model={"system_prompt": text}, experiment_name="python")

    with hydra.initialize(version_base=None):
        before = state()
        results = asyncio.run(notebook())
        assert state() == before
    assert sorted(server.requests, key=content_hash) == calls
    assert [asdict(estimate) for estimate in results.estimates] == typed.summary["estimates"]
    assert {path.name for path in results.folder.iterdir()} == {path.name for path in typed.folder.iterdir()}
    client = MlflowClient(tracking_uri)
    assert len(client.search_runs([client.get_experiment_by_name("python").experiment_id])) == 1

    loaded = load_run(results.folder)
    for name in ("estimates", "answers", "judgments", "findings", "notes"):
        assert getattr(loaded, name) == getattr(results, name), name
    assert len(loaded.answers_frame()) == len(loaded.judgments_frame()) == 10
    assert set(loaded.to_frame().query("name == 'score'")["model"]) == {"<b>m"}
    assert "&lt;b&gt;m" in loaded._repr_html_()
    assert "<b>" not in loaded._repr_html_()


def test_run_sweeps_and_keeps_to_its_guards(run, serve):
    server = serve(lambda _: "[[5]]")
    job = [*served("model", server), *served("judge_model", server)]
    assert run(*job, question="null", dry_run=True).folder is None
    with pytest.raises(CallsFailedError, match="budget_usd"):
        run(*job, question="Hi", budget_usd=0, model={"price": {"input": 1, "output": 1}})
    assert not server.requests
    swept = run("-m", "language=en,ja", *job, question="null")
    assert [results.folder.name for results in swept] == ["0_language=en", "1_language=ja"]
    assert prompt_of(server.requests[0]) == "null"
    assert swept[0].notes[0].startswith("To learn")
    assert swept[1].notes[0].startswith("To learn") and "language=ja" in swept[1].notes[0]


@pytest.mark.parametrize(
    ("overrides", "keys", "message"),
    [
        (["limit=[1"], {}, "1"),
        (["model=a,b"], {}, "sweep"),
        (["--help"], {}, "command line"),
        ([], {"task": "ui"}, "command line"),
        ([], {"judge": "pairwse"}, "Did you mean pairwise"),
        ([], {"limit": 0}, "limit=0"),
        ([], {"limit": object()}, "not a object"),
        ([], {"answers": [Path("無い, (1).csv")]}, "No such file"),
    ],
)
def test_run_raises_our_errors(run, overrides, keys, message):
    with pytest.raises(InputError, match=message):
        run(*overrides, **keys)


@pytest.mark.parametrize("folder", RELEASED_RUNS, ids=lambda path: path.name)
def test_a_released_folder_loads_whole(folder):
    results, summary = load_run(folder), json.loads((folder / "summary.json").read_bytes())
    assert [e.value for e in results.estimates] == [e["value"] for e in summary["estimates"]]
    assert len(results.answers_frame()) == len(read_jsonl(folder / "answers.jsonl"))
    rows = [row for name in ("judgments", "votes") for file in folder.glob(f"{name}.jsonl") for row in read_jsonl(file)]
    assert len(results.judgments_frame()) == len(rows)
    assert results.notes == summary["notes"]


def test_a_folder_that_is_no_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no summary"):
        load_run(tmp_path)
    shutil.copy(RELEASED_RUNS[0] / "config.yaml", tmp_path / "summary.json")
    with pytest.raises(InputError, match="not as a run wrote it"):
        load_run(tmp_path)


def test_max_pairs_limits_the_calls_and_nothing_is_printed_or_saved(ask, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    samples = [Sample(f"q{n}", f"{model}{n}", model) for n in range(6) for model in "ab"]
    _, requests = ask(samples, JudgeSettings(mode="pairwise", max_pairs=2))
    assert len(requests) == 4
    assert capsys.readouterr() == ("", "")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]


def test_the_failure_threshold_holds_for_each_model(ask):
    samples = [Sample(f"q{n}", "fine", "a") for n in range(9)] + [Sample("q0", "garbled", "b")]
    with pytest.raises(CallsFailedError, match="1 of 1 item ended in an error in judging for b"):
        ask(samples, respond=lambda body: "?" if "garbled" in prompt_of(body) else "[[5]]")


def test_samples_keep_their_ids_and_a_later_reference(ask):
    samples = [Sample("q", "x", "a"), Sample("r", "x", "a", id=1)]
    samples += [Sample("q", "y", "b", reference="first-ref"), Sample("q", "z", "c", reference="other-ref")]
    results, requests = ask(samples)
    assert [answer.question_id for answer in results.answers] == ["2", "1", "2", "2"]
    assert sum("first-ref" in prompt_of(body) for body in requests) == 3
    assert "differ in their reference" in results.notes[0]
    with pytest.raises(InputError, match="another question"):
        ask([Sample("q", "x", "a", id="k"), Sample("r", "x", "b", id="k")])


def test_judge_answers_takes_presets_budgets_and_local_only(ask, tmp_path):
    jury = JudgeSettings(jury=["claude", "gpt-6-luna"])
    assert [member.display_name for member in jury.jury] == ["claude", "gpt-6-luna"]
    with pytest.raises(InputError, match="local_only"):
        judge_answers([Sample("q", "a")], "claude", cache_dir=tmp_path, local_only=True)
    with pytest.raises(InputError, match=r"set \.name"):
        judge_answers([Sample("q", "a")], "ollama", cache_dir=tmp_path)
    with pytest.raises(CallsFailedError, match="budget_usd"):
        ask([Sample("q", "a")], budget_usd=0)


def test_a_judgment_is_handed_out_with_every_released_field(serve, tmp_path):
    judge = OpenAISettings(name="j", base_url=serve(lambda _: "[[7]]").base_url)
    (judgment,) = judge_answers([Sample("q", "a")], judge, cache_dir=tmp_path).judgments
    released = (Path(__file__).parents[1] / "releases/5ed3f3d/runs/single/judgments.jsonl").read_text(encoding="utf-8")
    assert json.loads(released.partition("\n")[0]).keys() - asdict(judgment).keys() == {"format_version"}
    assert (judgment.score, judgment.is_mark, replace(judgment, score=2).score) == (7, False, 2)
