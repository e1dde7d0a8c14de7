"""`early_stop`: steps 2 and 3 in growing rounds, each only for the models that are still in question."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from judgebench.analysis.estimator import grouped
from judgebench.identity import content_hash
from judgebench.messages import inform, notes_dropped, some_of
from judgebench.pipeline.estimate import contest_of, for_benchmark
from judgebench.pipeline.judge import answer_and_judge, evidence_of
from judgebench.pipeline.planning import answer_cost
from judgebench.pipeline.prepare import Plan
from judgebench.pipeline.run import Run
from judgebench.pipeline.settings import EarlyStop
from judgebench.records import Answer, Judgment, Look, Question, Savings
from judgebench.records.pooling import total_cost
from judgebench.report.result import Evidence
from judgebench.stats.sequential import round_sizes

_HASH_RANGE = 16**8


def shuffled(questions: Sequence[Question], seed: int) -> list[Question]:
    """Shuffles the questions so that the first n, for any n, hold each category in about its share of the whole."""

    def draw(question: Question, purpose: str) -> float:
        return int(content_hash([seed, purpose, question.id])[:8], 16) / _HASH_RANGE

    places = {
        question.id: (rank + draw(question, "within its slot")) / len(of_category)
        for of_category in grouped(questions, lambda question: question.category).values()
        for rank, question in enumerate(sorted(of_category, key=lambda question: draw(question, "round")))
    }
    return sorted(questions, key=lambda question: places[question.id])


def race(run: Run, plan: Plan, stop: EarlyStop) -> Evidence:
    """Asks the questions in rounds, and stops asking a model once its place is known.

    Each round follows from the verdicts so far, so a rerun from the cache takes the same path.
    """
    order, sizes = shuffled(plan.questions, run.settings.seed), round_sizes(len(plan.questions))
    answers, verdicts, playing = list[Answer](), list[Judgment](), plan
    for number, (start, end) in enumerate(zip((0, *sizes), sizes, strict=False), 1):
        inform("round_begins", round=number, rounds=len(sizes), count=end - start, models=some_of(playing.lineup.names))
        round_answers, judged = answer_and_judge(run, replace(playing, questions=order[start:end]))
        look = Look(stop.goal, stop.margin, sizes, number)
        answers += round_answers
        verdicts += [verdict.by(look=look) for verdict in judged]
        if run.caller.stopped_by or not (pairs := _unsettled(run, plan, answers, verdicts)):
            break
        playing = _with_only(plan, pairs)
    asked = {answer.question_id for answer in answers}
    evidence = evidence_of(
        run, plan, sorted(answers, key=lambda answer: plan.lineup.names.index(answer.model)), verdicts
    )
    savings = None if run.caller.stopped_by else _savings(run, plan, answers, verdicts)
    return replace(evidence, questions=[q for q in evidence.questions if q.id in asked], savings=savings)


def _unsettled(run: Run, plan: Plan, answers: Sequence[Answer], verdicts: Sequence[Judgment]) -> list[set[str]]:
    with notes_dropped():
        evidence = evidence_of(run, plan, answers, verdicts)
        contest = contest_of(evidence, for_benchmark(evidence, run.settings), plan.workload.benchmark)
    assert contest is not None
    return [set(contest.named(pair)) for pair in contest.race.unsettled]


def _with_only(plan: Plan, unsettled: Collection[set[str]]) -> Plan:
    models = set[str]().union(*unsettled)
    if plan.against:
        pairs = [pair for pair in plan.pairs if pair[0] in models]
    else:
        pairs = [pair for pair in plan.pairs if set(pair) in unsettled]
    models.update(*pairs)
    lineup = replace(
        plan.lineup,
        players=[player for player in plan.lineup.players if player.name in models],
        given=[answer for answer in plan.lineup.given if answer.model in models],
        names=[name for name in plan.lineup.names if name in models],
    )
    return replace(plan, lineup=lineup, pairs=pairs)


def _savings(run: Run, plan: Plan, answers: Sequence[Answer], verdicts: Sequence[Judgment]) -> Savings:
    questions, by_model = len(plan.questions), grouped(answers, lambda answer: answer.model)
    by_judge = [verdict for verdict in verdicts if verdict.rater == plan.judge.name]
    # A reward model's calls go by the answers, and not by the pairs.
    if plan.pairs and plan.judge.reads_prompts:
        done = len({(j.question_id, frozenset((j.model, j.opponent))) for j in by_judge}) / (
            len(plan.pairs) * questions
        )
    else:
        done = len({(answer.model, answer.question_id) for answer in answers}) / (len(plan.lineup.names) * questions)
    judged = sum(j.model.meter.calls + j.model.cached_calls for j in plan.judge.judges)
    # Each is the calls made, their cost, and their share of the whole.
    parts = [(judged, total_cost(by_judge), done)]
    for player in plan.lineup.players:
        players_answers = by_model[player.name]
        share = len({answer.question_id for answer in players_answers}) / questions
        parts.append((len(players_answers), answer_cost(players_answers, player.model.meter.price), share))
    made, saved = sum(calls for calls, _, _ in parts), sum(calls * (1 / share - 1) for calls, _, share in parts)
    costs = [None if cost is None else cost * (1 / share - 1) for _, cost, share in parts]
    usd = None if None in costs else sum(filter(None, costs))
    return Savings(calls=round(saved), share=saved / (made + saved) if made else 1 - done, usd=usd)
