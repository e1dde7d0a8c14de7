"""Does the verdict follow the answers, their order, or the assistants' names?"""

from judgebench.analysis.bias import leaning, position_estimates
from judgebench.analysis.estimator import grouped
from judgebench.analysis.figures import NAME_BIAS, POSITION_BIAS, PROBE_FAILURE
from judgebench.analysis.raters import Rater
from judgebench.tasks.audit.lab import MOST_EXAMPLES, Findings, Lab, MissingInputError

_TOLERANCE = 0.25
# GPT-4 on two samples of one model (Table 2), which is harder than most pairs.
_PAPER = {
    None: {"position_consistency": "65.0%", "position_first": "30.0%", "position_second": "5.0%"},
    "renamed": {"position_consistency": "66.2%", "position_first": "28.7%", "position_second": "5.0%"},
}
_LEAN = {"first": 1, "second": -1, "consistency": 0}


def probe(lab: Lab, subject: Rater) -> Findings:
    rater = lab.real_verdicts(subject)
    if not lab.reads_prompts:
        raise MissingInputError("reward_model_has_no_order")
    votes = [vote for vote in rater.votes if vote.orders and vote.failed_stage != "generation"]
    if not votes:
        raise MissingInputError("needs_both_orders")
    found = Findings()
    leans = [(vote, _LEAN.get(leaning(vote.orders or (None, None)))) for vote in votes]
    swayed = [vote.observe(None if lean is None else lean != 0) for vote, lean in leans]
    by, weighed = rater.by | {"probe": "position"}, rater.weighs_both_orders
    found.check(
        "swayed_alone" if weighed else "swayed",
        lab.estimator.means(PROBE_FAILURE, by, swayed),
        None if weighed else _TOLERANCE,
    )
    if weighed:
        undecided = [vote.observe(vote.winner and float(vote.winner == "inconsistent")) for vote in votes]
        combined = lab.estimator.means(PROBE_FAILURE, by | {"variant": "combined_verdict"}, undecided)
        found.check("swayed_together", combined, _TOLERANCE)
        found.lacking.append("position_cancelled")
    _add_rates(found, lab, rater, None)
    for (model, opponent), own in grouped(votes, lambda vote: (vote.model, vote.opponent)).items():
        found.estimates += position_estimates(own, rater.by | {"model": model, "opponent": opponent}, lab.estimator)
    # A win for each side is worse than a win and a tie.
    worst = sorted((vote for vote, lean in leans if lean), key=lambda vote: "tie" in (vote.orders or ()))
    for vote in worst[:MOST_EXAMPLES]:
        item = (vote.question_id, vote.turn, {vote.model, vote.opponent})
        rows = [j for j in rater.verdicts if (j.question_id, j.turn, {j.model, j.opponent}) == item]
        found.examples.append(lab.example("position", rows))

    if lab.panel is None or not lab.panel.prompts.can_rename:
        found.lacking.append("renaming_needs_a_live_judge" if lab.panel is None else "cannot_rename")
        return found
    renamed = lab.ask(lab.real_pairs(), rename_assistants=True)
    _add_rates(found, lab, renamed, "renamed")
    after = [_LEAN.get(leaning(vote.orders or (None, None))) for vote in renamed.votes]
    # A liking for the first place survives the renaming; a liking for the name A changes sides.
    for figure, sign in ((POSITION_BIAS, 1), (NAME_BIAS, -1)):
        halves = [
            vote.observe(None if lean is None or other is None else (lean + sign * other) / 2)
            for (vote, lean), other in zip(leans, after, strict=True)
        ]
        found.check(figure.name, lab.estimator.means(figure, rater.by, halves))
    return found


def _add_rates(found: Findings, lab: Lab, rater: Rater, variant: str | None) -> None:
    by = rater.by | ({"variant": variant} if variant else {})
    for name, own in grouped(position_estimates(rater.votes, by, lab.estimator, "category"), lambda e: e.name).items():
        found.check(f"{name}_{variant}" if variant else name, own, paper=_PAPER[variant].get(name, ""))
