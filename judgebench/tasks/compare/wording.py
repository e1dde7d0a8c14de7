"""A comparison in sentences and tables."""

from collections.abc import Iterator, Sequence

from judgebench.messages import Phrases, some_of
from judgebench.records import Estimate
from judgebench.report.numbers import figure, number, p_text, span
from judgebench.report.result import Table
from judgebench.tasks.compare.changes import Change
from judgebench.tasks.compare.matching import Match

_COLUMNS = ("difference", "interval", "p", "pairs", "questions", "failed")


def _name(change: Change) -> str:
    before = change.overall.by["opponent"]
    return change.model if before == change.model else f"{before} → {change.model}"


def findings(change: Change, margin: float, say: Phrases, *, incomplete: bool, overruled: bool) -> list[str]:
    """The first leads with the gate's result, unless it passes and another part of the gate has `overruled` that."""
    overall, decision = change.overall, change.decision
    measure = say(f"compare_of_{overall.by.get('variant', overall.by['of'])}")
    values = {"model": _name(change), "measure": measure, "figure": figure(overall), "questions": overall.questions}
    lines = [say(f"compare_{decision.verdict}", **values)]
    # In the headline itself, since the pairs that are left can look unchanged.
    if change.fragile:
        lines[0] += " " + say("compare_fragile")
    lines += _largest_falls(change, say)
    if change.unanswered:
        lines.append(say("compare_unanswered", model=change.model, count=change.unanswered))
    if overall.bounds:
        low, high = (number(overall, end) for end in overall.bounds)
        lines.append(say("compare_lost", before=change.lost[0], after=change.lost[1], low=low, high=high))
    if incomplete or overall.low is None:
        return [f"{say('compare_incomplete' if incomplete else 'compare_no_interval')} {lines[0]}", *lines[1:]]
    if decision.failed or not overruled:
        gate = say("compare_gate_failed" if decision.failed else "compare_gate_passed", margin=number(overall, margin))
        lines[0] = f"{gate} {lines[0]}"
    if decision.questions_needed:
        lines.append(say("compare_needed", needed=f"{decision.questions_needed:,}"))
    elif abs(overall.value) < 1e-9:
        lines.append(say("compare_level"))
    return lines + [say("rough")] * overall.rough


def _largest_falls(change: Change, say: Phrases) -> list[str]:
    for field in ("criterion", "category"):
        parts = sorted((part for part in change.breakdowns if field in part.by), key=lambda part: part.value)
        if len(parts) > 1 and (fallen := [part for part in parts[:3] if part.value < -1e-9]):
            return [say("compare_fell_most", parts=say("comma").join(f"{p.by[field]} {figure(p)}" for p in fallen))]
    return []


def caveats(match: Match, say: Phrases) -> Iterator[str]:
    if match.mismatches:
        yield say("compare_forced", mismatches="; ".join(match.mismatches))
    for kind, keys in match.overlap.named.items():
        yield say(f"compare_{kind}", count=len(keys), cases=some_of(keys, 20))
    if match.unpaired:
        yield say("compare_unpaired", models=some_of(match.unpaired))
    if (fingerprint := match.before.info.get("fingerprint")) and fingerprint == match.after.info.get("fingerprint"):
        yield say("compare_same_setup")
    if (count := len(match.models)) > 1:
        yield say("compare_several", count=count)
    yield from (
        say(f"compare_caution_{when}", caution=text)
        for when in ("before", "after")
        for text in getattr(match, when).cautions
    )


def tables(changes: Sequence[Change], say: Phrases) -> Iterator[Table]:
    columns = [say(f"compare_column_{column}") for column in _COLUMNS]
    rows = [[_name(c), *(number(level, level.value) for level in c.levels), *_cells(c.overall)] for c in changes]
    heads = ["", say("compare_column_before"), say("compare_column_after"), *columns]
    yield Table(say("compare_overall"), heads, rows, [say("compare_overall_note")])
    for change in changes:
        for field in ("criterion", "category", "turn"):
            parts = [[str(part.by[field]), *_cells(part)] for part in change.breakdowns if field in part.by]
            if len(parts) > 1:
                title = say(f"compare_by_{field}", model=change.model)
                yield Table(title, ["", *columns], parts, [say("compare_breakdown_note")])


def _cells(estimate: Estimate) -> list[str]:
    return [
        number(estimate, estimate.value),
        span(estimate) + "~" * estimate.rough if estimate.low is not None else "-",
        p_text(estimate.p_value if estimate.p_adjusted is None else estimate.p_adjusted),
        *map(str, (estimate.n, estimate.questions, estimate.failed)),
    ]
