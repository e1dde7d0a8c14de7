"""Reads one finished run to compare, from its folder or from MLflow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from judgebench.analysis.raters import Rater
from judgebench.data.run_folder import ANSWERS, CONFIG, JUDGMENTS, LATER_RUN, SUMMARY, VOTES
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Answer, MarkRule, Question, RunInfo
from judgebench.report.mlflow.store import Tracker
from judgebench.runs.stored_run import StoredRun

_RUN_ID = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Side:
    """One of the two runs that are compared."""

    run: StoredRun
    rater: Rater
    answers: Sequence[Answer] = ()
    questions: Sequence[Question] = ()
    # In a pairwise run, the model that the others were set against.
    baseline: str | None = None

    @property
    def info(self) -> RunInfo:
        return self.run.info

    @cached_property
    def rules(self) -> dict[str | None, MarkRule | None]:
        """Gives the rule of each criterion that the cases share. A case's own criteria count as part of its content."""
        common = (mark for mark in self.rater.marks if not (mark.rule and mark.rule.origin == "case"))
        return {
            mark.criterion: mark.rule and replace(mark.rule, once=False)
            for mark in common
            if mark.status == "ok" or mark.rule
        }

    @cached_property
    def texts(self) -> dict[str, dict[tuple[str, int, int], str]]:
        """Gives each model's answers by question, try and turn, less those that failed."""
        texts: dict[str, dict[tuple[str, int, int], str]] = {model: {} for model in self.rater.standings}
        for answer in self.answers:
            if answer.status == "ok" and answer.model in texts:
                texts[answer.model][answer.question_id, answer.sample, answer.turn] = answer.transcript
        return texts


def load_side(key: str, source: str | None, tracker: Tracker) -> Side:
    if not source:
        raise InputError(worded("compare_needs_a_run", key=key))
    named, folder = f"{key}={source}", Path(source).expanduser()
    if key == "compare.after" and (folder / LATER_RUN).is_file():
        later = (folder / LATER_RUN).read_text(encoding="utf-8").strip()
        raise InputError(worded("compared_run_superseded", named=named, later=later))
    if folder.exists() or not _RUN_ID.fullmatch(source):
        return _read(folder, named)
    with TemporaryDirectory() as copy:
        if not tracker.fetch(source, (SUMMARY, ANSWERS, JUDGMENTS, VOTES, CONFIG), Path(copy)):
            raise InputError(worded("run_not_found", named=named))
        return _read(Path(copy), named)


def _read(folder: Path, named: str) -> Side:
    if not (folder / SUMMARY).is_file():
        raise InputError(worded("compared_run_lacks_summary", named=named, summary=SUMMARY))
    try:
        run = StoredRun(folder)
        config = yaml.safe_load((folder / CONFIG).read_bytes()) if (folder / CONFIG).is_file() else {}
        baseline = config.get("judge", {}).get("against") or run.info.baseline
    except (AttributeError, yaml.YAMLError) as error:
        raise InputError(worded("summary_damaged", folder=folder / CONFIG)) from error
    if run.info.status != "finished":
        raise InputError(worded("compared_run_unfinished", named=named, status=run.info.status))
    if not run.info.judge or run.info.task in ("audit", "compare"):
        raise InputError(worded("compared_run_of_another_task", named=named, task=run.info.task))
    if run.info.early_stop:
        raise InputError(worded("compared_run_stopped_early", named=named))
    if run.rater is None:
        raise InputError(worded("compared_run_unjudged", named=named, judge=run.info.judge))
    return Side(run, run.rater, run.recorded.answers, run.recorded.questions, baseline)
