import json
import sys
from pathlib import Path

import pytest
import yaml

SOURCE = """
from pathlib import Path

from judgebench.models.settings import ModelSettings


class Forgetful(ModelSettings):
    @property
    def weights(self):
        return "parrot"

    def complete(self, request):
        with Path("calls.txt").open("a") as calls:
            calls.write("x")
        if self.says == "boom":
            raise RuntimeError("the parrot is resting")
        return f"{request.messages[0].content[:20]} {self.says} [[7]]"


class Parrot(Forgetful):
    speed_only = ("patience",)
    says: str = "Hello."
    patience: int = 1
    # Declared only: nothing connects to it.
    address: str | None = None

    @property
    def destinations(self):
        return [self.address] if self.address else []
"""
JOB = ("benchmark=starter", "limit=3", "max_turns=1", "model=parrot", "judge_model=parrot")
PRICED = [f"{role}.price.{end}=1000" for role in ("model", "judge_model") for end in ("input", "output")]


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    (tmp_path / "birds.py").write_text(SOURCE)
    (tmp_path / "calls.txt").touch()
    (tmp_path / "conf/model").mkdir(parents=True)
    (tmp_path / "conf/model/parrot.yaml").write_text("backend: birds.Parrot\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("birds", None)


def calls():
    return len(Path("calls.txt").read_text())


def summary(run):
    return json.loads((run.folder / "summary.json").read_text())


def test_it_answers_and_judges_and_is_cached_until_what_it_would_say_changes(judgebench):
    run = judgebench(*JOB, "local_only=true", "model.says=Hi")
    assert run.code == 0, run.err
    assert {e["value"] for e in summary(run)["estimates"] if e["name"] == "score"} == {7}
    assert summary(run)["run"]["usage"]["cost_usd"] is None
    saved = yaml.safe_load((run.folder / "config.yaml").read_text())["model"]
    assert (saved["backend"], saved["says"]) == ("birds.Parrot", "Hi")

    def new_calls(*changes):
        before = calls()
        assert judgebench(*JOB, "task=generate", "model.says=Hi", *changes).code == 0
        return calls() - before

    assert new_calls("model.patience=9", "model.label=polly") == 0
    assert new_calls("model.says=Bye") == new_calls("model.system_prompt=Squawk.") == 3
    Path("birds.py").write_text(SOURCE.replace("[[7]]", "[[10]]"))
    assert new_calls() == 3


def test_it_can_be_the_baseline_against_itself(judgebench):
    run = judgebench(*JOB, "judge=pairwise", "baseline=parrot", "baseline.says=Bye", "max_failure_rate=1")
    assert run.code == 0, run.err
    rows = map(json.loads, (run.folder / "answers.jsonl").read_text().splitlines())
    assert len({row["model"] for row in rows}) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["local_only=true", "judge_model.address=https://birds.invalid"], "parrot would send text to birds.invalid"),
        (["budget_usd=1"], "parrot has no known price"),
        (["judge_model.patiense=2"], "Unknown key judge_model.patiense. Did you mean judge_model.patience?"),
        (["baseline=parrot", "baseline.patience=much"], "baseline.patience=much: "),
        (["judge_model.backend=birds.Forgetful"], "judge_model: backend=birds.Forgetful must define destinations"),
        (["model.backend=fh"], "is none of hf, "),
        (["audit.rewriter={backend:hf,path:a,dtyp:3}"], "Did you mean audit.rewriter.dtype?"),
        (["model.chat_template=vicuna"], "cannot use .chat_template"),
    ],
)
def test_what_cannot_be_kept_is_refused_before_any_call(judgebench, arguments, message):
    run = judgebench(*JOB, *arguments)
    assert (run.code, calls()) == (2, 0)
    assert message in run.err


def test_the_budget_stops_it(judgebench):
    run = judgebench(*JOB, *PRICED, "budget_usd=2")
    assert run.code == 3
    assert "budget_usd=2" in run.err
    assert calls() < 6
    assert 0 < summary(run)["run"]["usage"]["cost_usd"] <= 2


def test_a_dry_run_prices_it_and_names_its_host(judgebench):
    run = judgebench(*JOB, *PRICED, "dry_run=true", "judge_model.address=https://birds.invalid")
    assert (run.code, calls()) == (0, 0)
    assert "calls to make: typically $" in run.out
    assert "parrot costs $1000 in and $1000 out" in run.out
    assert "birds.invalid, for parrot" in run.out


def test_its_exception_is_a_counted_failure(judgebench):
    run = judgebench(*JOB, "model.says=boom")
    assert run.code == 3
    assert "RuntimeError: the parrot is resting" in run.err
