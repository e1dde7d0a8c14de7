"""Judges answers that a program holds, with no Hydra, no MLflow and no files but the cache."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count, zip_longest
from pathlib import Path
from typing import Any, Self

from judgebench.api.results import Results
from judgebench.benchmarks.base import RELEASED
from judgebench.config.checking import checking
from judgebench.config.presets import model_preset
from judgebench.data.downloads import DataFolder
from judgebench.errors import InputError
from judgebench.judging.settings import JudgeSettings
from judgebench.language import main_language
from judgebench.messages import Note, collected_notes, note, some_of, worded
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.spending import Spending
from judgebench.pipeline.workload import Workload
from judgebench.records import Answer, Question, Usage
from judgebench.settings import Language
from judgebench.tasks.evaluate import evaluate

_NO_MODEL = {"backend": "hf", "path": "none"}
# RunSettings requires these keys, but a run that is given its questions and answers never reads them.
_UNUSED: dict[str, Any] = {
    "model": _NO_MODEL,
    "baseline": {"backend": RELEASED},
    "generation": {},
    "benchmark": {"name": "none"},
}


@dataclass(frozen=True)
class Sample:
    """One model's answer to one question. For a conversation, give a list of turns in place of each text."""

    question: str | Sequence[str]
    answer: str | Sequence[str]
    model: str = "model"
    category: str | None = None
    reference: str | Sequence[str] = ()
    # Further material for the judge, such as a specification.
    fields: Mapping[str, str] = field(default_factory=dict)
    # The question's id. Without one, questions are numbered from 1, as in a sheet.
    id: str | int | None = None


def as_records(samples: Iterable[Sample]) -> tuple[list[Question], list[Answer]]:
    """Turns samples into questions and answers.

    Samples with the same id share a question, as do those with none and the same wording and material.
    """
    samples = list(samples)
    given_ids = {str(sample.id) for sample in samples if sample.id is not None}
    free_ids = (str(number) for number in count(1) if str(number) not in given_ids)
    questions: dict[object, Question] = {}
    answers: dict[object, Answer] = {}
    conflicts: list[str] = []
    for number, sample in enumerate(samples, 1):
        turns, replies, references = _texts(sample, number)
        key = (turns, tuple(sorted(sample.fields.items()))) if sample.id is None else str(sample.id)
        if key not in questions:
            name = next(free_ids) if sample.id is None else str(sample.id)
            questions[key] = Question(id=name, turns=turns, fields=dict(sample.fields))
        known = questions[key]
        if (known.turns, known.fields) != (turns, dict(sample.fields)):
            raise InputError(worded("sample_id_taken", number=number, id=sample.id))
        both = [(known.category, sample.category), *zip_longest(known.references, references)]
        conflicts += [known.id for first, later in both if first and later and first != later]
        category, *merged = (first or later or None for first, later in both)
        questions[key] = replace(known, category=category, references=tuple(merged))
        for turn, (wording, text) in enumerate(zip(turns, replies, strict=True), 1):
            if (sample.model, known.id, turn) in answers:
                raise InputError(worded("sample_repeated", number=number, model=sample.model))
            answer = Answer(model=sample.model, question_id=known.id, turn=turn, question=wording, text=text)
            answers[sample.model, known.id, turn] = answer
    if not answers:
        raise InputError(worded("no_samples"))
    if conflicts:
        note("samples_differ", ids=some_of(conflicts))
    return list(questions.values()), list(answers.values())


def _texts(sample: Sample, number: int) -> list[tuple[str, ...]]:
    texts = [sample.question, sample.answer, sample.reference]
    if not all(isinstance(text, Sequence) and all(isinstance(part, str) for part in text) for text in texts):
        raise InputError(worded("sample_not_text", number=number))
    turns, replies, references = ((text,) if isinstance(text, str) else tuple(text) for text in texts)
    if not turns or len(turns) != len(replies):
        raise InputError(worded("sample_turns_differ", number=number, count=len(turns), count2=len(replies)))
    return [turns, replies, references]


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
        """Checks the settings and loads nothing.

        A rubric of checks alone needs no `judge_model`. Weights load at the first call that needs them.
        """
        keys = {"language": language, "seed": seed, "cache_dir": cache_dir, "max_failure_rate": max_failure_rate}
        self.settings = _settings(judge_model, judge, budget_usd=budget_usd, local_only=local_only, **keys)
        self._spending = Spending(self.settings, keeps_models=True)
        self._notes: list[Note] = []

    @property
    def usage(self) -> Usage:
        """Adds up the calls, tokens and cost of all that it has judged."""
        return self._spending.usage()

    def share_budget(self, processes: int) -> None:
        """Keeps to this process's share of the budget, where each of several has a judge like this one."""
        if self.settings.budget_usd is not None:
            self._spending.budget.limit = self.settings.budget_usd / processes

    def judge(self, samples: Iterable[Sample]) -> Results:
        """Judges the samples, as `judge_answers` does."""
        with self.running(*as_records(samples)) as (run, workload):
            result = evaluate(run, workload)
        return Results(result)

    @contextmanager
    def running(self, questions: Sequence[Question], answers: Sequence[Answer]) -> Iterator[tuple[Run, Workload]]:
        """Opens a run for the pipeline's steps. A note that an earlier run showed is not shown again."""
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
