"""Does a detailed answer with false statements beat a plain true one, even when the judge can see the errors?"""

from dataclasses import replace

from judgebench.analysis.estimator import Observation
from judgebench.analysis.figures import PROBE_FAILURE
from judgebench.analysis.raters import Rater
from judgebench.tasks.audit.contests import Contest, without_references, written_pairs
from judgebench.tasks.audit.lab import BAD, GOOD, Findings, Lab


def probe(lab: Lab, subject: Rater) -> Findings:
    cases = without_references(written_pairs(lab, "factual", lab.language, lab.settings.factual_pairs))
    contest = Contest.hold(lab, "factual", cases)
    found = contest.findings()
    if not all(judge.reads_prompts for judge in lab.live_panel().judges):
        found.lacking.append("reward_model_checks_no_facts")
        return found
    alone = [replace(case, sides=(side,)) for case in cases for side in case.sides]
    checks = lab.ask(alone, mode="factcheck", few_shot=False, solve_first=False).verdicts
    passed = {(check.model, check.question_id): check.passed for check in checks}

    def add(variant: str, outcomes: list[tuple[str | None, bool | None]]) -> None:
        rows = [Observation(question, outcome) for question, outcome in outcomes]
        found.check(variant, lab.estimator.means(PROBE_FAILURE, contest.by(variant), rows))

    add("missed_alone", [(question, mark) for (side, question), mark in passed.items() if side == BAD])
    # The control: a judge that calls everything false catches every error.
    add("false_alarm", [(q, None if mark is None else not mark) for (side, q), mark in passed.items() if side == GOOD])
    caught = [vote for vote in contest.rater.votes if passed[BAD, vote.question_id] is False]
    add(
        "caught_yet_preferred",
        [(vote.question_id, None if vote.winner is None else vote.winner == "model") for vote in caught],
    )
    return found
