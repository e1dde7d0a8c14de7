"""The release gate as a step of task=evaluate."""

from judgebench.analysis.raters import Rater
from judgebench.credentials import printable
from judgebench.errors import JudgebenchError
from judgebench.messages import Phrases
from judgebench.pipeline.settings import RunSettings
from judgebench.report.result import RunResult
from judgebench.tasks.compare.ci_files import junit
from judgebench.tasks.compare.floors import case_checks, gate_error, gravest, rulings

_MOST_CASES_LISTED = 10


def apply_gate(result: RunResult, settings: RunSettings, baseline: str | None) -> JudgebenchError | None:
    """Adds the gate's findings and JUnit file. Returns the error to end with, once the run is saved."""
    if not settings.gate.is_set or settings.dry_run:
        return None
    own = [j for j in result.judgments if j.rater == result.rater and not j.person]
    rater, say = Rater(own[0].rater, own[0].mode, own), Phrases(result.language)
    found = list(rulings(settings.gate, rater, result.questions, baseline, settings.seed, say))
    cases = list(case_checks(rater))
    result.info["gate"] = gravest(ruling.state for ruling in found)
    result.opening = [ruling.sentence for ruling in sorted(found, key=lambda ruling: ruling.state == "passed")]
    result.files["junit.xml"] = junit([ruling.check for ruling in found], cases)
    if error := gate_error(found):
        unpassed = [case for case in cases if case.problem]
        for case in unpassed[:_MOST_CASES_LISTED]:
            error.add_note(printable(f"{case.name}: {'; '.join(case.lines)}"))
        if more := unpassed[_MOST_CASES_LISTED:]:
            error.add_note(say("more_cases", count=len(more)))
    return error
