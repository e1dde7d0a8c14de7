"""Has a model answer questions, turn by turn, under the run's generation settings."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from judgebench.data.questions.columns import ANSWER, REFERENCE
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request, Sampling
from judgebench.models.loop import together
from judgebench.records import CHECKLIST, GOAL, LATENCY, REMARKS, Answer, Message, Question, Traits
from judgebench.settings import Settings

# These say which answers are drawn, and not who the player is.
_DRAWS = {"seed", "samples"}
_EXPECTATION = re.compile(r"expect|期待|正解|判定|結果|verdict|result|criteria|rubric|score\d+_description")
# Given the answers so far, gives the user's next message. None ends the conversation.
NextMessage = Callable[[Sequence[Answer]], Awaitable[str | None]]


class GenerationSettings(Settings):
    """Holds the `generation.*` keys, which say how answers are sampled."""

    max_new_tokens: PositiveInt = 1024
    # Overrides all others. If unset, the question's temperature is used, else its category's, else the default.
    temperature: NonNegativeFloat | None = None
    category_temperatures: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    default_temperature: NonNegativeFloat = 0.7
    top_p: float = Field(default=1.0, gt=0, le=1)
    repetition_penalty: PositiveFloat = 1.0
    num_beams: PositiveInt = 1
    no_repeat_ngram_size: NonNegativeInt = 0
    # Replaces the run's seed, for the answers alone.
    seed: NonNegativeInt | None = None
    samples: PositiveInt = 1

    @model_validator(mode="after")
    def _only_a_temperature_samples(self) -> Self:
        if self.num_beams > 1 and self.temperature != 0:
            raise ValueError(worded("beam_needs_greedy"))
        return self

    def sampling(self, question: Question) -> Sampling:
        """Gives the sampling settings for one question, with the temperature that applies to it."""
        temperature = self.temperature if self.temperature is not None else question.required_temperature
        if temperature is None:
            temperature = self.category_temperatures.get(question.category or "", self.default_temperature)
        shared = self.model_dump(exclude={"temperature", "category_temperatures", "default_temperature", *_DRAWS})
        return Sampling(temperature=temperature, **shared)

    def traits(self) -> Traits:
        """Gives the settings that tell this player from others. The seed and the number of samples do not."""
        unused = {"category_temperatures", "default_temperature"} if self.temperature is not None else set()
        return {key: str(value) for key, value in self.model_dump(exclude=unused | _DRAWS, exclude_none=True).items()}

    def draws(self) -> dict[str, int]:
        """Gives the seed and the number of samples for a run's identity, each only if it is not the default."""
        return {
            f"generation_{key}": value for key, value in self.model_dump(include=_DRAWS, exclude_defaults=True).items()
        }


def columns_to_send(
    questions: Sequence[Question], wanted: Sequence[str] | None, simulated: bool = False
) -> Sequence[str]:
    """Chooses which of the questions' columns an app is sent.

    Unless `wanted` names them, it leaves out those that tell what is expected or how an earlier answer did.
    """
    present = dict.fromkeys(name for question in questions for name in question.fields)
    # The bot is to learn what a simulated user wants from the conversation alone.
    secret = (*GOAL, CHECKLIST) if simulated else ()
    if wanted is None:
        withheld = (*secret, CHECKLIST, *REMARKS, *REFERENCE, *ANSWER)
        return [name for name in present if name not in withheld and not _EXPECTATION.search(name)]
    if named := [name for name in wanted if column_name(name) in secret]:
        raise InputError(worded("bot_must_not_see", columns=some_of(named)))
    if absent := [name for name in wanted if column_name(name) not in present]:
        others = some_of(present) or worded("none_given")
        raise InputError(worded("model_needs_column", absent=some_of(absent), others=others))
    return wanted


