import logging
import sys
from pathlib import Path

import pytest

from judgebench import api

SOURCE = """
from judgebench.pipeline.estimate import measured
from judgebench.pipeline.publish import publish
from judgebench.pipeline.task import Task
from judgebench.pipeline.workload import load_workload
from judgebench.report.result import Section, Table
from judgebench.settings import Settings


class CountSettings(Settings):
    word: str = "a"


class Count(Task):
    Options = CountSettings

    def execute(self, run):
        workload, word = load_workload(run.settings), run.options(CountSettings).word
        run.begin(workload.setup(), word)
        count = sum(word in question.turns[0] for question in workload.questions)
        section = Section(lead=[f"{count} hold {word}."], tables=[Table("Counted", ["word"], [[word]])])
        return publish(run, "count", measured(workload.evidence([]), [], []), section)
"""


@pytest.fixture
def count(judgebench, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("counting.py").write_text(SOURCE)
    Path("conf/task").mkdir(parents=True)
    Path("conf/task/count.yaml").write_text("# @package _global_\ntask: counting.Count\n")
    yield lambda *arguments: judgebench("task=count", "question='Is 1.10 over 1.9, or not?'", *arguments)
    sys.modules.pop("counting", None)


@pytest.mark.parametrize("word", ["1.10", "1e3", "1_000", "+5", "1.9, or", "007"])
def test_a_task_is_one_class_and_its_text_keys_arrive_as_typed(count, word):
    run = count(f"count.word={word}")
    assert run.code == 0, run.err
    assert run.summary["findings"] == [f"{int(word in ('1.10', '1.9, or'))} hold {word}."]
    assert "Counted" in run.out and "Counted" in api.load_run(run.folder).report_html()


def test_swept_numbers_stay_as_typed_too(count):
    assert [job["varied"] for job in count("-m", "count.word=1.10,1.1").summary["run"]["jobs"]] == [
        {"count.word": "1.10"},
        {"count.word": "1.1"},
    ]


def test_its_keys_are_checked_and_another_tasks_are_refused(count):
    assert "Did you mean count.word" in count("count.wort=b").err
    assert count("audit.items=3").code == 2


def test_notes_are_kept_whatever_the_hosts_log_level(count, tracking_uri):
    logging.disable(logging.CRITICAL)
    try:
        Path("q.csv").write_text("input\nWhy?\n")
        results = api.run("task=count", questions="q.csv", tracking_uri=tracking_uri)
    finally:
        logging.disable(logging.NOTSET)
    assert "input is the question" in results.notes[0]
