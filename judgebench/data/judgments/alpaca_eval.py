"""AlpacaEval's annotations: two outputs, and a `preference` from 1 (the first is better) to 2 (the second is)."""

import re
import unicodedata

from judgebench.data.judgments.raters import Rater
from judgebench.data.questions.columns import ID
from judgebench.data.questions.extracted_text import extract_text
from judgebench.data.questions.matching import plain
from judgebench.data.questions.question_files import category_of
from judgebench.data.tables.rows import Row, as_text
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import Answer, Failure, Judgment, Preference, Question, Source, Subject

COLUMNS = {"instruction", "output_1", "output_2", "preference"}


def are_annotations(rows: list[Row]) -> bool:
    """A sheet with the same columns may name its winners in words."""
    if not any(row.spelled().keys() >= COLUMNS for row in rows[:100]):
        return False
    return any(re.match(r"-?\d", as_text(row.spelled().get("preference")) or "") for row in rows)


def instruction_id(wording: str) -> str:
    """Its files have no ids, so the wording is what joins one model's to another's."""
    return content_hash(unicodedata.normalize("NFC", plain(wording)))[:10]


def annotation(row: Row, rater: Rater) -> tuple[Question, list[Answer], Judgment]:
    question_id, category = row.id(*ID), category_of(row)
    named = [row.text(f"generator_{side}", f"model_{side}", f"model_{ab}") for side, ab in ("1a", "2b")]
    row = row.rewritten(*row.values, **row.spelled())
    if not (wording := row.text("instruction")):
        raise row.error(worded("instruction_empty"))
    if given := row.text("input"):
        wording = f"{wording}\n\n{given}"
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
    return question, answers, Judgment(Source.plain(rater.name, "preference", rater.person), subject, _verdict(row))


def _verdict(row: Row) -> Preference | Failure:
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