class Player:
    """Answers questions with one model, under one name."""

    def __init__(
        self,
        name: str,
        traits: Traits,
        model: Client,
        settings: GenerationSettings,
        seed: int,
        sample: int = 0,
        columns: Sequence[str] = (),
    ) -> None:
        self.name, self.traits, self.model, self.columns = name, traits, model, columns
        self.settings, self.seed, self.sample = settings, seed if settings.seed is None else settings.seed, sample
        self.on_answer: Callable[[Answer], None] = lambda answer: None
        # What its replies cost when they were made.
        self.cost_usd = 0.0

    def request(self, question: Question, earlier: Sequence[Answer] = (), sample: int = 0) -> Request:
        """Builds the request for the turn that follows the `earlier` answers."""
        messages = list(question.context)
        for answer in earlier:
            messages += [Message("user", answer.question), Message("assistant", answer.visible_text)]
        messages.append(Message("user", question.turns[len(earlier)]))
        sampling = self.settings.sampling(question)
        # A model that is compared with itself needs different answers on each side, so one side takes the odd draws.
        draw = self.sample + 2 * sample
        fields = {name: question.fields.get(column_name(name), "") for name in self.columns}
        return Request(
            id=0,
            messages=tuple(messages),
            sampling=sampling,
            seed=self.seed,
            sample=draw,
            fields=fields,
            conversation=f"{draw}:{question.id}",
            opens=not earlier,
        )

    def tries(self, question: Question) -> range:
        """Gives the samples to draw. A greedy reply would be the same each time, but no app is told to be greedy."""
        greedy = self.settings.sampling(question).temperature == 0 and not self.model.settings.is_app
        return range(1 if greedy else self.settings.samples)

    async def answer(self, question: Question, caller: Caller) -> list[Answer]:
        """Gives the turns of all its tries at a question that is asked as it is written."""

        async def as_written(earlier: Sequence[Answer]) -> str | None:
            return question.turns[len(earlier)] if len(earlier) < len(question.turns) else None

        tries = await together(self.converse(question, sample, as_written, caller) for sample in self.tries(question))
        return [answer for conversation in tries for answer in conversation]

    async def converse(self, question: Question, sample: int, user: NextMessage, caller: Caller) -> list[Answer]:
        """Answers turn by turn, seeing its own earlier answers. A failure fails the turns after it."""
        answers: list[Answer] = []
        while (message := await user(answers)) is not None:
            so_far = replace(question, turns=(*(answer.question for answer in answers), message))
            if answers and answers[-1].status == "failed":
                reply = Reply(id=0, error=answers[-1].error, code=answers[-1].error_code)
            else:
                activity = worded("answering", name=self.name)
                reply = await caller.ask(self.model, self.request(so_far, answers, sample), activity)
            self.cost_usd += reply.cost_usd or 0
            answers.append(self.as_answer(so_far, sample, reply))
            self.on_answer(answers[-1])
        return answers

    def as_answer(self, so_far: Question, sample: int, reply: Reply) -> Answer:
        """Records the reply to the last of a question's turns."""
        said = reply.unmasked
        return Answer(
            model=self.name,
            traits=self.traits,
            question_id=so_far.id,
            turn=len(so_far.turns),
            sample=sample,
            question=so_far.turns[-1],
            text=reply.text if reply.error is None else None,
            status="ok" if reply.error is None else "failed",
            error=reply.error,
            error_code=reply.code,
            truncated=reply.truncated,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            sent=reply.sent,
            steps=reply.steps,
            unread=reply.unread,
            extras=_as_columns(reply.extras),
            unmasked=said and said._replace(extras=_as_columns(said.extras)),
        )

    def note_what_is_missing(self, questions: Sequence[Question], answers: Sequence[Answer]) -> None:
        """Notes the tries that were not drawn, and what an app was expected to send with its `answers` and did not."""
        written = (question for question in questions if not question.open_ended)
        if greedy := [question.id for question in written if len(self.tries(question)) < self.settings.samples]:
            note("greedy_once", count=len(greedy), ids=some_of(greedy))
        app_extras = [answer.extras for answer in answers if LATENCY in answer.extras]
        for name in sorted({name for extras in app_extras for name in extras}):
            if empty := sum(not extras.get(name) for extras in app_extras):
                note("extras_empty", model=self.name, name=name, count=empty, total=len(app_extras))
        if {answer.steps for answer in answers} - {None} == {()}:
            note("no_calls_seen", model=self.name)


def _as_columns(extras: dict[str, str]) -> dict[str, str]:
    return {column_name(name): text for name, text in extras.items()}
