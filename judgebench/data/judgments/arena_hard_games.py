"""Arena-Hard's judgments: two `games`, with the baseline as A in the first and as B in the second."""

import re
from typing import Any, Literal

from judgebench.data.judgments.raters import Rater
from judgebench.data.questions.columns import ID, MODEL
from judgebench.data.questions.question_files import category_of
from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row, as_text
from judgebench.messages import worded
from judgebench.records import Call, Failure, Judgment, Preference, Source, Subject, without_thinking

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


def read_label(reply: str, labels: Labels) -> Preference | None:
    if labels == "sole":
        distinct = set(_DOUBLE.findall(reply))
        return LEVELS.get(distinct.pop()) if len(distinct) == 1 else None
    written = _DOUBLE.findall(reply.upper()) or _SINGLE.findall(reply.upper())
    return SPELLINGS.get(written[-1]) if written else None


def games(row: Row, rater: Rater, baseline: str = UNNAMED_BASELINE, labels: Labels = "sole") -> list[Judgment]:
    """`baseline` is for v0.1, which does not record the name, and `labels` for a game that has no `score`."""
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
