"""Words a report's title, which gives the answer in one short sentence."""

import re
from typing import NamedTuple

from judgebench.analysis.figures import ACCURACY, CASE_PASS_RATE, CORRECTED, SCORE, figure_of
from judgebench.analysis.ranking import is_shown_ahead, lead_over, tied_for_best
from judgebench.messages import Phrases
from judgebench.records import GRADE_SCALE, Estimate
from judgebench.report.cautions import cautions
from judgebench.report.numbers import number
from judgebench.report.result import RunResult

# A full stop within quotes or brackets ends no sentence.
_FIRST_SENTENCE = re.compile(r"(?:“[^”]*”|「[^」]*」|\([^)]*\)|.)*?(?:\.(?= |$)|。|$)", re.S)
_LONGEST_KEPT_WHOLE = 90
# A statement of four words or more, with its evidence after a colon.
_CLAIM = re.compile(r"((?:[^ :“]+ ){3,}[^ :“]+): ")
_INTERVAL = re.compile(r" \[[-+\d.%]+, [-+\d.%]+\]")


class Heading(NamedTuple):
    title: str
    # Whatever the first finding says beyond the title.
    detail: str


def heading(result: RunResult, first_finding: str, say: Phrases) -> Heading:
    """Gives the winner or the main figure, if that is what the run is about, or else the finding's first sentence."""
    if title := _sweep_winner(result, say) if result.info.sweep else _standing(result, say):
        return Heading(title, first_finding)
    match = _FIRST_SENTENCE.match(first_finding)
    sentence = match[0] if match else first_finding
    if len(sentence) <= _LONGEST_KEPT_WHOLE:
        title = sentence
    else:
        claim = _CLAIM.match(sentence)
        title = f"{claim[1]}." if claim else _INTERVAL.sub("", sentence)
    return Heading(title, first_finding.removeprefix(title).strip())


def _sweep_winner(result: RunResult, say: Phrases) -> str | None:
    jobs = result.details.get("jobs")
    states = {job["state"] for job in jobs} if isinstance(jobs, list) else set()
    # A gate that did not pass matters more than who won.
    if not result.info.tied_for_best or not states <= {"finished", "failed", "gate_passed"}:
        return None
    best = {model for tied in result.info.tied_for_best.values() for model in tied}
    return say("title_sweep_winner", model=best.pop()) if len(best) == 1 else say("title_sweep_tied")


def _standing(result: RunResult, say: Phrases) -> str | None:
    is_corrected = any(e.has_interval for measure in CORRECTED for e in result.find(measure.calibrated))
    if result.lead or result.opening or result.find(ACCURACY) or is_corrected or not (rankings := result.rankings()):
        return None
    ranked = rankings[0]
    title = _winner(result, ranked, say) if len(ranked) > 1 else _main_figure(ranked[0], say)
    unreliable = {caution.rater for caution in cautions(result, Phrases(say.language)) if caution.severe}
    return title and say("title_doubted" if ranked[0].by.get("rater") in unreliable else "title", answer=title)


def _winner(result: RunResult, ranked: list[Estimate], say: Phrases) -> str | None:
    if len(ranked) > 2:
        tied = tied_for_best(ranked, result.estimates)
        if len(tied) == 1:
            return say("title_best", model=tied[0], count=len(ranked))
        return say("title_tied", tied=len(tied), count=len(ranked)) if tied else None
    if lead := lead_over(ranked[1], ranked, result.estimates):
        key = "title_beats" if is_shown_ahead(lead) else "title_level"
        return say(key, model=lead.by["model"], opponent=lead.by["opponent"])
    return None


def _main_figure(estimate: Estimate, say: Phrases) -> str | None:
    figure, model, value = figure_of(estimate), estimate.by.get("model"), number(estimate, estimate.value)
    if figure is CASE_PASS_RATE:
        passed, count = round(estimate.value * estimate.n), estimate.n + estimate.failed
        return say("title_cases", model=model, passed=passed, count=count)
    if figure is SCORE:
        return say("title_score", model=model, value=value, top=f"{(estimate.scale or GRADE_SCALE)[1]:g}")
    return say("title_figure", model=model, value=value, figure=figure.title(say.language)) if model else None
