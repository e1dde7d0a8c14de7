"""Judge a list of answers from Python: in a notebook, or in pytest. No Hydra, no MLflow, no files but the cache."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from platformdirs import user_cache_path

from judgebench.analysis.summary import summarise
from judgebench.errors import CallsFailedError, InputError
from judgebench.judging.cases import pair_cases, pairings, single_cases
from judgebench.judging.panel import Panel
from judgebench.judging.prompt_set import PromptSet
from judgebench.judging.references import select_references
from judgebench.judging.settings import JudgeSettings
from judgebench.language import main_language
from judgebench.messages import Phrases, some_of
from judgebench.models.build import build_model
from judgebench.models.caller import Caller
from judgebench.models.hf.settings import HfSettings
from judgebench.models.openai.settings import OpenAISettings
from judgebench.models.settings import ModelSettings
from judgebench.presets import preset_files
from judgebench.records import REFERENCE_CATEGORIES, Answer, Estimate, Judgment, Question
from judgebench.report.findings import cautions, headlines
from judgebench.report.marks import mark_examples
from judgebench.report.page.render import render_report
from judgebench.report.result import RunResult
from judgebench.settings import Language

__all__ = ["Estimate", "HfSettings", "JudgeSettings", "OpenAISettings", "Results", "Sample", "judge_answers"]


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


class Results:
    def __init__(self, result: RunResult) -> None:
        self._result = result
        say = Phrases(result.language)
        self.estimates: Sequence[Estimate] = result.estimates
        self.judgments: Sequence[Judgment] = result.judgments
        self.findings: list[str] = headlines(result, say) + [caution.text for caution in cautions(result, say)]

    def estimate(self, name: str, **by: str | int) -> Estimate:
        """The one estimate that matches, such as `estimate("score")` or `estimate("pass_rate", criterion="tone")`."""
        found = self._result.find(name, **by)
        if len(found) != 1:
            known = some_of(str(e.by) for e in found) or some_of((e.name for e in self.estimates), 20)
            raise KeyError(f"{len(found)} estimates match {name} {by}. There are: {known}")
        return found[0]

    def report_html(self) -> str:
        return render_report(self._result)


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
) -> Results:
    """`judge_model` is a preset's name or a model's settings. Raises InputError or CallsFailedError."""
    settings = judge or JudgeSettings()
    questions, answers = _as_records(samples)
    language = language or main_language(question.turns[0] for question in questions)
    file = None if settings.prompts in ("benchmark", "builtin") else Path(settings.prompts)
    prompts = PromptSet(settings, language, file)
    asked = select_references(questions, settings, REFERENCE_CATEGORIES)
    prompts.check(asked)
    if settings.mode == "pairwise":
        cases = pair_cases(asked, answers, pairings(list(dict.fromkeys(a.model for a in answers)), settings.against))
    else:
        cases = single_cases(asked, answers)
    if not cases:
        raise InputError("There is nothing to judge: give samples, and for pairs two models' answers to one question.")

    cache = Path(cache_dir or user_cache_path("judgebench") / "replies")
    members = settings.jury or [_preset(judge_model) if isinstance(judge_model, str) else judge_model]
    panel = Panel.of(members, [build_model(member, cache) for member in members], prompts, seed)
    caller = Caller(show_progress=progress)
    try:
        judgments = panel.rate(cases, caller)
    finally:
        for member in panel.judges:
            member.model.close()
    errors = Counter(j.error for j in judgments if j.rater == panel.name and j.error)
    if caller.stopped_by or errors.total() > max_failure_rate * sum(j.rater == panel.name for j in judgments):
        raise caller.stopped_by or CallsFailedError(
            f"{errors.total()} judgments failed. Most often: {errors.most_common(1)[0][0]}"
        )
    result = RunResult(language=language, rater=panel.name, questions=questions, answers=answers, judgments=judgments)
    result.estimates = summarise(answers, judgments, seed)
    result.examples += mark_examples(result)
    return Results(result)


def _preset(name: str) -> ModelSettings:
    files = preset_files("model")
    if name not in files:
        raise InputError(f"There is no model preset '{name}'. There are: {', '.join(sorted(files))}.")
    values = yaml.safe_load(files[name].read_text(encoding="utf-8"))
    for parent in values.pop("defaults", ()):
        values = yaml.safe_load(files[parent].read_text(encoding="utf-8")) | values
    kind: type[ModelSettings] = HfSettings if values.get("backend") == "hf" else OpenAISettings
    return kind.model_validate(values | {"label": values.get("label") or name})


def _turns(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _as_records(samples: Iterable[Sample]) -> tuple[list[Question], list[Answer]]:
    """Samples with the same wording and material share a question, numbered from 1 as in a sheet."""
    questions: dict[object, Question] = {}
    answers: dict[object, Answer] = {}
    for number, sample in enumerate(samples, 1):
        texts = [sample.question, sample.answer, sample.reference]
        if not all(isinstance(text, Sequence) and all(isinstance(part, str) for part in text) for text in texts):
            raise InputError(f"Sample {number}: question, answer and reference must be text, or lists of texts.")
        turns, replies, references = map(_turns, texts)
        if not turns or len(turns) != len(replies):
            raise InputError(f"Sample {number} has {len(turns)} question turn(s) and {len(replies)} answer(s).")
        question = questions.setdefault(
            (turns, tuple(sorted(sample.fields.items()))),
            Question(
                id=str(len(questions) + 1),
                turns=turns,
                category=sample.category,
                references=tuple(reference or None for reference in references),
                fields=dict(sample.fields),
            ),
        )
        for turn, (wording, text) in enumerate(zip(turns, replies, strict=True), 1):
            if (sample.model, question.id, turn) in answers:
                raise InputError(f"Sample {number} repeats a question for {sample.model}. Give it another `model`.")
            answer = Answer(model=sample.model, question_id=question.id, turn=turn, question=wording, text=text)
            answers[sample.model, question.id, turn] = answer
    return list(questions.values()), list(answers.values())
