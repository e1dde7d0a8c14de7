"""export=traces: a run's verdicts, as assessments on the traces that it judged."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from judgebench.analysis.account import CaseResult
from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import SCORE
from judgebench.analysis.marks import criterion_in_words
from judgebench.records import Answer, Judgment
from judgebench.report.mlflow.store import Tracker

CASE_PASSED = "case_passed"
# In the metadata of ours, with the judge's mode as its value.
_OURS = "judgebench.mode"


class Assessment(NamedTuple):
    name: str
    # None if it went unjudged, and then `error` says why.
    value: bool | float | None
    rationale: str | None
    error: str | None
    by_code: bool = False


def assessments(answers: Sequence[Answer], cases: Sequence[CaseResult]) -> Iterator[tuple[str, Assessment]]:
    """Each with its trace's id. The verdict on a whole conversation goes on the last."""
    traced = grouped((a for a in answers if a.trace_id), lambda a: (a.model, a.question_id, a.sample))
    for case in cases:
        traces = {a.turn: str(a.trace_id) for a in traced.get((case.model, case.question_id, case.sample), ())}
        yield from ((traces[verdict.turn], _of_verdict(verdict)) for verdict in case.verdicts if verdict.turn in traces)
        if traces and case.state != "left_out" and any(verdict.is_mark for verdict in case.verdicts):
            passed = {"passed": True, "failed": False}.get(case.state)
            error = "\n".join(case.errors) if passed is None else None
            yield traces[max(traces)], Assessment(CASE_PASSED, passed, "\n".join(case.unmet) or None, error)


def _of_verdict(verdict: Judgment) -> Assessment:
    # MLflow refuses a name with a full stop.
    name = (criterion_in_words(verdict) or (verdict.mode if verdict.is_mark else SCORE.name)).replace(".", "_")
    if verdict.status == "failed":
        return Assessment(name, None, None, verdict.error, verdict.is_check)
    if verdict.is_mark:
        return Assessment(name, verdict.passed, verdict.reason or None, None, verdict.is_check)
    return Assessment(name, verdict.score, verdict.reply or None, None)


def put_on_traces(tracker: Tracker, given: Sequence[tuple[str, Assessment]], rater: str, mode: str) -> int:
    """They replace what this judge said in this mode before, unless a person has overridden it. Counts the traces."""
    by_trace = grouped(given, lambda each: each[0])
    with tracker.client():
        # MlflowClient has no assessments, and mlflow.log_feedback would go to the process's global store.
        from mlflow.tracing.client import TracingClient

        client = TracingClient(tracker.uri)
        for trace_id, own in by_trace.items():
            earlier = [
                each
                for each in client.get_trace_info(trace_id).assessments
                if (each.metadata or {}).get(_OURS) == mode and each.source.source_id == rater
            ]
            # A verdict that the judge failed to give again stays as it was.
            judged = {each.name for each in earlier if each.value is not None}
            kept = {new.name for _, new in own if new.value is None} & judged
            earlier = [each for each in earlier if each.name not in kept]
            for feedback in (_feedback(new, rater, mode) for _, new in own if new.name not in kept):
                if same := next((each for each in earlier if _content(each) == _content(feedback)), None):
                    earlier.remove(same)
                else:
                    client.log_assessment(trace_id, feedback)
            for stale in earlier:
                if stale.valid is not False:
                    client.delete_assessment(trace_id, stale.assessment_id)
    return len(by_trace)


def _feedback(assessment: Assessment, rater: str, mode: str) -> Any:
    from mlflow.entities import AssessmentError, AssessmentSource, Feedback

    return Feedback(
        name=assessment.name,
        value=assessment.value,
        error=AssessmentError("UNJUDGED", assessment.error) if assessment.value is None else None,
        rationale=assessment.rationale,
        source=AssessmentSource("CODE" if assessment.by_code else "LLM_JUDGE", rater),
        metadata={_OURS: mode},
    )


def _content(feedback: Any) -> tuple[object, ...]:
    return feedback.name, feedback.value, feedback.rationale or None, feedback.error_message or None
