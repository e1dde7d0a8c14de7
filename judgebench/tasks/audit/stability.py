"""How far do verdicts and grades move when the same request is sent again?"""

from collections.abc import Sequence

from judgebench.analysis.estimator import Observation, grouped
from judgebench.analysis.figures import PROBE_FAILURE, SCORE_RANGE
from judgebench.analysis.raters import Rater
from judgebench.records import GRADE_SCALE, Judgment
from judgebench.records.pooling import pooled
from judgebench.tasks.audit.contests import TOLERANCE
from judgebench.tasks.audit.lab import MOST_EXAMPLES, Findings, Lab, MissingInputError


def probe(lab: Lab, subject: Rater) -> Findings:
    if not lab.reads_prompts:
        raise MissingInputError("reward_model_does_not_sample")
    found, rows = Findings(), list(subject.judgments)
    if lab.panel:
        # A judge that averages its own repeats is stable if those averages are.
        averaged = lab.panel.settings.repeats
        repeats = lab.settings.repeats * averaged
        if all(judge.reads_prompts for judge in lab.panel.judges):
            rows += lab.grade(lab.one_for_each_question(lab.real_answers()), repeats).judgments
        try:
            rows += lab.ask(lab.real_pairs()[::2], repeats=repeats).judgments
        except MissingInputError as missing:
            found.lacking.append(str(missing))
    requests = [
        own for own in grouped(rows, lambda j: (j.question_id, j.turn, j.model, j.opponent)).values() if len(own) > 1
    ]
    if lab.panel:
        requests = [[pooled(own[at : at + averaged]) for at in range(0, repeats, averaged)] for own in requests]
    if not requests:
        raise MissingInputError("needs_repeats")
    if pairs := [own for own in requests if own[0].opponent]:
        changed = [Observation(own[0].question_id, _moved(own)) for own in pairs]
        by = subject.by | {"probe": "stability"}
        found.check("verdict_changed", lab.estimator.means(PROBE_FAILURE, by, changed), TOLERANCE)
        found.examples += [
            lab.example("stability", own) for own in [own for own in pairs if _moved(own)][:MOST_EXAMPLES]
        ]
    if grades := [own for own in requests if own[0].opponent is None]:
        low, high = grades[0][0].scale or GRADE_SCALE
        ranges = [Observation(own[0].question_id, _moved(own)) for own in grades]
        found.check(
            "score_range",
            lab.estimator.means(SCORE_RANGE, subject.by | {"mode": grades[0][0].mode}, ranges, scale=(0, high - low)),
        )
    return found


def _moved(repeats: Sequence[Judgment]) -> float | None:
    """Whether the verdicts differ, or the range of the grades. None with fewer than two to compare."""
    usable = [row for row in repeats if row.status == "ok"]
    if len(usable) < 2:
        return None
    scores = [row.score for row in usable if row.score is not None]
    return max(scores) - min(scores) if scores else len({(row.winner, row.passed) for row in usable}) > 1
