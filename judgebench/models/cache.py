"""Computes a request's cache key, and hides the secrets in a reply that is shown or stored."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

from judgebench.credentials import HIDDEN, maskable_secrets, masked
from judgebench.identity import content_hash, plain_json
from judgebench.models.interface import Model, Reply, Request
from judgebench.records import Unmasked

# In every stored key, in this order. A further setting may join a key only where it is set.
_SAMPLING = ("max_new_tokens", "temperature", "top_p", "repetition_penalty", "num_beams", "no_repeat_ngram_size")
# In a stored reply: a secret by its hash or, with no hash, the very text that a masked secret is shown as.
_STORED_SECRET = re.compile(r"<key:([0-9a-f]{8})?>")


def request_key(request: Request) -> str:
    """Hashes all in a request that can change its reply."""
    return content_hash(
        [
            [(message.role, message.content) for message in request.messages],
            [float(getattr(request.sampling, name)) for name in _SAMPLING],
            request.sample,
            request.seed if request.sampling.temperature > 0 else None,
            request.symbols,
            request.symbol_lead if request.symbols else None,
            *([request.json_schema] if request.json_schema else []),
            *([request.fields] if request.fields else []),
        ]
    )


def cache_key(model: Model, request: Request) -> str:
    """Gives a request's key in the cache, with whatever this back end adds to it."""
    key = request_key(request)
    return content_hash([key, plain_json(more)]) if (more := model.extra_cache_key(request)) else key


def _with_texts(reply: Reply, change: Callable[[str], str]) -> Reply:
    steps = reply.steps and tuple(
        replace(
            step,
            name=change(step.name),
            arguments=change(step.arguments),
            result=step.result and change(step.result),
            user_said=step.user_said and change(step.user_said),
        )
        for step in reply.steps
    )
    extras = {name: change(text) for name, text in reply.extras.items()}
    unread = tuple(replace(part, text=change(part.text)) for part in reply.unread)
    return replace(reply, text=change(reply.text), extras=extras, steps=steps, unread=unread)


def without_secrets(reply: Reply, secrets: Collection[str]) -> Reply:
    """Masks the secrets in a reply, and keeps what was really said for the checks."""
    if not (keys := maskable_secrets({*secrets, *reply.secrets})):
        return reply
    shown = _with_texts(reply, lambda text: masked(text, keys))
    return (
        reply
        if shown == reply
        else replace(shown, unmasked=Unmasked(reply.text, reply.extras, reply.steps, tuple(keys)))
    )


def to_store(reply: Reply, secrets: Collection[str]) -> Reply:
    """Puts a hash in each secret's place, so that the cache holds none and a check still sees it in a later run."""

    def hashed(text: str) -> str:
        text = text.replace(HIDDEN, "<key:>")
        for key in maskable_secrets(secrets):
            text = masked(text, [key], f"<key:{content_hash(key)[:8]}>")
        return text

    return _with_texts(reply, hashed) if secrets else reply


def from_store(reply: Reply, secrets: Collection[str]) -> Reply | None:
    """Undoes `to_store`. None if the reply cannot be had back: its secret is not at hand, or was masked for good."""
    known = {content_hash(secret)[:8]: secret for secret in secrets} | {None: HIDDEN}

    def restored(text: str) -> str:
        if secrets and HIDDEN in text:
            raise KeyError(HIDDEN)
        return _STORED_SECRET.sub(lambda match: known[match[1]], text)

    try:
        return _with_texts(reply, restored)
    except KeyError:
        return None
