"""What the estimates say, in sentences: who won, and how well the judge agrees with people."""

from collections.abc import Collection, Iterator, Sequence

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import (
    ACCURACY,
    AGREEMENT,
    CASE_PASS_RATE,
    CORRECTED,
    DECIDED_RATE,
    DIFFERENCE,
    ESCALATED_RATE,
    FALSE_FAIL_RATE,
    FALSE_PASS_RATE,
    OVERALL_AGREEMENT,
    PASS_RATE,
    RATING,
    REWARD,
    SCORE,
    VARIANCE_SHARE,
    WIN_RATE,
    Figure,
    figure_of,
    unit_of,
)
from judgebench.analysis.multiplicity import is_above, is_shown, pairs_of
from judgebench.analysis.ranking import (
    Ranking,
    comparable,
    errors_could_reverse,
    is_shown_ahead,
    lead_over,
    lead_over_baseline,
    precedence,
    tied_for_best,
    written_order,
)
from judgebench.messages import Phrases, some_of
from judgebench.models.prices import dollars
from judgebench.records import CHECKLIST, GRADE_SCALE, HUMAN, Estimate, Estimates
from judgebench.report.cautions import MEASURED_ON, cautions
from judgebench.report.criteria import markings
from judgebench.report.numbers import figure, number, p_text
from judgebench.report.own_figures import own_findings
from judgebench.report.planning import could_show, plan_sentences
from judgebench.report.result import RunResult
from judgebench.stats.intervals import FEWEST_QUESTIONS, ROUGH_BELOW

_MOST_CASE_FINDINGS = 4


def _agreement_findings(result: RunResult, say: Phrases) -> Iterator[str]:
    for musts in result.find(PASS_RATE, variant="must_pass"):
        if musts.by["rater"] == result.rater and musts.value < 1:
            yield say("misses_musts", model=musts.by["model"], count=round((1 - musts.value) * musts.n), n=musts.n)
    for errors, key in ((FALSE_PASS_RATE, "passes_wrongly"), (FALSE_FAIL_RATE, "fails_wrongly")):
        for wrong in result.by_precedence(result.find(errors)):
            yield say(key, rater=say.rater_of(wrong), figure=figure(wrong), n=wrong.n)
    for variant in [] if result.find(ACCURACY) else MEASURED_ON:
        yield from _vote_findings(result, variant, say)
    yield from _cascade_findings(result, say)


def _vote_findings(result: RunResult, variant: dict[str, str], say: Phrases) -> Iterator[str]:
    def measured(name: Figure, **more: str) -> dict[tuple[object, object], Estimate]:
        estimates = result.find(name, other=HUMAN, **variant, **more)
        return {
            (e.by["rater"], e.by["mode"]): e
            for e in estimates
            if e.by["rater"] != HUMAN and result.rater in (None, e.by["rater"])
        }

    overall, decided, papers = measured(OVERALL_AGREEMENT), measured(DECIDED_RATE), measured(AGREEMENT, ties="excluded")
    for who in sorted(overall, key=lambda who: (precedence(who[0], result.rater), -overall[who].value)):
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
    """Words the figures that people's labels correct.

    They come first, because a biased judge's own narrow interval is in the wrong place.
    """
    for measure in CORRECTED:
        usable = [estimate for estimate in comparable(result.find(measure.calibrated)) if estimate.has_interval]
        for of_rater in grouped(result.by_precedence(usable), lambda e: (e.by["rater"], e.by["mode"])).values():
            best, *rest = sorted(of_rater, key=lambda estimate: -estimate.value)
            values = {
                "model": best.by["model"],
                "rater": say.rater_of(best),
                "measure": say(f"compare_of_{measure.name}"),
            }
            dropped = [str(e.by["model"]) for e in result.find(measure) if not e.is_comparable]
            left_out = [say("corrected_without_dropped", models=some_of(dropped))] if dropped else []
            gaps = rest and result.find(DIFFERENCE.calibrated, **best.by, opponent=rest[0].by["model"], of=measure.name)
            for gap in (gap for gap in gaps if gap.has_interval):
                key = "corrected_lead" if is_above(gap) else "corrected_level"
                said = say(key, figure=figure(gap), opponent=gap.by["opponent"], **values)
                yield " ".join([said, *([] if is_above(gap) else could_show(gap, say)), *left_out])
            for plain in result.find(measure, **best.by):
                said = say("corrected_finding", n=best.n, figure=figure(best), plain=figure(plain), **values)
                unanswered = (plain.failed > best.failed) * [
                    say("corrected_of_answered", count=plain.failed - best.failed)
                ]
                yield " ".join([said, *unanswered, *_precision(best, say), *([] if rest else left_out)])


