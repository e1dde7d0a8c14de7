"""What the estimates say, in sentences: who won, and how well the judge agrees with people."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import (
    ACCURACY,
    AGREEMENT,
    CASE_PASS_RATE,
    DECIDED_RATE,
    DIFFERENCE,
    FALSE_PASS_RATE,
    MEASURES,
    OVERALL_AGREEMENT,
    PASS_RATE,
    RATING,
    RATING_GAP,
    SCORE,
    WIN_RATE,
    Figure,
    figure_of,
)
from judgebench.analysis.multiplicity import holm, is_above, p_against, pairs_of
from judgebench.messages import Phrases, some_of
from judgebench.records import CASCADE, CHECKLIST, GRADE_SCALE, HUMAN, JURY, Estimate
from judgebench.report.cascade import cascade_findings
from judgebench.report.cautions import MEASURED_ON, cautions
from judgebench.report.numbers import figure, number, p_text
from judgebench.report.own_figures import own_findings
from judgebench.report.result import RunResult
from judgebench.report.variance import variance_finding
from judgebench.stats.bootstrap import FEWEST_QUESTIONS

_MOST_CASE_FINDINGS = 4


def _precedence(rater: object, result: RunResult) -> tuple[bool, bool]:
    return rater != result.rater, not str(rater).startswith((JURY, CASCADE))


def standings(result: RunResult) -> list[list[Estimate]]:
    """For each rater and mode, the models in order of the figure that suits it best. The run's own judge is first."""
    found: dict[tuple[object, object], list[Estimate]] = {}
    for standing in (SCORE, RATING, WIN_RATE, PASS_RATE):
        for key, own in grouped(result.find(standing), lambda e: (e.by["rater"], e.by["mode"])).items():
            if standing is not RATING or len(own) > 2:
                found.setdefault(key, standing.best_first(own))
    return [found[key] for key in sorted(found, key=lambda key: _precedence(key[0], result))]


def _agreement_findings(result: RunResult, say: Phrases) -> Iterator[str]:
    for musts in result.find(PASS_RATE, variant="must_pass"):
        if musts.by["rater"] == result.rater and musts.value < 1:
            yield say("misses_musts", model=musts.by["model"], count=round((1 - musts.value) * musts.n), n=musts.n)
    for wrong in result.find(FALSE_PASS_RATE):
        yield say("passes_wrongly", rater=say.rater_of(wrong), figure=figure(wrong), n=wrong.n)
    for variant in [] if result.find(ACCURACY) else MEASURED_ON:
        yield from _vote_findings(result, variant, say)
    yield from cascade_findings(result, say)


def _vote_findings(result: RunResult, variant: dict[str, str], say: Phrases) -> Iterator[str]:
    def measured(name: Figure, **more: str) -> dict[tuple[object, object], Estimate]:
        found = result.find(name, other=HUMAN, **variant, **more)
        return {
            (e.by["rater"], e.by["mode"]): e
            for e in found
            if e.by["rater"] != HUMAN and result.rater in (None, e.by["rater"])
        }

    overall, decided, papers = measured(OVERALL_AGREEMENT), measured(DECIDED_RATE), measured(AGREEMENT, ties="excluded")
    for who in sorted(overall, key=lambda who: -overall[who].value):
        e = overall[who]
        sentences = [say("agreed_earlier" if variant else "agrees", rater=say.rater_of(e), figure=figure(e), n=e.n)]
        if who in papers:
            sentences.append(
                say("agrees_where_decided", decided=f"{decided[who].value:.0%}", figure=figure(papers[who]))
            )
        yield " ".join(sentences + _precision(e, say))
    # A record from an earlier version has only the paper's figure.
    for e in (e for who, e in papers.items() if who not in overall):
        yield say("agreed_where_decided", rater=say.rater_of(e), figure=figure(e), n=e.n)


def _corrected_findings(result: RunResult, say: Phrases) -> Iterator[str]:
    """These come first: where the judge is off, its own narrow interval is in the wrong place."""
    for measure in MEASURES.values():
        usable = [estimate for estimate in result.find(measure.calibrated) if estimate.low is not None]
        usable.sort(key=lambda estimate: _precedence(estimate.by["rater"], result))
        for own in grouped(usable, lambda e: (e.by["rater"], e.by["mode"])).values():
            best, *rest = sorted(own, key=lambda estimate: -estimate.value)
            for gap in (
                result.find(DIFFERENCE.calibrated, **best.by, opponent=rest[0].by["model"], of=measure.name)
                if rest
                else ()
            ):
                if gap.low is not None:
                    key = "corrected_lead" if is_above(gap) else "corrected_level"
                    yield say(
                        key,
                        model=best.by["model"],
                        opponent=gap.by["opponent"],
                        rater=say.rater_of(gap),
                        figure=figure(gap),
                    )
            for plain in result.find(measure, **best.by):
                values = {"model": best.by["model"], "figure": figure(best), "plain": figure(plain)}
                yield say("corrected_finding", n=best.n, rater=say.rater_of(best), **values)


