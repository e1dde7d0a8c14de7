"""Runs task=arena, a site where people vote on battles and label a run."""

import signal
import socket
from collections.abc import Sequence
from contextlib import closing, suppress

import uvicorn
from starlette.types import ASGIApp

from judgebench.answering.player import GenerationSettings
from judgebench.credentials import bare
from judgebench.data.labelling.vote_store import VoteStore, read_store
from judgebench.errors import InputError
from judgebench.identity import distinct_names
from judgebench.messages import Phrases, worded
from judgebench.models.interface import Request
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.task import Task
from judgebench.records import Message, Question
from judgebench.settings import Language
from judgebench.tasks.arena.battles import Battles
from judgebench.tasks.arena.guard import Guard, access_token, is_exposed
from judgebench.tasks.arena.judged_run import JudgedRun
from judgebench.tasks.arena.labelling import Labelling
from judgebench.tasks.arena.leaderboard import Leaderboard
from judgebench.tasks.arena.settings import ArenaSettings
from judgebench.tasks.arena.site import build_site
from judgebench.tasks.arena.streaming import Contender


def build_app(
    settings: ArenaSettings,
    store: VoteStore,
    contenders: Sequence[Contender],
    run: JudgedRun | None,
    generation: GenerationSettings,
    language: Language | None,
    seed: int,
) -> ASGIApp:
    battles = Battles(store, contenders, generation, settings.patience) if contenders else None
    labels = Labelling(store, run, settings.overlap) if run else None
    # With no models to play, the store's earlier battles still have their ratings.
    earlier = [] if battles else read_store(store.path).battles
    rename = battles.rename if battles else distinct_names(player for battle in earlier for player in battle.players)
    board = Leaderboard(store.path, run, rename, seed)
    site = build_site(settings, language, board, battles, labels)
    return Guard(site, settings, access_token(settings))


def listen(settings: ArenaSettings) -> tuple[socket.socket, str]:
    """Opens the port, and returns it with the site's address."""
    ipv6 = ":" in settings.host
    try:
        family = socket.AF_INET6 if ipv6 else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(
            worded("cannot_listen", host=settings.host, port=settings.port, strerror=error.strerror)
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, f"http://{f'[{settings.host}]' if ipv6 else settings.host}:{listener.getsockname()[1]}"


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Hangs up first, which cancels the battles under way. A vote that was not acknowledged can be sent again."""
        for connection in list(self.server_state.connections):
            connection.transport.close()
        await super().shutdown(sockets)


def web_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", ws="none", timeout_graceful_shutdown=3
    )
    return _Server(config)


def serve_until_stopped(app: ASGIApp, listener: socket.socket) -> None:
    # So that `kill` too closes the store, which folds its log into the one file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        web_server(app).run([listener])


class Arena(Task):
    Options = ArenaSettings
    serves_pages = True
    ignores = ("baseline", "judge.rubric", "judge.prompts")

    def execute(self, run: Run) -> None:
        _serve(run, run.options(ArenaSettings))


def _serve(run: Run, arena: ArenaSettings) -> None:
    settings = run.settings
    if not arena.models and arena.run is None:
        raise InputError(worded("arena_needs_work"))
    if settings.dry_run:
        raise InputError(worded("arena_has_no_dry_run"))
    if settings.local_only and is_exposed(arena):
        raise InputError(worded("arena_not_local"))
    access_token(arena)
    contenders = [_contender(run, model) for model in arena.models]
    judged = JudgedRun(arena.run, settings.seed) if arena.run else None
    run.set_language(language := settings.shown_language or (judged.language if judged else "en"))
    with closing(VoteStore(arena.store)) as store:
        app = build_app(arena, store, contenders, judged, settings.generation, settings.shown_language, settings.seed)
        run.say_who_receives_text()
        listener, address = listen(arena)
        print(Phrases(language, "arena")("serving", store=arena.store), address, sep="\n", flush=True)
        serve_until_stopped(app, listener)


def _contender(run: Run, settings: ModelSettings) -> Contender:
    model, generation = run.model(settings.require_writing()), run.settings.generation
    if generation.draws():
        raise InputError(worded("arena_draws_afresh"))
    sampling = generation.sampling(Question(id="", turns=("Hello",)))
    model.check(Request(id=0, messages=(Message("user", "Hello"),), sampling=sampling))
    traits = settings.traits() | generation.traits()
    if any(bare(url).partition("://")[2] == settings.weights for url in settings.destinations):
        if not settings.label:
            raise InputError(worded("arena_model_needs_label"))
        del traits["weights"]
    return Contender(settings.display_name, traits, model)
