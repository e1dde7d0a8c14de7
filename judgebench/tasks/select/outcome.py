"""Reports a choice as estimates, sentences, a table, charts and presets."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from judgebench.analysis.baselines import LONGER_ANSWER, agreement_by_pair, beside, length_labels
from judgebench.analysis.estimator import Estimator, Observation, grouped, to_estimate
from judgebench.analysis.figures import (
    AGREEMENT_GAP,
    CANDIDATE_AGREEMENT,
    COST_PER_1000,
    ESCALATED_RATE,
    HELD_OUT_AGREEMENT,
)
from judgebench.analysis.labels import Label
from judgebench.analysis.multiplicity import is_above
from judgebench.analysis.style import Styles
from judgebench.messages import Phrases, note, some_of
from judgebench.models.prices import dollars
from judgebench.records import HUMAN, Estimate
from judgebench.report.charts.canvas import DASHED, QUIET, Canvas, around, fitted, scale
from judgebench.report.charts.chart import Chart
from judgebench.report.numbers import figure
from judgebench.report.result import ChartMaker, Measured, RunResult, Section, Table
from judgebench.report.text.characters import clipped
from judgebench.stats.intervals import RATE_SCALE, Interval
from judgebench.stats.means import difference_interval, mean_interval
from judgebench.tasks.select.candidates import FOLDER, preset_files
from judgebench.tasks.select.choice import FOLDS, Choice, gap, totals
from judgebench.tasks.select.combinations import Scored
from judgebench.tasks.select.gold import AnswerKey

_MOST_RIVALS = 3
_MOST_CANDIDATES = 40


class Selection(BaseModel):
    """What summary.json keeps of a choice."""

    chosen: str
    best: str
    labels_of: str
    tolerance: float
    cascade_threshold: float | None = None


def _ranked(choice: Choice, gold: AnswerKey) -> list[Scored]:
    return sorted(choice.field, key=lambda scored: -gold.mean(scored.credit))


def choice_estimates(choice: Choice, gold: AnswerKey, seed: int) -> Iterator[Estimate]:
    yield replace(to_estimate(HELD_OUT_AGREEMENT, {}, choice.held_out, int(gold.counts.sum())), chance=gold.chance)
    for scored in _ranked(choice, gold):
        yield from _estimates(scored, choice.best, gold, seed)


def beside_length(choice: Choice, gold: AnswerKey, styles: Styles, seed: int) -> Iterator[Estimate]:
    """Compares the choice with the rule that the longer answer wins, if the labels are votes."""
    if gold.of != "votes":
        return
    votes = {item: [Label(HUMAN, value) for value in values] for item, values in gold.labels.items()}
    chosen = {item: Observation(item.question, credit) for item, credit in zip(votes, choice.credit, strict=True)}
    if by_length := agreement_by_pair(length_labels(votes, styles), votes):
        yield from beside(chosen, by_length, {"variant": LONGER_ANSWER}, Estimator(seed))
    else:
        note("length_rule_needs_answers")


def choice_section(result: Measured, choice: Choice, gold: AnswerKey, tolerance: float, folder: Path) -> Section:
    say, ranked = Phrases(result.language), _ranked(choice, gold)
    (held_out,) = result.find(HELD_OUT_AGREEMENT)
    lead, files = list(_findings(choice, held_out, gold, tolerance, say)), preset_files("chosen", choice.chosen.recipe)
    kept = Selection(chosen=choice.chosen.name, best=choice.best.name, labels_of=gold.of, tolerance=tolerance)
    for cascade in (scored for scored in ranked if scored.escalated is not None):
        kept.cascade_threshold = cascade.recipe.keys["cascade_threshold"]
        (estimate,) = result.find(CANDIDATE_AGREEMENT, rater=cascade.name)
        agreement = CANDIDATE_AGREEMENT.written(estimate.value)
        lead.append(say("select_cascade", name=cascade.name, threshold=kept.cascade_threshold, agreement=agreement))
        files |= preset_files("cascade", cascade.recipe)
    if choice.chosen.recipe.guessed:
        note("preset_guessed", names=some_of(str(model["label"]) for model in choice.chosen.recipe.models))
    if unpriced := [scored.name for scored in choice.field if scored.cost is None]:
        note("candidates_unpriced", names=some_of(unpriced))
    table = Table(
        say("select_title", labels=held_out.n, questions=len(gold.questions)),
        [say(f"select_column_{name}") for name in ("candidate", "agreement", "gap", "cost", "failed")],
        [_row(result, scored, choice, say) for scored in ranked],
        [say(f"select_scored_{gold.of}"), say("select_table_note")],
    )
    command: str | None = f"judgebench --config-dir {shlex.quote(str(folder / FOLDER))} experiment=chosen"
    for lead_over_length in result.find(AGREEMENT_GAP, variant=LONGER_ANSWER):
        (length,) = result.find(HELD_OUT_AGREEMENT, variant=LONGER_ANSWER)
        figures = {"length": figure(length), "gap": figure(lead_over_length)}
        if is_above(lead_over_length):
            lead.append(say("beats_length", **figures))
        else:
            lead.insert(1, say("not_shown_to_beat_length", **figures))
            command = None
    details = kept.model_dump(exclude_none=True)
    return Section(lead=lead, tables=[table], files=files, details=details, next_command=command)


def _estimates(scored: Scored, best: Scored, gold: AnswerKey, seed: int) -> Iterator[Estimate]:
    by: dict[str, str | int] = {"rater": scored.name}
    labels = int(gold.counts.sum())
    agreement = mean_interval(totals(scored.credit, gold), RATE_SCALE)
    yield replace(to_estimate(CANDIDATE_AGREEMENT, by, agreement, labels, int(scored.failed.sum())), chance=gold.chance)
    if scored is not best:
        behind = difference_interval(totals(scored.credit - best.credit, gold), 1.0)
        yield to_estimate(AGREEMENT_GAP, by | {"other": best.name}, behind, labels)
    if scored.cost is not None:
        yield to_estimate(COST_PER_1000, by, Interval(scored.cost, None, None, agreement.questions), len(gold.labels))
    if scored.escalated is not None:
        yield to_estimate(
            ESCALATED_RATE,
            by | {"mode": scored.recipe.keys["mode"]},
            mean_interval(totals(scored.escalated, gold), RATE_SCALE),
            labels,
        )


def _row(result: Measured, scored: Scored, choice: Choice, say: Phrases) -> list[str]:
    (agreement,), behind = (result.find(wanted, rater=scored.name) for wanted in (CANDIDATE_AGREEMENT, AGREEMENT_GAP))
    return [
        say("select_marked", name=scored.name) if scored is choice.chosen else say.name(scored.name),
        figure(agreement),
        figure(behind[0]) if behind else say("select_best"),
        dollars(scored.cost, say.language),
        str(agreement.failed),
    ]


def _findings(choice: Choice, held_out: Estimate, gold: AnswerKey, tolerance: float, say: Phrases) -> Iterator[str]:
    chosen, best, points = choice.chosen, choice.best, f"{100 * tolerance:g}"
    if (held_out.low or 0) <= gold.chance:
        yield say("select_no_better", chance=f"{gold.chance:.0%}")
    sentences = [say("select_chosen", name=chosen.name, figure=figure(held_out), labels=held_out.n)]
    sentences += [say("select_unsteady", count=choice.steady, folds=FOLDS)] * (choice.steady < FOLDS)
    yield " ".join(sentences + [say("rough")] * held_out.rough)
    behind = {scored.name: gap(best, scored, gold) for scored in choice.field}
    as_good = chosen is best or behind[chosen.name].within(tolerance)
    if not as_good:
        yield say("select_not_shown_better", name=best.name)
    cheaper = [s for s in choice.field if None not in (s.cost, chosen.cost) and (s.cost or 0) < (chosen.cost or 0)]
    unclear = [
        scored
        for scored in (cheaper if len({scored.cost for scored in choice.field} - {None}) > 1 else choice.field)
        if scored not in (best, chosen)
        and not (behind[scored.name].within(tolerance) or behind[scored.name].beyond(tolerance))
    ]
    if as_good and any((scored.cost or 0) != (chosen.cost or 0) for scored in choice.field) and chosen.cost is not None:
        yield say("select_cheapest", name=chosen.name, points=points, cost=dollars(chosen.cost, say.language))
    for rival in sorted(unclear, key=lambda scored: behind[scored.name].size)[:_MOST_RIVALS]:
        more = behind[rival.name].more_labels(tolerance, held_out.n)
        yield say("select_cannot_tell", name=rival.name, points=points, more=f"{float(f'{more:.2g}'):,.0f}")


def _selection(result: RunResult) -> Selection:
    return Selection.model_validate(result.info.model_extra)


def _numbered(result: RunResult) -> dict[int, Estimate]:
    return dict(enumerate(result.find(CANDIDATE_AGREEMENT)[:_MOST_CANDIDATES], 1))


def candidates(result: RunResult, say: Phrases) -> Chart | None:
    """Plots each candidate's agreement with people, against the level of chance."""
    if not (field := _numbered(result)):
        return None

    def draw(canvas: Canvas) -> None:
        chance = field[1].chance or 0
        labels = [f"{number}. {clipped(say.name(e.by['rater']), 36)}" for number, e in field.items()]
        axes = canvas.rows(labels, around([*field.values()], CANDIDATE_AGREEMENT, chance))
        axes.axvline(chance, color=QUIET, linewidth=1, linestyle=DASHED)
        for number, e in field.items():
            canvas.point(axes, e, number - 1, say.name(e.by["rater"]), int(e.by["rater"] == _selection(result).chosen))

    return Chart(say("candidates"), say("candidates_detail"), say, draw)


