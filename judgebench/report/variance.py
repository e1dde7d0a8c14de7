"""The sentence on where the variance comes from."""

from collections.abc import Iterator, Sequence

from judgebench.analysis.figures import VARIANCE_SHARE
from judgebench.messages import Phrases
from judgebench.records import Estimate
from judgebench.report.numbers import figure
from judgebench.report.result import RunResult


def variance_finding(result: RunResult, standings: Sequence[Sequence[Estimate]], say: Phrases) -> Iterator[str]:
    """For the run's own model, or else the best that has replicates."""
    ranked = sorted((e for own in standings for e in own), key=lambda e: e.by["model"] != result.model)
    if shares := next(filter(None, (result.find(VARIANCE_SHARE, **e.by) for e in ranked)), None):
        parts = {str(share.by["source"]): figure(share) for share in shares}
        key = next((source for source in parts if "_and_" in source), "apart")
        yield say(f"variance_{key}", model=shares[0].by["model"], rater=say.rater_of(shares[0]), **parts)
