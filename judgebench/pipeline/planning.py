"""`detect`: the questions that a difference of that size needs, from a run's own verdicts or from an assumption."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import HEADLINES, Figure
from judgebench.analysis.multiplicity import pairs_of
from judgebench.analysis.power import noise_of, plan_estimates, questions_needed, with_cost
from judgebench.analysis.races import common_opponent, scores_of
from judgebench.analysis.raters import Rater, raters_of
from judgebench.errors import InputError
from judgebench.messages import Phrases, note, worded
from judgebench.models.prices import Price, dollars
from judgebench.pipeline.estimate import with_estimates
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import RunSettings
from judgebench.pipeline.spending import typical_cost
from judgebench.records import HUMAN, Answer, Judgment, Spread
from judgebench.records.pooling import total_cost
from judgebench.report.planning import plan_sentences
from judgebench.report.result import Measured

# The usual standard deviation of one question's paired difference, as a share of the scale.
_ASSUMED = {"grade": (0.15, 0.3), "preference": (0.3, 0.5), "mark": (0.3, 0.55)}
Prices = Mapping[str, Mapping[str, Any]]


def answer_cost(answers: Sequence[Answer], price: Price) -> float | None:
    """Computes what answers cost. Returns None if the price is unknown, or a model that charges reported no tokens."""
    if price.of(1, 1) and all(answer.completion_tokens is None for answer in answers):
        return None
    return price.of(sum(a.prompt_tokens or 0 for a in answers), sum(a.completion_tokens or 0 for a in answers))


def cost_of_a_question(
    verdicts: Sequence[Judgment], answers: Sequence[Answer], prices: Mapping[str, Mapping[str, Any]]
) -> float | None:
    """Gives what one question costs for all the models, judging included. Answers from a file cost nothing."""
    # After an early stop, only the first round had every model.
    verdicts = [verdict for verdict in verdicts if verdict.look is None or verdict.look.round == 1]
    asked = {verdict.question_id for verdict in verdicts}
    answers = [answer for answer in answers if answer.question_id in asked]
    generated = grouped((answer for answer in answers if answer.sent), lambda answer: answer.model)
    costs = [answer_cost(answers, Price(**prices.get(model, {}))) for model, answers in generated.items()]
    costs.append(total_cost(verdicts))
    return None if None in costs else sum(filter(None, costs)) / len(asked)


def _own_rater(result: Measured) -> Rater | None:
    """Gives the run's own judge, or the rater of its first ranking if it names none."""
    raters, ranked = raters_of(result.judgments), result.rankings()
    wanted = {"rater": result.rater, "mode": result.mode} if result.rater else ranked[0][0].by if ranked else {}
    return next((rater for rater in raters if rater.by.items() <= wanted.items()), None)


def with_plan(result: Measured, settings: RunSettings, prices: Prices) -> Measured:
    """Adds an estimate of how many questions would tell the two leading models apart.

    A dry run's new verdicts are placeholders, so it uses only recorded ones.
    """
    if settings.detect is None or (settings.dry_run and not settings.judgments) or not (rater := _own_rater(result)):
        return result
    figure, (low, high) = HEADLINES[rater.judgments[0].kind], rater.scale
    if settings.detect >= high - low:
        raise InputError(worded("off_the_scale", key="detect", low=low, high=high))
    figure = rater.measure if rater.name == HUMAN else figure
    ranked = next((ranking for ranking in result.rankings() if rater.by.items() <= ranking[0].by.items()), [])
    baseline = common_opponent(rater)
    models = [model for estimate in ranked if (model := str(estimate.by["model"])) != baseline]
    if len(models) < 2:
        note("verbatim", text=_assumed_plan_text(rater, figure, settings.detect, None, Phrases(result.language)))
        return result
    differences = scores_of(rater.observations(figure), models, high - low).differences(0, 1)
    noise = noise_of(rater, figure, models[0])
    # Head to head there is one series of verdicts, and otherwise each model has its own.
    if not rater.compares or len(ranked) > 2:
        noise = noise.plus(noise_of(rater, figure, models[1]))
    by = rater.by | {"model": models[0], "opponent": models[1], "for": figure.name, "detect": f"{settings.detect:g}"}
    comparisons = result.contest.comparisons if result.contest else pairs_of(len(ranked))
    if not (planned := plan_estimates(differences, noise, settings.detect, by, comparisons)):
        note("verbatim", text=_assumed_plan_text(rater, figure, settings.detect, None, Phrases(result.language)))
    return with_estimates(result, with_cost(planned, cost_of_a_question(rater.judgments, result.answers, prices)))


def dry_run_lines(run: Run, result: Measured) -> Iterator[str]:
    settings, say = run.settings, Phrases(run.language)
    if result.baseline:
        yield say("opponent_in_dry_run", baseline=result.baseline)
    if settings.early_stop:
        yield say("early_stop_in_dry_run")
    if settings.detect is None or (rater := _own_rater(result)) is None:
        return
    if measured := list(plan_sentences(result.estimates, say)):
        yield from measured
        return
    cost = None if settings.judgments else typical_cost(run.spending.models)
    cost_per_question = None if cost is None else cost / len(result.questions)
    yield _assumed_plan_text(rater, HEADLINES[rater.judgments[0].kind], settings.detect, cost_per_question, say)


def _assumed_plan_text(rater: Rater, figure: Figure, detect: float, cost_of_each: float | None, say: Phrases) -> str:
    width = rater.scale[1] - rater.scale[0]
    if math.isinf(width):
        return say("plan_needs_rewards")
    spreads = [share * width for share in _ASSUMED[rater.judgments[0].kind]]
    models = len({model for judgment in rater.judgments for model, _ in judgment.sides})
    least, most = (questions_needed(Spread(spread**2, 0.0, max(pairs_of(models), 1)), detect) for spread in spreads)
    sizes = {"detect": figure.written(detect), "low": figure.written(spreads[0]), "high": figure.written(spreads[1])}
    sentences = [say("plan_assumed", least=f"{least:,}", most=f"{most:,}", **sizes)]
    if cost_of_each is not None:
        low, high = (dollars(count * cost_of_each, say.language) for count in (least, most))
        sentences.append(say("plan_cost_range", low=low, high=high))
    return " ".join(sentences)
