"""Puts cases to one judge model and records its verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from judgebench.answering.player import GenerationSettings, Player
from judgebench.credentials import masked_in_part
from judgebench.identity import content_hash
from judgebench.judging.cases import Case
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.references import with_own_references
from judgebench.messages import note, some_of, worded
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request, Sampling
from judgebench.models.loop import on_callers_thread, together
from judgebench.records import (
    Answer,
    Call,
    Failure,
    FailureCode,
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


@dataclass
class Rated:
    """What one judge made of some cases."""

    cases: Sequence[Case] = ()
    # For each call, its judgments, which share its whole cost.
    calls: list[list[Judgment]] = field(default_factory=list)
    fact_checks: list[list[Judgment]] = field(default_factory=list)
    own_references: Sequence[Answer] = ()
    cost_of_references: float = 0.0

    @property
    def judgments(self) -> list[Judgment]:
        return [judgment for call in self.calls for judgment in call]


class Judge:
    """One judge model with its prompts."""

    # False for one that sees the conversation alone, so that orders, references and instructions mean nothing to it.
    reads_prompts = True

    def __init__(self, name: str, model_traits: Traits, model: Client, prompts: PromptSet, seed: int) -> None:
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

    @cached_property
    def source(self) -> Source:
        scale = self.mode.scale if self.mode.kind == "grade" else None
        return Source(self.name, self.mode.name, self.mode.kind, traits=self.traits, scale=scale)

    def using(self, prompts: PromptSet) -> "Judge":
        """Gives the same judge with other prompts."""
        return type(self)(self.name, self.model_traits, self.model, prompts, self.seed)

    def request(self, messages: tuple[Message, ...], case: Case | None = None) -> Request:
        sampling = Sampling(max_new_tokens=self.settings.max_new_tokens, temperature=self.settings.temperature)
        return self.mode.request(Request(id=0, messages=messages, sampling=sampling, seed=self.seed), case)

    def rate_all(self, cases: Sequence[Case], caller: Caller) -> list[Judgment]:
        """Judges all the cases, waits for the calls, and gives the judgments."""
        return self.conclude([caller.wait(self.rate(cases, caller))])

    async def rate(self, cases: Sequence[Case], caller: Caller) -> Rated:
        """Judges each case, for each repeat and criterion. A case that cannot be judged fails, and costs no call."""
        rated = Rated(cases := [case for case in cases if self.settings.orders == "both" or self.mode.shows(case)])
        if self._writes_references:
            greedy = GenerationSettings(temperature=0, max_new_tokens=self.settings.max_new_tokens)
            solver = Player(worded("the_judge"), {}, self.model, greedy, seed=0)
            cases, rated.own_references = await with_own_references(cases, solver, caller)
            rated.cost_of_references = solver.cost_usd
        if self.settings.checks_facts_first:
            cases, rated.fact_checks = await self._with_fact_checks(cases, caller)
        parts = [part for case in cases for part in self._parts(case)]
        judged = await together(self._judge(part, caller) for part in parts if not part.is_for_checks)
        # A check may run the user's code, which must not hold up the calls.
        checks = [part for part in parts if part.is_for_checks]
        checked = await on_callers_thread(lambda: [*map(self._check, checks)]) if checks else []
        results = iter(judged), iter(checked)
        rated.calls = [call for part in parts for call in next(results[part.is_for_checks])]
        return rated

    def conclude(self, rated: Sequence[Rated]) -> list[Judgment]:
        """Gives the judgments of a whole run, with the fact checks last, and notes what went wrong."""
        references = sum(batch.cost_of_references for batch in rated)
        judgments = _with_shared_costs([call for batch in rated for call in batch.calls], references)
        if cut := [answer.question_id for batch in rated for answer in batch.own_references if answer.truncated]:
            note("own_reference_cut", questions=some_of(cut))
        unread = [j.reply for j in judgments if j.reply and j.error_code == "unreadable"]
        if unread and self.mode.symbols and self.mode.rubric is None:
            key = "pattern_finds_no_verdict" if self.settings.verdict_pattern else "verdicts_in_own_format"
            note(key, judge=self.name, count=len(unread), ending=" ".join(unread[0].split())[-_SHOWN_OF_A_REPLY:])
        return judgments + _with_shared_costs([call for batch in rated for call in batch.fact_checks], 0.0)

    @cached_property
    def _fact_checker(self) -> "Judge":
        return self.using(self.prompts.with_settings(self.settings.for_fact_checks()))

    async def _with_fact_checks(self, cases: Sequence[Case], caller: Caller) -> tuple[list[Case], list[list[Judgment]]]:
        """Checks each answer alone, once however many pairs it is in."""
        alone = {_answer_key(side[-1]): replace(c, sides=(side,)) for c in cases for side in c.sides}
        checked = await self._fact_checker.rate(list(alone.values()), caller)
        checks = dict(zip(alone, checked.judgments, strict=True))
        return [
            replace(c, checks=tuple(checks[_answer_key(side[-1])] for side in c.sides)) for c in cases
        ], checked.calls

    def _parts(self, case: Case) -> list[Case]:
        """Splits a case into its calls and its checks. Only the checks see a secret that an answer gave away."""
        parts = self.mode.split(case.with_extras())
        if not case.secrets:
            return parts
        said = self.mode.split(case.with_secrets().with_extras())
        return [*(part for part in parts if not part.is_for_checks), *(part for part in said if part.is_for_checks)]

    async def _judge(self, case: Case, caller: Caller) -> list[list[Judgment]]:
        call = Call(cost_usd=0.0, material=None if case.failed_answer else self.prompts.material(case))
        if known := self._without_a_call(case):
            return [self._judgments(case, known, call, repeat) for repeat in range(self.settings.repeats)]
        request = self.request(self.prompts.messages(case), case)

        async def ask(repeat: int) -> list[Judgment]:
            reply = await caller.ask(self.model, replace(request, sample=repeat), worded("judging", name=self.name))
            text = reply.text if reply.error is None else None
            made = Call(request.messages, text, reply.sent, reply.cost_usd, material=call.material)
            return self._judgments(case, self._verdicts(case, reply), made, repeat)

        return await together(map(ask, range(self.settings.repeats)))

    def _check(self, case: Case) -> list[list[Judgment]]:
        verdicts, call = self._without_a_call(case) or [], Call(cost_usd=0.0)
        calls = [self._judgments(case, verdicts, call, repeat) for repeat in range(self.settings.repeats)]
        return (
            [[_masked(judgment, secrets) for judgment in call_judgments] for call_judgments in calls]
            if (secrets := case.secrets)
            else calls
        )

    def _judgments(self, case: Case, verdicts: Sequence[Verdict | Failure], call: Call, repeat: int) -> list[Judgment]:
        subjects = subjects_of(case, self.settings.orders == "both")
        return [
            Judgment(self.source, *subject_and_verdict, call, repeat)
            for subject_and_verdict in zip(subjects, verdicts, strict=True)
        ]

    def _without_a_call(self, case: Case) -> Sequence[Verdict | Failure] | None:
        """Gives the verdicts that need no call: on an empty answer, by the mode's own rule, or as a failure."""
        last = case.sides[0][-1]
        if self.mode.kind == "mark" and not case.failed_answer and not (last.steps or last.visible_text.strip()):
            # It breaks no rule and states nothing false, and yet it is no answer.
            return [Mark(False, reason=worded("answer_is_empty"), finding=("answer_is_empty",))] * (
                len(case.criteria) or 1
            )
        if not case.failed_answer and (decided := self.mode.decide(case)):
            return decided
        obstacle = self._obstacle(case)
        return [obstacle] * (len(case.criteria) or 1) if obstacle else None

    def _obstacle(self, case: Case) -> Failure | None:
        """Gives the failure that keeps a case from being judged, if there is one."""
        if answer := case.failed_answer:
            unanswered = worded("model_gave_no_answer", model=answer.model, error=answer.error)
            return Failure(answer.error if answer.user_failed else unanswered, "generation", "no_answer")
        if self._writes_references and case.reference is None:
            return Failure(worded("no_own_reference"), code="no_answer")
        if failed := next((check for check in case.checks if check.status == "failed"), None):
            return Failure(worded("fact_check_failed", error=failed.error), code=failed.error_code or "unknown")
        return None

    def _verdicts(self, case: Case, reply: Reply) -> Sequence[Verdict | Failure]:
        if reply.error is not None:
            return [Failure(reply.error, code=reply.code or "call_failed")] * (len(case.criteria) or 1)
        code: FailureCode = "cut_off" if reply.truncated else "unreadable"
        unread, renamed = Failure(worded(f"verdict_{code}"), code=code), self.settings.rename_assistants
        return [
            # With the assistants renamed, A is the second answer.
            verdict.swapped() if renamed and isinstance(verdict, Preference) else verdict or unread
            for verdict in self.mode.verdicts(reply, case)
        ]


