"""The judge of a run: one model, or a jury of several."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Self

from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.judging.cases import Case
from judgebench.judging.judge import Judge
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.reward_judge import new_judge
from judgebench.messages import worded
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.rehearsal import Work
from judgebench.models.settings import ModelSettings
from judgebench.records import CHECKS, JURY, CascadeCosts, Judgment
from judgebench.records.pooling import lined_up, pooled


class _NoModel:
    def fingerprint(self) -> str:
        return CHECKS

    def check(self, example: Request) -> None:
        pass

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        raise InputError(worded("checks_have_no_judge"))

    def close(self) -> None:
        pass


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
    def of(cls, members: Sequence[ModelSettings], models: Sequence[Model], prompts: PromptSet, seed: int) -> Self:
        rename = distinct_names((member.display_name, member.traits()) for member in members)
        names = [rename(member.display_name, member.traits()) for member in members]
        if len(set(names)) < len(names):
            key = "judge.cascade" if prompts.settings.cascade else "judge.jury"
            raise InputError(worded("member_named_twice", key=key))
        seated = zip(names, members, models, strict=True)
        return cls([new_judge(name, m, model, cls._prompts_for(m, prompts), seed) for name, m, model in seated])

    @property
    def reads_prompts(self) -> bool:
        return any(judge.reads_prompts for judge in self.judges)

    @staticmethod
    def _prompts_for(member: ModelSettings, prompts: PromptSet) -> PromptSet:
        return prompts

    @classmethod
    def of_checks(cls, prompts: PromptSet) -> "Panel":
        """For a mode that decides every case by itself."""
        return cls([Judge(CHECKS, {}, _NoModel(), prompts, 0)])

    def using(self, prompts: PromptSet) -> Self:
        """The same models under other prompts. Each still gives its verdict in the way that it can."""
        return type(self)(
            [j.using(prompts.with_settings(prompts.settings.changed(verdict=j.settings.verdict))) for j in self.judges]
        )

    def with_options(self, **options: Any) -> Self:
        return type(self)([j.using(j.prompts.with_settings(j.settings.changed(**options))) for j in self.judges])

    def rehearsals(self, cases: Sequence[Case]) -> list[Work]:
        """Work that makes the calls of `rate`, and may run side by side."""
        return [partial(judge.rate, cases) for judge in self.judges]

    def rate(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        """A jury's own verdicts come first, and then each member's."""
        if len(self.judges) == 1:
            return self.judges[0].rate(cases, caller)
        members = []
        for judge in self.judges:
            members.append(judge.rate(cases, caller))
            # The next member needs the memory.
            judge.model.close()
        weights = self.settings.jury_weights
        together = zip(*(lined_up(own, max(members, key=len)) for own in members), strict=True)
        jury = [pooled(rows, weights).by(rater=self.name, traits=self.traits) for rows in together]
        return jury + [judgment for own in members for judgment in own]
