"""Questions to answers."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from judgebench.data.questions.columns import ANSWER, REFERENCE
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.messages import note, some_of, worded
from judgebench.models.caller import Caller
from judgebench.models.interface import Model, Reply, Request, Sampling
from judgebench.records import CHECKLIST, GOAL, LATENCY, REMARKS, Answer, Message, Question, Traits
from judgebench.settings import Settings

# These say which answers are drawn, and not who the player is.
_DRAWS = {"seed", "samples"}
_EXPECTATION = re.compile(r"expect|期待|正解|判定|結果|verdict|result|criteria|rubric|score\d+_description")
# Given the conversations as they grow, gives the questions as they stand before each turn.
Script = Callable[[Sequence[Sequence[Answer]]], Iterable[Sequence[Question]]]


class GenerationSettings(Settings):
    max_new_tokens: PositiveInt = 1024
    # When set, it holds for every question. Otherwise the question's own wins, then its category's, then the default.
    temperature: NonNegativeFloat | None = None
    category_temperatures: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    default_temperature: NonNegativeFloat = 0.7
    top_p: float = Field(default=1.0, gt=0, le=1)
    repetition_penalty: PositiveFloat = 1.0
    num_beams: PositiveInt = 1
    no_repeat_ngram_size: NonNegativeInt = 0
    # In place of the run's seed, for the answers alone.
    seed: NonNegativeInt | None = None
    samples: PositiveInt = 1

    @model_validator(mode="after")
    def _only_a_temperature_samples(self) -> Self:
        if self.num_beams > 1 and self.temperature != 0:
            raise ValueError(worded("beam_needs_greedy"))
        return self

    def sampling(self, question: Question) -> Sampling:
        temperature = self.temperature if self.temperature is not None else question.required_temperature
        if temperature is None:
            temperature = self.category_temperatures.get(question.category or "", self.default_temperature)
        shared = self.model_dump(exclude={"temperature", "category_temperatures", "default_temperature", *_DRAWS})
        return Sampling(temperature=temperature, **shared)

    def traits(self) -> Traits:
        unused = {"category_temperatures", "default_temperature"} if self.temperature is not None else set()
        return {key: str(value) for key, value in self.model_dump(exclude=unused | _DRAWS, exclude_none=True).items()}

    def draws(self) -> dict[str, int]:
        """For a run's identity: only what is set."""
        return {
            f"generation_{key}": value for key, value in self.model_dump(include=_DRAWS, exclude_defaults=True).items()
        }


def columns_to_send(
    questions: Sequence[Question], wanted: Sequence[str] | None, simulated: bool = False
) -> Sequence[str]:
    """Unless they are named, never those that tell what is expected or how an earlier answer did."""
    there = dict.fromkeys(name for question in questions for name in question.fields)
    # The bot is to learn what a simulated user wants from the conversation alone.
    secret = (*GOAL, CHECKLIST) if simulated else ()
    if wanted is None:
        withheld = (*secret, CHECKLIST, *REMARKS, *REFERENCE, *ANSWER)
        return [name for name in there if name not in withheld and not _EXPECTATION.search(name)]
    if named := [name for name in wanted if column_name(name) in secret]:
        raise InputError(worded("bot_must_not_see", columns=some_of(named)))
    if absent := [name for name in wanted if column_name(name) not in there]:
        others = some_of(there) or "none"
        raise InputError(worded("model_needs_column", absent=some_of(absent), others=others))
    return wanted


class Player:
    """A model that answers questions under one name."""

    def __init__(
        self,
        name: str,
        traits: Traits,
        model: Model,
        settings: GenerationSettings,
        seed: int,
        sample: int = 0,
        columns: Sequence[str] = (),
    ) -> None:
        self.name, self.traits, self.model, self.columns = name, traits, model, columns
        self.settings, self.seed, self.sample = settings, seed if settings.seed is None else settings.seed, sample

    def request(self, number: int, question: Question, earlier: Sequence[Answer] = (), sample: int = 0) -> Request:
        messages: list[Message] = []
        for answer in earlier:
            messages += [Message("user", answer.question), Message("assistant", answer.visible_text)]
        messages.append(Message("user", question.turns[len(earlier)]))
        sampling = self.settings.sampling(question)
        # A model that plays itself takes the odd draws for its second seat.
        draw = self.sample + 2 * sample
        fields = {name: question.fields.get(column_name(name), "") for name in self.columns}
        return Request(
            id=number,
            messages=tuple(messages),
            sampling=sampling,
            seed=self.seed,
            sample=draw,
            fields=fields,
            conversation=f"{draw}:{question.id}",
        )

    def tries(self, question: Question) -> range:
        """The samples to draw. A greedy reply would be the same each time."""
        return range(1 if self.settings.sampling(question).temperature == 0 else self.settings.samples)

    def answer(self, questions: Sequence[Question], caller: Caller) -> list[Answer]:
        if greedy := dict.fromkeys(q.id for q in questions if len(self.tries(q)) < self.settings.samples):
            note("greedy_once", count=len(greedy), ids=some_of(greedy))
        drawn = [(question, sample) for question in questions for sample in self.tries(question)]
        conversations = self.converse([question for question, _ in drawn], [sample for _, sample in drawn], caller)
        return [answer for conversation in conversations for answer in conversation]

    def next_answer(self, question: Question, earlier: Sequence[Answer], sample: int, reply: Reply | None) -> Answer:
        """Without a reply, it fails as the turn before it did."""
        error = reply.error if reply else earlier[-1].error
        return Answer(
            model=self.name,
            traits=self.traits,
            question_id=question.id,
            turn=len(earlier) + 1,
            sample=sample,
            question=question.turns[len(earlier)],
            text=reply.text if reply and error is None else None,
            status="ok" if error is None else "failed",
            error=error,
            truncated=bool(reply and reply.truncated),
            prompt_tokens=reply.prompt_tokens if reply else None,
            completion_tokens=reply.completion_tokens if reply else None,
            sent=reply.sent if reply else {},
            steps=reply.steps if reply else None,
            extras={column_name(name): text for name, text in reply.extras.items()} if reply else {},
        )

    def _note_what_is_missing(self, answers: Sequence[Answer]) -> None:
        given = [answer.extras for answer in answers if LATENCY in answer.extras]
        for name in sorted({name for extras in given for name in extras}):
            if empty := sum(not extras.get(name) for extras in given):
                note("extras_empty", model=self.name, name=name, count=empty, total=len(given))
        if {answer.steps for answer in answers} - {None} == {()}:
            note("no_calls_seen", model=self.name)

    def converse(
        self, questions: Sequence[Question], samples: Sequence[int], caller: Caller, script: Script | None = None
    ) -> list[list[Answer]]:
        """Turn by turn, each seeing the model's own earlier answers. A failure fails the turns after it."""
        conversations: list[list[Answer]] = [[] for _ in questions]
        longest = max((len(question.turns) for question in questions), default=0)
        for turn, so_far in enumerate(script(conversations) if script else [questions] * longest, 1):
            questions = so_far
            asked = [number for number, question in enumerate(questions) if len(question.turns) >= turn]
            requests = [
                self.request(number, questions[number], conversations[number], samples[number])
                for number in asked
                if turn == 1 or conversations[number][-1].status == "ok"
            ]
            replies = {
                r.id: r for r in caller.ask(self.model, requests, worded("answering", name=self.name, turn=turn))
            }
            for number in asked:
                earlier = conversations[number]
                earlier.append(self.next_answer(questions[number], earlier, samples[number], replies.get(number)))
        self._note_what_is_missing([answer for answers in conversations for answer in answers])
        return conversations
