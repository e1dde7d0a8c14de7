"""The whole config of a run, once composed."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    SerializeAsAny,
    ValidationInfo,
    field_validator,
    model_validator,
)

from judgebench.answering.player import GenerationSettings
from judgebench.answering.simulated_user import UserSettings
from judgebench.benchmarks.base import RELEASED, AnyBenchmark
from judgebench.credentials import bare_config
from judgebench.data.tables.reading import FileSettings
from judgebench.judging.settings import JudgeSettings, NamedModels
from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.settings import LiveModel, ModelSettings, live_model
from judgebench.records import Goal
from judgebench.report.mlflow.store import DEFAULT_URI
from judgebench.report.mlflow.traces import TRACES
from judgebench.settings import Language, Settings


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value or ()


def _as_names(value: object) -> object:
    """Turns sheet names into text, since a sheet may be called 1."""
    return [*map(str, value)] if isinstance(value, list | tuple) else () if value is None else [str(value)]


Place = Annotated[Path, AfterValidator(Path.expanduser)]
# "released", a file, a folder, or a list of them.
Sources = Annotated[tuple[str, ...], BeforeValidator(_as_list)]


class ReleasedAnswers(Settings):
    """Stands for a baseline that is not run: the benchmark's stored answers of `name`, or of its usual opponent."""

    backend: Literal["released"]
    name: str | None = None
    label: str | None = None


def _baseline(values: object) -> object:
    stored = isinstance(values, dict) and values.get("backend") == RELEASED
    return ReleasedAnswers.model_validate(values) if stored else live_model(values)


class LabelSheetSettings(Settings):
    # How many answers or pairs to draw. None writes no sheet.
    items: PositiveInt | None = None
    # At most this many of those that the judge was unsure of, in a sheet of their own.
    unsure: PositiveInt | None = None
    format: Literal["xlsx", "csv"] = "xlsx"


class PreferenceSettings(Settings):
    """Holds the settings of export=preferences."""

    # The least lead of the chosen answer: in grades, rewards or the share of criteria met, or in probability.
    margin: NonNegativeFloat = 0.0
    format: Literal["messages", "text"] = "messages"


class SftSettings(Settings):
    """Holds the settings of export=sft."""

    # The least grade, reward or share of the criteria that an answer needs.
    floor: float | None = None


class EarlyStop(Settings):
    goal: Goal
    # Differences that are shown to be smaller than this need not be settled.
    margin: NonNegativeFloat = 0.0

    @model_validator(mode="before")
    @classmethod
    def _has_a_goal(cls, raw: Any) -> Any:
        if isinstance(raw, dict) and "goal" not in raw:
            raise ValueError(worded("early_stop_needs_goal"))
        return raw


class Critical(Settings):
    """Picks the gate's critical cases: those whose `column` holds one of `value`."""

    column: str = "category"
    value: tuple[str, ...] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, raw: Any) -> Any:
        """Accepts `COLUMN=VALUE`, a category alone, or {COLUMN: VALUE}."""
        if isinstance(raw, str):
            *column, value = re.split(r"\s*[=:：＝]\s*", raw.strip("{} "), maxsplit=1)
            raw = {"column": "".join(column) or "category", "value": value}
        if isinstance(raw, dict) and len(raw) == 1 and not raw.keys() & {"column", "value"}:
            raw = dict(zip(("column", "value"), *raw.items(), strict=True))
        if isinstance(raw, dict) and not isinstance(raw.get("value", ()), list | tuple):
            raw = raw | {"value": [part.strip() for part in str(raw["value"]).strip("[]").split(",")]}
        return raw


class GateSettings(Settings):
    """Holds what one run must reach to pass its gate, whatever an earlier run did."""

    min_case_pass_rate: float | None = Field(default=None, ge=0, le=1)
    min_score: float | None = None
    # The floor of pass^k. Without `k`, that is the number of tries.
    min_pass_k: float | None = Field(default=None, ge=0, le=1)
    k: int | None = Field(default=None, ge=1)
    critical: Critical | None = None

    @property
    def is_set(self) -> bool:
        return any(value is not None for _, value in self)


class Invocation(Settings):
    """Records how the run was asked for. The command line fills it in."""

    benchmark_chosen: bool = False
    # By the rows of an earlier run that this one reads.
    benchmark_named: bool = False
    presets: dict[str, str] = Field(default_factory=dict)
    overrides: dict[str, str] = Field(default_factory=dict)
    sweep: str | None = None
    # What sets this job apart from the others of its sweep.
    varied: tuple[str, ...] = ()
    job: int = 0
    # The sweep whose summary this run is.
    summary_of: str | None = None
    # Other tasks, whose keys were given too.
    unused_groups: tuple[str, ...] = ()
    # Keys that were given, and that the task does not read.
    ignored_keys: tuple[str, ...] = ()
    # Keys that were given, and that only other benchmarks have.
    foreign_keys: tuple[str, ...] = ()


