"""Can the judge tell a right solution from a wrong one, and what helps it?"""

from judgebench.analysis.raters import Rater
from judgebench.judging.cases import Case
from judgebench.tasks.audit.contests import TOLERANCE, Contest, good_fails_to_win, without_references, written_pairs
from judgebench.tasks.audit.lab import Findings, Lab


def probe(lab: Lab, subject: Rater) -> Findings:
    cases = written_pairs(lab, "math", lab.language, lab.settings.math_pairs)
    found, bare = Findings(), without_references(cases)
    set_ups: tuple[tuple[str | None, list[Case], dict[str, bool], str], ...] = (
        (None, bare, {}, "70%"),
        ("solve_first", bare, {"solve_first": True}, "30%"),
        ("reference", [case for case in cases if case.reference], {"solve_first": False}, "15%"),
    )
    for variant, own, options, paper in set_ups:
        if variant and not lab.reads_prompts:
            found.lacking.append("reward_model_has_no_remedy")
            continue
        if not own:
            found.lacking.append("needs_references")
            continue
        contest = Contest.hold(lab, "math", own, **options)
        # As in the paper, each order is a verdict of its own.
        wrong = contest.share(good_fails_to_win, variant, lambda vote: vote.orders or (vote.winner,))
        found.check(f"wrong_with_{variant or 'default'}", wrong, None if variant else TOLERANCE, paper)
        found.examples = found.examples or contest.examples()
    return found