def _case_findings(result: RunResult, unreliable: Collection[str], say: Phrases) -> Iterator[str]:
    rates = [cases for cases in comparable(result.find(CASE_PASS_RATE)) if result.rater in (None, cases.by["rater"])]
    marked = markings(result) if rates else []
    for cases in result.by_precedence(CASE_PASS_RATE.best_first(rates))[:_MOST_CASE_FINDINGS]:
        values = {"passed": round(cases.value * cases.n), "cases": cases.n + cases.failed, "model": cases.by["model"]}
        values |= {"figure": figure(cases), "rater": say.rater_of(cases)}
        unit = "tries" if cases.n > cases.questions else "cases"
        if cases.bounds:
            sentences = [
                say(f"{unit}_pass_some_unjudged", count=cases.failed, low=number(cases, cases.bounds[0]), **values)
            ]
        else:
            sentences = [say(f"{unit}_pass", **values)]
        rows = next((m.criteria for m in marked if m.rater.by | {"model": m.model} == cases.by), [])
        if len(rows) > 1 and (worst := rows[0]).tally.unmet:
            name = say.term(worst.name) if worst.name == CHECKLIST else worst.name
            sentences.append(say("fails_most", criterion=name, count=worst.tally.unmet, n=worst.tally.judged))
        yield " ".join(sentences + _precision(cases, say) + [say("but_unreliable")] * (cases.by["rater"] in unreliable))


def headlines(result: RunResult, say: Phrases) -> list[str]:
    """Words the run's findings, with one for each rater and mode."""
    findings, rough = _findings(result, say), f" {say('rough')}"
    # Where it holds for all the questions, once is enough.
    first = next((number for number, finding in enumerate(findings) if rough in finding), 0)
    if 0 < len(result.questions) < ROUGH_BELOW:
        findings[first + 1 :] = [finding.replace(rough, "") for finding in findings[first + 1 :]]
    # Sentences are joined by a space, which Japanese does not put after a full stop.
    return [finding.replace("。 ", "。") for finding in findings]


def _findings(result: RunResult, say: Phrases) -> list[str]:
    benchmark_findings = [
        say("accuracy", rater=e.by["rater"], figure=figure(e), n=e.n)
        for e in result.by_precedence(result.find(ACCURACY))
    ]
    benchmark_findings += own_findings(result, say)
    if result.lead:
        variance = _variance_finding(result, say)
        return [
            *result.lead,
            *plan_sentences(result.estimates, say),
            *benchmark_findings,
            *variance,
            *_agreement_findings(result, say),
        ]
    unreliable = {caution.rater for caution in cautions(result, say) if caution.severe}
    findings = [*result.opening, *benchmark_findings]
    findings += _corrected_findings(result, say)
    findings += _case_findings(result, unreliable, say)
    findings += against_the_baseline(result.rankings()[:1], result.baseline, result.estimates, say)
    for ranked in result.rankings():
        if sentences := _finding(result, ranked, say):
            doubted = ranked[0].by.get("rater") in unreliable
            findings.append(" ".join(sentences + [say("but_unreliable")] * doubted))
    findings += plan_sentences(result.estimates, say)
    findings += _variance_finding(result, say)
    findings += _agreement_findings(result, say)
    if findings:
        return findings
    if result.judgments:
        return [say("no_figures")]
    answered = sum(answer.status == "ok" for answer in result.answers)
    return [say("generated", answers=answered, questions=len(result.questions))]


def against_the_baseline(
    rankings: Sequence[Ranking], baseline: str | None, estimates: Estimates, say: Phrases
) -> Iterator[str]:
    """Says which of several models, such as checkpoints, is best, and whether it beats the baseline."""
    for ranked in rankings:
        if (lead := lead_over_baseline(ranked, baseline, estimates)) and lead.p_adjusted is not None:
            shown = "beats" if is_shown_ahead(lead) else "loses_to" if is_shown(lead) else "is_level_with"
            yield say(
                f"best_{shown}_baseline",
                model=lead.by["model"],
                count=sum(e.by["model"] != baseline for e in ranked),
                baseline=baseline,
                evidence=_evidence(lead, ranked[0], say),
                questions=lead.questions,
            )


def _evidence(lead: Estimate, level: Estimate, say: Phrases) -> str:
    """Words a lead with its interval and its test. `level` is one model's own figure."""
    key = "by_win_rate" if figure_of(lead) is WIN_RATE else f"by_{lead.by.get('of', level.name)}_difference"
    is_own = figure_of(level) not in (SCORE, REWARD, RATING, WIN_RATE, CASE_PASS_RATE, PASS_RATE)
    own_key = "by_own_rate" if lead.name == level.name else "by_own_difference"
    shown = say(own_key if is_own else key, figure=figure(lead), title=unit_of(lead).title(say.language))
    if lead.p_adjusted is not None:
        return shown + say("p_adjusted", p=p_text(lead.p_adjusted))
    return shown if lead.p_value is None else shown + say("p_value", p=p_text(lead.p_value))


