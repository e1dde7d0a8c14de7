"""What a run knows about an item without asking people: verdicts, probabilities, standings and lengths."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from judgebench.analysis.estimator import Observation
from judgebench.analysis.labels import Item
from judgebench.analysis.raters import Rater
from judgebench.analysis.standings import ByModel
from judgebench.analysis.style import Styles

AnswerKey = tuple[str, str | None, int, int]
# Beyond this, a judge's certainty tells nothing more.
_LEAST_CHANCE = 0.001


class Feature(NamedTuple):
    # The judge that it comes from. Lengths have none.
    rater: str | None
    of: Callable[[Item], float | None]
    # A judge's word on this very item.
    direct: bool = False


def item_of(model: str, seen: Observation) -> Item:
    """A pair is two items, one for each of its models."""
    return Item(seen.question or "", seen.turn, model, seen.opponent, seen.criterion, seen.samples)


def means(values: Iterable[tuple[Hashable, float | None]]) -> dict[Hashable, float]:
    groups = defaultdict(list)
    for key, value in values:
        if value is not None:
            groups[key].append(value)
    return {key: fmean(own) for key, own in groups.items()}


def item_values(by_model: ByModel) -> dict[Hashable, float]:
    return means((item_of(model, seen), seen.value) for model, own in by_model.items() for seen in own)


def features(judges: Sequence[Rater], styles: Styles) -> list[Feature]:
    lengths = {answer: math.log1p(style[0]) for answer, style in styles.items()}
    return [*(feature for judge in judges for feature in _from_judge(judge)), Feature(None, _by_answer(lengths.get))]


def _by_answer(value: Callable[[AnswerKey], float | None]) -> Callable[[Item], float | None]:
    """The answer's value, less the opponent's if there is one."""

    def of(item: Item) -> float | None:
        own = value((item.model, item.question, item.turn, item.samples[0]))
        other = 0.0 if item.opponent is None else value((item.opponent, item.question, item.turn, item.samples[1]))
        return None if own is None or other is None else own - other

    return of


def _from_judge(judge: Rater) -> Iterator[Feature]:
    rows = [(model, seen) for model, own in judge.standings.items() for seen in own]
    verdicts = item_values(judge.standings) | (item_values(judge.points) if judge.grades else {})
    yield Feature(judge.name, verdicts.get, direct=True)
    standing = means((model, seen.value) for model, seen in rows)
    yield Feature(judge.name, _by_answer(lambda answer: standing.get(answer[0])))
    # What lets a grade tell of a vote, a vote of a mark, or one mark of the next.
    overall = means(((model, seen.question, seen.turn, seen.samples[0]), seen.value) for model, seen in rows)
    yield Feature(judge.name, _by_answer(overall.get))
    chances = list(_chances(judge))
    yield Feature(judge.name, means(chances).get, direct=True)
    yield Feature(judge.name, means((item, _log_odds(chance)) for item, chance in chances).get, direct=True)
    yield Feature(judge.name, means(_numbers(judge)).get, direct=True)


def _chances(judge: Rater) -> Iterator[tuple[Item, float]]:
    """The points that each side can expect, in each order that was asked."""
    for j in judge.verdicts:
        if j.probabilities and j.opponent is not None and (total := sum(j.probabilities)):
            points = (j.probabilities[0] + j.probabilities[2] / 2) / total
            question, samples = j.question_id or "", (j.sample, j.opponent_sample)
            yield Item(question, j.turn, j.model, j.opponent, samples=samples), points
            yield Item(question, j.turn, j.opponent, j.model, samples=samples[::-1]), 1 - points


def _log_odds(chance: float) -> float:
    return math.log(max(chance, _LEAST_CHANCE) / max(1 - chance, _LEAST_CHANCE))


def _numbers(judge: Rater) -> Iterator[tuple[Item, float]]:
    """The number behind a mark, as a share of its scale."""
    for mark in judge.marks:
        if mark.score is not None and mark.rule and (scale := mark.rule.scale):
            item = Item(mark.question_id or "", mark.turn, mark.model, None, mark.criterion, (mark.sample, 0))
            yield item, (mark.score - scale[0]) / (scale[1] - scale[0])
