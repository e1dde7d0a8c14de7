"""The judge of a run: one model, a jury of several, or a cascade that escalates the cases it is unsure of."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.judging.cases import Case
from judgebench.judging.judge import Judge, Rated
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.reward_judge import new_judge
from judgebench.messages import note, worded
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.loop import together
from judgebench.models.settings import ModelSettings
from judgebench.records import CASCADE, CHECKS, JURY, CascadeCosts, Judgment
from judgebench.records.pooling import (
    USUAL_THRESHOLD,
    CaseKey,
    aligned_verdicts,
    case_of,
    confidence,
    pooled,
    total_cost,
)


class _NoModel(Model):
    def fingerprint(self) -> str:
        return CHECKS

    async def reply(self, request: Request) -> Reply:
        raise InputError(worded("checks_have_no_judge"))


class Panel:
    """One judge, or a jury whose members' verdicts are pooled."""

    title = JURY
    # What escalating cases has cost and saved so far. Only a cascade has it.
    costs: CascadeCosts | None = None

    def __init__(self, judges: Sequence[Judge]) -> None:
        self.judges = judges
        first = judges[0]
        self.settings, self.prompts, self.mode = first.settings, first.prompts, first.mode
        self.name, self.traits = first.name, first.traits
        if len(judges) > 1:
            self.name = f"{self.title}{', '.join(judge.name for judge in judges)}"
            self.traits = {key: value for key, value in first.traits.items() if key not in first.model_traits}
            self.traits["jury"] = content_hash([judge.model_traits for judge in judges])
            if weights := self.settings.jury_weights:
                self.traits["jury_weights"] = ",".join(f"{weight:g}" for weight in weights)

    @classmethod
    def of(cls, models: Sequence[Client], prompts: PromptSet, seed: int) -> Self:
        members = [model.settings for model in models]
        rename = distinct_names((member.display_name, member.traits()) for member in members)
        names = [rename(member.display_name, member.traits()) for member in members]
        if len(set(names)) < len(names):
            key = "judge.cascade" if prompts.settings.cascade else "judge.jury"
            raise InputError(worded("member_named_twice", key=key))
        seated = zip(names, models, strict=True)
        return cls([new_judge(name, model, cls._prompts_for(model.settings, prompts), seed) for name, model in seated])

    @property
    def reads_prompts(self) -> bool:
        return any(judge.reads_prompts for judge in self.judges)

    @staticmethod
    def _prompts_for(member: ModelSettings, prompts: PromptSet) -> PromptSet:
        return prompts

    @classmethod
    def of_checks(cls, prompts: PromptSet) -> "Panel":
        """Makes a panel with no model, for a mode that decides every case by itself."""
        return cls([Judge(CHECKS, {}, Client(_NoModel()), prompts, 0)])

    def using(self, prompts: PromptSet) -> Self:
        """Gives the same models under other prompts. Each member keeps its own `judge.verdict`."""
        return type(self)(
            [j.using(prompts.with_settings(prompts.settings.changed(verdict=j.settings.verdict))) for j in self.judges]
        )

    def with_options(self, **options: Any) -> Self:
        """Gives the same panel with some `judge.*` keys changed."""
        return type(self)([j.using(j.prompts.with_settings(j.settings.changed(**options))) for j in self.judges])

    def rate_all(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        return self.conclude([caller.wait(self.rate(cases, caller))])

    async def rate(self, cases: Sequence[Case], caller: Caller) -> list[Rated]:
        """Gives what each of its judges made of the cases."""
        return await together(judge.rate(cases, caller) for judge in self.judges)

    def conclude(self, rated: Sequence[Sequence[Rated]]) -> list[Judgment]:
        """Gives the judgments of a whole run, from the results of `rate`."""
        members = [judge.conclude([batch[seat] for batch in rated]) for seat, judge in enumerate(self.judges)]
        return members[0] if len(members) == 1 else self._combined(members)

    def _combined(self, members: Sequence[list[Judgment]]) -> list[Judgment]:
        """Gives the jury's own verdicts, and then each member's."""
        weights = self.settings.jury_weights
        alike = zip(
            *(aligned_verdicts(member_judgments, max(members, key=len)) for member_judgments in members), strict=True
        )
        jury = [pooled(rows, weights).by(rater=self.name, traits=self.traits) for rows in alike]
        return jury + [judgment for member_judgments in members for judgment in member_judgments]


def text_verdicts_if_no_logprobs(member: ModelSettings, prompts: PromptSet) -> PromptSet:
    """Switches a member that gives no probabilities to verdicts in text.

    The strongest judges often give none, and in a cascade only the judges before them need any.
    """
    if prompts.settings.verdict == "text" or getattr(member, "logprobs", True):
        return prompts
    note("cascade_member_in_text", judge=member.display_name)
    return prompts.with_settings(prompts.settings.changed(verdict="text"))


class Cascade(Panel):
    """A panel that asks its judges in turn, and escalates a case to the next while the confidence is too low."""

    title = CASCADE
    _prompts_for = staticmethod(text_verdicts_if_no_logprobs)

    def __init__(self, judges: Sequence[Judge]) -> None:
        super().__init__(judges)
        settings = self.settings
        self.threshold = USUAL_THRESHOLD if settings.cascade_threshold is None else settings.cascade_threshold
        self.traits["cascade_threshold"] = f"{self.threshold:g}"
        # Over all its calls: each judge's verdicts, and the number of cases that reached it.
        self._verdicts_by_stage: list[list[Judgment]] = [[] for _ in judges]
        self._reached = [0] * len(judges)

    async def rate(self, cases: Sequence[Case], caller: Caller) -> list[Rated]:
        stages = []
        for judge in self.judges:
            stages.append(rated := await judge.rate(cases, caller))
            sure = confidence(rated.judgments)
            cases = [case for case in cases if sure.get(case.key, 1.0) < self.threshold]
        return stages

    def _combined(self, members: Sequence[list[Judgment]]) -> list[Judgment]:
        """Gives the cascade's verdicts, and then the first judge's.

        A later judge sees no fair sample of the cases, so it gets no figures.
        """
        self._note_escalation_rule()
        verdicts: dict[CaseKey, list[Judgment]] = {}
        asked: dict[CaseKey, list[Judgment]] = defaultdict(list)
        for stage, rows in enumerate(members):
            stage_rows = [row for row in rows if row.mode == self.mode.name]
            anew: dict[CaseKey, list[Judgment]] = {case_of(row): [] for row in stage_rows}
            self._verdicts_by_stage[stage] += rows
            self._reached[stage] += len(anew)
            verdicts |= anew
            for row in stage_rows:
                verdicts[case_of(row)].append(replace(row, call=row.call._replace(escalations=stage)))
                asked[case_of(row)].append(row)
        last, reached = total_cost(self._verdicts_by_stage[-1]), self._reached[-1]
        cost = total_cost(row for rows in self._verdicts_by_stage for row in rows)
        alone = last * self._reached[0] / reached if last is not None and reached else None
        saved = None if cost is None or alone is None else alone - cost
        self.costs = CascadeCosts(threshold=self.threshold, cost_usd=cost, last_alone_usd=alone, saved_usd=saved)
        return [
            self._as_cascade_verdict(row, len(rows), asked[case]) for case, rows in verdicts.items() for row in rows
        ] + members[0]

    def _as_cascade_verdict(self, row: Judgment, rows: int, asked: Sequence[Judgment]) -> Judgment:
        cost = total_cost(asked)
        return replace(
            row.by(rater=self.name, traits=self.traits), call=row.call._replace(cost_usd=cost and cost / rows)
        )

    def _note_escalation_rule(self) -> None:
        settings = self.settings
        if settings.verdict == "logprobs" or not self.judges[0].reads_prompts:
            if settings.cascade_threshold is None:
                note("cascade_threshold_unset", threshold=self.threshold)
        elif settings.repeats == 1 and not (settings.compares and settings.orders == "both"):
            note("cascade_never_unsure", judge=self.judges[0].name)
