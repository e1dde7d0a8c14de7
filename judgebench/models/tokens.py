"""How many tokens a call takes, without the model's tokenizer."""

import math
import re
from dataclasses import dataclass

from judgebench.models.interface import Request, with_system_prompt
from judgebench.models.settings import ModelSettings

TYPICAL_REPLY = 400
TYPICAL_REASONING = 1000
# Role markers, and what a chat template adds once.
_PER_MESSAGE, _MOST_PER_CALL = 4, 64
_STAND_IN = re.compile(r"unwritten_[0-9a-f]+_(\d+)_(\d+)_")


@dataclass(frozen=True)
class Tokens:
    typical: int = 0
    most: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.typical + other.typical, self.most + other.most)


def stand_in(key: str, size: Tokens) -> str:
    """A word that counts as `size` tokens wherever it is quoted. `key` is hexadecimal."""
    return f"unwritten_{key}_{size.typical}_{size.most}_"


def text_tokens(text: str) -> Tokens:
    """Typically four ASCII characters or one other, such as a kanji, to a token. No token is less than a byte."""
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
        limit = request.sampling.max_new_tokens
        return Tokens(min(TYPICAL_REPLY, limit), limit)

    def completion(self, request: Request) -> Tokens:
        if request.symbols and not self._settings.hosted:
            return Tokens()
        tokens = self.visible(request) + self.reasoning
        most, choices = self._settings.billed_output(tokens.most)
        return Tokens(tokens.typical * choices, most * choices)
