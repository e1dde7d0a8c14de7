import numpy as np
import pytest

from judgebench.analysis.estimator import Estimator, Observation
from judgebench.records import Estimate
from judgebench.tasks.compare.changes import Change, decide, jointly


@pytest.mark.parametrize(("change", "least", "most"), [(0, 0, 0.05), (-1, 0.9, 1)])
def test_the_gate_rarely_fails_an_unchanged_run_and_catches_a_drop_of_one_point(change, least, most):
    failures = []
    for differences in np.random.default_rng(0).normal(change, 2, size=(1000, 80)):
        observations = [Observation(str(question), value) for question, value in enumerate(differences)]
        failures.append(decide(next(Estimator().differences({}, observations, widest=9)), margin=0).failed)
    print(f"true change {change}: the gate fails {np.mean(failures):.1%}")
    assert least <= np.mean(failures) <= most


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-2, -0.6, ("worse", True, None)),
        (-2, -0.5, ("worse", False, None)),
        (0.1, 1, ("better", False, None)),
        (-0.6, 0.2, ("cannot_tell", False, 654)),
        (-1, 1, ("cannot_tell", False, None)),
    ],
)
def test_the_verdict_is_about_zero_and_the_gate_about_the_margin(low, high, expected):
    estimate = Estimate(name="difference", by={}, value=(low + high) / 2, low=low, high=high, n=80, questions=80)
    decision = decide(estimate, margin=0.5)
    assert (decision.verdict, decision.failed, decision.questions_needed) == expected


@pytest.mark.parametrize(("models", "fails"), [(1, True), (7, False)])
def test_a_borderline_drop_among_several_models_does_not_fail_the_gate(models, fails):
    def change(value, p_value):
        overall = Estimate(
            name="difference",
            by={},
            value=value,
            low=value - 0.27,
            high=value + 0.27,
            n=80,
            questions=80,
            p_value=p_value,
        )
        rest = {"breakdowns": [], "levels": (overall, overall), "fragile": False, "lost": (0, 0), "unanswered": 0}
        return Change(overall=overall, decision=decide(overall, 0), items=[], **rest)

    first, *_ = jointly([change(-0.3, 0.028), *[change(0.05, 0.7)] * (models - 1)], 0)
    assert (first.decision.failed, first.decision.verdict) == (fails, "worse" if fails else "cannot_tell")
