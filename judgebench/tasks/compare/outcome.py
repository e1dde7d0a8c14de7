"""A comparison's gate, and its part of the report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from judgebench.analysis.account import CaseResult
from judgebench.analysis.estimator import grouped
from judgebench.messages import Phrases
from judgebench.pipeline.gate import Gate, Ruling, gate_error, gravest, verdict_with_reasons
from judgebench.records import Estimate, GateState
from judgebench.report.exports.ci import JUNIT_PROBLEMS, Check, case_checks, junit, markdown
from judgebench.report.mlflow.metric_keys import GATE
from judgebench.report.result import Example, Section
from judgebench.tasks.compare import wording
from judgebench.tasks.compare.changes import Change, Verdict
from judgebench.tasks.compare.matching import Match
from judgebench.tasks.compare.regressions import newly_failing_points, regressions


@dataclass(frozen=True)
class Outcome:
    match: Match
    # Each model's, with the headline's figure first. A fall in any of them fails the gate.
    changes: Sequence[Change]
    margin: float
    max_failure_rate: float
    # The floors and critical cases, and whether enough cases could be paired.
    rulings: Sequence[Ruling] = ()

    def _state(self, change: Change) -> GateState:
        return change.state(self.margin, self.max_failure_rate)

    def _gravity(self, change: Change) -> tuple[int, int]:
        return get_args(GateState).index(self._state(change)), get_args(Verdict).index(change.verdict)

    @cached_property
    def _by_model(self) -> list[list[Change]]:
        """The model that fared worst comes first."""
        models = grouped(self.changes, lambda change: change.model).values()
        return sorted(models, key=lambda own: min(map(self._gravity, own)))

    @property
    def state(self) -> GateState:
        return gravest([*map(self._state, self.changes), *(ruling.state for ruling in self.rulings)])

    @property
    def headline(self) -> Estimate:
        return self._by_model[0][0].overall

    @property
    def estimates(self) -> list[Estimate]:
        return [
            e for own in self._by_model for change in own for e in (change.overall, *change.breakdowns, *change.levels)
        ]

    def report(self, cases: Sequence[CaseResult], behind: Sequence[Example], say: Phrases) -> tuple[Section, Gate]:
        """`cases` are the later run's, and `behind` shows those that a floor or a critical case rests on."""
        caveats = list(wording.caveats(self.match, {change.overall.by["of"] for change in self.changes}, say))
        checks = [self._check(own, say) for own in self._by_model]
        ruled = [
            *(
                Ruling(self._state(min(own, key=self._gravity)), check.name, check.lines[0])
                for own, check in zip(self._by_model, checks, strict=True)
            ),
            *self.rulings,
        ]
        details, main = self._details(), self.headline
        parts = {"": main.value, "_low": main.low, "_high": main.high, "_p_value": main.p_value, "_n": main.n}
        section = Section(
            lead=[*verdict_with_reasons(ruled, say), *(line for check in checks for line in check.lines[1:]), *caveats],
            tables=list(wording.tables(self._by_model, say)),
            examples=[*behind, *(example for check in checks for example in check.examples)],
            details=details,
            tags={"verdict": str(details["verdict"])},
            metrics={f"{GATE}/margin": self.margin} | {f"{GATE}/difference{end}": v for end, v in parts.items()},
        )
        checks = [replace(check, lines=[*check.lines, *caveats]) for check in checks]
        xml = junit([*checks, *(ruling.check for ruling in self.rulings)], case_checks(cases, say))
        return replace(section, files={"compare.md": markdown(section)}), Gate(
            self.state, (), xml, gate_error(ruled, say)
        )

    def _check(self, own: Sequence[Change], say: Phrases) -> Check:
        """The headline's figure leads, unless another is the reason that the gate does not pass."""
        first, *others = sorted(own, key=lambda change: self._gravity(change)[0])
        state = self._state(first)
        lines = wording.findings(first, others, state, self.margin, say)
        lines[1:1] = newly_failing_points(self.match, own[-1], say)
        return Check(first.model, JUNIT_PROBLEMS[state], lines, list(regressions(self.match, own[-1], say)))

    def _details(self) -> dict[str, object]:
        """Those of the model that fared worst, and each model's own where there are several."""
        each: dict[str, dict[str, object]] = {}
        for own in self._by_model:
            worst = min(own, key=self._gravity)
            # A figure that cannot tell does not undo another's "better".
            telling = next((change for change in own if change.verdict != "cannot_tell"), own[0])
            decisive = worst if worst.verdict == "worse" or self._state(worst) == "undecided" else telling
            each[worst.model] = {
                "verdict": decisive.verdict,
                "gate": self._state(worst),
                "questions_needed": decisive.questions_needed,
                "failures_could_change": any(change.is_fragile(self.margin) for change in own),
            }
        details = {**next(iter(each.values())), "forced_past": self.match.mismatches}
        return details | ({"by_model": each} if len(each) > 1 else {})
