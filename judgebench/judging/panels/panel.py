"""The judge of a run: one model, or a jury of several."""

from collections.abc import Sequence
from typing import Any, Self

from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.judging.cases import Case
from judgebench.judging.judge import Judge, Rated
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.reward_judge import new_judge
from judgebench.messages import worded
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.loop import together
from judgebench.models.settings import ModelSettings
from judgebench.records import CHECKS, JURY, CascadeCosts, Judgment
from judgebench.records.pooling import lined_up, pooled


class _NoModel(Model):
    def fingerprint(self) -> str:
        return CHECKS

    async def reply(self, request: Request) -> Reply:
        raise InputError(worded("checks_have_no_judge"))


class Panel:
    title = JURY
    # What passing cases on has cost and saved so far. Only a cascade has it.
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
        """For a mode that decides every case by itself."""
        return cls([Judge(CHECKS, {}, Client(_NoModel()), prompts, 0)])

    def using(self, prompts: PromptSet) -> Self:
        """The same models under other prompts. Each still gives its verdict in the way that it can."""
        return type(self)(
            [j.using(prompts.with_settings(prompts.settings.changed(verdict=j.settings.verdict))) for j in self.judges]
        )

    def with_options(self, **options: Any) -> Self:
        return type(self)([j.using(j.prompts.with_settings(j.settings.changed(**options))) for j in self.judges])

    def rate_all(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        return self.conclude([caller.wait(self.rate(cases, caller))])

    async def rate(self, cases: Sequence[Case], caller: Caller) -> list[Rated]:
        """Gives what each of its judges made of the cases."""
        return await together(judge.rate(cases, caller) for judge in self.judges)

    def conclude(self, rated: Sequence[Sequence[Rated]]) -> list[Judgment]:
        """Gives the judgments of a whole run, from the results of `rate`."""
        members = [judge.conclude([each[seat] for each in rated]) for seat, judge in enumerate(self.judges)]
        return members[0] if len(members) == 1 else self._combined(members)

    def _combined(self, members: Sequence[list[Judgment]]) -> list[Judgment]:
        """Gives the jury's own verdicts, and then each member's."""
        weights = self.settings.jury_weights
        alike = zip(*(lined_up(own, max(members, key=len)) for own in members), strict=True)
        jury = [pooled(rows, weights).by(rater=self.name, traits=self.traits) for rows in alike]
        return jury + [judgment for own in members for judgment in own]