def _with_shared_costs(calls: Sequence[Sequence[Judgment]], shared_cost: float) -> list[Judgment]:
    """Divides each call's cost among its judgments and among identical calls, and `shared_cost` among all the calls."""
    paid = [
        call_judgments
        for call_judgments in calls
        if call_judgments[0].call.prompt and call_judgments[0].call.cost_usd is not None
    ]
    twins = Counter(
        (call_judgments[0].call.prompt, call_judgments[0].repeat)
        for call_judgments in paid
        if call_judgments[0].call.cost_usd
    )
    judgments: list[Judgment] = []
    for call_judgments in calls:
        call = call_judgments[0].call
        if call.prompt and call.cost_usd is not None and (call.cost_usd or shared_cost):
            cost = call.cost_usd / (twins[call.prompt, call_judgments[0].repeat] or 1) + shared_cost / len(paid)
            call = call._replace(cost_usd=cost / len(call_judgments))
        judgments += (
            call_judgments
            if call is call_judgments[0].call
            else [replace(judgment, call=call) for judgment in call_judgments]
        )
    return judgments


def _masked(judgment: Judgment, secrets: set[str]) -> Judgment:
    """Masks the secrets that a check quoted."""
    verdict = judgment.verdict
    if isinstance(verdict, Failure):
        verdict = replace(verdict, error=verdict.error and masked_in_part(verdict.error, secrets))
    elif isinstance(verdict, Mark):
        finding = verdict.finding and tuple(masked_in_part(part, secrets) for part in verdict.finding)
        verdict = replace(verdict, reason=verdict.reason and masked_in_part(verdict.reason, secrets), finding=finding)
    return replace(judgment.on(wording=judgment.wording and masked_in_part(judgment.wording, secrets)), verdict=verdict)


def _answer_key(answer: Answer) -> tuple[str, int, str, int]:
    return answer.question_id, answer.turn, answer.model, answer.sample


def subjects_of(case: Case, both_orders: bool) -> list[Subject]:
    """Says what each verdict on a case is about: one subject for each criterion, or else one for the case."""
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
        subject._replace(
            criterion=criterion.name, rule=criterion.rule_in(question), wording=criterion.description or None
        )
        for criterion in case.criteria
    ] or [subject]
