"""The rule and its held-out figure, on real judges' probabilities and on judges that guess."""

import numpy as np
import pytest

from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.tables.reading import FileSettings
from judgebench.tasks.select.candidates import Candidate, Recipe, recorded_candidates
from judgebench.tasks.select.choice import choose
from judgebench.tasks.select.combinations import Scored, methods
from judgebench.tasks.select.gold import gold_for
from tests.harness import vote

RECIPE = Recipe(({"label": "judge"},), {"mode": "pairwise"})


def gold_of(questions):
    votes = [vote("a", "b", n, "model", rater="ann", person=True) for n in range(questions)]
    return gold_for([Candidate("judge", [vote("a", "b", 0, "model")], RECIPE)], votes)


def fixed(name, credit, cost=None, tuned=False):
    scored = Scored(name, RECIPE, np.asarray(credit, dtype=float), np.zeros(len(credit), bool), cost, tuned)
    return lambda _: scored


def test_a_cascade_keeps_the_strong_judges_agreement_on_the_other_half_and_passes_on_a_minority(data_dir):
    rows = load_recorded([data_dir / "three_judges"], [], FileSettings()).judgments
    chain = ["mistral-7b-instruct", "gpt-4-turbo"]
    candidates = sorted(
        (c for c in recorded_candidates(rows, []) if c.name in chain), key=lambda c: chain.index(c.name)
    )
    gold = gold_for(candidates, [row for row in rows if row.person])
    _, strong, _, cascade = methods(candidates, gold, chain)
    losses, passed_on = [], []
    for split in range(200):
        seen = np.random.default_rng(split).permutation(500) < 250
        fitted = cascade(seen)
        losses.append((strong(seen).credit - fitted.credit)[~seen].mean())
        passed_on.append(fitted.escalated[~seen].mean())
    print(f"{100 * np.mean(losses):.2f} points lost, {np.mean(passed_on):.1%} escalated")
    assert np.mean(losses) <= 0.01 and np.mean(passed_on) <= 0.35


def test_among_twenty_judges_that_guess_the_chosen_ones_interval_holds_a_half():
    gold, held, flattered = gold_of(200), [], []
    for trial in range(200):
        guesses = np.random.default_rng(trial).integers(2, size=(20, 200))
        choice = choose([fixed(str(n), own) for n, own in enumerate(guesses)], gold, 0.02, trial)
        held.append(choice.held_out.low <= 0.5 <= choice.held_out.high)
        flattered.append(choice.chosen.credit.mean() - choice.held_out.value)
    print(f"held {np.mean(held):.1%}; the top score is {100 * np.mean(flattered):.1f} points above the held-out one")
    assert np.mean(held) >= 0.92 and np.mean(flattered) > 0.05


@pytest.mark.parametrize(("questions", "chosen"), [(40, "dear"), (1000, "cheap")])
def test_a_cheaper_judge_is_chosen_only_once_it_is_shown_to_be_as_good(questions, chosen):
    dear = np.arange(questions) % 5 > 0
    cheap = dear & (np.arange(questions) != 1)
    assert choose([fixed("dear", dear, 9), fixed("cheap", cheap, 1)], gold_of(questions), 0.02, 0).chosen.name == chosen


@pytest.mark.parametrize(("mended", "chosen"), [(2, "old"), (20, "new")])
def test_a_tuned_candidate_must_be_shown_to_be_better(mended, chosen):
    old, new = np.arange(100) >= 30, np.arange(100) >= 30 - mended
    assert choose([fixed("old", old), fixed("new", new, tuned=True)], gold_of(100), 0.02, 0).chosen.name == chosen


def test_a_method_that_only_remembers_its_labels_gains_nothing():
    def remembers(seen):
        return Scored("remembers", RECIPE, seen * 1.0, np.zeros(len(seen), bool), None, tuned=True)

    choice = choose([fixed("plain", np.arange(100) % 2), remembers], gold_of(100), 0.02, 0)
    assert (choice.chosen.name, choice.held_out.value, choice.field[1].credit.sum()) == ("plain", 0.5, 0)
