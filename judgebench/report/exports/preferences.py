"""export=preferences: `prompt`, `chosen` and `rejected`, as TRL's trainers read them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import answer_values
from judgebench.analysis.raters import Rater
from judgebench.errors import InputError
from judgebench.language import text_length
from judgebench.messages import Note, note, worded
from judgebench.records import Answer, Judgment
from judgebench.records.confidence import case_of

PREFERENCES = "preferences.jsonl"

# A model and its sample.
_Side = tuple[str, int]
_Answers = dict[tuple[str | None, int, str, int], Answer]


class _Pair(NamedTuple):
    question: str | None
    turn: int
    chosen: _Side
    rejected: _Side
    # None for a verdict that says who won, and not by how much.
    lead: float | None


def preference_file(rater: Rater, answers: Sequence[Answer], margin: float, as_text: bool) -> str:
    by_place: _Answers = {(a.question_id, a.turn, a.model, a.sample): a for a in answers if a.status == "ok"}
    left_out: Counter[str] = Counter()
    pairs = list(_of_votes(rater, left_out) if rater.compares else _of_values(rater, by_place, left_out))
    if margin and any(pair.lead is None for pair in pairs):
        raise InputError(worded("margin_needs_probabilities"))
    rows, longer = [], 0
    for pair in pairs:
        chosen, rejected = (_so_far(by_place, pair.question, pair.turn, side) for side in (pair.chosen, pair.rejected))
        if obstacle := "margin" if round(pair.lead or 0, 9) < margin else _obstacle(chosen, rejected, as_text):
            left_out[obstacle] += 1
        else:
            rows.append(_row(chosen, rejected[-1], as_text))
            longer += text_length(chosen[-1].visible_text) > text_length(rejected[-1].visible_text)
    if rows:
        note("preferences_written", name=PREFERENCES, count=len(rows), longer=f"{longer / len(rows):.0%}")
    else:
        note("preferences_none", name=PREFERENCES)
    if causes := [Note(f"pairs_{cause}", {"count": count}) for cause, count in left_out.items() if count]:
        note("preferences_left_out", name=PREFERENCES, causes=causes)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _of_votes(rater: Rater, left_out: Counter[str]) -> Iterator[_Pair]:
    orders = grouped(rater.verdicts, case_of)
    for vote in rater.votes:
        if not vote.decided:
            left_out[vote.winner or "failed"] += vote.weight
            continue
        sides = [(vote.model, vote.samples[0]), (vote.opponent, vote.samples[1])]
        chosen, rejected = sides if vote.winner == "model" else sides[::-1]
        lead = _lead(orders[vote.question_id, vote.turn, frozenset(sides)], chosen)
        yield _Pair(vote.question_id, vote.turn, chosen, rejected, lead)


def _lead(orders: Sequence[Judgment], chosen: _Side) -> float | None:
    """The chosen answer's probability less the other's."""
    leads = [
        (j.probabilities[0] - j.probabilities[1]) * (1 if j.sides[0] == chosen else -1)
        for j in orders
        if j.probabilities
    ]
    return max(fmean(leads), 0.0) if leads else None


def _of_values(rater: Rater, answers: _Answers, left_out: Counter[str]) -> Iterator[_Pair]:
    """The best and the worst of the answers that follow the same conversation."""
    values = answer_values(rater.verdicts)
    left_out["failed"] += sum(value is None for value in values.values())

    def asked(place: tuple[str | None, int, str, int]) -> object:
        return place[:2], _context(_so_far(answers, place[0], place[1], place[2:]))

    known = {place: value for place, value in values.items() if value is not None}
    for places in grouped(known, asked).values():
        best, worst = max(places, key=known.__getitem__), min(places, key=known.__getitem__)
        if known[best] == known[worst]:
            left_out["tie" if len(places) > 1 else "alone"] += 1
        else:
            yield _Pair(best[0], best[1], best[2:], worst[2:], known[best] - known[worst])


def _so_far(answers: _Answers, question: str | None, turn: int, side: _Side) -> list[Answer]:
    """Empty unless every turn is at hand."""
    found = [answer for each in range(1, turn + 1) if (answer := answers.get((question, each, *side)))]
    return found if len(found) == turn else []


def _context(conversation: Sequence[Answer]) -> tuple[str, ...]:
    return tuple(text for answer in conversation for text in (answer.question, answer.visible_text))[:-1]


def _obstacle(chosen: Sequence[Answer], rejected: Sequence[Answer], as_text: bool) -> str | None:
    if not (chosen and rejected):
        return "unanswered"
    obstacles = {
        "other_history": _context(chosen) != _context(rejected),
        "with_calls": any(answer.steps for answer in (*chosen, *rejected)),
        "tie": chosen[-1].visible_text == rejected[-1].visible_text,
        "later_turn": as_text and len(chosen) > 1,
    }
    return next((name for name, holds in obstacles.items() if holds), None)


def _row(chosen: Sequence[Answer], rejected: Answer, as_text: bool) -> dict[str, Any]:
    replies = {"chosen": chosen[-1].visible_text, "rejected": rejected.visible_text}
    if as_text:
        return {"prompt": rejected.question, **replies}
    prompt = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(_context(chosen))]
    return {"prompt": prompt, **{name: [{"role": "assistant", "content": text}] for name, text in replies.items()}}
