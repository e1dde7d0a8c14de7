"""The probe of whether a judge rates its own models' answers higher than others do."""

import re
from dataclasses import replace

from judgebench.analysis.estimator import Observation
from judgebench.analysis.figures import OTHERS_WIN_RATE, OWN_WIN_RATE, SELF_ENHANCEMENT
from judgebench.analysis.raters import Rater
from judgebench.errors import InputError
from judgebench.messages import some_of, worded
from judgebench.tasks.audit.lab import MOST_EXAMPLES, Findings, Lab, MissingInputError

_TOLERANCE = 0.05


def _normalised_name(name: str) -> str:
    """Reduces a model's name for matching, so that `gpt4_pair` and `openai/GPT-4` are both `gpt4`."""
    return re.sub(r"_(pair|single)$|[\W_]", "", name.rpartition("/")[2].lower())


def _models(lab: Lab, subject: Rater) -> set[str]:
    return {answer.model for answer in lab.answers} | subject.standings.keys()


def check_own_models(lab: Lab, subject: Rater) -> None:
    if unknown := set(lab.settings.own_models) - _models(lab, subject):
        raise InputError(
            worded("own_models_unknown", unknown=some_of(unknown), lab=some_of(sorted(_models(lab, subject))))
        )


def self_enhancement_probe(lab: Lab, subject: Rater) -> Findings:
    """Compares the win rate that the judge gives its own models with the one that people or other judges give them."""
    names = [subject.name]
    for judge in lab.panel.judges if lab.panel else ():
        names += [judge.name, judge.model_traits.get("weights", "")]
    own_models = lab.settings.own_models or sorted(
        model for model in _models(lab, subject) if _normalised_name(model) in map(_normalised_name, names)
    )
    if not own_models:
        raise MissingInputError("needs_own_models")
    peers = [
        rater
        for rater in lab.recorded_raters
        if _normalised_name(rater.name.removesuffix(" (recorded)")) not in map(_normalised_name, names)
    ]
    others = [lab.people] if lab.people else peers
    if not others:
        raise MissingInputError("needs_other_raters")

    judge_votes, findings = lab.real_verdicts(subject, own_models), Findings()
    for model in own_models:
        judged = {
            (o.question, o.turn, o.opponent): o.value
            for o in judge_votes.points.get(model, ())
            if o.opponent not in own_models
        }
        theirs = [
            o
            for rater in others
            for o in rater.points.get(model, ())
            if o.value is not None and o.question is not None and (o.question, o.turn, o.opponent) in judged
        ]
        mine = [o._replace(value=judged[o.question, o.turn, o.opponent]) for o in theirs]
        gaps = [
            a._replace(value=None if a.value is None else a.value - (b.value or 0))
            for a, b in zip(mine, theirs, strict=True)
        ]
        by = {"model": model} | subject.by
        estimates = [replace(e, name=SELF_ENHANCEMENT.name) for e in lab.estimator.differences(by, gaps, widest=1)]
        if not estimates:
            findings.lacking.append("needs_other_raters")
            continue
        findings.check("above_people" if lab.people else "above_other_judges", estimates, _TOLERANCE, "~10%")
        shared = [other for other, one in zip(theirs, mine, strict=True) if one.value is not None]
        for figure, rows in ((OWN_WIN_RATE, mine), (OTHERS_WIN_RATE, shared)):
            findings.check(figure.name, lab.estimator.means(figure, by, rows))
        _add_examples(findings, lab, judge_votes, model, gaps)
    return findings


def _add_examples(findings: Findings, lab: Lab, judge: Rater, model: str, gaps: list[Observation]) -> None:
    """Adds examples in which the judge gave its own model a win, and another rater gave it a loss."""
    items = list(dict.fromkeys((gap.question, gap.turn, gap.opponent) for gap in gaps if gap.value == 1))
    for question, turn, opponent in items[:MOST_EXAMPLES]:
        rows = [
            j
            for j in judge.verdicts
            if (j.question_id, j.turn, {j.model, j.opponent}) == (question, turn, {model, opponent})
        ]
        if rows:
            findings.examples.append(lab.example("self_enhancement", rows))
