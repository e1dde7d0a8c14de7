"""Corrected intervals over many draws of real labels. Draws run on arrays, and one of each is checked against a run."""

import numpy as np
import pytest

from judgebench.analysis.calibration import calibrated_estimates
from judgebench.analysis.estimator import Estimator
from judgebench.analysis.prediction import Predictor, features, item_of, item_values
from judgebench.analysis.raters import raters_of
from judgebench.analysis.style import answer_styles
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.tables.reading import FileSettings
from judgebench.stats.intervals import RATE_SCALE
from judgebench.stats.means import QuestionTotals, mean_interval
from judgebench.stats.prediction_powered import Labelled, corrected_mean
from tests.harness import pick, read_jsonl, vote

pytestmark = pytest.mark.slow


def width(interval):
    return interval.high - interval.low


def alone(votes):
    values, copies = np.unique(votes, return_counts=True)
    return mean_interval(QuestionTotals(values, np.ones(len(values)), copies.astype(float)), RATE_SCALE)


def items_and_truth(people):
    items = sorted({item_of(model, seen) for model, own in people.points.items() for seen in own})
    return items, np.array(list(map(item_values(people.points).get, items)))


def as_a_run(judgments, labelled, styles):
    labels = [j.by(random_sample=True) for j in judgments if j.person and j.question_id in labelled]
    return list(calibrated_estimates(raters_of([j for j in judgments if not j.person] + labels), styles, Estimator()))


@pytest.mark.parametrize(("useless", "widest"), [(False, 0.93), (True, 1.03)])
def test_on_arena_votes_the_corrected_interval_holds_every_models_win_rate(data_dir, useless, widest):
    votes, verdicts = (read_jsonl(data_dir / "arena" / name) for name in ("human.jsonl", "gpt-4-0125-preview.jsonl"))
    if useless:
        guesses = np.random.default_rng(0).choice(["model_a", "model_b", "tie"], len(votes))
        verdicts = [row | {"winner": guess} for row, guess in zip(verdicts, guesses, strict=True)]
    winners = {"model_a": "model", "model_b": "opponent"}
    judgments = [
        vote(row["model_a"], row["model_b"], row["num"], winners.get(row["winner"], "tie"), **who)
        for rows, who in ((verdicts, {}), (votes, {"rater": "human", "person": True}))
        for row in rows
    ]
    judge, people = raters_of(judgments)
    items, truth = items_and_truth(people)
    predictor = Predictor(items, features([judge], {}))
    ids, question = np.unique([item.question for item in items], return_inverse=True)
    assert len(ids) == len(votes)
    players = np.array([item.model for item in items])
    played = {model: np.flatnonzero(players == model) for model in people.points}
    held, widths = {model: [] for model in played}, []
    for draw in range(200):
        drawn = np.random.default_rng(draw).choice(len(ids), 2000, replace=False)
        labels = np.where(np.isin(question, drawn), truth, np.nan)
        predicted = predictor.predict(labels, RATE_SCALE).values
        run = as_a_run(judgments, set(ids[drawn]), {}) if draw == 0 and not useless else None
        for model, rows in played.items():
            sample = Labelled(np.arange(len(rows)), predicted[rows], labels[rows])
            corrected = corrected_mean(sample, RATE_SCALE)
            held[model].append(corrected.low <= truth[rows].mean() <= corrected.high)
            widths.append(width(corrected) / width(alone(sample.people[sample.has_label])))
            if run:
                found = pick(run, "calibrated_win_rate", model=model)
                assert (found["low"], found["high"]) == pytest.approx((corrected.low, corrected.high))
    shares = [np.mean(own) for own in held.values()]
    print(f"held {np.mean(shares):.1%}, worst model {min(shares):.1%}, width {np.mean(widths):.3f} of people's alone")
    assert len(shares) == 20 and 0.93 <= np.mean(shares) <= 0.97 and min(shares) >= 0.90
    assert np.mean(widths) <= widest


def test_three_judges_probabilities_narrow_the_interval_and_it_still_holds(data_dir):
    recorded = load_recorded([data_dir / "three_judges"], [], FileSettings())
    *judges, people = raters_of(recorded.judgments)
    styles, (items, truth) = answer_styles(recorded.answers), items_and_truth(people)
    known = features(judges, styles)
    # A pair that is drawn twice is two questions. Both carry the features of the pair that they were drawn from.
    table = np.array([[clue.of(item) for item in items] for clue in known], dtype=float)
    names = [f"{number:04}" for number in range(2000)]
    copies = [item._replace(question=name) for name in names for item in items[:2]]
    held, widths = [], []
    for draw in range(500):
        pairs = np.random.default_rng(draw).integers(500, size=2000)
        rows = (2 * pairs[:, None] + [0, 1]).ravel()
        drawn = [
            clue._replace(of=dict(zip(copies, column, strict=True)).get)
            for clue, column in zip(known, table[:, rows].tolist(), strict=True)
        ]
        labels = np.where(np.arange(4000) < 400, truth[rows], np.nan)
        predicted = Predictor(copies, drawn).predict(labels, RATE_SCALE).values
        corrected = corrected_mean(Labelled(np.arange(2000), predicted[::2], labels[::2]), RATE_SCALE)
        held.append(corrected.low <= truth[::2].mean() <= corrected.high)
        widths.append(width(corrected) / width(alone(labels[:400:2])))
        if draw == 0:
            origins = {name: items[2 * pair].question for name, pair in zip(names, pairs, strict=True)}
            rated = {}
            for judgment in recorded.judgments:
                rated.setdefault(judgment.question_id, []).append(judgment)
            judgments = [j.on(question_id=name) for name in names for j in rated[origins[name]]]
            lengths = {(c.model, c.question, 1, 0): styles[c.model, origins[c.question], 1, 0] for c in copies}
            run = as_a_run(judgments, set(names[:200]), lengths)
            found = pick(run, "calibrated_win_rate", model="output_1", rater="gpt-4-turbo")
            assert (found["low"], found["high"]) == pytest.approx((corrected.low, corrected.high), abs=1e-4)
    print(f"held {np.mean(held):.1%}, width {np.mean(widths):.3f} of people's alone")
    assert 0.93 <= np.mean(held) <= 0.97
    assert np.mean(widths) <= 0.82
