"""Seeded simulations of early_stop and detect, on AlpacaEval's recorded preferences and the Arena's votes.

Run it from the top of a clone, as `python -m scripts.benchmarks.stopping`.
"""

import os
from pathlib import Path

import numpy as np

from tests.analysis.simulated_races import (
    among_equals,
    arena_ratings,
    best_of_drawn_models,
    order_in_pairs,
    power_at_planned_size,
    preferences,
    random_pairs,
)

if __name__ == "__main__":
    folder = Path(os.environ["JUDGEBENCH_DATA"])
    table = preferences(folder)
    for models in (2, 8, 16):
        print(f"best of {models}:", best_of_drawn_models(table, models, 400), flush=True)
    for models in (2, 8):
        print(f"{models} equal models, a winner is named in:", among_equals(table, models, 1000), flush=True)
    print("found at the planned size:", power_at_planned_size(table, 0.03, 1000), flush=True)
    ratings = arena_ratings(folder)
    votes, wrong = np.mean([order_in_pairs(ratings, seed) for seed in range(100)], axis=0)
    print(f"order: {votes:.0f} comparisons, {wrong:.2f} pairs in the wrong order")
    for factor in (1, 1.5, 2, 2.5):
        errors = np.mean([random_pairs(ratings, round(votes * factor), seed) for seed in range(100)])
        print(f"max_pairs={round(votes * factor)}: {errors:.2f} pairs in the wrong order")
