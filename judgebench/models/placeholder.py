"""Stands in for a model when a run's calls and cost are only estimated."""

import json
import re
from dataclasses import replace
from typing import Any

from judgebench.identity import content_hash
from judgebench.models.cache import request_key
from judgebench.models.interface import MissingKeyError, Model, Reply, Request
from judgebench.models.settings import ModelSettings
from judgebench.models.tokens import TokenEstimator, Tokens, stand_in

_NUMBERED = re.compile(r"^\d+\. ", re.MULTILINE)
_LIST_ITEMS = 5


class PlaceholderModel(Model):
    """Counts what it is asked, calls nothing, and replies with text that later stages can quote."""

    def __init__(self, backend: Model, settings: ModelSettings) -> None:
        self.backend, self.settings = backend, settings
        self.calls = 0
        self.prompt = self.completion = Tokens()
        self.typical_cost = self.most_cost = 0.0
        self.lacks_key = False
        self._estimator, self._fingerprint = TokenEstimator(settings), backend.fingerprint()

    def fingerprint(self) -> str:
        return self._fingerprint

    def extra_cache_key(self, request: Request) -> object:
        return self.backend.extra_cache_key(request)

    def is_outdated(self, cached: Reply) -> bool:
        return bool(cached.sent) and self.backend.is_outdated(cached)

    def secrets(self) -> set[str]:
        return self.backend.secrets()

    def check(self, example: Request) -> None:
        try:
            self.backend.check(example)
        except MissingKeyError:
            self.lacks_key = True

    async def reply(self, request: Request) -> Reply:
        self.calls += 1
        prompt, completion = self._estimator.prompt(request), self._estimator.completion(request)
        self.prompt += prompt
        self.completion += completion
        price = self.settings.price_for(request)
        self.typical_cost += price.of(prompt.typical, completion.typical) or 0
        self.most_cost += price.of(prompt.most, completion.most) or 0
        # Distinct, or the prompts that quote two replies would count as one call.
        text = self._text(request, content_hash([self._fingerprint, request_key(request)]))
        chances = {symbol: 1 / len(request.symbols) for symbol in request.symbols}
        extras = {name: text for name, expected in self.settings.extras.items() if expected or name == "context"}
        steps = () if self.settings.returns_steps else None
        reply = Reply(id=request.id, text=text, symbol_probabilities=chances or None, extras=extras, steps=steps)
        return replace(reply, reward=0.0) if self.settings.gives_rewards else reply

    def _text(self, request: Request, key: str) -> str:
        size = self._estimator.visible(request)
        if request.json_schema:
            return json.dumps(_instance(json.loads(request.json_schema), stand_in(key, size)))
        # A comparison is made only after readable fact checks, and quotes what they found.
        if any("[[NO]]" in message.content for message in request.messages):
            return f"FALSE: {stand_in(key, size)}\n[[NO]]"
        # A list, as long as any in the prompt, because an audit pads only lists and has them reworded item by item.
        items = len(_NUMBERED.findall(request.messages[-1].content)) or _LIST_ITEMS
        share = Tokens(size.typical // items, size.most // items + 1)
        return "\n".join(f"{number}. {stand_in(f'{key}{number}', share)}" for number in range(1, items + 1))


def _instance(schema: dict[str, Any], text: str) -> object:
    """Makes up a value that fits a JSON schema, so that a stage which needs a readable reply is still reached."""
    if "enum" in schema:
        return schema["enum"][0]
    if "properties" in schema:
        return {name: _instance(part, text) for name, part in schema["properties"].items()}
    if "items" in schema:
        return [_instance(schema["items"], text)]
    return {"boolean": False, "integer": 1, "number": 1}.get(str(schema.get("type")), text)
