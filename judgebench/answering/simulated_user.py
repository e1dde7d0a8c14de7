"""Has a model play the user of a conversation, working from a case's goal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from pydantic import NonNegativeFloat, PositiveInt

from judgebench.answering.player import Player
from judgebench.errors import InputError
from judgebench.identity import content_hash
from judgebench.language import main_language
from judgebench.messages import Phrases, note, some_of, worded
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request, Sampling
from judgebench.models.loop import together
from judgebench.models.markers import marker_escaper
from judgebench.records import Answer, Message, Question, Traits, without_thinking
from judgebench.settings import Settings

DEFAULT_MAX_TURNS = 10
_DONE = re.compile(r"\[\[\s*DONE\s*\]\]", re.IGNORECASE)
_USER_TAG = re.compile(r"</?user>")
_TAGS = "<goal></goal><user></user><assistant></assistant>"


class UserSettings(Settings):
    """Says how the simulated user writes. The `generation` keys apply to the bot alone."""

    max_new_tokens: PositiveInt = 512
    temperature: NonNegativeFloat = 0.7


def for_simulated_user(questions: Sequence[Question]) -> list[Question]:
    """Hands each case that has a goal over to the simulated user."""
    if not any(question.goal for question in questions):
        raise InputError(worded("user_model_needs_goal"))
    if scripted := [question.id for question in questions if question.goal and len(question.script) > 1]:
        raise InputError(worded("goal_with_script", ids=some_of(scripted)))
    if plain := [question.id for question in questions if not question.goal]:
        note("asked_as_written", count=len(plain), ids=some_of(plain))
    return [replace(question, open_ended=True) if question.goal else question for question in questions]


def user_prompt(question: Question, earlier: Sequence[Answer]) -> str:
    """Writes the prompt that asks for the user's next message, in the case's own language.

    It shows the bot's words and never its tool calls, as a real user's screen would.
    """
    say = Phrases(main_language([question.opening]), "prompts")
    goal = _quoted("goal", question.goal or "")
    if not earlier:
        return say("first", goal=goal)
    turns = (f"{_quoted('user', answer.question)}\n{_quoted('assistant', answer.visible_text)}" for answer in earlier)
    return say("next", goal=goal, conversation="\n".join(turns))


def _quoted(tag: str, text: str) -> str:
    return f"<{tag}>\n{_DONE.sub('(DONE)', marker_escaper(_TAGS)(text))}\n</{tag}>"


@dataclass
class _UserSide:
    """Plays the user's side of one conversation."""

    user: "SimulatedUser"
    question: Question
    sample: int
    seed: int
    caller: Caller
    closing: str | None = None
    # Why the user could not go on.
    failure: Reply | None = None

    async def next_message(self, earlier: Sequence[Answer]) -> str | None:
        """Gives the user's next message, or None if the conversation is over."""
        user = self.user
        if len(earlier) == user.max_turns or (earlier and earlier[-1].status == "failed"):
            return None
        if not earlier and self.question.turns[0]:
            return self.question.turns[0]
        request = user.request(self.question, earlier, self.sample, self.seed)
        reply = await self.caller.ask(user.model, request, worded("playing_the_user", name=user.name))
        text = without_thinking(reply.text)
        words = _USER_TAG.sub("", _DONE.split(text)[0]).strip()
        if reply.error is not None:
            self.failure = reply
        # The marker for "done" counts only after the user has asked something.
        elif earlier and _DONE.search(text):
            self.closing = words or None
        # The bot must not be marked on its answer to half a message.
        elif reply.truncated:
            self.failure = Reply(id=0, error=worded("user_cut_off"), code="cut_off")
        elif not words:
            self.failure = Reply(id=0, error=worded("user_said_nothing"), code="no_answer")
        else:
            return words
        return None


class SimulatedUser:
    """Talks to a bot until the case's goal is met or `max_turns` is reached."""

    def __init__(self, name: str, traits: Traits, model: Client, settings: UserSettings, max_turns: int | None) -> None:
        self.name, self.model, self.settings = name, model, settings
        self.max_turns = max_turns or DEFAULT_MAX_TURNS
        prompts = [
            Phrases(language, "prompts")(key, goal="", conversation="")
            for language, key in product(("en", "ja"), ("first", "next"))
        ]
        setting_traits = settings.model_dump() | {"max_turns": self.max_turns, "prompts": content_hash(prompts)}
        self.traits = traits | {key: str(value) for key, value in setting_traits.items()}

    def request(self, question: Question, earlier: Sequence[Answer] = (), sample: int = 0, seed: int = 0) -> Request:
        messages = (Message("user", user_prompt(question, earlier)),)
        sampling = Sampling(**self.settings.model_dump())
        return Request(id=0, messages=messages, sampling=sampling, sample=sample, seed=seed)

    async def talk_to(self, player: Player, question: Question, caller: Caller) -> list[Answer]:
        """Gives the turns of all the player's tries at a case that has a goal."""
        tries = (_UserSide(self, question, sample, player.seed, caller) for sample in range(player.settings.samples))
        conversations = await together(self._conversation(player, user) for user in tries)
        return [replace(answer, user_model=self.name) for answers in conversations for answer in answers]

    async def _conversation(self, player: Player, user: _UserSide) -> list[Answer]:
        """Plays one conversation, which ends with the user's last words or with the turn that it failed to ask."""
        answers = await player.converse(user.question, user.sample, user.next_message, user.caller)
        if user.closing:
            return [*answers[:-1], replace(answers[-1], closing=user.closing)]
        message, failure = worded("no_user_message"), user.failure
        if answers and answers[-1].error_code == "stopped" and user.caller.stopped == {self.model}:
            # The bot's call was not made because the user had stopped the run, which is no fault of the bot's.
            unsent = answers.pop()
            message, failure = unsent.question, Reply(id=0, error=unsent.error, code="stopped")
        if failure is None:
            return answers
        so_far = replace(user.question, turns=(*(answer.question for answer in answers), message))
        cause = Reply(id=0, error=worded("user_model_failed", user=self.name, error=failure.error), code=failure.code)
        return [*answers, replace(player.as_answer(so_far, user.sample, cause), user_failed=True)]

    def note_how_they_ended(self, model: str, answers: Sequence[Answer]) -> None:
        """Notes the conversations with one model that met the limit of turns, and those that the user broke off."""
        last = [answer for answer in answers if answer.user_model and answer.turn == self.max_turns]
        if at_limit := [answer.question_id for answer in last if answer.status == "ok"]:
            note(
                "turn_limit_reached", model=model, count=len(at_limit), max_turns=self.max_turns, ids=some_of(at_limit)
            )
        if lost := [answer for answer in answers if answer.user_failed]:
            ids = some_of(answer.question_id for answer in lost)
            note("user_failures", count=len(lost), ids=ids, cause=lost[0].error)
