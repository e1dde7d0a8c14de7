"""Logs a run's result to MLflow, with its name, tags and table of cases."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from judgebench.data.tables.writing import Cell, Sheet
from judgebench.records import Estimates
from judgebench.report.exports.sheets import result_sheets
from judgebench.report.mlflow.metric_keys import curves_by_step, metrics, swept_param
from judgebench.report.mlflow.store import TrackedRun, Tracker
from judgebench.report.numbers import flattened
from judgebench.report.result import RunResult

# MLflow's pages load a table whole. The run's own files have every row in full.
MOST_ROWS, LONGEST_CELL = 500, 2000
_FIRST = {"question": 0, "answer": 1, "opponent_answer": 2, "verdict": 3}
_LONGEST_CAUSE = 2000


def case_table(result: RunResult) -> tuple[Sheet, int]:
    """Makes a table of the first verdicts, else answers, else examples, and counts how many there are in all."""
    rows: list[list[Cell]]
    if result.judgments:
        _, verdicts = result_sheets(replace(result, estimates=Estimates(), judgments=result.judgments[:MOST_ROWS]))
        columns, rows, total = verdicts.columns, [list(row) for row in verdicts.rows], len(result.judgments)
    elif result.answers:
        columns, total = ["question_id", "turn", "model", "question", "answer", "error"], len(result.answers)
        rows = [[a.question_id, a.turn, a.model, a.question, a.transcript, a.error] for a in result.answers[:MOST_ROWS]]
    else:
        shown, total = result.examples[:MOST_ROWS], len(result.examples)
        labels = list(dict.fromkeys(label for example in shown for label, _ in example.texts))
        columns = ["group", "case", *labels]
        rows = [[example.group, example.title, *map(dict(example.texts).get, labels)] for example in shown]
    # A pane shows only a few columns at once.
    order = sorted(range(len(columns)), key=lambda index: _FIRST.get(columns[index], len(_FIRST)))
    return Sheet("cases", [columns[i] for i in order], [[_cut(row[i]) for i in order] for row in rows]), total


def _cut(cell: Cell) -> Cell:
    return f"{cell[:LONGEST_CELL]}…" if isinstance(cell, str) and len(cell) > LONGEST_CELL else cell


@dataclass(frozen=True)
class Place:
    """Says which experiment, folder and sweep a run belongs to."""

    experiment_id: str
    folder: Path
    started: float
    # Its sweep and its number there, or the sweep that it sums up.
    sweep: str | None = None
    job: int = 0
    summary_of: str | None = None

    def tags(self, varied: Mapping[str, str]) -> dict[str, object]:
        job = json.dumps([self.job, varied], ensure_ascii=False) if self.sweep else None
        return {"output_dir": self.folder.resolve(), "sweep": self.sweep, "summary_of": self.summary_of, "job": job}


def track(tracker: Tracker, place: Place, result: RunResult, setup: Mapping[str, Any], artifacts: list[Path]) -> str:
    """Logs a result as an MLflow run, and returns the run's id."""
    info = result.info
    params = {key: value for key, value in setup.items() if key not in ("mode", "judge")}
    params |= {"judge": info.mode, "judge_model": result.rater} | _swept_params(info.varied)
    tags = place.tags(info.varied) | {"gate": info.gate, **result.tags}
    cases = None
    # A sweep's figures and cases are its jobs'.
    if not info.sweep:
        cases, total = case_table(result)
        tags["headline"] = result.headline.name if result.headline else None
        tags["cases"] = f"{len(cases.rows)}/{total}" if total else None
    name = job_name(place.job, info.varied) if place.sweep else info.name
    run = TrackedRun(
        name=f"sweep {place.summary_of}" if place.summary_of else _with_gate(name, info.gate),
        params=flattened(params),
        tags=flattened(tags),
        metrics=metrics(result),
        curves={**result.curves, **({} if info.sweep else curves_by_step(result))},
        artifacts=artifacts,
        table=cases if cases and cases.rows else None,
        started=place.started,
        succeeded=info.status == "finished" and info.gate in (None, "passed"),
    )
    run_id = tracker.log_run(place.experiment_id, run)
    if place.summary_of:
        _adopt_jobs(tracker, place.experiment_id, place.summary_of, run_id)
    return run_id


def track_stopped_job(tracker: Tracker, place: Place, varied: Mapping[str, str], cause: str) -> None:
    """Logs a failed run for a job that has no result, so that its sweep is whole."""
    run = TrackedRun(
        name=job_name(place.job, varied),
        params=_swept_params(varied),
        tags=flattened(place.tags(varied) | {"error": cause[:_LONGEST_CAUSE]}),
        metrics={},
        artifacts=[],
        table=None,
        started=place.started,
        succeeded=False,
    )
    tracker.log_run(place.experiment_id, run)


def _swept_params(varied: Mapping[str, str]) -> dict[str, str]:
    return {swept_param(key): value for key, value in varied.items()}


def _with_gate(name: str, gate: str | None) -> str:
    return f"gate {gate} | {name}" if gate else name


def _adopt_jobs(tracker: Tracker, experiment_id: str, sweep: str, parent: str) -> None:
    """Nests a sweep's jobs under its run, and shortens their names, which needs all of them to be known."""
    tags = tracker.tags_of_jobs(experiment_id, sweep)
    jobs = {run_id: json.loads(job_tags["job"]) for run_id, job_tags in tags.items()}
    everyone = [varied for _, varied in jobs.values()]
    names = {
        run_id: _with_gate(job_name(number, varied, everyone), tags[run_id].get("gate"))
        for run_id, (number, varied) in jobs.items()
    }
    tracker.nest(parent, names)


_WORD = re.compile(r"[^-_/ ]+[-_/ ]*|[-_/ ]+")
_SAYS_NOTHING_ALONE = re.compile(r"[-+\d.e]+|true|false|null|", re.IGNORECASE)


def job_name(number: int | str, varied: Mapping[str, str], others: Sequence[Mapping[str, str]] = ()) -> str:
    """Names a job by its number and its swept values, less the words that the other jobs share."""
    parts = [
        f"{key.rpartition('.')[2]}={value}"
        if _SAYS_NOTHING_ALONE.fullmatch(value)
        else _own_words(value, [other[key] for other in others if key in other])
        for key, value in varied.items()
    ]
    return " ".join([f"#{number}", *parts])


def _own_words(value: str, others: Sequence[str]) -> str:
    split = [_WORD.findall(text) for text in (value, *others)]
    if len({value, *others}) == 1:
        return value
    # The shortest value keeps a word too.
    spare = max(min(map(len, split)) - 1, 0)
    head = min(_shared(split), spare)
    tail = min(_shared([words[::-1] for words in split]), spare - head)
    return "".join(split[0][head : len(split[0]) - tail]).rstrip("-_/ ")


def _shared(split: Sequence[Sequence[str]]) -> int:
    """Counts the words that all the values begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*split, strict=False))))
