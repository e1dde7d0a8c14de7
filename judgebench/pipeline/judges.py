"""Builds a run's judge, and checks it before anything costly happens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.errors import CallsFailedError
from judgebench.judging.cases import as_material
from judgebench.judging.judge import Judge
from judgebench.judging.panels import Cascade, Panel
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.references import select_references
from judgebench.judging.reward_judge import for_reward_models
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import note, worded
from judgebench.models.budget import BudgetError
from judgebench.models.caller import Caller
from judgebench.models.interface import MissingKeyError
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.workload import Workload
from judgebench.records import GRADE_SCALE, REFERENCE_CATEGORIES, Message, Question, Setup

_TRIAL = (Message("user", "Reply with exactly this and nothing else: [[{}]]"),)


def prompt_file(settings: JudgeSettings, workload: Workload) -> Path | None:
    if settings.prompts not in ("benchmark", "builtin"):
        return Path(settings.prompts).expanduser()
    benchmark = workload.benchmark
    # A benchmark's prompts ask for grades on its own scale.
    if settings.prompts == "builtin" or benchmark is None or settings.scale not in (None, GRADE_SCALE):
        return None
    if (prompts := benchmark.prompts_for(settings.mode_class)) is None:
        return None
    # A benchmark's prompts instruct and explain in its own language only.
    in_its_language = {workload.language, settings.explain_in or workload.language} == {benchmark.language}
    return workload.folder.fetch(prompts) if in_its_language else None


def judge_models(settings: RunSettings) -> Sequence[ModelSettings]:
    return settings.judge.members or [settings.judge_model]


def build_judge(run: Run, workload: Workload, settings: JudgeSettings) -> Panel:
    members = judge_models(run.settings)
    if all(member.gives_rewards for member in members):
        settings = for_reward_models(settings)
    prompts = PromptSet(settings, workload.language, prompt_file(settings, workload))
    if not prompts.mode.calls_judge(workload.questions):
        return Panel.of_checks(prompts)
    panel = (Cascade if settings.cascade else Panel).of(
        [run.model(member) for member in members], prompts, run.settings.seed
    )
    for judge in panel.judges:
        check_model(judge)
    return panel


def check_model(judge: Judge) -> None:
    try:
        judge.model.check(judge.request(_TRIAL))
    except MissingKeyError as error:
        raise MissingKeyError(f"{error} {worded('judges_without_key')}") from None


def judge_setup(judge: Panel) -> Setup:
    """Gives a record of the judge's name, mode, traits and the hash of its prompts."""
    return Setup(judge=judge.name, mode=judge.mode.name, prompts_hash=judge.prompts.hash, judge_traits=judge.traits)


def questions_for(
    prompts: PromptSet, run: Run, workload: Workload, extras: Mapping[str, bool] | None = None
) -> list[Question]:
    """Returns the questions with the references that this judge is to see, and checks that its prompts fit them."""
    benchmark = workload.benchmark
    categories = benchmark.reference_categories if benchmark else REFERENCE_CATEGORIES
    questions = select_references(workload.questions, prompts.settings, categories)
    stand_ins = {name: "…" * expected for name, expected in (extras or {}).items()}
    material = as_material([stand_ins] * (2 if prompts.settings.compares else 1))
    prompts.check([replace(question, fields=material | question.fields) for question in questions])
    return questions


def questions_for_panel(
    panel: Panel, run: Run, workload: Workload, extras: Mapping[str, bool] | None = None
) -> list[Question]:
    if panel.reads_prompts:
        return questions_for(panel.prompts, run, workload, extras)
    if any(any(question.references) for question in workload.questions):
        note("references_unseen_by_reward_model", judge=panel.name)
    return [replace(question, references=()) for question in workload.questions]


def try_before_loading(panel: Panel, run: Run, loads_weights: bool) -> None:
    """Makes one trial call to each hosted judge, if the run is going to load model weights.

    A failed call raises CallsFailedError. If the budget runs out, the run's calls are marked as stopped and nothing is
    raised. Nothing is tried if the first judge has no model traits.
    """
    if not panel.judges[0].model_traits:
        return
    for judge in panel.judges:
        if judge.model.settings.hosted and loads_weights:
            run.say_who_receives_text()
            try:
                _try_once(judge, run.caller)
            except BudgetError as error:
                # The run goes on, to save whatever is cached.
                run.caller.stopped_by = error
                run.caller.stopped.update(run.spending.models)
                return


def _try_once(judge: Judge, caller: Caller) -> None:
    """Makes a real call past the cache, so that a wrong key shows before an hour of generation."""
    request = judge.request(_TRIAL)
    wording = _TRIAL[0].content.format(request.symbols[0] if request.symbols else 1)
    reply = caller.wait(caller.call(judge.model, replace(request, messages=(Message("user", wording),), urgent=True)))
    if reply.error is not None and not reply.text:
        raise CallsFailedError(worded("trial_call_failed", name=judge.name, error=reply.error))
