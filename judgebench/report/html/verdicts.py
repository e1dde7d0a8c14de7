"""Words judgments for the question browser, and finds where a judge disagrees with people."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from judgebench.analysis.estimator import grouped
from judgebench.analysis.votes import to_votes
from judgebench.messages import Phrases, for_readers, section
from judgebench.records import GRADE_SCALE, Judgment, Winner

_LOW_GRADE_BELOW, _HIGH_GRADE_FROM = 0.33, 0.75
_GRADES_APART = 2
_MARKS: dict[bool | None, str] = {True: "met", False: "unmet"}


@dataclass(slots=True)
class Verdict:
    rater: str
    person: bool
    # What the filter and the colours go by: decided, tie, inconsistent, failed, high, middle, low, met or unmet.
    kind: str
    label: str
    winner: str | None = None
    score: float | None = None
    criterion: str | None = None
    wording: str | None = None
    is_mark: bool = False
    # Each is (heading, text).
    reasons: list[tuple[str, str]] = field(default_factory=list)
    disagrees: bool = False


def verdicts(judgments: Sequence[Judgment], grades: Sequence[Sequence[Judgment]], say: Phrases) -> list[Verdict]:
    """Words the judgments on one answer or pair. For a pair, `grades` holds each answer's own judgments."""
    worded = []
    for orders in grouped(judgments, lambda j: (j.rater, j.mode, j.repeat) if j.one_order else id(j)).values():
        first = orders[0]
        worded.append(
            _vote(orders, say) if first.opponent else _mark(first, say) if first.is_mark else _grade(first, say)
        )
    people = [verdict for verdict in worded if verdict.person]
    if people and grades:
        worded += _votes_from_grades(grades[0], grades[1], say)
    judges = [verdict for verdict in worded if not verdict.person]
    if usable := [verdict for verdict in people if verdict.kind != "failed"]:
        for verdict in judges:
            verdict.disagrees = verdict.kind != "failed" and _disagrees(verdict, usable)
    return judges + people


def _disagrees(verdict: Verdict, people: list[Verdict]) -> bool:
    if verdict.kind in _MARKS.values():
        return any(
            p.criterion == verdict.criterion and p.kind in _MARKS.values() and p.kind != verdict.kind for p in people
        )
    if verdict.kind == "middle" and verdict.score is None:
        return False
    if verdict.score is not None:
        scores = [person.score for person in people if person.score is not None]
        return bool(scores) and abs(verdict.score - fmean(scores)) >= _GRADES_APART
    tally = Counter(person.winner for person in people)
    return tally[verdict.winner] < max(tally.values())


def _rater(judgment: Judgment, say: Phrases) -> str:
    return say.rater(judgment.rater, None if judgment.person else judgment.mode)


def _reasons(heading: str, judgment: Judgment) -> list[tuple[str, str]]:
    text = "\n\n".join(filter(None, (judgment.error, judgment.reply)))
    return [(heading, text)] if text or heading else []


def _grade(judgment: Judgment, say: Phrases) -> Verdict:
    score, (low, high) = judgment.score, judgment.scale or GRADE_SCALE
    if score is None:
        kind, label = "failed", say("verdict_failed")
    elif judgment.kind == "reward":
        # It has no ends to be near, and cannot be set against a person's grade.
        return Verdict(_rater(judgment, say), False, "middle", say("verdict_reward", score=f"{score:.3f}"))
    else:
        share = round((score - low) / (high - low), 9)
        kind = "low" if share < _LOW_GRADE_BELOW else "middle" if share < _HIGH_GRADE_FROM else "high"
        label = say("verdict_grade", score=f"{score:.3g}", top=f"{high:g}")
    return Verdict(_rater(judgment, say), judgment.person, kind, label, score=score, reasons=_reasons("", judgment))


def _mark(judgment: Judgment, say: Phrases) -> Verdict:
    kind = _MARKS.get(judgment.passed, "failed")
    score = "" if judgment.score is None else f" ({judgment.score:.3g})"
    label = say("verdict_unanswered" if judgment.failed_stage == "generation" else f"verdict_{kind}") + score
    verdict = Verdict(_rater(judgment, say), judgment.person, kind, label, criterion=judgment.criterion, is_mark=True)
    verdict.wording = None if judgment.wording == judgment.criterion else for_readers(judgment.wording)
    verdict.reasons = [("", judgment.reason)] if judgment.reason else _reasons("", judgment)
    if judgment.is_check:
        verdict.label = say("qualified", name=label, detail=say("is_check"))
        verdict.wording = verdict.wording and check_wording(verdict.wording, say)
    return verdict


def check_name(name: str, say: Phrases) -> str:
    """Words the name of a check that is called after its kind, such as `max_length`. Any other name stays."""
    return section(say.language, "page").get(f"check_{name}", name)


def check_wording(wording: str, say: Phrases) -> str:
    """Words a check that has no description, and so is stored as its kind and value, such as `max_length 200`."""
    kind, _, value = wording.partition(" ")
    if (name := check_name(kind, say)) == kind:
        return wording
    return say("checked_value", check=name, value=value) if value else name


def _outcome(winner: Winner | None, model: str, opponent: str | None, say: Phrases) -> tuple[str, str, str | None]:
    """Gives a vote's kind, its label and the winning model."""
    if winner in ("model", "opponent"):
        name = model if winner == "model" else opponent
        return "decided", say("verdict_wins", model=name), name
    return winner or "failed", say(f"verdict_{winner or 'failed'}"), None


def _vote(orders: list[Judgment], say: Phrases) -> Verdict:
    (vote,) = to_votes(orders)
    reasons = []
    for order in orders:
        _, label, _ = _outcome(order.winner, order.model, order.opponent, say)
        label = say("verdict_strong", verdict=label) if order.strong else label
        reasons += _reasons(say("shown_first", model=order.model, verdict=label) if order.one_order else "", order)
    outcome = _outcome(vote.winner, vote.model, vote.opponent, say)
    return Verdict(_rater(orders[0], say), orders[0].person, *outcome, reasons=reasons)


def _votes_from_grades(first: Sequence[Judgment], second: Sequence[Judgment], say: Phrases) -> list[Verdict]:
    """Turns two answers' grades into votes, so that a grading judge can be set against people's votes."""
    others = {(grade.rater, grade.mode, grade.repeat): grade for grade in second}
    votes = []
    for one in first:
        other = others.get((one.rater, one.mode, one.repeat))
        if other and not one.person and not one.is_mark and one.score is not None and other.score is not None:
            winner: Winner = "tie" if one.score == other.score else "model" if one.score > other.score else "opponent"
            reasons = [(f"{grade.model}: {_grade(grade, say).label}", grade.reply or "") for grade in (one, other)]
            outcome = _outcome(winner, one.model, other.model, say)
            votes.append(Verdict(_rater(one, say), False, *outcome, reasons=reasons))
    return votes
