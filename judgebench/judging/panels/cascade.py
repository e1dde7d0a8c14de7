"""Judges in a row, from the cheapest. Each passes on the cases that it is unsure of."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from judgebench.judging.cases import Case
from judgebench.judging.judge import Judge, Rated
from judgebench.judging.panels.panel import Panel
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.messages import note
from judgebench.models.caller import Caller
from judgebench.models.settings import ModelSettings
from judgebench.records import CASCADE, CascadeCosts, Judgment
from judgebench.records.confidence import USUAL_THRESHOLD, CaseKey, case_of, confidence
from judgebench.records.pooling import total_cost


def text_verdicts_if_no_logprobs(member: ModelSettings, prompts: PromptSet) -> PromptSet:
    """The strongest judges often give no probabilities, which only those before them need."""
    if prompts.settings.verdict == "text" or getattr(member, "logprobs", True):
        return prompts
    note("cascade_member_in_text", judge=member.display_name)
    return prompts.with_settings(prompts.settings.changed(verdict="text"))


class Cascade(Panel):
    title = CASCADE
    _prompts_for = staticmethod(text_verdicts_if_no_logprobs)

    def __init__(self, judges: Sequence[Judge]) -> None:
        super().__init__(judges)
        settings = self.settings
        self.threshold = USUAL_THRESHOLD if settings.cascade_threshold is None else settings.cascade_threshold
        self.traits["cascade_threshold"] = f"{self.threshold:g}"
        # Over all its calls: each judge's verdicts, and the number of cases that reached it.
        self._given: list[list[Judgment]] = [[] for _ in judges]
        self._reached = [0] * len(judges)

    async def rate(self, cases: Sequence[Case], caller: Caller) -> list[Rated]:
        stages = []
        for judge in self.judges:
            stages.append(rated := await judge.rate(cases, caller))
            sure = confidence(rated.judgments)
            cases = [case for case in cases if sure.get(case.key, 1.0) < self.threshold]
        return stages

    def _combined(self, members: Sequence[list[Judgment]]) -> list[Judgment]:
        """Gives its own verdicts, and then the first judge's. A later judge's are no fair sample, so get no figures."""
        self._say_how_it_passes_on()
        verdicts: dict[CaseKey, list[Judgment]] = {}
        asked: dict[CaseKey, list[Judgment]] = defaultdict(list)
        for stage, rows in enumerate(members):
            own = [row for row in rows if row.mode == self.mode.name]
            anew: dict[CaseKey, list[Judgment]] = {case_of(row): [] for row in own}
            self._given[stage] += rows
            self._reached[stage] += len(anew)
            verdicts |= anew
            for row in own:
                verdicts[case_of(row)].append(replace(row, call=row.call._replace(escalations=stage)))
                asked[case_of(row)].append(row)
        last, reached = total_cost(self._given[-1]), self._reached[-1]
        cost = total_cost(row for rows in self._given for row in rows)
        alone = last * self._reached[0] / reached if last is not None and reached else None
        saved = None if cost is None or alone is None else alone - cost
        self.costs = CascadeCosts(threshold=self.threshold, cost_usd=cost, last_alone_usd=alone, saved_usd=saved)
        return [self._own(row, len(rows), asked[case]) for case, rows in verdicts.items() for row in rows] + members[0]

    def _own(self, row: Judgment, rows: int, asked: Sequence[Judgment]) -> Judgment:
        cost = total_cost(asked)
        return replace(
            row.by(rater=self.name, traits=self.traits), call=row.call._replace(cost_usd=cost and cost / rows)
        )

    def _say_how_it_passes_on(self) -> None:
        settings = self.settings
        if settings.verdict == "logprobs" or not self.judges[0].reads_prompts:
            if settings.cascade_threshold is None:
                note("cascade_threshold_unset", threshold=self.threshold)
        elif settings.repeats == 1 and not (settings.compares and settings.orders == "both"):
            note("cascade_never_unsure", judge=self.judges[0].name)
