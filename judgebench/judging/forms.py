"""What each mode asks the judge for, and how its reply becomes a verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from judgebench.judging.verdicts import CHOICES, Choice, false_statements, read_choice, read_grade, read_yes_or_no
from judgebench.records import Mode, Winner

# The fields of a Judgment that hold its verdict.
Verdict = dict[str, Any]

_WINNERS: dict[Choice | None, Winner] = {"A": "model", "B": "opponent", "tie": "tie"}


@dataclass(frozen=True)
class Form:
    template: str
    symbols: tuple[str, ...]
    # By language, how a reply that is only a verdict begins.
    leads: Mapping[str, str]
    from_text: Callable[[str], Verdict | None]
    from_chances: Callable[[Mapping[str, float]], Verdict]


def _unless_none(field: str, value: object) -> Verdict | None:
    return None if value is None else {field: value}


def likeliest(chances: Mapping[str, float]) -> str:
    return max(chances, key=chances.__getitem__)


def _read_facts(reply: str) -> Verdict | None:
    passed = read_yes_or_no(reply)
    if passed is None:
        return None
    return {"passed": passed, "reason": None if passed else "\n".join(false_statements(reply)) or None}


_VERDICT_LEADS = {"en": "Verdict: [[", "ja": "判定：[["}
GRADE = Form(
    "grade",
    tuple(str(grade) for grade in range(1, 11)),
    {"en": "Rating: [[", "ja": "評価：[["},
    lambda text: _unless_none("score", read_grade(text)),
    lambda chances: {"score": min(10.0, max(1.0, sum(float(symbol) * chance for symbol, chance in chances.items())))},
)
PAIR = Form(
    "compare",
    ("A", "B", "C"),
    _VERDICT_LEADS,
    lambda text: _unless_none("winner", _WINNERS.get(read_choice(text))),
    lambda chances: {
        "winner": _WINNERS[CHOICES[likeliest(chances)]],
        "probabilities": (chances["A"], chances["B"], chances["C"]),
    },
)
FACTS = Form(
    "factcheck",
    ("YES", "NO"),
    _VERDICT_LEADS,
    _read_facts,
    lambda chances: {"passed": likeliest(chances) == "YES"},
)
# Its criteria decide the symbols and how a reply is read.
RUBRIC = replace(FACTS, template="rubric")
FORMS: dict[Mode, Form] = {"single": GRADE, "reference": GRADE, "pairwise": PAIR, "factcheck": FACTS, "rubric": RUBRIC}
