"""The `judge.*` keys."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from judgebench.config.plugins import plugin_class
from judgebench.config.presets import model_preset
from judgebench.errors import InputError
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.reading import verdict_regex
from judgebench.judging.rubric.criterion import scale_from_text
from judgebench.messages import worded
from judgebench.models.settings import LiveModel
from judgebench.records import Kind
from judgebench.settings import Settings

NamedModels = tuple[Annotated[LiveModel, BeforeValidator(model_preset)], ...]


class JudgeSettings(Settings):
    # One of judging/modes, or a class of the user's as module.Class.
    mode: str = "single"
    # A mode's own settings.
    options: dict[str, Any] = Field(default_factory=dict)
    references: Literal["auto", "always", "never"] = "auto"
    # "benchmark", "builtin" or a file.
    prompts: str = "benchmark"
    explain_in: Literal["en", "ja"] | None = None
    verdict: Literal["text", "logprobs"] = "text"
    # A verdict in the judge's own format, such as "[RESULT] {verdict}", in place of [[...]].
    verdict_pattern: str | None = None
    # The scale of a grade, as "1-5". None is 1 to 10.
    scale: Annotated[tuple[int, int] | None, BeforeValidator(scale_from_text)] = None
    # "one" halves the calls, with the order drawn for each question.
    orders: Literal["both", "one"] = "both"
    against: str | None = None
    # "voted" keeps only the comparisons that people voted on, and `max_pairs` a seeded sample of the comparisons.
    pairs: Literal["all", "voted"] = "all"
    max_pairs: PositiveInt | None = None
    max_new_tokens: PositiveInt = 2048
    temperature: NonNegativeFloat = 0.0
    # A file, or the name of a shipped rubric.
    rubric: str | None = None
    # The run's `encoding`, for that file.
    encoding: str = Field(default="utf-8", exclude=True)
    # For pairs: check each answer's facts first, and show the findings to the comparison.
    factcheck: bool = False
    few_shot: bool = False
    solve_first: bool = False
    repeats: PositiveInt = 1
    # Several judge models, in place of judge_model.
    jury: NamedModels = ()
    jury_weights: tuple[PositiveFloat, ...] = ()
    # Several judge models, from the cheapest. Each escalates the cases on which its confidence is under the threshold.
    cascade: NamedModels = ()
    cascade_threshold: float | None = Field(default=None, ge=0, le=1)
    # A file of the user's own labelled cases, shown before each real one.
    examples: str | None = None
    # Calls the first assistant B and the second A, which tells a liking for a name from one for a position.
    rename_assistants: bool = False

    @model_validator(mode="after")
    def _options_suit_the_mode(self) -> Self:
        try:
            mode = self.mode_class
            mode.Options(**self.options)
        except InputError as error:
            raise ValueError(error) from None
        except ValidationError as error:
            problem = error.errors()[0]
            raise ValueError(f"{'.'.join(['judge.options', *map(str, problem['loc'])])}: {problem['msg']}") from None
        if getattr(mode, "kind", None) not in get_args(Kind):
            raise ValueError(worded("mode_needs_kind", mode=self.mode))
        if self.scale and (mode.kind != "grade" or self.few_shot or not 0 <= self.scale[0] < self.scale[1] <= 100):
            raise ValueError(worded("judge_scale_unusable"))
        if self.orders == "one" and mode.kind != "preference":
            raise ValueError(worded("orders_need_pairs"))
        if self.few_shot and not mode.examples:
            raise ValueError(worded("no_few_shot_examples", name=mode.name))
        if self.verdict == "logprobs" and not mode.symbols:
            raise ValueError(worded("mode_has_no_symbols", name=mode.name))
        return self

    @model_validator(mode="after")
    def _pattern_can_be_read(self) -> Self:
        if self.verdict_pattern is None:
            return self
        if self.verdict != "text" or self.rubric or self.few_shot or self.examples or self.mode_class.marks_points:
            raise ValueError(worded("pattern_needs_text"))
        try:
            verdict_regex(self.verdict_pattern)
        except ValueError:
            raise ValueError(worded("pattern_unusable")) from None
        return self

    @model_validator(mode="after")
    def _members_suit(self) -> Self:
        if len(self.members) == 1:
            raise ValueError(worded("panel_of_one", detail="jury" if self.jury else "cascade"))
        if self.jury and self.cascade:
            raise ValueError(worded("jury_and_cascade"))
        if len(self.jury_weights) not in (0, len(self.jury)):
            raise ValueError(worded("weights_per_juror"))
        if self.cascade_threshold is not None and not self.cascade:
            raise ValueError(worded("threshold_needs_cascade"))
        return self

    @property
    def members(self) -> NamedModels:
        return self.jury or self.cascade

    @property
    def mode_class(self) -> type[JudgeMode]:
        return plugin_class("judge.mode", self.mode, JudgeMode, "judgebench.judging.modes")

    @property
    def compares(self) -> bool:
        return self.mode_class.kind == "preference"

    def changed(self, **changes: Any) -> Self:
        """Gives a copy with these changes. If the mode changes, the keys that belong to a mode are reset."""
        of_the_mode = {"options": {}, "orders": "both"} | dict.fromkeys(("scale", "examples", "verdict_pattern"))
        return self.model_copy(update=changes | (of_the_mode if "mode" in changes else {}))

    def for_pairs(self) -> Self:
        """Gives these settings for comparing pairs in both orders."""
        return self.changed(orders="both") if self.compares else self.changed(mode="pairwise")

    def for_fact_checks(self) -> Self:
        off = dict.fromkeys(("factcheck", "few_shot", "solve_first", "rename_assistants"), False)
        return self.changed(**off, mode="factcheck", repeats=1)

    @property
    def checks_facts_first(self) -> bool:
        return self.factcheck and self.compares

    @property
    def writes_references(self) -> bool:
        """Whether the judge writes missing references in a call of their own.

        With token probabilities, `solve_first` needs such a call, because the verdict leaves no room to work in.
        """
        return self.mode_class.references == "required" or (self.solve_first and self.verdict == "logprobs")
