"""JudgeBench's layout: a pair with its label, and in a result file a judge's decision for each order."""

from collections.abc import Sequence
from typing import Any

from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row, as_id, as_text
from judgebench.identity import content_hash
from judgebench.messages import worded
from judgebench.records import Answer, Call, Failure, Judgment, Preference, Question, Source, Subject, Winner
from judgebench.records.judgment import plain_mode

RESPONSES = ("response_A", "response_B")
RESULT_COLUMNS = {"pair_id", "judgments"}

_WINNERS: dict[str, Winner] = {"A>B": "model", "B>A": "opponent", "A=B": "tie"}
# By the start of a row's `source`.
_CATEGORIES = {
    "mmlu-pro": "knowledge",
    "livebench-reasoning": "reasoning",
    "livebench-math": "math",
    "livecodebench": "coding",
}


class LabelledPair:
    def __init__(self, row: Row) -> None:
        pair_id, wording, source = row.id("pair_id"), as_text(row.get("question")), row.text("source")
        right, texts = _WINNERS.get(row.text("label") or ""), _responses(row)
        if not pair_id or not wording or right in (None, "tie") or None in texts:
            raise row.error(worded("labelled_pair_incomplete"))
        category = next((name for start, name in _CATEGORIES.items() if (source or "").startswith(start)), source)
        self.right = right
        self.question = Question(id=pair_id, turns=(wording,), category=category)
        self.answers = [
            Answer(model=name, question_id=pair_id, question=wording, text=text)
            for name, text in zip(RESPONSES, texts, strict=True)
        ]

    def is_in(self, row: Row) -> bool:
        """Whether the row's label and responses, as far as it has them, are this pair's."""
        given = zip(_responses(row), self.answers, strict=True)
        same = all(text is None or text.split() == (answer.text or "").split() for text, answer in given)
        return same and _WINNERS.get(row.text("label") or "", self.right) == self.right


def _responses(row: Row) -> list[str | None]:
    return [as_text(row.get(name.lower())) for name in RESPONSES]


def _games(row: Row) -> list[dict[str, Any]]:
    """The tool writes null for a call that failed."""
    games = listed(row, "judgments")
    if len(games) not in (1, 2) or not all(isinstance(game, dict | None) for game in games):
        raise row.error(worded("decisions_incomplete"))
    return [game or {} for game in games]


def _reply(game: dict[str, Any], key: str) -> Any:
    return reply.get(key) if isinstance(reply := game.get("judgment"), dict) else None


def judges_of(rows: Sequence[Row], name: str) -> list[Source]:
    """One for each row. A row whose calls failed names no judge, and takes the one before it."""
    named = [next(filter(None, (as_id(_reply(game, "judge_model")) for game in _games(row))), None) for row in rows]
    judge, sources = next(filter(None, named), name), []
    for row, own in zip(rows, named, strict=True):
        judge = own or judge
        # One model under two of the tool's prompts is two judges.
        sources.append(Source(judge, row.text("judge_name") or plain_mode("preference"), "preference"))
    return sources


def decisions(row: Row, question: Question, judge: Source) -> list[Judgment]:
    """The second is on the swapped pair, and names the responses by where they then stood."""
    games, judgments = _games(row), []
    for game, (first, second) in zip(games, (RESPONSES, RESPONSES[::-1]), strict=False):
        subject = Subject(question.id, first, second, category=question.category, one_order=len(games) == 2)
        winner = _WINNERS.get(str(game.get("decision")).replace(">>", ">"))
        verdict = Preference(winner) if winner else Failure(worded("no_recorded_decision"))
        call = Call(reply=as_text(_reply(game, "response")) or None)
        judgments.append(Judgment(judge, subject._replace(question_hash=content_hash(question.turns)), verdict, call))
    return judgments