def cost_and_agreement(result: RunResult, say: Phrases) -> Chart | None:
    costs = {e.by["rater"]: e.value for e in result.find(COST_PER_1000)}
    field = {number: e for number, e in _numbered(result).items() if e.by["rater"] in costs}
    if len(set(costs.values())) < 2 or not field:
        return None

    def spot(number: int) -> tuple[float, float]:
        """Rounds a point's position, so that points close together share one label and do not overprint."""
        e = field[number]
        return round(costs[e.by["rater"]] / max(costs.values()), 2), round(e.value, 2)

    def draw(canvas: Canvas) -> None:
        axes = canvas.axes(230, left=56, above=18, below=48)
        floor = result.find(CANDIDATE_AGREEMENT)[0].value - _selection(result).tolerance
        axes.axhline(floor, color=QUIET, linewidth=1, linestyle=DASHED)
        for e in field.values():
            name = str(e.by["rater"])
            canvas.point(axes, e, costs[name], say.name(name), int(name == _selection(result).chosen), upright=True)
        for together in grouped(field, spot).values():
            first = field[together[0]]
            place = costs[first.by["rater"]], first.value
            axes.annotate(", ".join(map(str, together)), place, xytext=(5, 3), textcoords="offset points")
        scale(axes, "y", around([*field.values()], CANDIDATE_AGREEMENT, floor))
        scale(axes, "x", fitted([0, *costs.values()], least_span=1e-6))
        axes.set_xlabel(say("cost_axis"))

    return Chart(say("cost_and_agreement"), say("cost_and_agreement_detail"), say, draw)


CHARTS: dict[str, ChartMaker] = {"candidates": candidates, "cost_and_agreement": cost_and_agreement}
