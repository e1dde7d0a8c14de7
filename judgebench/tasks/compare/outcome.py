"""A comparison as a run's result, and the error that it ends with."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from judgebench.errors import CallsFailedError, GateFailedError
from judgebench.messages import Phrases, some_of, worded
from judgebench.report.result import RunResult
from judgebench.settings import Language
from judgebench.tasks.compare import wording
from judgebench.tasks.compare.changes import Change
from judgebench.tasks.compare.ci_files import JUNIT_PROBLEMS, Check, junit, markdown
from judgebench.tasks.compare.floors import Ruling, case_checks, gate_error, gravest
from judgebench.tasks.compare.gate import Verdict
from judgebench.tasks.compare.matching import Match
from judgebench.tasks.compare.regressions import regressions


@dataclass(frozen=True)
class Outcome:
    match: Match
    changes: Sequence[Change]
    margin: float
    max_failure_rate: float
    # The floors and critical cases, and whether enough cases could be paired.
    rulings: Sequence[Ruling] = ()

    def gate(self, change: Change) -> str:
        if change.decision.failed:
            return "failed"
        if max(change.lost) / (change.overall.n + change.overall.failed) > self.max_failure_rate:
            return "incomplete"
        return "undecided" if change.overall.low is None else "passed"

    def error(self) -> GateFailedError | CallsFailedError | None:
        if failed := [change.model for change in self.changes if self.gate(change) == "failed"]:
            return GateFailedError(worded("gate_failed_by_a_drop", failed=some_of(failed), margin=self.margin))
        if error := gate_error(self.rulings):
            return error
        if thin := [change.model for change in self.changes if self.gate(change) == "incomplete"]:
            return CallsFailedError(
                worded("gate_lacks_items", thin=some_of(thin), max_failure_rate=self.max_failure_rate)
            )
        return None

    def result(self, language: Language) -> RunResult:
        say = Phrases(language)
        changes = sorted(self.changes, key=self._gravity)
        result = RunResult(info=self._info(changes), language=language, rater=self.match.after.rater.name)
        caveats, checks = list(wording.caveats(self.match, say)), []
        for change in changes:
            gate = self.gate(change)
            overruled = result.info["gate"] != "passed"
            lines = wording.findings(change, self.margin, say, incomplete=gate == "incomplete", overruled=overruled)
            examples = list(regressions(self.match, change, say))
            checks.append(Check(change.model, JUNIT_PROBLEMS[gate], lines + caveats, examples))
            result.lead += lines
            result.examples += examples
            result.estimates += [change.overall, *change.breakdowns, *change.levels]
        # Nobody should read that a gate passed above the reason that it did not.
        unmet = [ruling.sentence for ruling in self.rulings if ruling.state != "passed"]
        result.lead = [*unmet, *result.lead, *(r.sentence for r in self.rulings if r.state == "passed"), *caveats]
        checks += [ruling.check for ruling in self.rulings]
        result.tables = list(wording.tables(changes, say))
        result.files = {
            "compare.md": markdown(result),
            "junit.xml": junit(checks, list(case_checks(self.match.after.rater))),
        }
        return result

    def _gravity(self, change: Change) -> tuple[int, int]:
        return list(JUNIT_PROBLEMS).index(self.gate(change)), get_args(Verdict).index(change.decision.verdict)

    def _info(self, changes: Sequence[Change]) -> dict[str, Any]:
        """That of the model that fared worst, and each model's own where there are several."""
        each = {
            change.model: {
                "verdict": change.decision.verdict,
                "gate": self.gate(change),
                "questions_needed": change.decision.questions_needed,
                "failures_could_change": change.fragile,
            }
            for change in changes
        }
        info: dict[str, Any] = {**each[changes[0].model], "forced_past": self.match.mismatches}
        info["gate"] = gravest([info["gate"], *(ruling.state for ruling in self.rulings)])
        return info | ({"by_model": each} if len(each) > 1 else {})
