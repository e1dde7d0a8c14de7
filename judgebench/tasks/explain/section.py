"""Lays out the kinds of failure for the terminal and the report."""

import json
from collections.abc import Iterator, Sequence
from itertools import permutations

from judgebench.analysis.figures import DIFFERENCE, FAILURE_SHARE, KIND_RATE
from judgebench.analysis.marks import criterion_in_words
from judgebench.analysis.multiplicity import is_shown
from judgebench.messages import Phrases, worded
from judgebench.records import Estimate, Estimates
from judgebench.report.numbers import figure, marked_figure, number, p_text
from judgebench.report.result import Example, Section, Table
from judgebench.tasks.explain.counts import Assigned
from judgebench.tasks.explain.failures import Failed, Results
from judgebench.tasks.explain.kinds import Kind

_MOST_SHOWN, _LONGEST_TEXT, _MOST_DIFFERENCES = 200, 3000, 5


def section_of(
    models: Sequence[Results], assigned: Assigned, kinds: Sequence[Kind], estimates: Estimates, say: Phrases
) -> Section:
    """Builds the report's section on the kinds of failure. `kinds` come with the commonest first."""
    lead = [*_differences(estimates, say), *(_commonest(results, assigned, estimates, say) for results in models)]
    if len({results.judged_by for results in models}) > 1:
        lead.append(say("explain_judged_otherwise"))
    elif any(2 * len(set(a.keys.values()) & set(b.keys.values())) <= len(a.keys) for a, b in permutations(models, 2)):
        lead.append(say("explain_other_cases"))
    if unjudged := sum(not judged for results in models for judged in results.tries.values()):
        lead.append(say("explain_unjudged", count=unjudged))
    if unassigned := sum(group.count(None) for group in assigned.values()):
        lead.append(say("explain_unassigned", count=unassigned))
    if any(kind.description for kind in kinds):
        lead.append(say("explain_model_labelled"))
    failing = [results for results in models if results.failures]
    columns = [say("kind"), *(head for results in failing for head in (results.name, say("kind_share")))]
    rows = [
        [kind.name, *(cell for results in failing for cell in _cells(results, kind, assigned, estimates))]
        for kind in kinds
    ]
    if unassigned:
        counts = (cell for results in failing for cell in (str(assigned[results.name].count(None)), "–"))
        rows.append([worded("without_kind"), *counts])
    # Between models, one kind's share falls whenever another's grows, and its rate does not.
    drawn = KIND_RATE if len(models) > 1 else FAILURE_SHARE
    return Section(
        lead=lead,
        tables=[
            Table(
                say("kinds"),
                columns,
                rows,
                [f"{k.name}: {k.description}" for k in kinds if k.description not in ("", k.name)],
            )
        ],
        examples=[example for kind in kinds for example in _examples(kind, models, assigned, say)],
        bars={
            kind.name: [e for results in models for e in estimates.find(drawn, model=results.name, kind=kind.name)]
            for kind in kinds
        },
    )


def _count(share: Estimate) -> int:
    return round(share.value * share.n)


def _cells(results: Results, kind: Kind, assigned: Assigned, estimates: Estimates) -> tuple[str, str]:
    share = estimates.find(FAILURE_SHARE, model=results.name, kind=kind.name)[0]
    return str(assigned[results.name].count(kind)), marked_figure(share)


def _commonest(results: Results, assigned: Assigned, estimates: Estimates, say: Phrases) -> str:
    if not results.failures:
        return say("explain_no_failures", model=results.name)
    top = max(estimates.find(FAILURE_SHARE, "kind", model=results.name), key=_count)
    if _count(top) < assigned[results.name].count(None):
        return say("explain_no_kind", model=results.name, count=len(results.failures))
    return say(
        "explain_commonest", model=results.name, kind=top.by["kind"], count=_count(top), total=top.n, figure=figure(top)
    )


def _differences(estimates: Estimates, say: Phrases) -> Iterator[str]:
    gaps = estimates.find(DIFFERENCE, "kind", "opponent", of=KIND_RATE.name)
    shown = sorted(filter(is_shown, gaps), key=lambda gap: -abs(gap.value))
    for gap in shown[:_MOST_DIFFERENCES]:
        names = (gap.by["model"], gap.by["opponent"])[:: 1 if gap.value > 0 else -1]
        more, fewer = (estimates.find(KIND_RATE, model=name, kind=gap.by["kind"])[0] for name in names)
        rates = {"rate": number(more, more.value), "other_rate": number(fewer, fewer.value)}
        p = p_text(gap.p_value or 0 if gap.p_adjusted is None else gap.p_adjusted)
        yield say("explain_differs", kind=gap.by["kind"], model=names[0], opponent=names[1], p=p, **rates)
    if gaps and not shown:
        yield say("explain_no_difference")


def _of_kind(kind: Kind, results: Results, assigned: Assigned) -> list[Failed]:
    return [
        failure for failure, its_kind in zip(results.failures, assigned[results.name], strict=True) if its_kind == kind
    ]


def _examples(kind: Kind, models: Sequence[Results], assigned: Assigned, say: Phrases) -> Iterator[Example]:
    for results in models:
        for failure in _of_kind(kind, results, assigned)[: _MOST_SHOWN // len(models) or 1]:
            verdict, answer = failure.verdict, failure.answer
            texts = [(say("question"), answer.question), (results.name, answer.transcript)] if answer else []
            texts.append((criterion_in_words(verdict) or say("kind_reason"), failure.reason))
            title = say("compare_case", question=verdict.question_id, turn=verdict.turn)
            yield Example(
                kind.name, title, [(label, text[:_LONGEST_TEXT]) for label, text in texts], tags=(results.name,)
            )


def every_failure(models: Sequence[Results], assigned: Assigned) -> str:
    """Lists every failure with its kind, as JSONL."""
    rows = (
        {
            "model": results.name,
            "question_id": j.question_id,
            "turn": j.turn,
            "sample": j.sample,
            "criterion": j.criterion,
        }
        | {"kind": kind and kind.name, "reason": failure.reason}
        for results in models
        for failure, kind in zip(results.failures, assigned[results.name], strict=True)
        for j in [failure.verdict]
    )
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
