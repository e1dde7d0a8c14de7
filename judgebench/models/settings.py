"""Defines the base class of every back end's settings, whether its model answers or judges."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from judgebench.config.plugins import plugin_class
from judgebench.credentials import bare_config, masked, secrets_in
from judgebench.errors import InputError, JudgebenchError
from judgebench.identity import content_hash, plain_json, short_trait
from judgebench.messages import worded
from judgebench.models.cluster.settings import RaySettings
from judgebench.models.held import HeldReplies
from judgebench.models.hosts import route
from judgebench.models.interface import Model, Reply, Request, with_system_prompt
from judgebench.models.prices import FREE, Price
from judgebench.records import Traits
from judgebench.settings import Settings

THIS_MACHINE = "localhost"


@dataclass(frozen=True, kw_only=True, eq=False)
class OneByOne(Model):
    """Runs a back end that defines only `complete`, a request at a time, with the settings that every model has."""

    concurrency = 1

    ask: Callable[[Request], str | Reply]
    name: str
    version: str
    system: str | None
    stop: tuple[str, ...]
    reasoning_tokens: int
    has_chat_template: bool
    destinations: list[str]

    def fingerprint(self) -> str:
        return self.version

    def check(self, example: Request) -> None:
        if self.has_chat_template:
            raise InputError(worded("messages_need_no_template", model=self.name))

    def complete(self, requests: Sequence[Request]) -> Iterator[Reply]:
        for request in requests:
            reply = self._reply(request)
            if request.symbols and reply.error is None and reply.symbol_probabilities is None:
                raise InputError(worded("model_gives_no_probabilities", model=self.name))
            if request.streamed and reply.text:
                yield Reply(id=request.id, text=reply.text, partial=True)
            yield reply

    def _reply(self, request: Request) -> Reply:
        limit = request.sampling.max_new_tokens + self.reasoning_tokens
        messages = with_system_prompt(request.messages, self.system)
        sampling = replace(request.sampling, max_new_tokens=limit)
        asked = replace(request, messages=messages, sampling=sampling, attempts=None)
        try:
            returned = self.ask(asked)
        except JudgebenchError:
            raise
        except Exception as error:  # whatever the user's code raises fails that call, and is not our bug
            secrets = {secret for url in self.destinations for secret in secrets_in(url)}
            return Reply(id=request.id, error=masked(f"{type(error).__name__}: {error}", secrets))
        reply = returned if isinstance(returned, Reply) else Reply(id=request.id, text=returned)
        if not isinstance(text := reply.text, str):
            return Reply(id=request.id, error=worded("complete_not_text", name=type(text).__name__))
        for stop in self.stop:
            text = text.partition(stop)[0]
        return replace(reply, id=request.id, text=text)


class ModelSettings(Settings):
    """Holds the keys that every model has.

    A back end subclasses it, and the subclass's fields are its preset's keys.
    """

    # False where this process loads the weights: tokens are then counted exactly, and a failed call is never billed.
    hosted: ClassVar[bool] = True
    # The subclass's fields that change no reply, such as a timeout.
    speed_only: ClassVar[tuple[str, ...]] = ()
    # True for a user's own app, which chooses its own sampling, and whose answers come with `latency_ms`.
    is_app: ClassVar[bool] = False
    # Whether it scores a conversation, in `Reply.reward`, in place of continuing it. Such a model can only judge.
    gives_rewards: ClassVar[bool] = False

    backend: str = ""
    label: str | None = None
    system_prompt: str | None = None
    system_prompt_file: Path | None = None
    chat_template: str | None = None
    stop: tuple[str, ...] = ()
    # Room added to every request's max_new_tokens, for a model that thinks before it answers.
    reasoning_tokens: int = Field(default=0, ge=0)
    # Left out of dumps, which go into a run's identity.
    price: Price = Field(default=Price(), exclude=True)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.system_prompt is not None and self.system_prompt_file is not None:
            raise ValueError(worded("two_system_prompts"))
        if "" in self.stop:
            raise ValueError(worded("stop_empty"))
        return self

    @property
    @abstractmethod
    def weights(self) -> str:
        """Says which model this is. It is also the model's name where it has no label."""

    @property
    @abstractmethod
    def destinations(self) -> list[str]:
        """Gives the URL of everything that receives text. Empty if text stays in this process."""

    @property
    def free(self) -> bool:
        """Whether calls cost nothing where no price is set. Otherwise their cost is unknown."""
        return False

    @property
    def loads_on(self) -> str | None:
        """Gives the machine whose memory a call takes. Models that name the same one run one after the other."""
        return None if self.hosted else THIS_MACHINE

    @property
    def reusable(self) -> bool:
        """Whether a reply still holds in a later run, and so may be cached."""
        return True

    @property
    def columns_read(self) -> tuple[str, ...] | None:
        """Gives the question's columns that requests carry. None is all that do not give away what is expected."""
        return ()

    @property
    def extras(self) -> dict[str, bool]:
        """Gives what its replies may hold beside the text, and whether each is to be expected."""
        return {}

    @property
    def downloads(self) -> list[str]:
        """Gives the models that must be fetched before it can be asked."""
        return []

    @property
    def takes_history(self) -> bool:
        """Whether a later turn is answered with the earlier ones in mind."""
        return True

    @property
    def searches_for_steps(self) -> bool:
        """Whether its calls are found by a search, which also finds nothing if it looks in the wrong place."""
        return False

    @property
    def returns_steps(self) -> bool:
        """Whether its replies say which tools were called."""
        return False

    def require_writing(self) -> Self:
        """Gives these settings back, or raises InputError for a reward model, which cannot write text."""
        if self.gives_rewards:
            raise InputError(worded("reward_model_cannot_write", model=self.display_name))
        return self

    def training_questions(self) -> Collection[str]:
        """Gives the `question_key` of each question that it is known to have been trained on."""
        return ()

    def complete(self, request: Request) -> str | Reply:
        """Gives the reply to one request. An exception is a counted failure."""
        raise InputError(worded("back_end_incomplete", name=type(self).__name__))

    def model(self, local_only: bool, ray: RaySettings) -> Model:
        """Builds the model, and loads nothing.

        A back end that batches, streams or holds a connection overrides this in place of `complete`.
        """
        system, shared = self.system_text(), self.model_dump(include={"chat_template", "stop", "reasoning_tokens"})
        return OneByOne(
            ask=self.complete,
            name=self.display_name,
            version=content_hash(plain_json([[self.weights, self.destinations, self.users_code()], shared, system])),
            system=system,
            stop=self.stop,
            reasoning_tokens=self.reasoning_tokens,
            has_chat_template=self.chat_template is not None,
            destinations=self.destinations,
        )

    @property
    def batched(self) -> bool:
        """Whether calls that can wait go through the provider's batches, at half the price."""
        return False

    def with_batches(self, model: Model, local_only: bool, cache_dir: Path | None, held: HeldReplies) -> Model:
        """Gives the model behind its provider's batches, of which a record is kept in `cache_dir` with `held`."""
        return model

    def each(self) -> list[Self]:
        """Gives the models that these settings name. A pattern may name several."""
        return [self]

    def hosts(self, ray: RaySettings) -> list[str]:
        """Gives the other machines that receive text."""
        return [host for url in self.destinations for host in route(url)]

    def billed_output(self, limit: int) -> tuple[int, int]:
        """Gives the most tokens in a reply that was given this limit, and how many replies a call is billed for."""
        return limit, 1

    @property
    def display_name(self) -> str:
        return self.label or self.weights

    @property
    def effective_price(self) -> Price:
        if self.free and not self.price.known:
            return FREE
        return self.price.halved() if self.batched else self.price

    def price_for(self, request: Request) -> Price:
        return self.price if self.price.known and not request.can_wait else self.effective_price

    def system_text(self) -> str | None:
        if self.system_prompt_file is None:
            return self.system_prompt or None
        try:
            return self.system_prompt_file.expanduser().read_text(encoding="utf-8-sig").strip() or None
        except (OSError, UnicodeError) as error:
            raise InputError(
                worded("system_prompt_unreadable", system_prompt_file=self.system_prompt_file, error=error)
            ) from error

    def traits(self) -> Traits:
        """Gives what makes this a different player or rater. Speed and hardware settings do not."""
        traits = {"weights": self.weights, "system_prompt": short_trait(self.system_text() or ""), **self._own_traits()}
        traits["stop"] = short_trait("|".join(self.stop))
        if name := self._users_class:
            traits |= {"backend": name, "options": options_trait(self._own_fields())}
        return {name: value for name, value in traits.items() if value}

    def users_code(self) -> list[object]:
        """Gives a user's class, fields and source for a fingerprint, so that an edit never gets an old reply."""
        if not self._users_class:
            return []
        source = b""
        # A class typed into a notebook has no file.
        with suppress(OSError, TypeError):
            source = Path(inspect.getfile(type(self))).read_bytes()
        return [self._users_class, self._own_fields(), str(source)]

    @property
    def _users_class(self) -> str | None:
        kind = type(self)
        return None if kind.__module__.startswith("judgebench.") else f"{kind.__module__}.{kind.__qualname__}"

    def _own_fields(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={*ModelSettings.model_fields, *self.speed_only})

    def _own_traits(self) -> Traits:
        return {}


def live_model(values: object) -> object:
    """Validates a preset's values as the class that their `backend` names."""
    if not isinstance(values, dict):
        return values
    try:
        kind = plugin_class("backend", str(values.get("backend")), ModelSettings, "judgebench.models.backends")
    except InputError as error:
        # pydantic then says which model is at fault.
        raise ValueError(str(error)) from error
    return kind.model_validate(values)


LiveModel = Annotated[SerializeAsAny[ModelSettings], BeforeValidator(live_model)]


def options_trait(options: dict[str, Any]) -> str:
    """Writes options as a trait. A key among them is shown only by a hash."""
    shown = {name: bare_config(value, f"extra_body.{name}") for name, value in sorted(options.items())}
    text = ",".join(f"{name}={value}" for name, value in shown.items())
    return short_trait(text if shown == options else f"{text}~{content_hash(plain_json(options))[:6]}")
