"""Runs of one setting under several seeds: other answers are samples, and other verdicts on one answer are repeats."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from judgebench.data.draws import Draw, Draws, SampleNumbers
from judgebench.data.judgments.files import JudgmentFile, Notes

_subject = attrgetter("question_id", "turn", "sides", "criterion")


def separate_replicates(files: Sequence[JudgmentFile], notes: Notes) -> None:
    if len(files) > 1:
        _separate_samples(files, notes)
        _separate_repeats([file for file in files if file.seed is not None], notes)


def _separate_samples(files: Sequence[JudgmentFile], notes: Notes) -> None:
    numbers = SampleNumbers()
    for file in files:
        before, file.answers = file.answers, numbers.renumbered(file.answers)
        moved: dict[tuple[str | None, int], int] = {
            (old.model, old.sample): new.sample
            for old, new in zip(before, file.answers, strict=True)
            if old.sample != new.sample
        }
        if moved:
            file.judgments = [
                j.on(
                    sample=moved.get((j.model, j.sample), j.sample),
                    opponent_sample=moved.get((j.opponent, j.opponent_sample), j.opponent_sample),
                )
                for j in file.judgments
            ]
    if numbers.pooled:
        notes["samples_pooled"] += numbers.pooled


def _same_call(one: tuple[int, Any], other: tuple[int, Any]) -> bool:
    """Under one seed it is a rerun, whose verdict replaces the earlier. An equal reply came from the cache."""
    return one[0] == other[0] or one[1] == other[1]


def _separate_repeats(runs: Sequence[JudgmentFile], notes: Notes) -> None:
    if len({file.seed for file in runs}) < 2:
        return
    judges: dict[tuple[str, str], Draws] = defaultdict(lambda: Draws(_same_call))
    for file in runs:
        draws: dict[tuple[str, str], dict[int, Draw]] = defaultdict(dict)
        for j in file.judgments:
            draw = draws[j.rater, j.mode].setdefault(j.repeat, {})
            if j.status == "ok":
                draw[_subject(j)] = file.seed, (j.verdict, j.reply)
        placed = {judge: judges[judge].place(own) for judge, own in draws.items()}
        if again := [rater for (rater, _), own in placed.items() if any(old != new for old, new in own.items())]:
            notes["repeats_pooled"] += again
            file.judgments = [replace(j, repeat=placed[j.rater, j.mode][j.repeat]) for j in file.judgments]