def _finding(result: RunResult, ranked: list[Estimate], say: Phrases) -> list[str]:
    """Words how the two leading models compare, or how the only model did."""
    best = ranked[0]
    if len(ranked) > 1 and (lead := lead_over(ranked[1], ranked, result.estimates)):
        return _contest(lead, _evidence(lead, best, say), say) + _field(result, ranked, say)
    if len(ranked) > 1 and figure_of(best) is WIN_RATE:
        return [say("never_met", rater=say.rater_of(best))]
    # These two have had their sentence already.
    if figure_of(best) in result.own_figures:
        return []
    if figure_of(best) is CASE_PASS_RATE:
        (best,) = result.find(PASS_RATE, **best.by)
    values = {"model": best.by["model"], "rater": say.rater_of(best), "questions": best.questions}
    values["top"] = f"{(best.scale or GRADE_SCALE)[1]:g}"
    failures = [say("failures_could_change", failed=best.failed)] if best.failed else []
    return [
        say({SCORE: "scores", REWARD: "earns_reward"}.get(figure_of(best), "passes"), figure=figure(best), **values),
        *_precision(best, say),
        *failures,
    ]


def _field(result: RunResult, ranked: list[Estimate], say: Phrases) -> list[str]:
    """Says where all the models stand, if there are more than two."""
    tied, models, contest = tied_for_best(ranked, result.estimates), len(ranked), result.contest
    # People's own ranking is no part of the judge's race.
    if contest and ranked[0].by.get("rater") == HUMAN:
        contest = None
    if models > 2 and contest and contest.look.goal == "order" and contest.rater.by.items() <= ranked[0].by.items():
        order = written_order(contest.named(contest.race.order), contest.leads)
        return [say("race_order" if "≈" in order else "race_order_settled", order=order)]
    if models < 3 or not tied or ranked[0].questions < FEWEST_QUESTIONS:
        return []
    if contest:
        return [say("race_remaining" if len(tied) > 1 else "race_winner", models=some_of(tied, 20))]
    return [say("tied_for_best" if len(tied) > 1 else "sole_best", models=some_of(tied, 20), pairs=pairs_of(models))]


def _contest(estimate: Estimate, evidence: str, say: Phrases) -> list[str]:
    ahead = is_shown_ahead(estimate)
    names = {"model": estimate.by["model"], "opponent": estimate.by["opponent"]}
    title = unit_of(estimate).title(say.language)
    # A benchmark's own figure may need no rater.
    names["rater"] = say.rater_of(estimate) if "rater" in estimate.by else title
    sentences = [say("beats" if ahead else "cannot_tell", evidence=evidence, questions=estimate.questions, **names)]
    sentences += [] if ahead else could_show(estimate, say)
    if errors_could_reverse(estimate):
        sentences.append(say("failures_could_change", failed=estimate.failed))
    return sentences + _precision(estimate, say)


def _precision(estimate: Estimate, say: Phrases) -> list[str]:
    if not estimate.has_interval:
        return [say("too_few" if estimate.questions < FEWEST_QUESTIONS else "unvarying")]
    return [say("rough")] if estimate.rough else []


def _variance_finding(result: RunResult, say: Phrases) -> Iterator[str]:
    """Says where the variance comes from, for the run's own model or else the best one that has replicates."""
    ranked = sorted((e for ranking in result.rankings() for e in ranking), key=lambda e: e.by["model"] != result.model)
    if shares := next(filter(None, (result.find(VARIANCE_SHARE, **e.by) for e in ranked)), None):
        parts = {str(share.by["source"]): figure(share) for share in shares}
        key = next((source for source in parts if "_and_" in source), "apart")
        yield say(f"variance_{key}", model=shares[0].by["model"], rater=say.rater_of(shares[0]), **parts)


def _cascade_findings(result: RunResult, say: Phrases) -> Iterator[str]:
    for rate in result.find(ESCALATED_RATE):
        if result.rater not in (None, rate.by["rater"]):
            continue
        sentences = [say("escalated", rater=rate.by["rater"], figure=figure(rate), n=rate.n)]
        if costs := result.cascade:
            if not costs.last_alone_usd or costs.saved_usd is None:
                key = "cascade_unpriced"
            else:
                key = "cascade_saved" if costs.saved_usd > 0 else "cascade_lost"
            amounts = {"cost": costs.cost_usd, "alone": costs.last_alone_usd, "saved": costs.saved_usd}
            sentences.append(say(key, **{name: dollars(amount, say.language) for name, amount in amounts.items()}))
        yield " ".join(sentences)
