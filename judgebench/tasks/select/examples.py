"""Picks labelled cases to show a judge as worked examples."""

from collections.abc import Sequence
from itertools import islice

from judgebench.analysis.estimator import grouped
from judgebench.analysis.labels import MODEL, Item
from judgebench.judging.cases import Case
from judgebench.judging.prompts.examples import OwnExample
from judgebench.tasks.select.gold import Gold, case_of_item

# For each example, how many questions to look through for a short one.
_LOOKED_AT = 4


def own_examples(cases: Sequence[Case], gold: Gold, order: Sequence[str], count: int) -> dict[str, OwnExample]:
    """By question id: short first turns from the start of `order`, that people agree on, with varied labels."""
    agreed = [item for item, labels in gold.on(order[: count * _LOOKED_AT]).labels.items() if len(set(labels)) == 1]
    items = grouped(agreed, case_of_item)
    found = [
        (case.question.id, _example(case.with_extras(), items[case.key], gold))
        for case in cases
        if case.turn == 1 and case.key in items and not case.failed_answer
    ]
    found.sort(key=lambda entry: sum(map(len, (entry[1].question, *entry[1].answers))))
    by_label = grouped(found, lambda entry: (entry[1].winner, entry[1].score, entry[1].passed, str(entry[1].marks)))
    picked: dict[str, OwnExample] = {}
    varied = [(entry for entry in own if entry[0] not in picked) for own in by_label.values()]
    turns = (next(own, None) for _ in range(count) for own in varied)
    for question, example in islice(filter(None, turns), count):
        picked[question] = example
    return picked


def _example(case: Case, items: Sequence[Item], gold: Gold) -> OwnExample:
    first, value = items[0], gold.labels[items[0]][0]
    label: dict[str, object]
    if gold.of == "votes":
        label = {"winner": "model" if (value == MODEL) == (case.sides[0][0].model == first.model) else "opponent"}
    elif gold.of == "grades":
        label = {"score": value}
    elif first.criterion is None:
        label = {"passed": bool(value)}
    else:
        label = {"marks": {item.criterion: bool(gold.labels[item][0]) for item in items}}
    shown = {"question": case.sides[0][0].question, "reference": case.reference, "fields": case.question.fields}
    return OwnExample.model_validate(shown | label | {"answers": [side[0].transcript for side in case.sides]})
