"""Lays out the figures about the judges as labelled lists: agreement, signs of bias, and failures."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import AGREEMENT, KAPPA, POSITION_UNREADABLE, Topic, figure_of, on_topic
from judgebench.messages import Phrases
from judgebench.records import HUMAN, Estimate
from judgebench.report.result import RunResult

_PARTS = {"turn", "category", "criterion"}
_WHO = ("rater", "mode", "other", "other_mode")
_MOST_OPEN = 4


@dataclass(frozen=True)
class Row:
    label: str
    estimate: Estimate

    @property
    def is_rate(self) -> bool:
        return figure_of(self.estimate).decimals is None


@dataclass(frozen=True)
class Listing:
    title: str
    rows: list[Row]
    # Behind a click.
    more: list[Row] = field(default_factory=list)
    open: bool = True
    note: str = ""


def _label(estimate: Estimate, say: Phrases) -> str:
    by = estimate.by
    details = [say.term(f"{key}_{by[key]}") for key in ("ties", "of", "stage") if key in by]
    details += [say.term(by["variant"])] if "variant" in by else []
    details += [say("turn", turn=by["turn"])] if "turn" in by else []
    details += [str(by["category"])] if "category" in by else []
    details += [say.name(by["criterion"])] if "criterion" in by else []
    details += [Phrases(say.language)(f"probe_{by['probe']}")] if "probe" in by else []
    name = say.term(estimate.name)
    return say("qualified", name=name, detail=say("comma").join(details)) if details else name


def _named(result: RunResult, topic: Topic) -> list[Estimate]:
    names = [figure.name for figure in on_topic(topic)]
    estimates = [estimate for estimate in result.estimates if estimate.name in names and "opponent" not in estimate.by]
    return sorted(estimates, key=lambda estimate: names.index(estimate.name))


def _listing(title: str, estimates: Iterable[Estimate], say: Phrases, *, shown: bool = True) -> Listing:
    def is_detail(estimate: Estimate) -> bool:
        by = estimate.by
        if "criterion" in by and figure_of(estimate) in (AGREEMENT, KAPPA):
            return False
        return bool(_PARTS & by.keys()) or by.get("variant") == "majority" or figure_of(estimate).decimals is not None

    rows = grouped((Row(_label(estimate, say), estimate) for estimate in estimates), lambda r: is_detail(r.estimate))
    main, more = rows.get(False, []), sorted(rows.get(True, []), key=lambda row: bool(_PARTS & row.estimate.by.keys()))
    return Listing(title, main or more, more if main else [], shown)


def agreement(result: RunResult, say: Phrases) -> list[Listing]:
    """Lists the agreement of judges with people, then among people, then among judges."""
    pairs = grouped(_named(result, "agreement"), lambda e: tuple(e.by.get(key) for key in _WHO))
    listings = []
    for position, who in enumerate(sorted(pairs, key=lambda who: (who[2] not in (HUMAN, None), who[0] == HUMAN))):
        rater, mode, other, other_mode = who
        if rater == other == HUMAN:
            title = say("qualified", name=say("among_people"), detail=say.term(mode))
        else:
            second = say("gold_labels") if other is None else say.rater(other, other_mode)
            title = say("both", one=say.rater(rater, mode), other=second)
        listings.append(_listing(title, pairs[who], say, shown=position < _MOST_OPEN))
    return listings


def bias(result: RunResult, say: Phrases) -> list[Listing]:
    signs = [e for e in _named(result, "bias") if e.value or figure_of(e) is not POSITION_UNREADABLE]
    raters = grouped(signs, lambda e: (e.by.get("rater"), e.by.get("mode")))
    pooling = {(j.rater, j.mode) for j in result.judgments if j.one_order and j.probabilities}
    listings = []
    for position, (who, estimates) in enumerate(raters.items()):
        listing = _listing(say.rater(*who), estimates, say, shown=position < _MOST_OPEN)
        listings.append(replace(listing, note=say("orders_pooled")) if who in pooling else listing)
    return listings


def errors(result: RunResult, say: Phrases) -> list[Listing]:
    """Lists the rates of errors that are above zero, worst first."""

    def title(estimate: Estimate) -> str:
        by = estimate.by
        return (f"{say.rater(by['rater'], by.get('mode'))}: " if "rater" in by else "") + _label(estimate, say)

    rates = [estimate for figure in on_topic("trouble") for estimate in result.find(figure) if estimate.value]
    return [
        Listing(name, [Row(str(e.by.get("model", "")), e) for e in estimates], open=len(estimates) <= _MOST_OPEN)
        for name, estimates in grouped(sorted(rates, key=lambda estimate: -estimate.value), title).items()
    ]
