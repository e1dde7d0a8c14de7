"""LLMBar's layout: an instruction, two outputs and the number of the better one, with a file for each subset."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from judgebench.data.tables.reading import FileSettings, read_rows
from judgebench.data.tables.rows import Row, as_text
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import HUMAN, Answer, Judgment, Preference, Question, Source, Subject

OUTPUTS = ("output_1", "output_2")
COLUMNS = {"input", *OUTPUTS, "label"}


class GoldPair(NamedTuple):
    question: Question
    answers: list[Answer]
    vote: Judgment


def read_gold_pairs(paths: Iterable[Path]) -> list[GoldPair]:
    return [gold_pair(row) for path in paths for row in read_rows(path, FileSettings(), COLUMNS)]


def gold_pair(row: Row) -> GoldPair:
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
