"""Arena-Hard's judgments: two `games`, with the baseline as A in the first and as B in the second."""

from typing import Any

from judgebench.data.judgments.raters import Rater
from judgebench.data.questions.columns import ID, MODEL
from judgebench.data.questions.question_files import category_of
from judgebench.data.questions.turns import listed
from judgebench.data.tables.rows import Row, as_text
from judgebench.records import Call, Failure, Judgment, Preference, Source, Subject

_VERDICTS = {
    spelling: verdict
    for verdict, spellings in {
        Preference("model", strong=True): ("A>>B", "B<<A"),
        Preference("model"): ("A>B", "B<A"),
        Preference("tie"): ("A=B", "B=A"),
        Preference("opponent"): ("B>A", "A<B"),
        Preference("opponent", strong=True): ("B>>A", "A<<B"),
    }.items()
    for spelling in spellings
}


def games(row: Row, rater: Rater) -> list[Judgment]:
    played, model = listed(row, "games"), row.text(*MODEL)
    if not model or len(played) not in (1, 2):
        raise row.error("an Arena-Hard judgment needs a `model` and one or two `games`.")
    # v0.1 does not record the baseline's name.
    pair = row.text("baseline") or "baseline", model
    source = Source.plain(rater.name, "preference", person=False)
    return [
        Judgment(
            source,
            Subject(row.id(*ID, "uid"), first, second, category=category_of(row), one_order=len(played) == 2),
            *_outcome(game if isinstance(game, dict) else {}),
        )
        for (first, second), game in zip((pair, pair[::-1]), played, strict=False)
    ]


def _outcome(game: dict[str, Any]) -> tuple[Preference | Failure, Call]:
    reply = game.get("judgment")
    verdict = _VERDICTS.get(str(game.get("score")).replace(" ", "").upper())
    text = as_text(reply.get("answer") if isinstance(reply, dict) else reply)
    return verdict or Failure("the file records no readable verdict"), Call(reply=text)
