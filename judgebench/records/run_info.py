"""Defines the `run` object of summary.json."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from judgebench.records.conversation import Traits

# Ordered from the worst to the best.
GateState = Literal["failed", "incomplete", "undecided", "passed"]


class Setup(BaseModel):
    """Says which run this is. Only the keys that are given are stored and hashed, so a new key changes no fingerprint.

    A task may add keys of its own.
    """

    model_config = ConfigDict(defer_build=True, frozen=True, extra="allow", protected_namespaces=())

    task: str | None = None
    seed: int = 0
    # Who answers. `model` is the run's own, if it has just one.
    model: str | None = None
    baseline: str | None = None
    models: list[str] = []
    model_traits: Traits = {}
    generation: str | None = None
    generation_seed: int | None = None
    generation_samples: int = 1
    answers_hash: str | None = None
    # True for an app whose answers are never reused.
    asked_afresh: bool = False
    # Who judges.
    judge: str | None = None
    mode: str | None = None
    prompts_hash: str | None = None
    judge_traits: Traits = {}
    # What is asked.
    # The model that played the user, and the first messages that it was given.
    user_model: str | None = None
    user_traits: Traits = {}
    openings_hash: str | None = None
    benchmark: str | None = None
    questions_hash: str | None = None
    language: str | None = None
    labels_hash: str | None = None
    people: list[str] = []
    # The folder's name, if this run sums up a sweep.
    sweep: str | None = None

    def stored(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def __or__(self, other: "Setup") -> Self:
        return self.model_validate(self.stored() | other.stored())


class Usage(BaseModel):
    """Counts a run's own calls."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # Calls whose tokens the server did not count.
    estimated_calls: int = 0
    cached_calls: int = 0
    # None if any model's cost is unknown.
    cost_usd: float | None = None


class CascadeCosts(BaseModel):
    threshold: float
    cost_usd: float | None = None
    last_alone_usd: float | None = None
    saved_usd: float | None = None


class Savings(BaseModel):
    """Estimates what stopping early saved. Calls that were not made are taken to be like those that were."""

    calls: int
    share: float
    usd: float | None = None


class RunInfo(Setup):
    """Holds a run's set-up, and how it went."""

    name: str = ""
    fingerprint: str | None = None
    status: Literal["started", "finished", "failed"] = "finished"
    version: str | None = None
    ui_language: str | None = None
    gate: GateState | None = None
    # By the figure that ranks: the leader, and the models that it is not shown to beat.
    tied_for_best: dict[str, list[str]] = {}
    # Each checkpoint's training step, and the model that they are measured against.
    steps: dict[str, int] = {}
    base: str | None = None
    # Whether it was made as the benchmark's published figures were. None if there are none of its kind.
    as_published: bool | None = None
    # For a later gate: the ids that `limit` left out, that `max_turns` cut short and that lack an answer,
    # and the notes on what the run's files ask for in vain.
    left_out: list[str] = []
    cut_short: list[str] = []
    unanswered: list[str] = []
    unchecked: list[str] = []
    # The columns whose cells its checks take for what is expected, so that a case with other cells is another case.
    expected_columns: list[str] = []
    rubric_file_hash: str | None = None
    cascade: CascadeCosts | None = None
    early_stop: dict[str, Any] | None = None
    usage: Usage | None = None
    prices: dict[str, dict[str, Any]] = {}
    sent_to: list[str] = []
    # For a sweep's job: which start of the sweep made it, and its value of each swept key.
    part_of: str | None = None
    varied: dict[str, str] = {}
