"""When a run doubts its judge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from judgebench.analysis.figures import (
    ACCURACY,
    AGREEMENT,
    CANDIDATE_AGREEMENT,
    DECIDED_RATE,
    FAILURE_RATE,
    FALSE_FAIL_RATE,
    FALSE_PASS_RATE,
    KAPPA,
    LONGER_WIN_RATE,
    OVERALL_AGREEMENT,
    POSITION_CONSISTENCY,
    POSITION_FIRST,
    POSITION_SECOND,
    PROBE_FAILURE,
    SCORE_SPREAD,
    figure_of,
)
from judgebench.analysis.ranking import precedence
from judgebench.analysis.raters import raters_of
from judgebench.messages import Phrases
from judgebench.records import GRADE_SCALE, HUMAN, Estimate
from judgebench.report.numbers import figure, number
from judgebench.report.result import RunResult

_AGAINST_KNOWN_ANSWERS = (OVERALL_AGREEMENT, AGREEMENT, ACCURACY, CANDIDATE_AGREEMENT, PROBE_FAILURE)
_LEAST_CONSISTENCY = 0.5
_LEAST_AGREEMENT = 0.7
_LEAST_OVERALL = 0.65
_LEAST_DECIDED = 0.7
_LEAST_KAPPA = 0.4
_MOST_FAILURES = 0.2
_MOST_MISSED = 0.5
_MOST_LONGER_WINS = 0.85
_LEAST_SPREAD = 0.5
_FEWEST_GRADES_FOR_SPREAD = 10
# This run's labels, and the judge's record from an earlier one.
MEASURED_ON: tuple[dict[str, str], ...] = ({}, {"variant": "mt_bench"})


@dataclass(frozen=True)
class Caution:
    rater: str
    text: str
    # Plainly unreliable, rather than worth a look.
    severe: bool
    # The figure that is alarming, if one is.
    about: Estimate | None


def cautions(result: RunResult, say: Phrases) -> list[Caution]:
    """Lists the reasons to doubt the run's judges, with a jury's before its members'."""
    about_judges = (caution for caution in _cautions(result, say) if caution.rater != HUMAN)
    return sorted(about_judges, key=lambda caution: precedence(caution.rater, result.rater))


def _own_failure_rate(result: RunResult, failures: Estimate) -> float:
    """Gives the part of a failure rate that is the judge's doing.

    A check that broke, or an answer that came without the passages to judge it by, says nothing about the judge.
    """
    failed = [
        judgment
        for judgment in result.judgments
        if judgment.rater == failures.by["rater"]
        and judgment.failed_stage == "judging"
        and failures.by.get("model", judgment.model) in (judgment.model, judgment.opponent)
    ]
    blameless = sum(judgment.is_check or judgment.error_code == "cannot_check" for judgment in failed)
    return failures.value * (1 - blameless / len(failed)) if blameless else failures.value


def _cautions(result: RunResult, say: Phrases) -> Iterator[Caution]:
    def caution(key: str, estimate: Estimate, severe: bool, **values: object) -> Caution:
        rater = str(estimate.by["rater"])
        return Caution(rater, say(key, rater=rater, **values), severe, estimate)

    weighed = [rater.by for rater in raters_of(result.judgments) if rater.weighs_both_orders]
    known = [
        e for e in result.estimates if figure_of(e) in _AGAINST_KNOWN_ANSWERS and e.by.get("other", HUMAN) == HUMAN
    ]
    for kept in result.find(POSITION_CONSISTENCY):
        first, second = (result.find(side, **kept.by)[0].value for side in (POSITION_FIRST, POSITION_SECOND))
        shares = {"consistent": f"{kept.value:.0%}", "first": f"{first:.0%}", "second": f"{second:.0%}"}
        if kept.by in weighed:
            if first + second:
                checked = any(e.by.get("rater") == kept.by["rater"] for e in known)
                then = "" if checked else say("never_checked")
                yield replace(caution("caution_lean_cancelled", kept, False, then=then, **shares), about=None)
        elif first + second > 1 - _LEAST_CONSISTENCY:
            yield caution("caution_position", kept, True, **shares)
    alarming = (estimate for estimate in result.find(FAILURE_RATE, stage="judging") if estimate.value > _MOST_FAILURES)
    failing = sorted(((_own_failure_rate(result, e), e) for e in alarming), key=lambda pair: pair[0])
    for rate, worst in {estimate.by["rater"]: (rate, estimate) for rate, estimate in failing}.values():
        # Calls that a stopped run never sent say nothing about the judge.
        was_stopped = any(j.error_code == "stopped" for j in (*result.judgments, *result.probe_judgments))
        if rate > _MOST_FAILURES and not was_stopped:
            yield caution("caution_failures", worst, True, rate=f"{rate:.0%}")
    for variant in MEASURED_ON:
        poor = set()
        for agreement in result.find(AGREEMENT, other=HUMAN, ties="excluded", **variant):
            if agreement.high is not None and agreement.high < _LEAST_AGREEMENT:
                poor.add(agreement.by["rater"])
                yield caution("caution_agreement", agreement, True, figure=figure(agreement))
        for overall in result.find(OVERALL_AGREEMENT, other=HUMAN, **variant):
            if overall.high is not None and overall.high < _LEAST_OVERALL and overall.by["rater"] not in poor:
                yield caution("caution_overall", overall, True, figure=figure(overall))
        for decided in result.find(DECIDED_RATE, other=HUMAN, **variant):
            if decided.value < _LEAST_DECIDED:
                yield caution("caution_undecided", decided, False, rate=f"{1 - decided.value:.0%}")
    for accuracy in result.find(ACCURACY):
        if accuracy.high is not None and accuracy.high < _LEAST_OVERALL:
            yield caution("caution_accuracy", accuracy, True, figure=figure(accuracy))
    for errors, key in ((FALSE_PASS_RATE, "caution_misses_fails"), (FALSE_FAIL_RATE, "caution_misses_passes")):
        for wrong in result.find(errors):
            if wrong.value >= _MOST_MISSED:
                severe = (wrong.low or 0) > _MOST_MISSED
                yield caution(key, wrong, severe, caught=round((1 - wrong.value) * wrong.n), n=wrong.n)
    for kappa in result.find(KAPPA, other=HUMAN):
        if "of" in kappa.by and kappa.high is not None and kappa.high < _LEAST_KAPPA:
            yield caution("caution_kappa", kappa, True, figure=figure(kappa))
    for longer in result.find(LONGER_WIN_RATE):
        if longer.low is not None and longer.low > _MOST_LONGER_WINS:
            yield caution("caution_length", longer, False, rate=f"{longer.value:.0%}")
    for spread in result.find(SCORE_SPREAD):
        if spread.n >= _FEWEST_GRADES_FOR_SPREAD and spread.value < _LEAST_SPREAD * _span(spread) / _span(None):
            yield caution("caution_spread", spread, False, spread=number(spread, spread.value))


def _span(estimate: Estimate | None) -> float:
    low, high = (estimate and estimate.scale) or GRADE_SCALE
    return high - low
