"""export=preferences and export=sft: a run's tries as the prompts and replies that TRL's trainers read."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, NamedTuple

from judgebench.analysis.estimator import grouped
from judgebench.analysis.marks import answer_values
from judgebench.analysis.raters import Rater
from judgebench.errors import InputError
from judgebench.judging.cases import as_judged
from judgebench.language import text_length
from judgebench.messages import Note, note, worded
from judgebench.records import Judgment, Message, sample_name
from judgebench.records.pooling import case_of
from judgebench.report.result import Evidence

PREFERENCES = "preferences.jsonl"
# A model and its sample.
_Side = tuple[str, int]
SFT = "sft.jsonl"


@dataclass(frozen=True)
class Chat:
    """A conversation up to one reply, as a training example."""

    prompt: tuple[Message, ...]
    reply: str
    has_calls: bool
    is_cut_off: bool

    @property
    def prompt_messages(self) -> list[dict[str, str]]:
        return [*map(asdict, self.prompt)]

    @property
    def reply_messages(self) -> list[dict[str, str]]:
        return [{"role": "assistant", "content": self.reply}]


def values_to_learn_from(rater: Rater) -> dict[tuple[str | None, int, str, int], float | None]:
    """Gives each answer's value, leaving out the earlier turns of a try that did not pass as a whole conversation."""
    as_a_whole = (mark for mark in rater.marks if mark.rule and mark.rule.once and not mark.passed)
    doubted = {(mark.question_id, turn, mark.model, mark.sample) for mark in as_a_whole for turn in range(1, mark.turn)}
    return {place: value for place, value in answer_values(rater.verdicts).items() if place not in doubted}


class Chats:
    """Looks up a run's tries as training examples."""

    def __init__(self, result: Evidence) -> None:
        self._questions = {question.id: question for question in result.questions}
        self._answers = {(a.question_id, a.turn, a.model, a.sample): a for a in result.answers if a.status == "ok"}

    def up_to(self, case: str | None, turn: int, model: str, sample: int) -> Chat | None:
        """Gives a try up to its reply in this turn. None unless every turn is at hand."""
        answers = [a for number in range(1, turn + 1) if (a := self._answers.get((case or "", number, model, sample)))]
        if len(answers) < turn:
            return None
        question = self._questions.get(case or "")
        shown = question and as_judged(question, answers[:1])
        messages = list(shown.context if shown else ())
        if shown and (greeting := shown.fields.get("greeting")):
            messages.append(Message("assistant", greeting))
        for answer in answers:
            messages += [Message("user", answer.question), Message("assistant", answer.visible_text)]
        return Chat(tuple(messages[:-1]), messages[-1].content, any(a.steps for a in answers), answers[-1].truncated)


class _Pair(NamedTuple):
    question: str | None
    turn: int
    chosen: _Side
    rejected: _Side
    # None for a verdict that says who won, and not by how much.
    lead: float | None
    verdicts: tuple[float | str, float | str] = ("won", "lost")


def preference_file(rater: Rater, result: Evidence, margin: float, as_text: bool) -> str:
    """Writes pairs of a chosen and a rejected answer as JSON Lines, and notes which pairs were left out."""
    chats = Chats(result)
    left_out: Counter[str] = Counter()
    pairs = list(_pairs_from_votes(rater, left_out) if rater.compares else _pairs_from_values(rater, chats, left_out))
    if margin and any(pair.lead is None for pair in pairs):
        raise InputError(worded("margin_needs_probabilities"))
    rows, longer = list[dict[str, object]](), 0
    for pair in pairs:
        chosen, rejected = (chats.up_to(pair.question, pair.turn, *side) for side in (pair.chosen, pair.rejected))
        if obstacle := "margin" if round(pair.lead or 0, 9) < margin else _reason_to_skip(chosen, rejected, as_text):
            left_out[obstacle] += 1
        else:
            assert chosen and rejected
            rows.append({"id": len(rows) + 1, **_texts(chosen, rejected, as_text), **_origin(pair, rater.name)})
            longer += text_length(chosen.reply) > text_length(rejected.reply)
    if rows:
        note("preferences_written", name=PREFERENCES, count=len(rows), longer=f"{longer / len(rows):.0%}")
    else:
        note("preferences_none", name=PREFERENCES)
    if causes := [Note(f"pairs_{cause}", {"count": count}) for cause, count in left_out.items() if count]:
        note("preferences_left_out", name=PREFERENCES, causes=causes)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _pairs_from_votes(rater: Rater, left_out: Counter[str]) -> Iterator[_Pair]:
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
    """Gives the chosen answer's probability minus the other's. None if the verdicts have no probabilities."""
    leads = [
        (j.probabilities[0] - j.probabilities[1]) * (1 if j.sides[0] == chosen else -1)
        for j in orders
        if j.probabilities
    ]
    return max(fmean(leads), 0.0) if leads else None


