"""Turns a job's composed config into checked settings, in the same way for the command line and for Python."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgebench.benchmarks.base import Benchmark, as_benchmark, keys_of_other_benchmarks
from judgebench.config.checking import checking
from judgebench.config.composing import Composition, compose, default_overrides
from judgebench.config.overrides import from_keys, key_of, value_of
from judgebench.config.presets import MODEL_ROLES, preset_names, refuse_hidden_preset
from judgebench.errors import InputError
from judgebench.identity import short_trait
from judgebench.messages import current_language, worded
from judgebench.pipeline.exports import check_exports
from judgebench.pipeline.settings import Invocation, RunSettings
from judgebench.pipeline.task import Task, task_class
from judgebench.pipeline.workload import named_benchmark
from judgebench.report.mlflow.store import chosen_uri

_GENERIC_PRESETS = {
    "hf",
    "reward",
    "openai",
    "azure",
    "vllm",
    "vllm-serve",
    "llama.cpp",
    "ollama",
    "python",
    "http",
    "released",
}


def varied(overrides: Sequence[str], swept_keys: Sequence[str]) -> tuple[str, ...]:
    """Gives the `key=value` texts that set a job apart from the others of its sweep."""
    values = {key_of(o).removeprefix("model@"): value_of(o) for o in overrides if key_of(o) in swept_keys}
    return tuple(f"{key}={value if len(value) < 40 else short_trait(value)}" for key, value in values.items())


def job_settings(job: Composition, place: Invocation) -> tuple[type[Task], RunSettings]:
    """Gives a job's task and its checked settings.

    `place` is the job's place in its sweep. The config is composed again only if the inputs name a benchmark, or the
    benchmark has usual settings.
    """
    overrides, values = job.overrides, job.values()
    for group, name in job.presets.items():
        refuse_hidden_preset("model" if group in MODEL_ROLES else group, name)
    chosen = job.presets["benchmark"] != "mt_bench" or any(key_of(o).startswith("benchmark") for o in overrides)
    own_questions = values.get("questions") or values.get("question")
    named = None if chosen or own_questions else _preset_named_by_inputs(values)
    if named not in (None, job.presets["benchmark"]):
        job = compose([*from_keys({"benchmark": named}), *overrides])
    if not own_questions:
        with checking(Benchmark, "benchmark"):
            usual = as_benchmark(job.values("benchmark")["benchmark"]).usual_settings()
        if undecided := default_overrides(usual, job):
            job = compose([*undecided, *job.overrides])
    known = {
        "presets": job.presets,
        "overrides": {key_of(o): value_of(o) for o in overrides},
        "benchmark_chosen": chosen,
        "benchmark_named": named is not None,
    }
    return _checked(values if job.overrides is overrides else job.values(), place.model_copy(update=known))


def _preset_named_by_inputs(values: Mapping[str, Any]) -> str | None:
    sources = values.get("answers") or values.get("judgments") or []
    name = named_benchmark([str(source) for source in (sources if isinstance(sources, list) else [sources])])
    return name if name in preset_names("benchmark") else None


def _checked(values: dict[str, Any], invocation: Invocation) -> tuple[type[Task], RunSettings]:
    for role in MODEL_ROLES:
        preset = invocation.presets.get(role)
        if isinstance(values.get(role), dict) and preset not in _GENERIC_PRESETS and not values[role].get("label"):
            values[role]["label"] = preset
        if role != "baseline" and preset == "released":
            raise InputError(worded("released_is_no_model", role=role))
    task = task_class(str(values.get("task", "evaluate")))
    values = task.adapt(values)
    options = _options(task, values)
    others = [task_class(name) for name in preset_names("task") if name in values]
    typed_keys = {key.removeprefix("model@") for key in invocation.overrides}
    # An experiment's keys for its own task are not the user's fault.
    groups = {key.partition(".")[0] for key in typed_keys}
    unused = [other for other in others if _options(other, values) and other.name in groups]
    ignored = tuple(key for key in task.ignores if key in typed_keys)
    foreign = tuple(
        key
        for name_in_benchmark in keys_of_other_benchmarks(values["benchmark"])
        if (key := f"benchmark.{name_in_benchmark}") in typed_keys
    )
    not_used = {
        "unused_groups": tuple(other.name for other in unused),
        "ignored_keys": ignored,
        "foreign_keys": foreign,
    }
    invocation = invocation.model_copy(update=not_used)
    if any(setting.startswith("language=") for setting in invocation.varied):
        # Otherwise the terminal would change its language from job to job.
        values["ui_language"] = values.get("ui_language") or current_language()
    values |= {"task": task.name, "options": options, "invocation": invocation}
    with checking(RunSettings):
        settings = RunSettings.model_validate(values | {"tracking_uri": chosen_uri(values.get("tracking_uri"))})
    if settings.gate.is_set and not task.gated:
        raise InputError(f"gate: {worded('gate_of_other_task')}")
    if settings.user_model and not task.simulates_users:
        raise InputError(worded("user_model_of_other_task", task=task.name))
    if settings.user_model and settings.answers:
        raise InputError(worded("user_model_with_answers"))
    for key in ("models", "early_stop", "detect"):
        if getattr(settings, key) and key not in task.takes:
            raise InputError(worded("key_of_other_task", key=key, task=task.name))
    _check_planning(settings)
    check_exports(settings, task.exports)
    return task, settings


def _check_planning(settings: RunSettings) -> None:
    if settings.models and "model" in settings.invocation.overrides:
        raise InputError(worded("model_and_models"))
    if settings.wanted_width and settings.dry_run:
        raise InputError(worded("wanted_width_in_dry_run"))
    needing_every_case = {
        "gate": settings.gate.is_set,
        "export=workbook": "workbook" in settings.export,
        "judge.max_pairs": settings.judge.max_pairs,
        "judge.pairs=voted": settings.judge.pairs == "voted",
    }
    if settings.early_stop and (key := next((key for key, is_set in needing_every_case.items() if is_set), None)):
        raise InputError(worded("early_stop_refused", key=key))


def _options(task: type[Task], values: dict[str, Any]) -> object:
    """Takes the task's keys out of `values`."""
    with checking(task.Options, task.name):
        return task.Options.model_validate(values.pop(task.name, {}))