class RunSettings(Settings):
    task: str = "evaluate"
    model: LiveModel
    # Several, in place of `model`.
    models: Annotated[NamedModels, BeforeValidator(_as_list)] = ()
    baseline: Annotated[SerializeAsAny[ModelSettings | ReleasedAnswers], BeforeValidator(_baseline)]
    judge_model: LiveModel
    user_model: LiveModel | None = None
    user: UserSettings = UserSettings()
    generation: GenerationSettings
    judge: JudgeSettings
    benchmark: AnyBenchmark
    language: Language | None = None
    # In place of `language`, for all that people read.
    ui_language: Language | None = Field(default=None, exclude_if=lambda language: language is None)
    verbose: bool = Field(default=False, exclude=True)
    question: str | None = None
    questions: Place | None = None
    references: Place | None = None
    answers: Sources = ()
    judgments: Sources = ()
    votes: Sources = ()
    raters: str | None = None
    # Globs that say who is who among the raters of recorded rows.
    model_raters: Sources = ()
    human_raters: Sources = ()
    votes_are_random: bool = False
    # Of a corrected figure's interval, for the number of labels that it needs.
    wanted_width: float | None = Field(default=None, gt=0)
    export: Sources = ()
    label_sheet: LabelSheetSettings = LabelSheetSettings()
    preferences: PreferenceSettings = PreferenceSettings()
    sft: SftSettings = SftSettings()
    # Of the Hugging Face datasets that the run reads.
    split: str | None = None
    # The paper's tables to lay out, which its experiment presets set.
    paper_tables: tuple[Literal[2, 3, 4, 5, 6, 8, 12], ...] = ()
    encoding: str = "utf-8"
    # A function of the user's, as FILE.py:FUNCTION, that turns each row of a file into our layout.
    layout: str | None = None
    # MLflow's filter string, for answers=traces:EXPERIMENT.
    trace_filter: str | None = None
    columns: dict[str, str] = Field(default_factory=dict)
    sheets: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = ()
    limit: PositiveInt | None = None
    max_turns: PositiveInt | None = None
    seed: NonNegativeInt = 0
    max_failure_rate: float = Field(default=0.2, ge=0, le=1)
    dry_run: bool = False
    budget_usd: NonNegativeFloat | None = None
    sweep_budget_usd: NonNegativeFloat | None = None
    early_stop: EarlyStop | None = None
    # The difference to plan for, in the unit of the run's figure.
    detect: float | None = Field(default=None, ge=1e-6)
    local_only: bool = False
    # It changes only the speed.
    overlap: bool = Field(default=True, exclude=True)
    output_dir: Place | None = None
    cache_dir: Annotated[Place, BeforeValidator(lambda value: value or user_cache_path("judgebench") / "replies")]
    data_dir: Place | None = None
    tracking_uri: str = DEFAULT_URI
    experiment_name: str = Field(default="judgebench", min_length=1)
    # For a preset: what to suggest when its run has ended.
    next_command: str | None = None
    gate: GateSettings = GateSettings()
    ray: RaySettings = RaySettings()
    # The keys under the task's own name.
    options: SerializeAsAny[Settings] = Field(default=Settings(), exclude=True)
    invocation: Invocation = Field(default=Invocation(), exclude=True)

    @field_validator("user")
    @classmethod
    def _user_keys_need_user_model(cls, user: UserSettings, info: ValidationInfo) -> UserSettings:
        if user != UserSettings() and info.data.get("user_model", True) is None:
            raise ValueError(worded("user_keys_need_model"))
        return user

    @field_validator("generation")
    @classmethod
    def _samples_differ(cls, generation: GenerationSettings, info: ValidationInfo) -> GenerationSettings:
        users_differ = info.data.get("user_model") and info.data.get("user", UserSettings()).temperature
        is_app = "model" in info.data and info.data["model"].is_app
        if generation.samples > 1 and generation.temperature == 0 and not (users_differ or is_app):
            raise ValueError(worded("samples_identical"))
        return generation

    @field_validator("preferences")
    @classmethod
    def _are_exported(cls, options: PreferenceSettings, info: ValidationInfo) -> PreferenceSettings:
        if options != PreferenceSettings() and "preferences" not in info.data.get("export", ["preferences"]):
            raise ValueError(worded("preference_keys_need_export"))
        return options

    @model_validator(mode="before")
    @classmethod
    def _rubric_shares_the_encoding(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(values.get("judge"), dict) and "encoding" in values:
            return values | {"judge": values["judge"] | {"encoding": values["encoding"]}}
        return values

    @property
    def shown_language(self) -> Language | None:
        return self.ui_language or self.language

    @property
    def is_one_line(self) -> bool:
        """Says whether the terminal gets one line for this run in place of its results."""
        return self.invocation.sweep is not None and not self.verbose

    @property
    def traced_experiment(self) -> str | None:
        """Returns the MLflow experiment that `answers` names as a source of traces, if any."""
        return next((source.removeprefix(TRACES) for source in self.answers if source.startswith(TRACES)), None)

    @property
    def files(self) -> FileSettings:
        """Gives the settings for reading the user's files: their encoding, columns and sheets."""
        return FileSettings(encoding=self.encoding, columns=self.columns, sheets=self.sheets)

    def as_config(self) -> dict[str, Any]:
        """Returns the settings in a form that is safe to store. An address may hold a password, which is left out."""
        values = self.model_dump(mode="json", exclude={"tracking_uri"})
        if options := self.options.model_dump(mode="json"):
            values[self.task] = options
        return {key: bare_config(value, key) for key, value in values.items()}
