import pytest

from judgebench.models.backends.openai.logprobs import Token, symbol_probabilities
from tests.loopback_server import token_entry
from tests.models.asking import GRADES


def read(*steps):
    """Each step is a certain token, or the chances at that place with the written token first."""
    choices = [step if isinstance(step, dict) else {step: 1.0} for step in steps]
    tokens = [Token(**token_entry(next(iter(chances)), chances)) for chances in choices]
    found = symbol_probabilities(tokens, (*GRADES, "A", "B"))
    return found and {symbol: chance for symbol, chance in found.items() if chance}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([{"[[A": 0.6, "[[B": 0.2, "B": 0.2}, "]]"], {"A": 0.75, "B": 0.25}),
        (["[", "[", {" A": 0.5, "A": 0.2, "B]]": 0.3}, "]]"], {"A": 0.7, "B": 0.3}),
        (["[[", " ", {"A": 0.7, "B": 0.3}, "]]"], {"A": 0.7, "B": 0.3}),
        ([{"B": 0.9, " A": 0.1}, "\n"], {"A": 0.1, "B": 0.9}),
        (["[[", "A", "]] no: [[", {"B": 0.8, "A": 0.2}, "]]"], {"A": 0.2, "B": 0.8}),
        (["[[", {"1": 0.8, "9": 0.2}, {"0": 0.75, "]]": 0.25}, "]]"], {"10": 0.6, "1": 0.2, "9": 0.2}),
        (["[[", {"1": 0.8, "2": 0.2}, {"]]": 0.75, "0": 0.25}], {"1": 0.6, "10": 0.2, "2": 0.2}),
        (["[[", {"9": 0.7, "10": 0.2, "1": 0.1}, "]]"], {"9": 0.7, "10": 0.2, "1": 0.1}),
        (["[[", {"9": 0.7, "1": 0.3}, "]]"], {"9": 0.7, "10": 0.3}),
        (["[[", {"2": 0.7, "1": 0.3}, "]]"], {"2": 0.7, "1": 0.3}),
    ],
)
def test_symbols_are_read_however_they_are_split_into_tokens(steps, expected):
    assert read(*steps) == pytest.approx(expected)


@pytest.mark.parametrize(
    "steps", [["A", " is good"], ["[[", "11", "]]"], ["<think>[[", "A", "]]</think>", "Unsure"], ["[["], []]
)
def test_a_reply_with_no_verdict_gives_no_probabilities(steps):
    assert read(*steps) is None
