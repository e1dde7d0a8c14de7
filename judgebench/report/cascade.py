"""What a cascade passed on, and what that saved."""

from collections.abc import Iterator

from judgebench.analysis.figures import ESCALATED_RATE
from judgebench.messages import Phrases
from judgebench.models.prices import dollars
from judgebench.report.numbers import figure
from judgebench.report.result import RunResult


def cascade_findings(result: RunResult, say: Phrases) -> Iterator[str]:
    for rate in result.find(ESCALATED_RATE):
        if result.rater not in (None, rate.by["rater"]):
            continue
        sentences = [say("escalated", rater=rate.by["rater"], figure=figure(rate), n=rate.n)]
        if costs := result.info.get("cascade"):
            saved = costs["saved_usd"]
            key = (
                "cascade_unpriced"
                if not costs["last_alone_usd"] or saved is None
                else "cascade_saved"
                if saved > 0
                else "cascade_lost"
            )
            amounts = {"cost": costs["cost_usd"], "alone": costs["last_alone_usd"], "saved": saved}
            sentences.append(say(key, **{name: dollars(amount, say.language) for name, amount in amounts.items()}))
        yield " ".join(sentences)
