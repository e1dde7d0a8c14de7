"""Reads an experiment's traces from the MLflow store."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from judgebench.credentials import bare
from judgebench.data.questions.spans import Span
from judgebench.data.questions.traces import Trace
from judgebench.errors import InputError
from judgebench.messages import worded
from judgebench.report.mlflow.store import Tracker

if TYPE_CHECKING:
    from mlflow import MlflowClient

# How a source in `answers` begins that names an experiment.
TRACES = "traces:"
_PAGE = 500
_SESSION = "mlflow.trace.session"
_SIZES = "mlflow.trace.sizeStats"


def read_traces(tracker: Tracker, experiment: str, filter_string: str | None = None) -> list[Trace]:
    """Reads the traces that the filter chooses. `experiment` is a name, or else an id."""
    absent = InputError(worded("traces_experiment_absent", name=experiment, store=bare(tracker.uri)))
    if tracker.database and not tracker.database.exists():
        raise absent
    with tracker.client() as client:
        from mlflow.exceptions import MlflowException

        found = client.get_experiment_by_name(experiment) if experiment else None
        if found is None and experiment.isdecimal():
            with suppress(MlflowException):
                found = client.get_experiment(experiment)
        if found is None or found.lifecycle_stage != "active":
            raise absent
        # A trace that arrives meanwhile can shift another onto two pages.
        try:
            traces = {trace.id: trace for trace in _all_pages(client, found.experiment_id, filter_string)}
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