def _pairs_from_values(rater: Rater, chats: Chats, left_out: Counter[str]) -> Iterator[_Pair]:
    """Pairs the best and the worst of the answers that follow the same conversation."""
    values = values_to_learn_from(rater)
    left_out["failed"] += sum(value is None for value in values.values())

    def asked(place: tuple[str | None, int, str, int]) -> object:
        return place[:2], (chat := chats.up_to(*place)) and chat.prompt

    known = {place: value for place, value in values.items() if value is not None}
    for places in grouped(known, asked).values():
        best, worst = max(places, key=known.__getitem__), min(places, key=known.__getitem__)
        if known[best] == known[worst]:
            left_out["tie" if len(places) > 1 else "alone"] += 1
        else:
            yield _Pair(best[0], best[1], best[2:], worst[2:], known[best] - known[worst], (known[best], known[worst]))


def _reason_to_skip(chosen: Chat | None, rejected: Chat | None, as_text: bool) -> str | None:
    if not (chosen and rejected):
        return "unanswered"
    obstacles = {
        "other_history": chosen.prompt != rejected.prompt,
        "with_calls": chosen.has_calls or rejected.has_calls,
        "tie": chosen.reply == rejected.reply,
        "later_turn": as_text and len(chosen.prompt) > 1,
    }
    return next((name for name, holds in obstacles.items() if holds), None)


def _texts(chosen: Chat, rejected: Chat, as_text: bool) -> dict[str, Any]:
    if as_text:
        return {"prompt": chosen.prompt[0].content, "chosen": chosen.reply, "rejected": rejected.reply}
    return {"prompt": chosen.prompt_messages, "chosen": chosen.reply_messages, "rejected": rejected.reply_messages}


def _origin(pair: _Pair, rater: str) -> dict[str, Any]:
    """Says where a row came from. The lead is not called `margin`, since TRL would add such a column to its loss."""
    return {
        "case": pair.question,
        "turn": pair.turn,
        "rater": rater,
        "chosen_model": sample_name(*pair.chosen),
        "rejected_model": sample_name(*pair.rejected),
        "chosen_verdict": pair.verdicts[0],
        "rejected_verdict": pair.verdicts[1],
        "lead": pair.lead and round(pair.lead, 9),
    }


def sft_file(rater: Rater, result: Evidence, floor: float) -> str:
    """Writes a row for each question and turn whose best answer reaches the floor."""
    if rater.compares:
        raise InputError(worded("sft_needs_values"))
    chats, values, rows = Chats(result), values_to_learn_from(rater), []
    by_turn = grouped(list(values), lambda place: place[:2])
    for (case, turn), places in by_turn.items():
        usable = [
            (value, chat, place)
            for place in places
            if (value := values[place]) is not None and round(value, 9) >= floor and (chat := chats.up_to(*place))
            if chat.reply.strip() and not (chat.has_calls or chat.is_cut_off)
        ]
        if usable:
            value, chat, place = max(usable, key=lambda entry: entry[0])
            origin = {
                "case": case,
                "turn": turn,
                "rater": rater.name,
                "model": sample_name(*place[2:]),
                "verdict": value,
            }
            rows.append({"prompt": chat.prompt_messages, "completion": chat.reply_messages, **origin})
    note("sft_written", name=SFT, count=len(rows), total=len(by_turn), floor=f"{floor:g}")
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
