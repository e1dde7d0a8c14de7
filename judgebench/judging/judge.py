"""Puts cases to one judge model and records its verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from judgebench.identity import content_hash
from judgebench.judging.cases import Case
from judgebench.judging.costs import CostedCaller
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.references import with_own_references
from judgebench.messages import note, worded
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request, Sampling
from judgebench.models.settings import ModelSettings
from judgebench.records import (
    Answer,
    Call,
    Failure,
    Judgment,
    Mark,
    Message,
    Preference,
    Source,
    Subject,
    Traits,
    Verdict,
)

# A judge's other options, which tell it apart only when they are on.
_REMEDIES = {"few_shot", "solve_first", "repeats", "rename_assistants", "factcheck", "options", "scale", "orders"}
_REMEDIES |= {"verdict_pattern"}
_SHOWN_OF_A_REPLY = 80


class Judge:
    # False for one that sees the conversation alone, so that orders, references and instructions mean nothing to it.
    reads_prompts = True

    def __init__(
        self,
        name: str,
        model_traits: Traits,
        model: Model,
        prompts: PromptSet,
        seed: int,
        billed_as: ModelSettings | None = None,
    ) -> None:
        self.billed_as = billed_as
        self.name, self.model_traits, self.model, self.prompts, self.seed = name, model_traits, model, prompts, seed
        self.settings = settings = prompts.settings
        self.mode, self._writes_references = prompts.mode, settings.writes_references
        remedies = settings.model_dump(include=_REMEDIES, exclude_defaults=True)
        self.traits = model_traits | {
            "language": prompts.language,
            "prompts": f"{prompts.name}~{prompts.hash[:6]}",
            "verdict": settings.verdict,
            "references": settings.references,
            "temperature": str(settings.temperature),
            **{name: str(value) for name, value in remedies.items()},
        }
        if settings.examples:
            self.traits["examples"] = Path(settings.examples).name
        if "." in settings.mode:
            self.traits["mode"] = settings.mode

    def using(self, prompts: PromptSet) -> "Judge":
        return type(self)(self.name, self.model_traits, self.model, prompts, self.seed, self.billed_as)

    def request(self, number: int, messages: tuple[Message, ...], repeat: int = 0, case: Case | None = None) -> Request:
        sampling = Sampling(max_new_tokens=self.settings.max_new_tokens, temperature=self.settings.temperature)
        request = Request(id=number, messages=messages, sampling=sampling, seed=self.seed, sample=repeat)
        return self.mode.request(request, case)

    def rate(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        """A judgment for each case, repeat and criterion. A case that cannot be judged fails, and costs no call."""
        checks: list[Judgment] = []
        solving = CostedCaller(caller, self.billed_as)
        both_orders = self.settings.orders == "both"
        cases = [case for case in cases if both_orders or self.mode.shows(case)]
        if self._writes_references:
            cases = with_own_references(cases, self.model, self.settings.max_new_tokens, solving)
        if self.settings.checks_facts_first:
            cases, checks = self._with_findings(cases, caller)
        parts = [part for case in cases for part in self.mode.split(case.with_extras())]
        if caller.rehearsing:
            # A user's check runs once.
            parts = [part for part in parts if not any(each.origin == "check" for each in part.criteria)]
        calls = [
            (case, known, repeat)
            for case in parts
            for known in [self._without_a_call(case)]
            for repeat in range(self.settings.repeats)
        ]
        requests = {
            number: self.request(number, self.prompts.messages(case), repeat, case)
            for number, (case, known, repeat) in enumerate(calls)
            if known is None
        }
        judging = CostedCaller(caller, self.billed_as)
        given = judging.ask(self.model, [*requests.values()], worded("judging", name=self.name))
        replies, costs = dict(zip(requests, given, strict=True)), dict(zip(requests, judging.costs, strict=True))
        scale = self.mode.scale if self.mode.kind == "grade" else None
        source, judgments = Source(self.name, self.mode.name, self.mode.kind, traits=self.traits, scale=scale), []
        shared = sum(solving.costs)
        for number, (case, known, repeat) in enumerate(calls):
            subjects, call = subjects_of(case, both_orders), Call(cost_usd=0.0)
            if not case.failed_answer and all(criterion.origin != "check" for criterion in case.criteria):
                call = call._replace(material=self.prompts.material(case))
            verdicts: Sequence[Verdict | Failure] = known or []
            if reply := replies.get(number):
                cost = (costs[number] + shared / len(requests)) / len(subjects) if judging.priced else None
                text = reply.text if reply.error is None else None
                call = Call(requests[number].messages, text, reply.sent, cost, material=call.material)
                verdicts = self._verdicts(case, reply)
            judgments += [Judgment(source, *each, call, repeat) for each in zip(subjects, verdicts, strict=True)]
        self._note_unreadable(judgments)
        return judgments + checks

    def _note_unreadable(self, judgments: Sequence[Judgment]) -> None:
        unread = [j.reply for j in judgments if j.reply and j.error == worded("verdict_unreadable")]
        if unread and self.mode.symbols and self.mode.rubric is None:
            key = "pattern_finds_no_verdict" if self.settings.verdict_pattern else "verdicts_in_own_format"
            note(key, judge=self.name, count=len(unread), ending=" ".join(unread[0].split())[-_SHOWN_OF_A_REPLY:])

    def _with_findings(self, cases: Sequence[Case], caller: Caller) -> tuple[list[Case], list[Judgment]]:
        """Checks each answer alone, once however many pairs it is in."""
        alone = {_which(side[-1]): replace(c, sides=(side,)) for c in cases for side in c.sides}
        checker = self.using(self.prompts.with_settings(self.settings.for_fact_checks()))
        checks = dict(zip(alone, checker.rate(list(alone.values()), caller), strict=True))
        informed = [replace(c, checks=tuple(checks[_which(side[-1])] for side in c.sides)) for c in cases]
        return informed, list(checks.values())

    def _without_a_call(self, case: Case) -> Sequence[Verdict | Failure] | None:
        last = case.sides[0][-1]
        if self.mode.kind == "mark" and not case.failed_answer and not (last.steps or last.visible_text.strip()):
            # It breaks no rule and states nothing false, and yet it is no answer.
            return [Mark(False, reason=worded("answer_is_empty"))] * (len(case.criteria) or 1)
        if not case.failed_answer and (decided := self.mode.decide(case)):
            return decided
        obstacle = self._obstacle(case)
        return [obstacle] * (len(case.criteria) or 1) if obstacle else None

    def _obstacle(self, case: Case) -> Failure | None:
        if answer := case.failed_answer:
            unanswered = worded("model_gave_no_answer", model=answer.model, error=answer.error)
            return Failure(answer.error if answer.user_failed else unanswered, "generation")
        if self._writes_references and case.reference is None:
            return Failure(worded("no_own_reference"))
        failed = next((check for check in case.checks if check.status == "failed"), None)
        return Failure(worded("fact_check_failed", error=failed.error)) if failed else None

    def _verdicts(self, case: Case, reply: Reply) -> Sequence[Verdict | Failure]:
        if reply.error is not None:
            return [Failure(reply.error)] * (len(case.criteria) or 1)
        unread, renamed = (
            Failure(worded("verdict_cut_off" if reply.truncated else "verdict_unreadable")),
            self.settings.rename_assistants,
        )
        return [
            # With the assistants renamed, A is the second answer.
            verdict.swapped() if renamed and isinstance(verdict, Preference) else verdict or unread
            for verdict in self.mode.verdicts(reply, case)
        ]


def _which(answer: Answer) -> tuple[str, int, str, int]:
    return answer.question_id, answer.turn, answer.model, answer.sample


def subjects_of(case: Case, both_orders: bool) -> list[Subject]:
    first, last, question = case.sides[0][-1], case.sides[-1][-1], case.question
    subject = Subject(
        question.id,
        first.model,
        last.model if case.is_pair else None,
        case.turn,
        question.category,
        one_order=case.is_pair and both_orders,
        question_hash=content_hash(question.wording),
        model_traits=first.traits,
        opponent_traits=last.traits if case.is_pair else {},
        sample=first.sample,
        opponent_sample=last.sample if case.is_pair else 0,
    )
    return [
        subject._replace(criterion=each.name, rule=each.rule_in(question), wording=each.description or None)
        for each in case.criteria
    ] or [subject]
