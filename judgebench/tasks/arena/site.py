"""Defines the site's routes and pages."""

import asyncio
import json
import re
import threading
import unicodedata
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response, StreamingResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from judgebench import report
from judgebench.data.labelling.vote_store import Battle, Choice
from judgebench.messages import Phrases, languages, section
from judgebench.records import HUMAN, Estimate
from judgebench.report.numbers import number, span
from judgebench.settings import Language
from judgebench.tasks.arena.battles import Battles, Event, seen_mark
from judgebench.tasks.arena.guard import RateLimit, RefusedError
from judgebench.tasks.arena.labelling import Labelling
from judgebench.tasks.arena.leaderboard import Leaderboard
from judgebench.tasks.arena.settings import ArenaSettings

_HERE = Path(__file__).parent
# The report's style sheet too, so that the two look alike.
STATIC = {
    path.name: path for path in (*(_HERE / "static").iterdir(), Path(report.__file__).parent / "html/static/page.css")
}
_TEMPLATES = Environment(loader=FileSystemLoader(_HERE / "templates"), autoescape=True, undefined=StrictUndefined)
# A run's names and notes may hold the server that set two models apart.
# A version and a date, as in `gpt-4.1:2025-04-14`, are no host and port.
_HOST = r"(?<![\w.-])(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|(?:[\w-]+\.)+[A-Za-z][\w-]*)"
_ADDRESS = re.compile(rf"(?:\w+://|{_HOST}:\d{{2,5}}(?![\w-]|\.\d))[^\s,)<~]*", re.ASCII)
_BattleId = Annotated[str, Field(pattern=r"^[\w-]{1,64}$")]


def without_addresses(html: str) -> str:
    return _ADDRESS.sub("…", html)


def preferred_language(accepted: str) -> Language | None:
    """Picks our language from an Accept-Language header, which browsers list in order of preference."""
    codes = (re.split(r"[-;]", entry.strip().lower())[0] for entry in accepted.split(","))
    return next((code for code in codes if code in languages()), None)


def _axis(estimates: Iterable[Estimate | None]) -> Callable[[float], str]:
    """Places a value across a plot that holds all of these intervals."""
    ends = [end for e in estimates if e for end in (e.low, e.value, e.high) if end is not None]
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    return lambda value: f"{5 + 90 * (value - low) / (high - low) if high > low else 50:.1f}%"


def render(template: str, language: Language, **values: object) -> str:
    shared = {"language": language, "words": section(language, "arena"), "number": number, "span": span, "axis": _axis}
    others = [(code, section(code, "arena")["language_name"]) for code in languages() if code != language]
    say = Phrases(language, "arena")
    return _TEMPLATES.get_template(template).render(shared | values, say=say, other_languages=others)


class _Prompt(BaseModel):
    prompt: str = Field(pattern=r"\S")
    battle: _BattleId | None = None
    seen: str | None = None


class _Vote(BaseModel):
    battle: _BattleId
    vote: Choice
    seen: str | None = None


class _Rater(BaseModel):
    rater: str

    @property
    def name(self) -> str:
        """Gives the rater's name in one spelling, so that nobody counts as two people who agree."""
        name = " ".join(unicodedata.normalize("NFKC", self.rater).lower().split())
        if not 0 < len(name) <= 40 or not name.isprintable() or name == HUMAN:
            raise RefusedError(400, "bad_name")
        return name


class _Item(_Rater):
    position: int = Field(ge=0, lt=2**31)
    # Names one try at saving, so that an undo can take it back even before it arrives.
    save: str | None = Field(default=None, max_length=64)


class _Label(_Item):
    values: list[str]


