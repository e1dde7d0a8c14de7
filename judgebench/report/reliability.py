"""The tables on several tries of each case: pass^k, and the cases that pass only sometimes."""

from collections.abc import Iterator

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import PASS_K
from judgebench.analysis.marks import apply_rubric_rules
from judgebench.analysis.ranking import comparable
from judgebench.analysis.raters import raters_of
from judgebench.analysis.reliability import tries_by_case
from judgebench.messages import Phrases
from judgebench.records import try_name
from judgebench.report.numbers import figure
from judgebench.report.result import Measured, Table

_MOST_LISTED = 50


def reliability_tables(result: Measured) -> Iterator[Table]:
    if not (estimates := [e for e in comparable(result.find(PASS_K)) if result.rater in (None, e.by["rater"])]):
        return
    say, raters = Phrases(result.language), raters_of(apply_rubric_rules(result.judgments))
    for (name, mode), own in grouped(estimates, lambda e: (e.by["rater"], e.by["mode"])).items():
        by = say.rater_of(own[0])
        rows = [[str(e.by["model"]), str(e.by["k"]), figure(e), str(e.n), str(e.failed)] for e in own]
        columns = [say("tries_model"), "k", "pass^k", say("tries_cases"), say("tries_too_few")]
        yield Table(say("pass_k_title", rater=by), columns, rows, [say("pass_k_note")], supplement=True)
        rater = next(each for each in raters if (each.name, each.mode) == (name, mode))
        failed = sorted((mark for mark in rater.marks if mark.passed is False), key=lambda mark: -mark.sample)
        failing = {(mark.model, mark.question_id): try_name(mark.question_id or "", mark.sample) for mark in failed}
        unsteady = [
            (tries.count(True) / len(tries), [model, case, f"{tries.count(True)} / {len(tries)}", failing[model, case]])
            for model, attempts in rater.cases.items()
            for case, tries in tries_by_case(attempts).items()
            if True in tries and False in tries
        ]
        if listed := [row for _, row in sorted(unsteady, key=lambda each: each[0])[:_MOST_LISTED]]:
            title = say("sometimes_title", count=len(unsteady))
            title += say("first_of", shown=len(listed), total=len(unsteady)) if len(listed) < len(unsteady) else ""
            columns = [say(f"tries_{column}") for column in ("model", "case", "passed", "failing")]
            yield Table(title, columns, listed, supplement=True, ends_in_a_try=True)
