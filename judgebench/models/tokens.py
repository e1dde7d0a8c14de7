"""Estimates how many tokens a call takes, without the model's tokenizer."""

import math
import re
from dataclasses import dataclass

from judgebench.models.interface import Reply, Request, with_system_prompt
from judgebench.models.settings import ModelSettings

TYPICAL_REPLY = 400
TYPICAL_REASONING = 1000
# Role markers, and what a chat template adds once.
_PER_MESSAGE, _MOST_PER_CALL = 4, 64
_STAND_IN = re.compile(r"unwritten_[0-9a-f]+_(\d+)_(\d+)_")


@dataclass(frozen=True)
class Tokens:
    """Holds an estimate of tokens: the typical number, and the most there can be."""

    typical: int = 0
    most: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.typical + other.typical, self.most + other.most)


@dataclass(frozen=True)
class Bill:
    """Holds the tokens and the cost of one attempt at a call."""

    prompt_tokens: int
    completion_tokens: int
    # None where the model has no price.
    usd: float | None
    # The server did not report the tokens.
    estimated: bool


def stand_in(key: str, size: Tokens) -> str:
    """Gives a word that counts as `size` tokens wherever it is quoted. `key` is hexadecimal."""
    return f"unwritten_{key}_{size.typical}_{size.most}_"


def text_tokens(text: str) -> Tokens:
    """Estimates a text's tokens.

    A token is typically four ASCII characters or one other, such as a kanji, and never less than a byte.
    """
    unwritten = sum((Tokens(int(typical), int(most)) for typical, most in _STAND_IN.findall(text)), Tokens())
    text = _STAND_IN.sub("", text)
    narrow = len(text.encode("ascii", "ignore"))
    return unwritten + Tokens(math.ceil(narrow / 4) + len(text) - narrow, len(text.encode("utf-8", "replace")))


class TokenEstimator:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._system = settings.system_text()
        self.reasoning = Tokens(min(TYPICAL_REASONING, settings.reasoning_tokens), settings.reasoning_tokens)

    def prompt(self, request: Request) -> Tokens:
        messages = with_system_prompt(request.messages, self._system)
        markers = _PER_MESSAGE * len(messages)
        schema = text_tokens(request.json_schema or "") if self._settings.hosted else Tokens()
        return sum((text_tokens(m.content) for m in messages), schema + Tokens(markers, 2 * markers + _MOST_PER_CALL))

    def visible(self, request: Request) -> Tokens:
        """Estimates the tokens of a reply without its reasoning."""
        limit = request.sampling.max_new_tokens
        return Tokens(min(TYPICAL_REPLY, limit), limit)

    def completion(self, request: Request) -> Tokens:
        if self._settings.gives_rewards or (request.symbols and not self._settings.hosted):
            return Tokens()
        tokens = self.visible(request) + self.reasoning
        most, choices = self._settings.billed_output(tokens.most)
        return Tokens(tokens.typical * choices, most * choices)

    def bill(self, request: Request, reply: Reply, *, lost_at_most: bool = False) -> Bill:
        """Prices an attempt by the server's counts, else by an estimate.

        `lost_at_most` takes a failed attempt as run to its limit.
        """
        prompt, completion = reply.prompt_tokens, reply.completion_tokens
        # A refusal is not billed. A call that timed out may well have been.
        refused = reply.code == "refused"
        if estimated := self._settings.hosted and not refused and (not prompt or completion is None):
            asked, allowed = self.prompt(request), self.completion(request)
            if reply.error is not None and lost_at_most:
                prompt, completion = prompt or asked.most, completion or allowed.most
            else:
                written = allowed if reply.error else text_tokens(reply.text) + self.reasoning
                prompt, completion = prompt or asked.typical, completion or min(written.typical, allowed.most)
        prompt, completion = prompt or 0, completion or 0
        return Bill(prompt, completion, self._settings.price_for(request).of(prompt, completion), estimated)
