"""The `judge.*` keys."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, NonNegativeFloat, PositiveInt, model_validator

from judgebench.models.settings import LiveModel
from judgebench.presets import model_preset
from judgebench.records import Mode
from judgebench.settings import Language, Settings


class JudgeSettings(Settings):
    mode: Mode = "single"
    references: Literal["auto", "always", "never"] = "auto"
    # "benchmark", "builtin" or a file.
    prompts: str = "benchmark"
    explain_in: Language | None = None
    verdict: Literal["text", "logprobs"] = "text"
    against: str | None = None
    # "voted" keeps only the comparisons that people voted on, and `max_pairs` a seeded sample of the comparisons.
    pairs: Literal["all", "voted"] = "all"
    max_pairs: PositiveInt | None = None
    max_new_tokens: PositiveInt = 2048
    temperature: NonNegativeFloat = 0.0
    # A file, or the name of a shipped rubric.
    rubric: str | None = None
    # For pairs: check each answer's facts first, and show the findings to the comparison.
    factcheck: bool = False
    few_shot: bool = False
    solve_first: bool = False
    repeats: PositiveInt = 1
    # Several judge models, in place of judge_model.
    jury: tuple[Annotated[LiveModel, BeforeValidator(model_preset)], ...] = ()
    # Calls the first assistant B and the second A, which tells a liking for a name from one for a position.
    rename_assistants: bool = False

    @model_validator(mode="after")
    def _options_suit_the_mode(self) -> Self:
        if self.few_shot and self.mode not in ("single", "reference", "pairwise"):
            raise ValueError(f"judge.few_shot has no examples for judge={self.mode}")
        if self.mode == "rubric" and not self.rubric:
            raise ValueError("judge=rubric needs judge.rubric=FILE, or test_cases, customer_replies or general_quality")
        if len(self.jury) == 1:
            raise ValueError("judge.jury needs two or more models; for one, use judge_model=")
        return self

    def for_fact_checks(self) -> Self:
        off = dict.fromkeys(("factcheck", "few_shot", "solve_first", "rename_assistants"), False)
        return self.model_copy(update=off | {"mode": "factcheck", "repeats": 1})

    @property
    def checks_facts_first(self) -> bool:
        return self.factcheck and self.mode == "pairwise"

    @property
    def writes_references(self) -> bool:
        """A verdict read from token probabilities leaves no room to work in, so solving first is a call of its own."""
        return self.mode == "reference" or (self.solve_first and self.verdict == "logprobs")
