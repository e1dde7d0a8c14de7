"""The judge of a run: one model, or a jury of several."""

from collections.abc import Iterator, Sequence
from typing import Any

from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.judging.cases import Case
from judgebench.judging.judge import Judge
from judgebench.judging.prompt_set import PromptSet
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request
from judgebench.models.settings import ModelSettings
from judgebench.pooling import pooled
from judgebench.records import JURY, Judgment

CHECKS = "checks"


class _NoModel:
    def fingerprint(self) -> str:
        return CHECKS

    def check(self, example: Request) -> None:
        pass

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        raise InputError("A rubric of checks alone has no judge to ask.")

    def close(self) -> None:
        pass


class Panel:
    def __init__(self, judges: Sequence[Judge]) -> None:
        self.judges = judges
        first = judges[0]
        self.settings, self.prompts, self.mode = first.settings, first.prompts, first.mode
        self.name, self.traits = first.name, first.traits
        if len(judges) > 1:
            self.name = f"{JURY}{', '.join(judge.name for judge in judges)}"
            self.traits = {key: value for key, value in first.traits.items() if key not in first.model_traits}
            self.traits["jury"] = content_hash([judge.model_traits for judge in judges])

    @classmethod
    def of(cls, members: Sequence[ModelSettings], models: Sequence[Model], prompts: PromptSet, seed: int) -> "Panel":
        rename = distinct_names((member.display_name, member.traits()) for member in members)
        names = [rename(member.display_name, member.traits()) for member in members]
        if len(set(names)) < len(names):
            raise InputError("judge.jury names a model twice. To ask one judge several times, use judge.repeats.")
        seated = zip(names, members, models, strict=True)
        return cls([Judge(name, member.traits(), model, prompts, seed) for name, member, model in seated])

    @classmethod
    def of_checks(cls, prompts: PromptSet) -> "Panel":
        """For a mode that decides every case by itself."""
        return cls([Judge(CHECKS, {}, _NoModel(), prompts, 0)])

    def with_options(self, **options: Any) -> "Panel":
        prompts = self.prompts.with_settings(self.settings.changed(**options))
        return Panel([judge.using(prompts) for judge in self.judges])

    def rate(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        """A jury's own verdicts come first, and then each member's."""
        if len(self.judges) == 1:
            return self.judges[0].rate(cases, caller)
        members = []
        for judge in self.judges:
            members.append(judge.rate(cases, caller))
            # The next member needs the memory.
            judge.model.close()
        jury = [pooled(rows).by(rater=self.name, traits=self.traits) for rows in zip(*members, strict=True)]
        return jury + [judgment for own in members for judgment in own]
