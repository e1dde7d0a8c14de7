"""Reads an experiment's traces from MLflow, and writes a run's verdicts back onto them as assessments."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from judgebench.analysis.account import CaseResult
from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import SCORE
from judgebench.analysis.marks import criterion_in_words
from judgebench.credentials import bare
from judgebench.data.questions.traces import Span, Trace
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.records import Answer, Judgment
from judgebench.report.mlflow.store import Tracker

if TYPE_CHECKING:
    from mlflow import MlflowClient

# How a source in `answers` begins that names an experiment.
TRACES = "traces:"
_PAGE = 500
_SESSION = "mlflow.trace.session"
_SIZES = "mlflow.trace.sizeStats"
CASE_PASSED = "case_passed"
# In the metadata of ours, with the judge's mode as its value.
_OURS = "judgebench.mode"


def read_traces(tracker: Tracker, experiment: str, filter_string: str | None = None) -> list[Trace]:
    """Reads the traces that the filter chooses. `experiment` is a name, or else an id."""
    absent = InputError(worded("traces_experiment_absent", name=experiment, store=bare(tracker.uri)))
    if tracker.database and not tracker.database.exists():
        raise absent
    with tracker.client() as client:
        from mlflow.exceptions import MlflowException

        stored = client.get_experiment_by_name(experiment) if experiment else None
        if stored is None and experiment.isdecimal():
            with suppress(MlflowException):
                stored = client.get_experiment(experiment)
        if stored is None or stored.lifecycle_stage != "active":
            raise absent
        # A trace that arrives meanwhile can shift another onto two pages.
        try:
            traces = {trace.id: trace for trace in _all_pages(client, stored.experiment_id, filter_string)}
        except MlflowException as error:
            if not filter_string:
                raise
            raise InputError(worded("trace_filter_unusable", error=error.message)) from None
    if not traces:
        raise InputError(worded("traces_none", name=experiment))
    return list(traces.values())


def _all_pages(client: "MlflowClient", experiment_id: str, filter_string: str | None) -> Iterator[Trace]:
    from mlflow.exceptions import MlflowException

    search: dict[str, Any] = {"locations": [experiment_id], "max_results": _PAGE, "order_by": ["timestamp_ms ASC"]}
    search["filter_string"] = filter_string
    while True:
        # A search with spans leaves out, without a word, any trace whose spans it cannot load.
        page, whole = client.search_traces(**search, include_spans=False), {}
        with suppress(MlflowException, ValueError, KeyError):
            whole = {trace.info.trace_id: trace for trace in client.search_traces(**search)}
        for info in (trace.info for trace in page):
            try:
                yield _read(info, (whole.get(info.trace_id) or client.get_trace(info.trace_id, False)).data.spans)
            except (MlflowException, ValueError, KeyError) as error:
                yield _trace(info, error=worded("trace_unreadable", cause=str(error).partition("\n")[0][:200]))
        if not page.token:
            return
        search["page_token"] = page.token


def _trace(info: Any, **content: Any) -> Trace:
    session = info.trace_metadata.get(_SESSION) or None
    return Trace(
        id=info.trace_id, session=session, started_ms=info.request_time, latency_ms=info.execution_duration, **content
    )


def _read(info: Any, spans: list[Any]) -> Trace:
    root = next((span for span in spans if span.parent_id is None), None)
    if root is None or info.state == "IN_PROGRESS":
        return _trace(info, inputs=root and root.inputs, error=worded("trace_unfinished"))
    error = _error(root) or (worded("trace_in_error") if info.state == "ERROR" else None)
    known = {span.span_id for span in spans} | {None}
    recorded = json.loads(info.trace_metadata.get(_SIZES) or "{}").get("num_spans", 0)
    lacks_spans = recorded > len(spans) or any(span.parent_id not in known for span in spans)
    content = {"inputs": root.inputs, "outputs": root.outputs, "spans": tuple(map(_span, spans))}
    return _trace(info, **content, lacks_spans=lacks_spans, error=error)


def _error(span: Any) -> str | None:
    if span.status.status_code != "ERROR":
        return None
    raised = (event.attributes.get("exception.message") for event in span.events)
    return str(span.status.description or next(filter(None, raised), None) or worded("trace_in_error"))


def _span(span: Any) -> Span:
    return Span(
        name=span.name,
        kind=span.span_type,
        started_ns=span.start_time_ns,
        inputs=span.inputs,
        outputs=span.outputs,
        attributes=span.attributes,
        error=_error(span),
    )


class Assessment(NamedTuple):
    name: str
    # None if it went unjudged, and then `error` says why.
    value: bool | float | None
    rationale: str | None
    error: str | None
    by_code: bool = False


def assessments(answers: Sequence[Answer], cases: Sequence[CaseResult]) -> Iterator[tuple[str, Assessment]]:
    """Yields each verdict as an assessment, with its trace's id. One on a whole conversation goes on the last."""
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


def put_on_traces(tracker: Tracker, assessed: Sequence[tuple[str, Assessment]], rater: str, mode: str) -> int:
    """Writes assessments onto their traces, and returns the number of traces.

    They replace what this judge said in this mode before, unless a person has overridden it.
    """
    by_trace = grouped(assessed, lambda pair: pair[0])
    with tracker.client():
        # MlflowClient has no assessments, and mlflow.log_feedback would go to the process's global store.
        from mlflow.tracing.client import TracingClient

        client = TracingClient(tracker.uri)
        for trace_id, on_trace in by_trace.items():
            earlier = [
                old
                for old in client.get_trace_info(trace_id).assessments
                if (old.metadata or {}).get(_OURS) == mode and old.source.source_id == rater
            ]
            # A verdict that the judge failed to give again stays as it was.
            judged = {old.name for old in earlier if old.value is not None}
            kept = {new.name for _, new in on_trace if new.value is None} & judged
            earlier = [old for old in earlier if old.name not in kept]
            for feedback in (_feedback(new, rater, mode) for _, new in on_trace if new.name not in kept):
                if same := next((old for old in earlier if _content(old) == _content(feedback)), None):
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
