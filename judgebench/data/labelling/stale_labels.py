"""A label is about the text that its rater saw, not about whatever a model of that name says later."""

from collections.abc import Iterable, Sequence
from itertools import product

from judgebench.identity import content_hash
from judgebench.messages import note, some_of
from judgebench.records import Answer, Judgment


class AnswerTexts:
    def __init__(self, answers: Iterable[Answer]) -> None:
        self._texts: dict[tuple[str, str | None, int], dict[int, str]] = {}
        for a in sorted(answers, key=lambda answer: answer.turn):
            text = a.transcript
            if a.steps is not None:
                # An agent's label is also about what it did in earlier turns.
                text = content_hash([self._texts.get((a.model, a.question_id, a.turn - 1), {}).get(a.sample), text])
            self._texts.setdefault((a.model, a.question_id, a.turn), {})[a.sample] = text

    def hashes(self, about: Judgment) -> dict[tuple[int, ...], str]:
        """Of an item's answers, whichever is shown first, for each choice of samples. Empty unless all are at hand."""
        models = [model for model, _ in about.sides]
        sides = [self._texts.get((model, about.question_id, about.turn), {}) for model in models]
        order = sorted(range(len(models)), key=models.__getitem__)
        return {
            samples: content_hash([sides[side][samples[side]] for side in order])[:8]
            for samples in product(*map(sorted, sides))
        }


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
        own = tuple(sample for _, sample in label.sides)
        labelled = label.answers_hash or then.hashes(label).get(own)
        at_hand = now.hashes(label) if labelled else {}
        if not at_hand or at_hand.get(own) == labelled:
            kept.append(label)
        elif samples := next((samples for samples, shown in at_hand.items() if shown == labelled), None):
            # What the rater saw has another number among these runs' samples.
            kept.append(label.on(**dict(zip(("sample", "opponent_sample"), samples, strict=False))))
        else:
            stale.append(label)
    if stale:
        note("stale_labels", count=len(stale), questions=some_of(label.question_id or "" for label in stale))
    return kept
