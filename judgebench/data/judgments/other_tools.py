"""Reads verdicts in the layouts of AlpacaEval, Arena-Hard, LLMBar, Trust or Escalate and TRL."""

import math
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from judgebench.data.judgments.raters import Rater
from judgebench.data.layouts.preferences import SIDES, pair_id, whole_conversations
from judgebench.data.questions.chat_logs import chat_answers, read_messages
from judgebench.data.questions.columns import ID, MODEL
from judgebench.data.questions.extracted_text import extract_text
from judgebench.data.questions.matching import plain
from judgebench.data.questions.question_files import category_of
from judgebench.data.questions.turns import listed
from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.data.tables.rows import Row, as_text
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import (
    HUMAN,
    Answer,
    Call,
    Failure,
    Judgment,
    Preference,
    Question,
    Source,
    Subject,
    Winner,
    without_thinking,
)

ANNOTATION_COLUMNS = {"instruction", "output_1", "output_2", "preference"}
# Which label of a reply counts: v0.1 takes one that no other contradicts, and v2.0 the last.
Labels = Literal["sole", "last"]
LEVELS = {
    "A>>B": Preference("model", strong=True),
    "A>B": Preference("model"),
    "A=B": Preference("tie"),
    "B>A": Preference("opponent"),
    "B>>A": Preference("opponent", strong=True),
}
# Each with its mirrored spelling, such as B<A.
SPELLINGS = LEVELS | {symbol[::-1].replace(">", "<"): level for symbol, level in LEVELS.items()}
UNNAMED_BASELINE = "baseline"
_DOUBLE, _SINGLE = re.compile(r"\[\[([AB<>=]+)\]\]"), re.compile(r"\[([AB<>=]+)\]")
OUTPUTS = ("output_1", "output_2")
GOLD_COLUMNS = {"input", *OUTPUTS, "label"}
RATED_COLUMNS = {"instruction", "outputs", "preferences", "probs"}
_NAMES = ("output_1", "output_2")
_VOTES: dict[str, Winner] = {"1": "model", "2": "opponent"}


def are_annotations(rows: list[Row]) -> bool:
    """Whether the rows are AlpacaEval's annotations, and not a sheet with those columns that names winners in words."""
    if not any(row.spelled().keys() >= ANNOTATION_COLUMNS for row in rows[:100]):
        return False
    return any(re.match(r"-?\d", as_text(row.spelled().get("preference")) or "") for row in rows)


def instruction_id(wording: str) -> str:
    """Makes a question's id from its wording, since AlpacaEval's files have no ids to join models by."""
    return content_hash(unicodedata.normalize("NFC", plain(wording)))[:10]


def annotation(row: Row, rater: Rater) -> tuple[Question, list[Answer], Judgment]:
    """Reads one row of AlpacaEval's annotations."""
    question_id, category = row.id(*ID), category_of(row)
    named = [row.text(f"generator_{side}", f"model_{side}", f"model_{ab}") for side, ab in ("1a", "2b")]
    row = row.rewritten(*row.values, **row.spelled())
    if not (wording := row.text("instruction")):
        raise row.error(worded("instruction_empty"))
    if input_text := row.text("input"):
        wording = f"{wording}\n\n{input_text}"
    question = Question(
        id=question_id or instruction_id(wording),
        turns=(wording,),
        category=category or row.text("dataset"),
    )
    first, second = (name or f"output_{side}" for side, name in enumerate(named, 1))
    answers = [
        Answer(model=model, question_id=question.id, question=wording, text=text)
        for model, column in ((first, "output_1"), (second, "output_2"))
        if (text := extract_text(row.get(column)).text) is not None
    ]
    subject = Subject(question.id, first, second, category=question.category)
    return (
        question,
        answers,
        Judgment(Source.plain(rater.name, "preference", rater.person), subject, _annotated_verdict(row)),
    )


def _annotated_verdict(row: Row) -> Preference | Failure:
    preference = row.decimal("preference")
    if preference is None or preference == -1:
        return Failure(worded("no_recorded_preference"))
    if preference == 0:  # a draw, in older files
        return Preference("tie")
    # A ratio of two probabilities can pass its bound by a rounding error.
    if not 1 <= round(preference, 6) <= 2:
        raise row.error(worded("preference_off_the_scale", preference=preference))
    second = min(max(round(preference - 1, 12), 0.0), 1.0)
    chances = (round(1 - second, 12), second, 0.0) if 0 < second < 1 else None
    return Preference("tie" if second == 0.5 else "opponent" if second > 0.5 else "model", chances)


def read_label(reply: str, labels: Labels) -> Preference | None:
    """Reads Arena-Hard's verdict, such as [[A>B]], from a judge's reply. Gives None if no label counts."""
    if labels == "sole":
        distinct = set(_DOUBLE.findall(reply))
        return LEVELS.get(distinct.pop()) if len(distinct) == 1 else None
    written = _DOUBLE.findall(reply.upper()) or _SINGLE.findall(reply.upper())
    return SPELLINGS.get(written[-1]) if written else None