def _case_findings(result: RunResult, unreliable: Collection[str], say: Phrases) -> Iterator[str]:
    own = [cases for cases in result.find(CASE_PASS_RATE) if result.rater in (None, cases.by["rater"])]
    for cases in CASE_PASS_RATE.best_first(own)[:_MOST_CASE_FINDINGS]:
        counts = {"passed": round(cases.value * cases.n), "cases": cases.n, "model": cases.by["model"]}
        sentences = [say("cases_pass", figure=figure(cases), rater=say.rater_of(cases), **counts)]
        if cases.bounds:
            sentences.append(say("cases_unjudged", count=cases.failed, low=number(cases, cases.bounds[0])))
        best_first = sorted(result.find(PASS_RATE, "criterion", **cases.by), key=lambda e: e.value)[::-1]
        failing = {round((1 - e.value) * e.n): e for e in best_first}
        if len(best_first) > 1 and (count := max(failing, default=0)):
            sentences.append(
                say(
                    "fails_most",
                    criterion=say.term(name) if (name := failing[count].by["criterion"]) == CHECKLIST else name,
                    count=count,
                    n=failing[count].n,
                )
            )
        yield " ".join(sentences + _precision(cases, say) + [say("but_unreliable")] * (cases.by["rater"] in unreliable))


def headlines(result: RunResult, say: Phrases) -> list[str]:
    """One finding for each rater and mode."""
    own = [say("accuracy", rater=e.by["rater"], figure=figure(e), n=e.n) for e in result.find(ACCURACY)]
    own += own_findings(result, say)
    if result.lead:
        variance = variance_finding(result, standings(result), say)
        return [*result.lead, *own, *variance, *_agreement_findings(result, say)]
    unreliable = {caution.rater for caution in cautions(result, say) if caution.severe}
    findings = [*result.opening, *own]
    findings += _case_findings(result, unreliable, say)
    findings += _corrected_findings(result, say)
    for ranked in standings(result):
        if sentences := _finding(result, ranked, say):
            findings.append(" ".join(sentences + [say("but_unreliable")] * (ranked[0].by["rater"] in unreliable)))
    findings += variance_finding(result, standings(result), say)
    findings += _agreement_findings(result, say)
    if findings:
        return findings
    if result.judgments:
        return [say("no_figures")]
    answered = sum(answer.status == "ok" for answer in result.answers)
    return [say("generated", answers=answered, questions=len(result.questions))]


def _finding(result: RunResult, ranked: list[Estimate], say: Phrases) -> list[str]:
    """About the two leaders, or the only model."""
    best = ranked[0]
    if len(ranked) > 1 and (lead := _lead(result, ranked, ranked[1])):
        evidence = "by_win_rate" if figure_of(lead) is WIN_RATE else f"by_{best.name}_difference"
        return _contest(lead, evidence, say) + _field(tied_for_best(result, ranked), len(ranked), say)
    if len(ranked) > 1 and figure_of(best) is WIN_RATE:
        return [say("never_met", rater=say.rater_of(best))]
    values = {"model": best.by["model"], "rater": say.rater_of(best), "questions": best.questions}
    values["top"] = f"{(best.scale or GRADE_SCALE)[1]:g}"
    failures = [say("failures_could_change", failed=best.failed)] if best.failed else []
    return [
        say("scores" if figure_of(best) is SCORE else "passes", figure=figure(best), **values),
        *_precision(best, say),
        *failures,
    ]


def _lead(result: RunResult, ranked: list[Estimate], other: Estimate) -> Estimate | None:
    """The leader's, over another model: a difference, or their head-to-head win rate."""
    best = ranked[0]
    pair = best.by | {"opponent": other.by["model"]}
    met = next(iter(result.find(WIN_RATE, **pair)), None)
    if figure_of(best) is WIN_RATE:
        return met if len(ranked) == 2 else None
    gaps = result.find(RATING_GAP, **pair) if figure_of(best) is RATING else []
    # Where every vote goes one way, resampling never moves a rating; their head-to-head still has an interval.
    if gaps and gaps[0].low is None and met and met.value >= 0.5:
        return replace(met, p_adjusted=holm([p_against(met, 0.5)], pairs_of(len(ranked)))[0])
    return next(iter(gaps or result.find(DIFFERENCE, **pair, of=best.name)), None)


def _even(lead: Estimate) -> float:
    return 0.5 if figure_of(lead) is WIN_RATE else 0.0


def tied_for_best(result: RunResult, ranked: list[Estimate]) -> list[str]:
    """The leader, and every model that it is not shown to beat."""
    leads = {str(other.by["model"]): _lead(result, ranked, other) for other in ranked[1:]}
    return [str(ranked[0].by["model"]), *(m for m, lead in leads.items() if not (lead and is_above(lead, _even(lead))))]


def _field(tied: list[str], models: int, say: Phrases) -> list[str]:
    if models < 3:
        return []
    return [say("tied_for_best" if len(tied) > 1 else "sole_best", models=some_of(tied, 20), pairs=pairs_of(models))]


def _contest(estimate: Estimate, evidence: str, say: Phrases) -> list[str]:
    even = _even(estimate)
    ahead = is_above(estimate, even)
    names = {"model": estimate.by["model"], "opponent": estimate.by["opponent"], "rater": say.rater_of(estimate)}
    shown = say(evidence, figure=figure(estimate))
    shown += "" if estimate.p_adjusted is None else say("p_adjusted", p=p_text(estimate.p_adjusted))
    sentences = [say("beats" if ahead else "cannot_tell", evidence=shown, questions=estimate.questions, **names)]
    if estimate.bounds and estimate.bounds[0] <= even <= estimate.bounds[1]:
        sentences.append(say("failures_could_change", failed=estimate.failed))
    return sentences + _precision(estimate, say)


def _precision(estimate: Estimate, say: Phrases) -> list[str]:
    if estimate.low is None:
        return [say("too_few" if estimate.questions < FEWEST_QUESTIONS else "unvarying")]
    return [say("rough")] if estimate.rough else []
