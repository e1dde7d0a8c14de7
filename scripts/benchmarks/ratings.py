"""Ratings, with their intervals and ranks, on 1,670,250 Arena votes, against arena-rank's fit with analytic intervals.

arena-rank pins its own NumPy and JAX, so it runs in another environment: give that one's Python.
"""

import argparse
import json
import subprocess

from timing import print_machine, timed

from judgebench.analysis.ratings import rating_estimates
from judgebench.analysis.votes import to_votes
from judgebench.data.downloads import DataFolder
from judgebench.data.judgments.recorded import load_recorded
from judgebench.data.tables.reading import FileSettings

# Neither side's imports or file reading are timed.
BASELINE = """
import json, sys, time
import numpy, pandas
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset

counts = json.load(open(sys.argv[1]))
kinds = ("model_a", "model_b", "tie", "tie")
cells = [(*(counts["models"][side] for side in pair), kind) for pair in counts["X"] for kind in kinds]
votes = pandas.DataFrame(cells, columns=["model_a", "model_b", "winner"])
votes = votes.loc[votes.index.repeat(numpy.ravel(counts["Y"]))].reset_index(drop=True)
start = time.perf_counter()
dataset = PairDataset.from_pandas(votes)
counted = time.perf_counter()
results = BradleyTerry(n_competitors=len(dataset.competitors)).compute_ratings_and_cis(dataset)
ratings = dict(zip(results["competitors"], numpy.asarray(results["ratings"]).tolist()))
print(json.dumps([counted - start, time.perf_counter() - counted, ratings]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="of an environment that has arena-rank")
    options = parser.parse_args()
    print_machine()
    file = DataFolder().fetch("arena/pair_counts_20240814.json")
    rows = load_recorded([], [file], FileSettings()).judgments
    ours, estimates = timed("judgebench", lambda: list(rating_estimates(to_votes(rows), {"rater": "human"})))
    counting, fitting, theirs = json.loads(subprocess.check_output([options.python, "-c", BASELINE, file]))
    apart = max(abs(e.value - theirs[e.by["model"]]) for e in estimates if e.name == "rating")
    print(f"arena-rank: {fitting:.2f} s to fit, after {counting:.2f} s to count the votes, which ours reads as counts")
    print(f"judgebench is {fitting / ours:.2f} times as fast as the fit alone; ratings differ by at most {apart:.2f}")


if __name__ == "__main__":
    main()
