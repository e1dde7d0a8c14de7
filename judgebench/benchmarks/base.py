"""Defines the base class of benchmarks, whose fields are a preset's keys."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, SerializeAsAny

from judgebench.analysis.estimator import Estimator
from judgebench.analysis.figures import Figure
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel
from judgebench.config.plugins import built_in_classes, plugin_class
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.files import JudgmentFile
from judgebench.errors import InputError
from judgebench.judging.modes.base import JudgeMode
from judgebench.messages import worded
from judgebench.records import REFERENCE_CATEGORIES, Answer, Estimate, Judgment, Question
from judgebench.settings import Language, Settings

RELEASED = "released"
_PACKAGE = "judgebench.benchmarks"


@dataclass(frozen=True)
class Judged:
    """What a run has for a benchmark to work from."""

    questions: Sequence[Question]
    answers: Sequence[Answer]
    # The judges alphabetically, then people.
    raters: Sequence[Rater]
    estimator: Estimator
    folder: DataFolder
    # The model that the others played, where the run says so.
    baseline: str | None = None


class Published(Settings):
    """How a benchmark's published figures were made."""

    # As in "the published GPT-4 ones".
    by: str
    # The judge's names: on its server, and in recorded files. Empty where it is judges that were compared.
    judges: tuple[str, ...]
    # The `judge.*` keys that are not the defaults.
    protocol: dict[str, Any] = Field(default_factory=dict)
    # The day on which the judge's provider shuts it down. This field and the next are left out of a run's identity.
    retired: str | None = Field(default=None, exclude=True)
    # The judge of the official, style-controlled ranking, where that is another one.
    style_controlled_by: str | None = Field(default=None, exclude=True)

    def allows(self, judge: str | None) -> bool:
        return not self.judges or judge in self.judges


class Benchmark(Settings):
    """The base class of benchmarks: their data, usual settings and own figures.

    Paths are relative to the data folder.
    """

    # The definitions of what `estimates` gives.
    figures: ClassVar[Sequence[Figure]] = ()

    # The value of `export` that asks for `exported`.
    layout: ClassVar[str | None] = None
    # Whether several given models each play the baseline, and not one another.
    against_baseline: ClassVar[bool] = False

    name: str
    plugin: str | None = None
    language: Language = "en"
    # Presets and keys of a run, such as `judge: pairwise`. They hold unless the user or an experiment sets them.
    usual: dict[str, Any] = Field(default_factory=dict)
    reference_categories: tuple[str, ...] = REFERENCE_CATEGORIES
    prompts: str | None = None
    baseline: str | None = None
    judgments: tuple[str, ...] = ()
    votes: tuple[str, ...] = ()
    published: Published | None = None

    @abstractmethod
    def load_questions(self, folder: DataFolder) -> list[Question]: ...

    @property
    def released_models(self) -> Sequence[str]:
        return ()

    def load_answers(self, folder: DataFolder, questions: Sequence[Question], models: Sequence[str]) -> list[Answer]:
        """Loads the answers of some of `released_models`, to those of `questions` whose wording they saw."""
        return []

    @property
    def has_published_references(self) -> bool:
        return True

    def usual_settings(self) -> dict[str, Any]:
        return self.usual

    @property
    def about_models(self) -> bool:
        """Whether the benchmark ranks models. False where the judge is what is tested."""
        return True

    @property
    def headline(self) -> Sequence[Figure]:
        """Lists its official figure, then any that stand in where a run lacks it.

        With none, the judge mode names one.
        """
        return self.figures

    def estimates(self, judged: Judged) -> Iterable[Estimate]:
        """Computes the benchmark's own figures, beside those that every run has."""
        return ()

    def observations(self, judged: Judged, rater: Rater) -> tuple[Figure, ByModel] | None:
        """Gives one of `figures` that is a mean over questions, with each model's observations.

        `early_stop` goes by it.
        """
        return None

    def right_answers(self, folder: DataFolder) -> list[Judgment]:
        """Gives the known verdicts that come with the questions and not as `votes`, for task=select."""
        return []

    def prompts_for(self, mode: type[JudgeMode]) -> str | None:
        """Gives the benchmark's prompt file, if this mode can read the replies that it asks for."""
        return self.prompts if mode.reads_fastchat else None

    def read_results(self, path: Path, name: str, folder: DataFolder) -> JudgmentFile | None:
        """Reads verdicts in the layout of the benchmark's own tool.

        None for any other file. `name` is the judge's name if the file gives none.
        """
        return None

    def read_answers(self, path: Path, name: str, questions: Sequence[Question]) -> list[Answer] | None:
        """Reads answers in the layout of the benchmark's own tool. None for any other file."""
        return None

    def exported(self, judged: Judged) -> dict[str, str]:
        """Gives files in the layout of the benchmark's own tool, by their path in the run's folder."""
        return {}

    def leaderboard(self, folder: DataFolder) -> Mapping[str, float]:
        """Gives each published model's value of the first of `figures`."""
        return {}

    def released_answers(
        self, folder: DataFolder, questions: Sequence[Question], only: str | None = None
    ) -> list[Answer]:
        """Loads every released model's answers, or just those of the model `only`."""
        models = self.released_models
        if not models:
            raise InputError(worded("no_released_answers", name=self.name))
        if only is not None and only not in models:
            raise InputError(worded("no_released_answers_by", name=self.name, only=only, models=", ".join(models)))
        return self.load_answers(folder, questions, [only] if only else models)

    def released_judgments(self, folder: DataFolder, files_of: Literal["judgments", "votes"]) -> list[Path]:
        """Fetches the published files of judges' verdicts, or of votes."""
        published = self.judgments if files_of == "judgments" else self.votes
        if not published:
            raise InputError(worded("no_released_files", name=self.name, files_of=files_of))
        return [folder.fetch(path) for path in published]


def as_benchmark(preset: Any) -> Any:
    """Makes an instance of the class that a preset's `plugin` names, without any keys of other benchmarks."""
    if not isinstance(preset, dict):
        return preset
    kind, foreign = _class_of(preset), keys_of_other_benchmarks(preset)
    known_keys = {key: value for key, value in preset.items() if key not in foreign}
    return kind.model_validate(known_keys | {"plugin": preset.get("plugin") or "fastchat"})


def keys_of_other_benchmarks(preset: dict[str, Any]) -> set[str]:
    """Gives the keys that this benchmark lacks and another of ours has, as a sweep over both would be given."""
    if not (unknown := preset.keys() - _class_of(preset).model_fields.keys()):
        return set()
    return unknown & {key for kind in built_in_classes(Benchmark, _PACKAGE).values() for key in kind.model_fields}


def _class_of(preset: dict[str, Any]) -> Any:
    return plugin_class("benchmark.plugin", str(preset.get("plugin") or "fastchat"), Benchmark, _PACKAGE)


AnyBenchmark = Annotated[SerializeAsAny[Benchmark], BeforeValidator(as_benchmark)]
