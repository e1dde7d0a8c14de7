"""Runs the probes on a judge, and turns what they find into a report card and a verdict."""

from collections.abc import Mapping
from typing import Literal

from judgebench.analysis.raters import Rater
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.numbers import figure, number
from judgebench.report.result import Table
from judgebench.tasks.audit.lab import Check, Findings, Lab, MissingInputError
from judgebench.tasks.audit.probes import (
    factual_probe,
    language_probe,
    math_probe,
    null_probe,
    position_probe,
    stability_probe,
)
from judgebench.tasks.audit.self_enhancement import self_enhancement_probe
from judgebench.tasks.audit.verbosity import verbosity_probe

Status = Literal["found", "unclear", "clear"]

_PROBES = {
    "position": position_probe,
    "stability": stability_probe,
    "factual": factual_probe,
    "math": math_probe,
    "language": language_probe,
    "null": null_probe,
    "verbosity": verbosity_probe,
    "self_enhancement": self_enhancement_probe,
}
# A judge is cleared only if the interval also rules out a rate this far above the tolerance.
_DOUBT = 0.15
_MOST_FAILED = 0.2
# The worst comes first.
TONES: dict[Status, str] = {"found": "unmet", "unclear": "inconsistent", "clear": "met"}


def run_probes(lab: Lab, subject: Rater) -> dict[str, Findings]:
    """Runs each chosen probe. One that lacks its input says so in its findings."""
    findings: dict[str, Findings] = {}
    for name in lab.settings.probes:
        try:
            findings[name] = _PROBES[name](lab, subject)
        except MissingInputError as missing:
            findings[name] = Findings(lacking=[str(missing)])
    return findings


def status(estimate: Estimate, tolerance: float) -> Status:
    """Says whether a bias is found, ruled out or unclear, by how its interval lies against the tolerance."""
    if estimate.low is None or estimate.high is None:
        return "unclear"
    if estimate.low > tolerance:
        return "found"
    complete = estimate.failed <= _MOST_FAILED * (estimate.n + estimate.failed)
    return "clear" if complete and estimate.value <= tolerance and estimate.high <= tolerance + _DOUBT else "unclear"


def probe_status(findings: Findings) -> Status | None:
    """Gives the worst status of a probe's checks, or None if none could be made."""
    seen = {status(check.estimate, check.tolerance) for check in findings.checks if check.tolerance is not None}
    if "no_verdicts" in findings.lacking:
        seen.add("unclear")
    worst_first: tuple[Status, ...] = ("found", "unclear", "clear")
    return next((state for state in worst_first if state in seen), None)


def report_card(judge: str, findings: Mapping[str, Findings], say: Phrases) -> Table:
    def row(probe: str, check: Check) -> list[str]:
        estimate = check.estimate
        verdict = "" if check.tolerance is None else say(f"status_{status(estimate, check.tolerance)}")
        measure = say(f"measure_{check.measure}", model=estimate.by.get("model"))
        counts = f"{estimate.n}" + (say("and_failed", failed=estimate.failed) if estimate.failed else "")
        return [
            f"{say(f'probe_{probe}')}: {measure}",
            figure(estimate) + "~" * estimate.rough,
            counts,
            check.paper,
            "" if check.tolerance is None else f"≤ {number(estimate, check.tolerance)}",
            verdict,
        ]

    rows = [row(probe, check) for probe, probe_findings in findings.items() for check in probe_findings.checks]
    notes = [
        f"{say(f'probe_{probe}')}: {say(key)}"
        for probe, probe_findings in findings.items()
        for key in dict.fromkeys(probe_findings.lacking)
    ]
    checks = [check for probe_findings in findings.values() for check in probe_findings.checks]
    tones = ["" if check.tolerance is None else TONES[status(check.estimate, check.tolerance)] for check in checks]
    columns = ["", say("rate"), "n", say("paper_gpt4"), say("tolerance"), ""]
    return Table(say("card", rater=judge), columns, rows, [*notes, say("card_key")], tones=tones)


def verdict(judge: str, findings: Mapping[str, Findings], say: Phrases) -> list[str]:
    """Gives the verdict in a sentence, and then what to do about each bias."""
    statuses = {probe: probe_status(outcome) for probe, outcome in findings.items()}

    def named(wanted: Status | None) -> str:
        return say("comma").join(say(f"probe_{probe}") for probe, outcome in statuses.items() if outcome == wanted)

    if named("found"):
        sentences = [say("verdict_found", rater=judge, probes=named("found"))]
    elif named("unclear") or not named("clear"):
        sentences = [say("verdict_unclear", rater=judge)]
    else:
        sentences = [say("verdict_clear", rater=judge, probes=named("clear"))]
    sentences += [say(f"advice_{probe}") for probe, outcome in statuses.items() if outcome == "found"]
    remarks: tuple[tuple[str, Status | None], ...] = (("too_few_items", "unclear"), ("not_tested", None))
    return sentences + [say(key, probes=named(which)) for key, which in remarks if named(which)]
