"""Who plays in a run: models that will answer, and answers that are already there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from judgebench.analysis.estimator import grouped
from judgebench.answering.player import Player, columns_to_send
from judgebench.answering.simulated_user import SimulatedUser
from judgebench.data.tables.rows import column_name
from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.judging.cases import refuse_open_ended
from judgebench.messages import note, unchecked, worded
from judgebench.models.settings import ModelSettings
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import ReleasedAnswers, RunSettings
from judgebench.pipeline.workload import Workload
from judgebench.records import LATENCY, Answer, Setup


@dataclass(frozen=True)
class Lineup:
    players: Sequence[Player]
    given: Sequence[Answer]
    # The candidate first, a baseline last.
    names: Sequence[str]
    # The run's own model, if it has just one.
    model: str | None
    baseline: str | None
    loads_weights: bool
    # What answers may bring beside their text, and whether each is to be expected.
    extras: Mapping[str, bool]
    asked_afresh: bool
    # The players that cannot say which tools they called.
    without_steps: Sequence[str] = ()
    # The players whose reply with no call shows nothing, until another has shown that calls would be seen.
    unproven_steps: Sequence[str] = ()
    # Whether an app is to be asked, and so timed.
    calls_an_app: bool = False
    user: SimulatedUser | None = None
    # The first messages that the user is given. A case with a goal is known by its goal, whatever they are.
    openings: Sequence[str] = ()

    @property
    def title(self) -> str:
        return " vs ".join(self.names) if len(self.names) <= 2 else worded("so_many_models", count=len(self.names))

    @property
    def tries(self) -> int:
        """Counts the tries of each case, for the model that has the fewest."""
        by_model = grouped(self.given, lambda answer: answer.model).values()
        counts = [player.settings.samples for player in self.players]
        return min([*counts, *(len({answer.sample for answer in answers}) for answers in by_model)], default=1)

    def setup(self, settings: RunSettings) -> Setup:
        setup = Setup(model=self.model, baseline=self.baseline, models=list(self.names))
        if self.players:
            generation = settings.invocation.presets.get("generation")
            setup |= Setup(generation=generation, model_traits=self.players[0].traits)
            setup |= Setup.model_validate(settings.generation.draws())
        if self.user:
            openings = content_hash(list(self.openings))
            setup |= Setup(user_model=self.user.name, user_traits=self.user.traits, openings_hash=openings)
        if self.asked_afresh:
            setup |= Setup(asked_afresh=True)
        if self.given:
            setup |= Setup(answers_hash=content_hash([(a.model, a.question_id, a.turn, a.text) for a in self.given]))
        return setup


def build_lineup(
    run: Run, workload: Workload, needs_opponent: bool, baseline: ModelSettings | ReleasedAnswers | None = None
) -> Lineup:
    settings = run.settings
    baseline = baseline or settings.baseline
    if needs_opponent:
        refuse_open_ended(workload.questions)
    live: list[ModelSettings] = (
        []
        if workload.answers
        else [expanded for model in settings.models or [settings.model] for expanded in model.each()]
    )
    if workload.answers and (
        settings.models or any(key.partition(".")[0] == "model" for key in settings.invocation.overrides)
    ):
        note("model_not_used")
    supplied = list(workload.answers)
    model_count = len(live) + len({(answer.model, str(answer.traits)) for answer in supplied})
    # Checkpoints are measured against a base wherever one is named.
    named = (
        not isinstance(baseline, ReleasedAnswers) or baseline.name or "model@baseline" in settings.invocation.overrides
    )
    each_plays_it = workload.benchmark and workload.benchmark.against_baseline and not settings.judge.against
    with_baseline = bool(
        (named and live not in ([], [settings.model])) or (needs_opponent and (model_count == 1 or each_plays_it))
    )
    if with_baseline and isinstance(baseline, ReleasedAnswers):
        opponent = _released_opponent(baseline, workload)
        # A folder of answers often holds the baseline's too.
        same = opponent[0].model, opponent[0].traits
        supplied = [answer for answer in supplied if (answer.model, answer.traits) != same] + opponent
    elif with_baseline and not isinstance(baseline, ReleasedAnswers):
        live.append(baseline)
    elif "model@baseline" in settings.invocation.overrides:
        note("baseline_not_used")

    for writer in filter(None, [*live, settings.user_model]):
        writer.require_writing()
    entrants = [(model.display_name, model.traits() | settings.generation.traits()) for model in live]
    rename = distinct_names([*entrants, *((answer.model, answer.traits) for answer in supplied)])
    supplied = [replace(answer, model=rename(answer.model, answer.traits)) for answer in supplied]
    models = [run.model(model) for model in live]
    columns = [
        columns_to_send(workload.questions, model.columns_read, settings.user_model is not None) for model in live
    ]
    players = [
        Player(rename(*entrant), entrant[1], model, settings.generation, settings.seed, columns=sent)
        for entrant, model, sent in zip(entrants, models, columns, strict=True)
    ]
    if len(players) == 2 and players[0].name == players[1].name:
        players[1].name, players[1].sample = f"{players[1].name} (sample 2)", 1
    groups = [[player.name for player in players], list(dict.fromkeys(answer.model for answer in supplied))]
    names = [name for group in (groups[::-1] if workload.answers else groups) for name in group]
    if needs_opponent and len(set(names)) < 2:
        raise InputError(worded("plays_itself", names=names[0]))

    loads_weights = calls_an_app = False
    for player, model, model_settings in zip(players, models, live, strict=True):
        requests = [player.request(question) for question in workload.questions]
        # One request with a system message, and one with a history, stand for all that have them.
        for request in {
            tuple(message.role for message in request.messages[:2]): request for request in requests[::-1]
        }.values():
            model.check(request)
        loads_weights |= not model_settings.hosted and bool(model.missing(requests))
        calls_an_app |= model_settings.is_app and bool(model.missing(requests))
    has_later_turns = any(
        len(question.turns) > 1 or (question.goal and settings.user_model) for question in workload.questions
    )
    for model_settings in live:
        if has_later_turns and not model_settings.takes_history:
            unchecked("app_without_history", model=model_settings.display_name)
    if players and any(question.system for question in workload.questions):
        note("system_column_sent")
    user = _simulated_user(run, workload)
    loads_weights |= bool(settings.user_model and not settings.user_model.hosted)
    extras = {column_name(name): expected for model in live for name, expected in model.extras.items()}
    extras |= {LATENCY: True} if any(model.is_app for model in live) else {}
    extras |= {name: True for answer in supplied for name in answer.extras}
    return Lineup(
        players,
        supplied,
        names,
        names[0] if model_count == 1 else None,
        names[-1] if with_baseline else None,
        loads_weights,
        extras,
        without_steps=[player.name for player, model in zip(players, live, strict=True) if not model.returns_steps],
        unproven_steps=[player.name for player, model in zip(players, live, strict=True) if model.searches_for_steps],
        asked_afresh=not all(model.reusable for model in [*live, *filter(None, [settings.user_model])]),
        calls_an_app=calls_an_app,
        user=user,
        openings=[question.turns[0] for question in workload.questions if question.open_ended],
    )


def keep_answers(run: Run, lineup: Lineup, workload: Workload) -> None:
    """Has answers that no cache will hold written to the run's folder as they arrive."""
    if lineup.asked_afresh and run.saved and not run.settings.dry_run:
        journal = run.open_journal(workload.questions, workload.benchmark_name)
        for player in lineup.players:
            player.on_answer = journal.add


def _simulated_user(run: Run, workload: Workload) -> SimulatedUser | None:
    settings, model = run.settings, run.settings.user_model
    if model is None:
        return None
    user = SimulatedUser(model.display_name, model.traits(), run.model(model), settings.user, settings.max_turns)
    user.model.check(user.request(workload.questions[0]))
    return user


def _released_opponent(baseline: ReleasedAnswers, workload: Workload) -> list[Answer]:
    name = baseline.name or (workload.benchmark.baseline if workload.benchmark else None)
    if name is None or workload.benchmark is None:
        raise InputError(worded("opponent_needed"))
    answers = workload.released_answers(name)
    if not answers:
        raise InputError(worded("opponent_has_no_answers", name=name))
    return [replace(answer, model=baseline.label or answer.model) for answer in answers]
