"""Judges answers that a program holds, with no Hydra, no MLflow and no files but the cache."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from judgebench.api.results import Results
from judgebench.api.samples import Sample, as_records
from judgebench.benchmarks.base import RELEASED
from judgebench.config.checking import checking
from judgebench.config.presets import model_preset
from judgebench.data.downloads import DataFolder
from judgebench.errors import InputError
from judgebench.judging.settings import JudgeSettings
from judgebench.language import main_language
from judgebench.messages import Note, collected_notes, worded
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.spending import Spending
from judgebench.pipeline.workload import Workload
from judgebench.records import Answer, Question, Usage
from judgebench.settings import Language
from judgebench.tasks.evaluate import evaluate

_NO_MODEL = {"backend": "hf", "path": "none"}
# Every run has these, though one that is given its questions and answers never reads them.
_UNUSED: dict[str, Any] = {
    "model": _NO_MODEL,
    "baseline": {"backend": RELEASED},
    "generation": {},
    "benchmark": {"name": "none"},
}


def _settings(judge_model: str | ModelSettings | None, judge: JudgeSettings | None, **keys: object) -> RunSettings:
    judge = judge or JudgeSettings()
    if judge_model is None and not (judge.members or judge.rubric):
        raise InputError(worded("judge_model_needed"))
    model = judge.members[0] if judge.members else model_preset(judge_model) or _NO_MODEL
    with checking(RunSettings):
        return RunSettings.model_validate(_UNUSED | keys | {"judge": judge, "judge_model": model})


def _workload(settings: RunSettings, questions: Sequence[Question], answers: Sequence[Answer]) -> Workload:
    language = settings.language or main_language(question.turns[0] for question in questions)
    return Workload(questions, questions, None, DataFolder(), language, answers)


def judge_answers(
    samples: Iterable[Sample],
    judge_model: str | ModelSettings,
    judge: JudgeSettings | None = None,
    *,
    language: Language | None = None,
    seed: int = 0,
    cache_dir: str | Path | None = None,
    max_failure_rate: float = 0.2,
    progress: bool = False,
    budget_usd: float | None = None,
    local_only: bool = False,
) -> Results:
    """Judges these answers as `task=evaluate` would, with no run folder. Raises InputError or CallsFailedError."""
    keys = {"language": language, "seed": seed, "cache_dir": cache_dir, "max_failure_rate": max_failure_rate}
    settings = _settings(judge_model, judge, budget_usd=budget_usd, local_only=local_only, **keys)
    with Run(settings, saved=False, progress=progress) as unsaved:
        result = evaluate(unsaved, _workload(settings, *as_records(samples)))
    return Results(result)


class OpenJudge:
    """A judge that stays loaded from one call to the next, under one budget. Close it, or use it in `with`."""

    def __init__(
        self,
        judge_model: str | ModelSettings | None = None,
        judge: JudgeSettings | None = None,
        *,
        language: Language | None = None,
        seed: int = 0,
        cache_dir: str | Path | None = None,
        max_failure_rate: float = 0.2,
        budget_usd: float | None = None,
        local_only: bool = False,
    ) -> None:
        """A rubric of checks alone needs no `judge_model`. Weights load at the first call that needs them."""
        keys = {"language": language, "seed": seed, "cache_dir": cache_dir, "max_failure_rate": max_failure_rate}
        self.settings = _settings(judge_model, judge, budget_usd=budget_usd, local_only=local_only, **keys)
        self._spending = Spending(self.settings, keeps_models=True)
        self._notes: list[Note] = []

    @property
    def usage(self) -> Usage:
        """The calls, tokens and cost of all that it has judged."""
        return self._spending.usage()

    def share_budget(self, processes: int) -> None:
        """Keeps to this process's share of the budget, where each of several has a judge like this one."""
        if self.settings.budget_usd is not None:
            self._spending.budget.limit = self.settings.budget_usd / processes

    def judge(self, samples: Iterable[Sample]) -> Results:
        """Gives Results, as `judge_answers` does."""
        with self.running(*as_records(samples)) as (run, workload):
            result = evaluate(run, workload)
        return Results(result)

    @contextmanager
    def running(self, questions: Sequence[Question], answers: Sequence[Answer]) -> Iterator[tuple[Run, Workload]]:
        """A run for the pipeline's steps. A note that an earlier one showed is not shown again."""
        with collected_notes() as shown:
            shown += self._notes
            self._notes = shown
            with Run(self.settings, saved=False, progress=False, spending=self._spending) as run:
                yield run, _workload(self.settings, questions, answers)

    def close(self) -> None:
        """Frees its weights and connections. A later call loads them again."""
        self._spending.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
