"""Puts the site together, and serves it."""

import signal
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from judgebench.answering.player import GenerationSettings
from judgebench.data.labelling.vote_store import VoteStore, read_store
from judgebench.errors import InputError
from judgebench.identity import distinct_names
from judgebench.messages import worded
from judgebench.settings import Language
from judgebench.tasks.arena.battles import Battles
from judgebench.tasks.arena.guard import Guard, access_token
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
