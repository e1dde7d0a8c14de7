"""Drops the labels whose answers have changed, since a label is about the text that its rater saw."""

from collections.abc import Iterable, Sequence
from itertools import product

from judgebench.identity import content_hash
from judgebench.messages import note, some_of
from judgebench.records import Answer, Judgment


class AnswerTexts:
    """Looks up the texts of the answers that a judgment is about, in order to hash them."""

    def __init__(self, answers: Iterable[Answer]) -> None:
        self._texts: dict[tuple[str, str | None, int], dict[int, str]] = {}
        for a in sorted(answers, key=lambda answer: answer.turn):
            text = a.transcript
            if a.steps is not None:
                # An agent's label is also about what it did in earlier turns.
                text = content_hash([self._texts.get((a.model, a.question_id, a.turn - 1), {}).get(a.sample), text])
            self._texts.setdefault((a.model, a.question_id, a.turn), {})[a.sample] = text

    def hashes(self, about: Judgment) -> dict[tuple[int, ...], str]:
        """Hashes an item's answers for each choice of samples, ignoring which is shown first.

        The result is empty if a model's answer is missing.
        """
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
    """Keeps the labels that are not known to be about other texts than `answers`.

    `seen` holds the answers that the labels were made on, where a label does not say so itself.
    """
    if not seen and not any(label.answers_hash for label in labels):
        return list(labels)
    current, original = AnswerTexts(answers), AnswerTexts(seen)
    kept: list[Judgment] = []
    stale: list[Judgment] = []
    for label in labels:
        labelled_samples = tuple(sample for _, sample in label.sides)
        labelled = label.answers_hash or original.hashes(label).get(labelled_samples)
        current_hashes = current.hashes(label) if labelled else {}
        if not current_hashes or current_hashes.get(labelled_samples) == labelled:
            kept.append(label)
        elif samples := next((samples for samples, shown in current_hashes.items() if shown == labelled), None):
            # What the rater saw has another number among these runs' samples.
            kept.append(label.on(**dict(zip(("sample", "opponent_sample"), samples, strict=False))))
        else:
            stale.append(label)
    if stale:
        note("stale_labels", count=len(stale), questions=some_of(label.question_id or "" for label in stale))
    return kept
