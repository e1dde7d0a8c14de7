"""Trust or Escalate's layout: two outputs, a person's vote, and one judge's probability for each output."""

import math
from typing import NamedTuple

from judgebench.data.questions.question_files import category_of
from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row, as_text
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import HUMAN, Answer, Failure, Judgment, Preference, Question, Source, Subject, Winner

COLUMNS = {"instruction", "outputs", "preferences", "probs"}
_NAMES = ("output_1", "output_2")
_VOTES: dict[str, Winner] = {"1": "model", "2": "opponent"}


class RatedPair(NamedTuple):
    question: Question
    answers: list[Answer]
    judgments: list[Judgment]


def rated_pair(row: Row, judge: str) -> RatedPair:
    wording, outputs = row.text("instruction"), listed(row, "outputs")
    if not wording or len(outputs) != 2 or not all(isinstance(output, str) for output in outputs):
        raise row.error(worded("rated_pair_incomplete"))
    # There are no ids, and an instruction may come again with other outputs.
    question = Question(id=content_hash([wording, *outputs])[:10], turns=(wording,), category=category_of(row))
    answers = [
        Answer(model=name, question_id=question.id, question=wording, text=text)
        for name, text in zip(_NAMES, outputs, strict=True)
    ]
    subject = Subject(question.id, _NAMES[0], _NAMES[1], category=question.category)
    judgments = [Judgment(Source.plain(judge, "preference", False), subject, _verdict(row))]
    if winner := _vote(row):
        judgments.append(Judgment(Source.plain(HUMAN, "preference", True), subject, Preference(winner)))
    return RatedPair(question, answers, judgments)


def _vote(row: Row) -> Winner | None:
    given = row.get("preferences") or {}
    vote = as_text(given.get("human")) if isinstance(given, dict) else "?"
    if vote and vote not in _VOTES:
        raise row.error(worded("human_preference_unreadable"))
    return _VOTES.get(vote or "")


def _verdict(row: Row) -> Preference | Failure:
    chances = [0, 0] if row.get("probs") is None else listed(row, "probs")
    if len(chances) != 2 or not all(type(chance) in (int, float) and 0 <= chance < math.inf for chance in chances):
        raise row.error(worded("probs_unreadable"))
    if not (total := sum(chances)):
        return Failure(worded("no_recorded_probabilities"))
    first, second = (chance / total for chance in chances)
    return Preference("tie" if first == second else "model" if first > second else "opponent", (first, second, 0.0))