def build_site(
    settings: ArenaSettings,
    language: Language | None,
    board: Leaderboard,
    battles: Battles | None,
    labels: Labelling | None,
) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.exception_handler(RefusedError)
    async def refused(request: Request, refusal: RefusedError) -> Response:
        return JSONResponse({"error": refusal.code}, refusal.status)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"error": "bad_request"}, 400)

    def spoken(request: Request, asked: Language | None) -> Language:
        preferred = preferred_language(request.headers.get("accept-language", ""))
        return asked or language or preferred or (labels.run.language if labels else "en")

    @app.get("/")
    def page(request: Request, lang: Annotated[Language | None, Query()] = None) -> Response:
        tabs = [name for name, on in (("battle", battles), ("label", labels), ("leaderboard", board)) if on]
        return HTMLResponse(render("site.html", spoken(request, lang), tabs=tabs, settings=settings))

    @app.get("/static/{name}")
    def static(name: str) -> Response:
        return FileResponse(STATIC[name]) if name in STATIC else Response(status_code=404)

    @app.get("/api/access")
    def access() -> Response:
        return _json({})

    @app.get("/api/leaderboard")
    def leaderboard(request: Request, lang: Annotated[Language | None, Query()] = None) -> Response:
        latest, behind = board.latest()
        html = latest and render(
            "board.html", spoken(request, lang), board=latest, battles=battles, run=labels and labels.run
        )
        return _json({"html": html and without_addresses(html), "behind": behind})

    if battles:
        _add_battles(app, battles, board, settings)
    if labels:
        _add_labelling(app, labels, board)
    return app


def _json(content: object) -> Response:
    """Makes a JSON response. It is escaped, since a model's text may hold half of a surrogate pair."""
    return Response(json.dumps(content), media_type="application/json")


def _add_battles(app: FastAPI, battles: Battles, board: Leaderboard, settings: ArenaSettings) -> None:
    prompts = RateLimit(settings.prompts_per_minute)

    @app.post("/api/ask")
    async def ask(body: _Prompt, request: Request) -> Response:
        if len(body.prompt) > settings.max_prompt_chars:
            raise RefusedError(413, "too_long")
        prompts.count(request.scope)
        battle = await run_in_threadpool(battles.begin_turn, body.battle, body.seen)
        return _turn(battles, battle, body.prompt)

    @app.post("/api/vote")
    def vote(body: _Vote) -> Response:
        names = battles.vote(body.battle, body.vote, body.seen)
        board.note_change()
        return _json(names)


def _turn(battles: Battles, battle: Battle, prompt: str) -> Response:
    """Streams one turn of a battle. It has its own thread, so that slow models never use up those that take votes."""
    loop, events, stop = asyncio.get_running_loop(), asyncio.Queue[Event](), threading.Event()

    def send(event: Event) -> None:
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(events.put_nowait, event)

    def play() -> None:
        played = None
        try:
            played = battles.play_turn(battle, prompt, send, stop)
        finally:
            send({"battle": battle.id, "ready": played is not None, "seen": played and seen_mark(played)})

    async def lines() -> AsyncIterator[str]:
        event: Event = {}
        while "ready" not in event:
            event = await events.get()
            yield json.dumps(event) + "\n"

    class Stream(StreamingResponse):
        async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
            """Sends the stream, and stops both models if the visitor leaves, even while neither is writing."""
            watching = asyncio.create_task(self.listen_for_disconnect(receive))
            watching.add_done_callback(lambda _: stop.set())
            try:
                await self.stream_response(send)
            finally:
                watching.cancel()

    threading.Thread(target=play, daemon=True).start()
    return Stream(lines(), media_type="application/x-ndjson", headers={"X-Battle": battle.id})


def _add_labelling(app: FastAPI, labels: Labelling, board: Leaderboard) -> None:
    def changed(state: Event) -> Response:
        board.note_change()
        return _json(state)

    @app.post("/api/next")
    def next_item(body: _Rater) -> Response:
        return _json(labels.next(body.name))

    @app.post("/api/label")
    def label(body: _Label) -> Response:
        return changed(labels.submit(body.name, body.position, body.values, body.save))

    @app.post("/api/skip")
    def skip(body: _Item) -> Response:
        return changed(labels.submit(body.name, body.position, None, body.save))

    @app.post("/api/undo")
    def undo(body: _Item) -> Response:
        return changed(labels.undo(body.name, body.position, body.save))
