"""What answers and verdicts cost when they were made, from which a plan prices more of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgebench.analysis.estimator import grouped
from judgebench.models.prices import Price
from judgebench.records import Answer, Judgment
from judgebench.records.pooling import total_cost


def answer_cost(answers: Sequence[Answer], price: Price) -> float | None:
    """None if the price is unknown, or a model that charges reported no tokens."""
    if price.of(1, 1) and all(answer.completion_tokens is None for answer in answers):
        return None
    return price.of(sum(a.prompt_tokens or 0 for a in answers), sum(a.completion_tokens or 0 for a in answers))


def cost_of_a_question(
    verdicts: Sequence[Judgment], answers: Sequence[Answer], prices: Mapping[str, Mapping[str, Any]]
) -> float | None:
    """Gives what one question costs for all the models, judging included. Answers from a file cost nothing."""
    # After an early stop, only the first round had every model.
    verdicts = [verdict for verdict in verdicts if verdict.look is None or verdict.look.round == 1]
    asked = {verdict.question_id for verdict in verdicts}
    answers = [answer for answer in answers if answer.question_id in asked]
    generated = grouped((answer for answer in answers if answer.sent), lambda answer: answer.model)
    costs = [answer_cost(own, Price(**prices.get(model, {}))) for model, own in generated.items()]
    costs.append(total_cost(verdicts))
    return None if None in costs else sum(filter(None, costs)) / len(asked)
