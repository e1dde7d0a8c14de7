"""Short ways to build requests, presets and replies in tests."""

from dataclasses import replace
from pathlib import Path

import yaml
from pydantic import TypeAdapter

from judgebench.models.backends.openai.settings import OpenAISettings
from judgebench.models.budget import Budget
from judgebench.models.caller import Caller
from judgebench.models.client import Client, build_backend
from judgebench.models.interface import Request, Sampling
from judgebench.models.loop import wait_for
from judgebench.models.settings import LiveModel
from judgebench.models.store import ReplyStore
from judgebench.records import Message

PRESETS = Path(__file__).parents[2] / "conf" / "model"
GRADES = tuple(str(grade) for grade in range(1, 11))


def preset(preset_name, /, **changes):
    values = yaml.safe_load((PRESETS / f"{preset_name}.yaml").read_text(encoding="utf-8"))
    while parents := values.pop("defaults", ()):
        values = yaml.safe_load((PRESETS / f"{parents[0]}.yaml").read_text(encoding="utf-8")) | values
    return TypeAdapter(LiveModel).validate_python(values | changes)


def ask(text="Hi", id=0, *, sample=0, seed=0, symbols=(), **sampling):
    messages = (Message("user", text),)
    return Request(id=id, messages=messages, sampling=Sampling(**sampling), sample=sample, seed=seed, symbols=symbols)


def numbered(count, **options):
    return [ask(f"q{number}", number, **options) for number in range(count)]


def build_model(settings, cache_dir=None, budget=None, local_only=False, ray=None):
    store = ReplyStore(Path(cache_dir)) if cache_dir else None
    return Client(
        build_backend(settings, local_only, ray, cache_dir and Path(cache_dir)), settings, store, Budget(budget)
    )


def replies(model, requests):
    """Asks as a run does, and raises what stopped it."""
    caller = Caller(show_progress=False)
    given = caller.ask_all(model, requests, "asking")
    if caller.stopped_by:
        raise caller.stopped_by
    return given


def streamed(model, request):
    """Gives the pieces of a reply, and then the reply."""
    pieces = []
    reply = wait_for(Caller().call(model, replace(request, streamed=True, on_piece=pieces.append)))
    return [*pieces, reply]


def served_by(server, cache_dir=None, **changes):
    settings = OpenAISettings(**{"name": "m", "base_url": server.base_url, "retry_wait": 0} | changes)
    return build_model(settings, cache_dir)


def echo(body):
    return body["messages"][-1]["content"]
