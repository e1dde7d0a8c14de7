"""Puts a comparison into sentences and tables."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from judgebench.analysis.figures import CASE_PASS_RATE, MEASURES, unit_of
from judgebench.analysis.power import noise_margin
from judgebench.messages import Phrases, some_of
from judgebench.records import CHECKLIST, Estimate, GateState
from judgebench.report.numbers import figure, number, p_text, span
from judgebench.report.planning import could_show
from judgebench.report.result import Table
from judgebench.stats.intervals import UNBOUNDED
from judgebench.tasks.compare.changes import Change
from judgebench.tasks.compare.matching import Match

_WORDED = {each.name for each in (*MEASURES.values(), CASE_PASS_RATE)}
_COLUMNS = ("difference", "interval", "p", "pairs", "questions", "failed")


def _name(change: Change) -> str:
    before = change.overall.by["opponent"]
    return change.model if before == change.model else f"{before} → {change.model}"


def _measure(change: Change, say: Phrases) -> str:
    by, unit = change.overall.by, unit_of(change.overall)
    return say(f"compare_of_{by.get('variant', by['of'])}") if unit.name in _WORDED else unit.title(say.language)


def _verdict(change: Change, say: Phrases) -> str:
    values = {"model": _name(change), "measure": _measure(change, say), "figure": figure(change.overall)}
    return say(f"compare_{change.verdict}", questions=change.overall.questions, **values)


def findings(change: Change, others: Sequence[Change], state: GateState, margin: float, say: Phrases) -> list[str]:
    """Says how a model changed. The first line is the reason for its part of the gate's verdict."""
    overall = change.overall
    reason = [_verdict(change, say), say(f"compare_gate_{state}", margin=number(overall, margin))]
    if any(change.unanswered):
        reason.append(
            say("compare_unanswered", model=change.model, before=change.unanswered[0], after=change.unanswered[1])
        )
    lines = [" ".join(reason + [say("compare_fragile")] * (state != "incomplete" and change.is_fragile(margin)))]
    if state == "undecided":
        lines.append(_what_would_settle_it(change, say))
    lines += _largest_falls([change, *others], say)
    # With one mark for each case, the two figures are one.
    lines += [_verdict(other, say) for other in others if figure(other.overall) != figure(overall)]
    if overall.bounds:
        low, high = (number(overall, end) for end in overall.bounds)
        lines.append(say("compare_lost", before=change.lost[0], after=change.lost[1], low=low, high=high))
    if state == "passed" and change.verdict == "cannot_tell":
        lines += could_show(overall, say)
    return lines + [say("rough" if overall.has_interval else "too_few")] * overall.rough


def _what_would_settle_it(change: Change, say: Phrases) -> str:
    overall, needed = change.overall, change.questions_needed
    sentences = [say("compare_needed", needed=f"{needed:,}") if needed else say("compare_needs_cases")]
    sentences.append(say("compare_needs_tries"))
    low, high = unit_of(overall).scale or UNBOUNDED
    # A margin of half the scale would be no gate at all.
    if (noise := noise_margin(overall)) and (margin := math.ceil(max(noise, -overall.value) * 100) / 100) < (
        high - low
    ) / 2:
        sentences.append(say("compare_needs_margin", margin=f"{margin:g}"))
    return " ".join(sentences)


def _part(estimate: Estimate, field: str, say: Phrases) -> str:
    return say.term(CHECKLIST) if estimate.by[field] == CHECKLIST else str(estimate.by[field])


def _largest_falls(changes: Sequence[Change], say: Phrases) -> list[str]:
    for field, change in product(("criterion", "category"), changes):
        parts = sorted((part for part in change.breakdowns if field in part.by), key=lambda part: part.value)
        if len(parts) > 1 and (fallen := [part for part in parts[:3] if part.value < -1e-9]):
            return [
                say("compare_fell_most", parts=say("comma").join(f"{_part(p, field, say)} {figure(p)}" for p in fallen))
            ]
    return []


def caveats(match: Match, gated: Collection[object], say: Phrases) -> Iterator[str]:
    """Yields a sentence for each thing that limits the comparison, such as edited cases or a forced match."""
    if match.mismatches:
        yield say("compare_forced", mismatches="; ".join(match.mismatches))
    for kind, keys in match.overlap.named.items():
        yield say(f"compare_{kind}", count=len(keys), cases=some_of(keys, 20))
    for column, cases in match.overlap.changed.items():
        key = "compare_other_system" if column == "system" else "compare_other_column"
        yield say(key, column=column, count=len(cases), cases=some_of(cases))
    if match.before.info.model_traits.get("system_prompt") != match.after.info.model_traits.get("system_prompt"):
        yield say("compare_other_system_prompt")
    old, new = match.before.run.headline, match.after.run.headline
    if old and new and old.name == new.name and new.name not in gated:
        title = unit_of(new).title(say.language)
        yield say("compare_headline_not_gated", title=title, before=figure(old), after=figure(new))
    if match.unpaired:
        yield say("compare_unpaired", models=some_of(match.unpaired))
    same_setup = match.before.info.fingerprint and match.before.info.fingerprint == match.after.info.fingerprint
    if same_setup and match.before.answers == match.after.answers:
        yield say("compare_same_setup")
    if (count := len(match.models)) > 1:
        yield say("compare_several", count=count)
    yield from (
        say(f"compare_caution_{when}", caution=text)
        for when in ("before", "after")
        for text in getattr(match, when).run.cautions
    )


def tables(by_model: Sequence[Sequence[Change]], say: Phrases) -> Iterator[Table]:
    columns = [say(f"compare_column_{column}") for column in _COLUMNS]
    rows = [
        [
            _name(c) if len(changes) == 1 else f"{_name(c)}: {_measure(c, say)}",
            *map(figure, c.levels),
            *_cells(c.overall),
        ]
        for changes in by_model
        for c in changes
    ]
    heads = ["", say("compare_column_before"), say("compare_column_after"), *columns]
    yield Table(say("compare_overall"), heads, rows, [say("compare_overall_note")])
    for changes, field in product(by_model, ("criterion", "category", "turn")):
        # By the first figure that can be broken down so.
        change = next(
            (candidate for candidate in changes if any(field in part.by for part in candidate.breakdowns)), changes[0]
        )
        parts = [[_part(part, field, say), *_cells(part)] for part in change.breakdowns if field in part.by]
        if len(parts) > 1:
            name = change.model if len(changes) == 1 else f"{change.model}: {_measure(change, say)}"
            yield Table(say(f"compare_by_{field}", model=name), ["", *columns], parts, [say("compare_breakdown_note")])


def _cells(estimate: Estimate) -> list[str]:
    return [
        number(estimate, estimate.value),
        span(estimate) + "~" * estimate.rough if estimate.has_interval else "-",
        p_text(estimate.p_value if estimate.p_adjusted is None else estimate.p_adjusted),
        *map(str, (estimate.n, estimate.questions, estimate.failed)),
    ]
