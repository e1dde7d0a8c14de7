"""A reward model as a judge. It scores each answer alone, and prefers the higher score."""

from collections import Counter
from collections.abc import Sequence

from scipy.special import expit

from judgebench.errors import InputError
from judgebench.judging.cases import Case, as_messages
from judgebench.judging.judge import Judge, Rated, subjects_of
from judgebench.judging.modes.base import JudgeMode
from judgebench.judging.modes.single import Single
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import note, some_of, worded
from judgebench.models.backends.reward.settings import question_key
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request
from judgebench.models.loop import together
from judgebench.records import (
    CUT,
    REMARKS,
    SYSTEM,
    Call,
    Failure,
    Judgment,
    Message,
    Preference,
    Reward,
    Traits,
    Verdict,
)

# They shape a prompt or its reply, and a reward model has neither.
_PROMPT_KEYS = ("few_shot", "solve_first", "examples", "scale", "repeats", "rename_assistants", "verdict_pattern")

Messages = tuple[Message, ...]


class _Rewards(Single):
    kind = "reward"
    name = Single.name


def conversations_of(case: Case) -> list[Messages]:
    return [as_messages(case.question, side) for side in case.sides]


def for_reward_models(settings: JudgeSettings) -> JudgeSettings:
    """Gives the settings for a run in which no judge reads a prompt, so that none is fetched.

    It raises InputError for a key that would go unused.
    """
    unused = [*settings.model_dump(include={*_PROMPT_KEYS}, exclude_defaults=True)]
    unused += ["prompts"] * (settings.prompts not in ("benchmark", "builtin"))
    unused += ["references"] * (settings.references == "always")
    if unused:
        raise InputError(worded("reward_model_has_no_prompt", key=unused[0]))
    return settings.changed(prompts="builtin", references="never", orders="both")


def new_judge(name: str, model: Client, prompts: PromptSet, seed: int) -> Judge:
    return (RewardJudge if model.settings.gives_rewards else Judge)(name, model.settings.traits(), model, prompts, seed)


class RewardJudge(Judge):
    reads_prompts = False

    def __init__(self, name: str, model_traits: Traits, model: Client, prompts: PromptSet, seed: int) -> None:
        super().__init__(name, model_traits, model, prompts, seed)
        # For each conversation that it has scored since it last concluded, whether it read only a part.
        self._was_cut: dict[Messages, bool] = {}
        self.traits = dict(model_traits)
        if not self.mode.takes_rewards or self.settings.factcheck:
            raise InputError(worded("reward_model_mode", judge=name))
        if not self.settings.compares:
            if self.settings.members:
                raise InputError(worded("rewards_not_pooled", judge=name))
            self.mode: JudgeMode = _Rewards(self.settings, prompts.language)

    def request(self, messages: Messages, case: Case | None = None) -> Request:
        return Request(id=0, messages=messages)

    async def rate(self, cases: Sequence[Case], caller: Caller) -> Rated:
        """Gives one judgment for each answer or pair, in whichever order the pair is given first."""
        first_seen: dict[object, Case] = {}
        for case in cases:
            first_seen.setdefault(case.key, case)
        rated, activity = Rated(list(first_seen.values())), worded("judging", name=self.name)
        uses = Counter(
            conversation for case in rated.cases if not case.failed_answer for conversation in conversations_of(case)
        )
        scored = await together(caller.ask(self.model, self.request(messages), activity) for messages in uses)
        replies = dict(zip(uses, scored, strict=True))
        self._was_cut |= {messages: reply.truncated for messages, reply in replies.items()}
        for case in rated.cases:
            verdict: Verdict | Failure | None = self._obstacle(case)
            call = Call(cost_usd=0.0)
            if verdict is None:
                asked = conversations_of(case)
                side_replies = [replies[messages] for messages in asked]
                cost = sum((replies[messages].cost_usd or 0) / uses[messages] for messages in asked)
                verdict = _verdict(side_replies)
                call = _call(case, side_replies)._replace(cost_usd=cost if self.model.meter.price.known else None)
            rated.calls.append([Judgment(self.source, subjects_of(case, both_orders=False)[0], verdict, call)])
        return rated

    def conclude(self, rated: Sequence[Rated]) -> list[Judgment]:
        self._note_what_it_sees([case for batch in rated for case in batch.cases])
        if cut := sum(self._was_cut.values()):
            note("rewards_cut", judge=self.name, count=cut, total=len(self._was_cut))
        self._was_cut = {}
        return [judgment for batch in rated for judgment in batch.judgments]

    def _note_what_it_sees(self, cases: Sequence[Case]) -> None:
        questions = [case.with_extras().question for case in cases]
        if unseen := [
            name for q in questions for name, text in q.fields.items() if text and name not in (*REMARKS, *SYSTEM)
        ]:
            note("columns_unseen_by_reward_model", judge=self.name, names=some_of(unseen, 20))
        trained = self.model.settings.training_questions()
        if seen := {q.id: None for q in questions if trained and question_key(q.turns[0]) in trained}:
            total = len({question.id for question in questions})
            note("judge_was_trained_on", judge=self.name, count=len(seen), total=total, ids=some_of(seen))


def _verdict(replies: Sequence[Reply]) -> Verdict | Failure:
    if failed := next((reply for reply in replies if reply.error is not None or reply.reward is None), None):
        return Failure(failed.error or worded("reward_not_finite"), code=failed.code or "unreadable")
    first, *other = (reply.reward or 0.0 for reply in replies)
    if not other:
        return Reward(first)
    lead = first - other[0]
    chances = float(expit(lead)), float(expit(-lead)), 0.0
    return Preference("model" if lead > 0 else "opponent" if lead < 0 else "tie", chances)


def _call(case: Case, replies: Sequence[Reply]) -> Call:
    scored = zip(case.sides, replies, strict=True)
    text = "\n".join(f"{side[-1].model}: {reply.reward:.6g}" for side, reply in scored if reply.reward is not None)
    return Call(reply=text or None, sent={CUT: True} if any(reply.truncated for reply in replies) else {})
