"""Runs task=arena, a site where people vote on battles and label a run."""

from contextlib import closing

from judgebench.credentials import bare
from judgebench.data.labelling.vote_store import VoteStore
from judgebench.errors import InputError
from judgebench.messages import Phrases, worded
from judgebench.models.interface import Request
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.task import Task
from judgebench.records import Message, Question
from judgebench.tasks.arena.guard import access_token, is_exposed
from judgebench.tasks.arena.judged_run import JudgedRun
from judgebench.tasks.arena.server import build_app, listen, serve_until_stopped
from judgebench.tasks.arena.settings import ArenaSettings
from judgebench.tasks.arena.streaming import Contender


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
