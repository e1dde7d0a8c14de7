"""Which labels the candidates are compared on, and what is left out for that."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.raters import raters_of
from judgebench.data.judgments.mark_rows import fit_marks
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.records import Judgment
from judgebench.tasks.select.candidates import Candidate
from judgebench.tasks.select.gold import Gold, golds

FEWEST_LABELLED = 10


def gold_for(candidates: Sequence[Candidate], labels: Sequence[Judgment]) -> Gold:
    """The reading of the labels that the most candidates can be scored by."""
    verdicts = [judgment for candidate in candidates for judgment in candidate.judgments]
    people = [j for j in apply_rubric_rules(fit_marks([*verdicts, *labels])) if j.person]
    readings = [(sum(bool(gold.verdicts(c.rater)) for c in candidates), gold) for gold in golds(raters_of(people))]
    scored, gold = max(readings, key=lambda reading: reading[0], default=(0, None))
    if not scored or gold is None:
        raise InputError(worded("no_candidate_scored"))
    return gold


def on_shared_items(
    candidates: Sequence[Candidate], gold: Gold, set_aside: Collection[str] = ()
) -> tuple[list[Candidate], Gold]:
    gold = gold.on(set(gold.questions).difference(set_aside))
    judged = {candidate.name: gold.verdicts(candidate.rater).keys() for candidate in candidates}
    if idle := [name for name, items in judged.items() if not items]:
        note("candidates_unscored", names=some_of(idle))
    shared = gold.keeping(set(gold.labels).intersection(*filter(None, judged.values())))
    if lost := int(gold.counts.sum() - shared.counts.sum()):
        note("labels_not_shared", count=lost, name=min((n for n in judged if judged[n]), key=lambda n: len(judged[n])))
    require_enough(len(shared.questions))
    return [candidate for candidate in candidates if judged[candidate.name]], shared


def require_enough(questions: int) -> None:
    if questions < FEWEST_LABELLED:
        raise InputError(worded("too_few_labels_to_select", fewest_labelled=FEWEST_LABELLED, questions=questions))


def priced(candidates: Sequence[Candidate], costs: Mapping[str, float]) -> list[Candidate]:
    known = {name for c in candidates for name in (c.name, c.recipe.models[0]["label"])}
    if unknown := costs.keys() - known:
        raise InputError(worded("costs_of_unknown", unknown=some_of(unknown), known=some_of(sorted(known), 20)))
    return [replace(c, given_cost=costs.get(c.name, costs.get(c.recipe.models[0]["label"]))) for c in candidates]
