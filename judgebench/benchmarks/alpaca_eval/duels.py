"""Each model's meetings with the baseline, as AlpacaEval counts them."""

from dataclasses import dataclass
from statistics import fmean

from judgebench.analysis.estimator import Observation, grouped
from judgebench.analysis.raters import Rater
from judgebench.benchmarks.base import Judged
from judgebench.records import Judgment


@dataclass(frozen=True)
class Duel:
    """The model's answer and the baseline's, in whichever orders they were shown."""

    # Its value is the chance that the model's answer is the better one.
    outcome: Observation
    # The baseline's text and the model's, if both are at hand.
    texts: tuple[str, str] | None


def duels_by_model(judged: Judged, rater: Rater, baseline: str) -> dict[str, list[Duel]]:
    texts = {(a.question_id, (a.model, a.sample)): a.visible_text for a in judged.answers if a.status == "ok"}
    met = [j for j in rater.verdicts if j.question_id and baseline in (j.model, j.opponent)]
    by_model: dict[str, list[Duel]] = {}
    pairs = grouped(met, lambda j: (j.question_id or "", j.sides if j.model == baseline else j.sides[::-1]))
    for (question, (theirs, ours)), orders in sorted(pairs.items()):
        chances = [chance for order in orders if (chance := _chance_of(ours[0], order)) is not None]
        value = fmean(chances) if len(chances) == len(orders) else None
        outcome = Observation(question, value, category=orders[0].category, samples=(ours[1], theirs[1]))
        first, second = texts.get((question, theirs)), texts.get((question, ours))
        by_model.setdefault(ours[0], []).append(
            Duel(outcome, None if first is None or second is None else (first, second))
        )
    return dict(sorted(by_model.items()))


def _chance_of(model: str, judgment: Judgment) -> float | None:
    if judgment.status == "failed":
        return None
    if judgment.probabilities:
        first = judgment.probabilities[0] + judgment.probabilities[2] / 2
    else:
        first = {"model": 1.0, "opponent": 0.0}.get(judgment.winner or "", 0.5)
    return first if judgment.model == model else 1 - first
