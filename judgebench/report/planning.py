"""A plan and a race, in sentences and a table."""

from collections.abc import Iterator

from judgebench.analysis.figures import COST_NEEDED, QUESTIONS_NEEDED, WIN_RATE, figure_named, figure_of, unit_of
from judgebench.analysis.power import detectable
from judgebench.analysis.races import EarlyStopState
from judgebench.messages import Phrases, some_of
from judgebench.models.prices import dollars
from judgebench.records import Estimate, Estimates, Savings
from judgebench.report.numbers import number
from judgebench.report.result import Table
from judgebench.stats.intervals import UNBOUNDED


def could_show(estimate: Estimate, say: Phrases) -> list[str]:
    """Says what difference the run could have shown, to follow a "cannot tell"."""
    size, scale = detectable(estimate), unit_of(estimate).scale or UNBOUNDED
    if size is None or size > (scale[1] - scale[0]) / (2 if figure_of(estimate) is WIN_RATE else 1):
        return []
    return [say("could_show", size=number(estimate, size)), *_allowance(estimate, say)]


def _allowance(estimate: Estimate, say: Phrases) -> list[str]:
    count = estimate.spread.comparisons if estimate.spread else 1
    return [say("allows_for_comparisons", count=count)] * (count > 1)


def plan_sentences(estimates: Estimates, say: Phrases) -> Iterator[str]:
    for needed in estimates.find(QUESTIONS_NEEDED, "opponent"):
        by, figure = needed.by, figure_named(str(needed.by["for"]))
        counts = {name: f"{getattr(needed, name):,.0f}" for name in ("value", "low", "high")}
        names = {"model": by["model"], "opponent": by["opponent"], "measure": figure.title(say.language)}
        sentences = [say("plan_needed", detect=figure.written(float(by["detect"])), **names, **counts)]
        sentences += _allowance(needed, say)
        costs = [dollars(cost.value, say.language) for cost in estimates.find(COST_NEEDED, **by)]
        sentences.append(say("plan_cost", cost=costs[0]) if costs else say("plan_cost_unknown"))
        remedies = {str(e.by["variant"]): e.value for e in estimates.find(QUESTIONS_NEEDED, "variant", **by)}
        yield " ".join([*sentences, *_what_helps(needed.value, remedies, say)])


def _what_helps(needed: float, remedies: dict[str, float], say: Phrases) -> Iterator[str]:
    """Names the remedy for the largest part of the variance. Twice the samples take away half of the noise."""
    judge = needed - remedies.get("steady_judge", needed)
    noise = max(2 * (needed - remedies.get("more_samples", needed)), judge)
    parts = {"more_questions": needed - noise, "more_samples": noise - judge, "steady_judge": judge}
    if remedies:
        yield say(f"plan_helps_{max(parts, key=parts.__getitem__)}")
    for name in ("more_samples", "steady_judge"):
        yield (
            say(f"plan_with_{name}", count=f"{remedies[name]:,.0f}") if name in remedies else say(f"plan_lacks_{name}")
        )


def race_table(contest: EarlyStopState, savings: Savings | None, say: Phrases) -> Table:
    look, race, rows = contest.look, contest.race, []
    order, going_on = contest.named(race.order), contest.named({model for pair in race.unsettled for model in pair})
    for round_ in range(1, look.round + 1):
        playing = [model for model in order if round_ in contest.rounds[model]]
        staying = [model for model in playing if round_ + 1 in contest.rounds[model]]
        if round_ == look.round:
            staying = contest.named(race.unbeaten) if look.goal == "best" else going_on
        left = some_of([model for model in playing if model not in staying], 20) or "–"
        rows.append([str(round_), str(look.sizes[round_ - 1]), str(len(playing)), left])
    columns = [say(f"race_{name}") for name in ("round", "questions", "models", f"left_{look.goal}")]
    notes = [say("race_method", measure=contest.figure.title(say.language), looks=len(look.sizes), models=race.models)]
    notes += [say("race_own_tie")] * contest.is_round_robin
    if savings and savings.calls:
        saved = {"calls": f"{savings.calls:,}", "share": f"{savings.share:.0%}"}
        notes.insert(0, say("race_saved", cost=dollars(savings.usd, say.language), **saved))
    if look.margin and not race.unsettled and len(race.unbeaten) > 1 and look.goal == "best":
        notes.insert(0, say("race_within_margin", margin=contest.figure.written(look.margin)))
    return Table(say("race_title"), columns, rows, notes, supplement=True)
