"""A model that plays the user of a conversation, from a case's goal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from pydantic import NonNegativeFloat, PositiveInt

from judgebench.errors import InputError
from judgebench.generation import Player
from judgebench.identity import content_hash
from judgebench.judging.prompts.markers import marker_escaper
from judgebench.language import main_language
from judgebench.messages import Phrases, note, some_of, worded
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request, Sampling
from judgebench.records import Answer, Message, Question, Traits, without_thinking
from judgebench.settings import Settings

DEFAULT_MAX_TURNS = 10
_DONE = re.compile(r"\[\[\s*DONE\s*\]\]", re.IGNORECASE)
_OWN_TAG = re.compile(r"</?user>")
_TAGS = "<goal></goal><user></user><assistant></assistant>"


class UserSettings(Settings):
    """How the simulated user writes. `generation` is the bot's alone."""

    max_new_tokens: PositiveInt = 512
    temperature: NonNegativeFloat = 0.7


def with_open_ends(questions: Sequence[Question]) -> list[Question]:
    """Hands each case that has a goal over to the simulated user."""
    if not any(question.goal for question in questions):
        raise InputError(worded("user_model_needs_goal"))
    if scripted := [question.id for question in questions if question.goal and len(question.turns) > 1]:
        raise InputError(worded("goal_with_script", ids=some_of(scripted)))
    if plain := [question.id for question in questions if not question.goal]:
        note("asked_as_written", count=len(plain), ids=some_of(plain))
    return [replace(question, open_ended=True) if question.goal else question for question in questions]


def user_prompt(question: Question, earlier: Sequence[Answer]) -> str:
    """In the case's own language. It shows the bot's words and never its steps, as a real user's screen would."""
    say = Phrases(main_language([question.opening]), "user")
    goal = _quoted("goal", question.goal or "")
    if not earlier:
        return say("first", goal=goal)
    turns = (f"{_quoted('user', each.question)}\n{_quoted('assistant', each.visible_text)}" for each in earlier)
    return say("next", goal=goal, conversation="\n".join(turns))


def _quoted(tag: str, text: str) -> str:
    return f"<{tag}>\n{_DONE.sub('(DONE)', marker_escaper(_TAGS)(text))}\n</{tag}>"


@dataclass
class _Try:
    """The user's side of one conversation."""

    question: Question
    sample: int
    said: list[str]
    done: bool = False
    closing: str | None = None
    # Why the user could not go on.
    error: str | None = None

    def hear(self, reply: Reply) -> None:
        text = without_thinking(reply.text)
        # Nobody is done before they have asked.
        words, done = _OWN_TAG.sub("", _DONE.split(text)[0]).strip(), bool(self.said and _DONE.search(text))
        if reply.error is not None:
            self.error = reply.error
        elif done:
            self.done, self.closing = True, words or None
        elif reply.truncated or not words:
            # The bot must not be marked on its answer to half a message.
            self.error = worded("user_cut_off" if reply.truncated else "user_said_nothing")
        else:
            self.said.append(words)


class SimulatedUser:
    def __init__(self, name: str, traits: Traits, model: Model, settings: UserSettings, max_turns: int | None) -> None:
        self.name, self.model, self.settings = name, model, settings
        self.max_turns = max_turns or DEFAULT_MAX_TURNS
        prompts = [
            Phrases(language, "user")(key, goal="", conversation="")
            for language, key in product(("en", "ja"), ("first", "next"))
        ]
        own = settings.model_dump() | {"max_turns": self.max_turns, "prompts": content_hash(prompts)}
        self.traits = traits | {key: str(value) for key, value in own.items()}
        self._stopped_the_run = False

    def request(
        self, number: int, question: Question, earlier: Sequence[Answer] = (), sample: int = 0, seed: int = 0
    ) -> Request:
        messages = (Message("user", user_prompt(question, earlier)),)
        sampling = Sampling(**self.settings.model_dump())
        return Request(id=number, messages=messages, sampling=sampling, sample=sample, seed=seed)

    def talk_to(self, player: Player, questions: Sequence[Question], caller: Caller) -> list[Answer]:
        """The player's answers, in the order of the questions. Those with no goal are asked as they are written."""
        answers = player.answer([question for question in questions if not question.goal], caller)
        tries = [
            _Try(question, sample, said=[*filter(None, question.turns)])
            for question, sample in product(questions, range(player.settings.samples))
            if question.goal
        ]
        script = partial(self._script, tries, player.seed, caller)
        given = player.converse([each.question for each in tries], [each.sample for each in tries], caller, script)
        for each, conversation in zip(tries, given, strict=True):
            answers += [replace(answer, user_model=self.name) for answer in self._ended(each, conversation, player)]
        ends = [(each, own[-1]) for each, own in zip(tries, given, strict=True) if len(own) == self.max_turns]
        if at_limit := [each.question.id for each, last in ends if last.status == "ok"]:
            ids = some_of(dict.fromkeys(at_limit))
            note("turn_limit_reached", model=player.name, count=len(at_limit), max_turns=self.max_turns, ids=ids)
        if lost := [each for each in tries if each.error]:
            ids = some_of(dict.fromkeys(each.question.id for each in lost))
            note("user_failures", user=self.name, count=len(lost), ids=ids, cause=lost[0].error)
        order = {question.id: position for position, question in enumerate(questions)}
        return sorted(answers, key=lambda answer: order[answer.question_id])

    def _script(
        self, tries: Sequence[_Try], seed: int, caller: Caller, conversations: Sequence[Sequence[Answer]]
    ) -> Iterator[Sequence[Question]]:
        for turn in range(1, self.max_turns + 1):
            going = {
                number: each
                for number, (each, earlier) in enumerate(zip(tries, conversations, strict=True))
                if not (each.done or each.error) and all(answer.status == "ok" for answer in earlier)
            }
            if not going:
                return
            requests = [
                self.request(number, each.question, conversations[number], each.sample, seed)
                for number, each in going.items()
                if len(each.said) < turn
            ]
            was_running = caller.stopped_by is None
            for reply in caller.ask(self.model, requests, worded("playing_the_user", name=self.name, turn=turn)):
                going[reply.id].hear(reply)
            self._stopped_the_run |= was_running and caller.stopped_by is not None
            if self._stopped_the_run:
                # The bot's calls would be refused from here on, through no fault of its own.
                for each in going.values():
                    if not (each.done or each.error):
                        each.error = worded("run_stopped", stopped_by=caller.stopped_by)
                return
            yield [replace(each.question, turns=tuple(each.said)) for each in tries]

    def _ended(self, user: _Try, answers: Sequence[Answer], player: Player) -> list[Answer]:
        """With the user's last words, or with the turn that the user failed to ask."""
        if user.closing:
            return [*answers[:-1], replace(answers[-1], closing=user.closing)]
        if user.error is None:
            return list(answers)
        unasked = Answer(
            model=player.name,
            traits=player.traits,
            question_id=user.question.id,
            turn=len(answers) + 1,
            sample=user.sample,
            question=user.said[-1] if len(user.said) > len(answers) else worded("no_user_message"),
            text=None,
            status="failed",
            error=worded("user_model_failed", user=self.name, error=user.error),
            user_failed=True,
        )
        return [*answers, unasked]