def games(row: Row, rater: Rater, baseline: str = UNNAMED_BASELINE, labels: Labels = "sole") -> list[Judgment]:
    """Reads the one or two games in a row of Arena-Hard's judgments.

    `baseline` is for v0.1, which does not record the name, and `labels` for a game that has no `score`.
    """
    played, model = listed(row, "games"), row.text(*MODEL)
    if not model or len(played) not in (1, 2):
        raise row.error(worded("games_incomplete"))
    pair = row.text("baseline") or baseline, model
    source = Source.plain(rater.name, "preference", person=False)
    return [
        Judgment(
            source,
            Subject(row.id(*ID, "uid"), first, second, category=category_of(row), one_order=len(played) == 2),
            *_outcome(game if isinstance(game, dict) else {}, labels),
        )
        for (first, second), game in zip((pair, pair[::-1]), played, strict=False)
    ]


def _outcome(game: dict[str, Any], labels: Labels) -> tuple[Preference | Failure, Call]:
    reply = game.get("judgment")
    text = as_text(reply.get("answer") if isinstance(reply, dict) else reply)
    if "score" in game:
        verdict = SPELLINGS.get(str(game["score"]).replace(" ", "").upper())
    else:
        verdict = read_label(without_thinking(text or ""), labels)
    return verdict or Failure(worded("no_recorded_verdict")), Call(reply=text)


class GoldPair(NamedTuple):
    """Holds a question, two answers, and a person's vote on which is better."""

    question: Question
    answers: list[Answer]
    vote: Judgment


def read_gold_pairs(paths: Iterable[Path]) -> list[GoldPair]:
    return [gold_pair(row) for path in paths for row in read_rows(path, FileSettings(), GOLD_COLUMNS)]


def gold_pair(row: Row) -> GoldPair:
    """Reads one row of LLMBar."""
    wording, label, subset = as_text(row.get("input")), row.id("label"), row.path.stem
    if not wording or label not in ("1", "2"):
        raise row.error(worded("gold_pair_incomplete"))
    # Instructions recur, with other outputs, so the place is the id.
    question = Question(id=f"{subset}-{row.number}", turns=(wording,), category=subset)
    answers = [
        Answer(model=name, question_id=question.id, question=wording, text=as_text(row.get(name)) or "")
        for name in OUTPUTS
    ]
    subject = Subject(question.id, *OUTPUTS, category=subset, question_hash=content_hash(question.turns))
    vote = Judgment(
        Source.plain(HUMAN, "preference", True), subject, Preference("model" if label == "1" else "opponent")
    )
    return GoldPair(question, answers, vote)


class RatedPair(NamedTuple):
    question: Question
    answers: list[Answer]
    judgments: list[Judgment]


def rated_pair(row: Row, judge: str) -> RatedPair:
    """Reads one row of Trust or Escalate: a pair, the judge's verdict on it, and any person's vote."""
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
    judgments = [Judgment(Source.plain(judge, "preference", False), subject, _rated_verdict(row))]
    if winner := _vote(row):
        judgments.append(Judgment(Source.plain(HUMAN, "preference", True), subject, Preference(winner)))
    return RatedPair(question, answers, judgments)


def _vote(row: Row) -> Winner | None:
    preferences = row.get("preferences") or {}
    vote = as_text(preferences.get("human")) if isinstance(preferences, dict) else "?"
    if vote and vote not in _VOTES:
        raise row.error(worded("human_preference_unreadable"))
    return _VOTES.get(vote or "")


def _rated_verdict(row: Row) -> Preference | Failure:
    chances = [0, 0] if row.get("probs") is None else listed(row, "probs")
    if len(chances) != 2 or not all(type(chance) in (int, float) and 0 <= chance < math.inf for chance in chances):
        raise row.error(worded("probs_unreadable"))
    if not (total := sum(chances)):
        return Failure(worded("no_recorded_probabilities"))
    first, second = (chance / total for chance in chances)
    return Preference("tie" if first == second else "model" if first > second else "opponent", (first, second, 0.0))


def preference_pair(row: Row) -> GoldPair:
    """Reads one row of TRL's preferences as a person's vote for the chosen side."""
    chats = {side: read_messages(row, messages) for side, messages in whole_conversations(row).items()}
    chosen, rejected = (chat_answers(chat, side, pair_id(row)) for side, chat in chats.items())
    turns = tuple(answer.question for answer in chosen)
    if not turns or turns != tuple(answer.question for answer in rejected):
        raise row.error(worded("preference_sides_differ"))
    system = chats["chosen"].system
    question = Question(
        id=pair_id(row), turns=turns, category=category_of(row), fields={"system": system} if system else {}
    )
    subject = Subject(question.id, *SIDES, len(turns), question.category, question_hash=content_hash(turns))
    vote = Judgment(Source.plain(HUMAN, "preference", True), subject, Preference("model"))
    return GoldPair(question, [*chosen, *rejected], vote)
