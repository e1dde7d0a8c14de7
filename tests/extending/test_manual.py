"""The worked examples of docs/reference/extending.md, as written there."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.harness import served

MANUAL = (Path(__file__).parents[2] / "docs/reference/extending.md").read_text(encoding="utf-8")


@pytest.fixture
def example(judgebench, serve, monkeypatch):
    """Saves a section's files and runs its command, with loopback models in place of real ones."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(heading, **replies):
        text = MANUAL.partition(f"## {heading}\n")[2].partition("\n## ")[0]
        for name, content in re.findall(r"this as `([^`]+)`[^`]*```\w+\n(.*?)```", text, re.S):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(content, encoding="utf-8")
        command = shlex.split(re.search(r"```sh\njudgebench (.*)", text)[1])
        kept = [argument for argument in command if argument.partition("=")[0] not in replies]
        return judgebench(*kept, *(key for role, reply in replies.items() for key in served(role, serve(reply))))

    return run


def test_the_judge_mode(example):
    def judge(body):
        return "[[AA]]" if "<a>Good" in body["messages"][0]["content"] else "[[B]]"

    run = example("A judge mode", model=lambda _: "Good", baseline=lambda _: "Poor", judge_model=judge)
    assert run.estimate("win_rate", model="model", mode="decisive")["value"] == 1


def test_the_back_end(example):
    assert {row["text"] for row in example("A back end").rows("answers")} == {"It depends."}


def test_the_benchmark(example):
    run = example("A benchmark", model=lambda _: "A city.", judge_model=lambda _: "[[NO]]")
    assert (run.estimate("brief_rate")["value"], run.estimate("pass_rate", mode="factcheck")["value"]) == (1, 0)
    assert "Brief answers: 100.0%" in (run.folder / "report.html").read_text(encoding="utf-8")
