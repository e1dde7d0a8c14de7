"""Finds what went wrong in recorded verdicts: failed criteria, low grades and lost pairs."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import grouped_criterion
from judgebench.analysis.raters import Rater
from judgebench.records import Answer, Judgment, Question, without_thinking

# A question, a sample, and for pairs the opponent.
Try = tuple[str, int, str | None]


@dataclass(frozen=True)
class Failed:
    """One verdict against one answer, which is the verdict's `model`."""

    verdict: Judgment
    answer: Answer | None

    @property
    def reason(self) -> str:
        return self.verdict.reason or without_thinking(self.verdict.reply or "")

    @property
    def attempt(self) -> Try:
        return self.verdict.question_id or "", self.verdict.sample, self.verdict.opponent


@dataclass(frozen=True)
class Results:
    """What one model did in one run."""

    name: str
    questions: Sequence[Question]
    answers: Sequence[Answer]
    failures: Sequence[Failed]
    # Each try, and whether it was judged in full.
    tries: dict[Try, bool]
    # The judge, its prompts and its criteria. Two models are compared only where these are the same.
    judged_by: Hashable
    # What stands for each question in every run.
    keys: dict[str, str] = field(default_factory=dict)


def results_of(
    rater: Rater, questions: Sequence[Question], answers: Sequence[Answer], below: float | None
) -> list[Results]:
    """Collects each model's failures and tries from one rater's verdicts. A grade under `below` is a failure."""
    said = {(a.model, a.question_id, a.turn, a.sample): a for a in answers}
    failures = grouped(_against(rater, below), lambda verdict: verdict.model)
    tries: dict[str, dict[Try, bool]] = {}
    for verdict in rater.verdicts:
        for (model, sample), opponent in zip(verdict.sides, (verdict.opponent, verdict.model), strict=False):
            model_tries, attempt = tries.setdefault(model, {}), (verdict.question_id or "", sample, opponent)
            model_tries[attempt] = model_tries.get(attempt, True) and verdict.status == "ok"
    traits = frozenset(trait for verdict in rater.verdicts for trait in verdict.rater_traits.items())
    criteria = frozenset(grouped_criterion(mark.criterion) for mark in rater.marks)
    return [
        Results(
            model,
            questions,
            [answer for answer in answers if answer.model == model],
            [Failed(j, said.get((model, j.question_id or "", j.turn, j.sample))) for j in failures.get(model, ())],
            model_tries,
            (rater.mode, traits, criteria),
        )
        for model, model_tries in tries.items()
    ]


def _against(rater: Rater, below: float | None) -> Iterator[Judgment]:
    """Gives each verdict that counts against an answer. A lost pair is given once, with the loser as its `model`."""
    yield from (mark for mark in rater.marks if mark.passed is False)
    floor = sum(rater.scale) / 2 if below is None else below
    yield from (grade for grade in rater.grades if grade.score is not None and grade.score < floor)
    by_pair = grouped(rater.verdicts if rater.compares else (), lambda j: (j.question_id, j.turn, frozenset(j.sides)))
    for vote in (vote for vote in rater.votes if rater.compares and vote.decided):
        sides = list(zip((vote.model, vote.opponent), vote.samples, strict=True))
        winner, loser = sides if vote.winner == "model" else sides[::-1]
        orders = by_pair[vote.question_id, vote.turn, frozenset(sides)]
        verdict = next((j for j in orders if j.sides[0] == loser), orders[0])
        # `winner` keeps telling on which side the loser was shown.
        yield verdict.on(model=loser[0], sample=loser[1], opponent=winner[0], opponent_sample=winner[1])
