"""A label is about the text that its rater saw, not about whatever a model of that name says later."""

from collections.abc import Iterable, Sequence

from judgebench.identity import content_hash
from judgebench.messages import note, some_of
from judgebench.records import Answer, Judgment


class AnswerTexts:
    def __init__(self, answers: Iterable[Answer]) -> None:
        self._texts = {(a.model, a.question_id, a.turn): a.visible_text for a in answers}

    def hash(self, question_id: str | None, turn: int, *models: str | None) -> str | None:
        """Of an item's answers, whichever is shown first. None unless all are at hand."""
        keys = [(model, question_id or "", turn) for model in sorted(filter(None, models))]
        return content_hash([self._texts[key] for key in keys])[:8] if all(key in self._texts for key in keys) else None


def without_stale_labels(
    labels: Sequence[Judgment], answers: Sequence[Answer], seen: Sequence[Answer] = ()
) -> list[Judgment]:
    """`seen` holds the answers that the labels were made on, where a label does not say so itself."""
    if not seen and not any(label.answers_hash for label in labels):
        return list(labels)
    now, then = AnswerTexts(answers), AnswerTexts(seen)
    kept: list[Judgment] = []
    stale: list[Judgment] = []
    for label in labels:
        item = (label.question_id, label.turn, label.model, label.opponent)
        labelled = label.answers_hash or then.hash(*item)
        (stale if labelled and now.hash(*item) not in (None, labelled) else kept).append(label)
    if stale:
        note("stale_labels", count=len(stale), questions=some_of(label.question_id or "" for label in stale))
    return kept
