"""The probability of each symbol, from the `top_logprobs` at a reply's verdict."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from judgebench.records import without_thinking

_BRACKETED = re.compile(r"\[\[(?!\[)([^\[\]]*)(\]|\Z)")


class Alternative(BaseModel):
    token: str
    logprob: float


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


def symbol_probabilities(tokens: Sequence[Token], symbols: Sequence[str]) -> dict[str, float] | None:
    """None if the reply has no verdict among the symbols.

    Follows the tokens that were written. At each, the other choices take their share and the rest carries on, so a
    symbol that was written in two tokens is read exactly.
    """
    text = "".join(token.token for token in tokens)
    start = _verdict_start(text, symbols)
    if start is None:
        return None
    mass: dict[str, float] = defaultdict(float)
    unfinished: dict[str, float] = defaultdict(float)
    carried, end = 1.0, 0
    for token in tokens:
        before, end = text[:end], end + len(token.token)
        if end <= start:
            continue
        for other in token.top_logprobs or ():
            candidate = before + other.token
            if other.token != token.token and candidate.startswith(text[:start]):
                symbol, closed = _symbol_so_far(candidate[start:])
                (mass if closed else unfinished)[symbol] += carried * math.exp(other.logprob)
        carried *= math.exp(token.logprob)
        written, closed = _symbol_so_far(text[start:end])
        if closed or (written in symbols and not _longer(written, symbols)):
            break
    mass[written] += carried
    _settle(unfinished, mass, symbols)
    total = sum(mass[symbol] for symbol in symbols)
    return {symbol: mass[symbol] / total for symbol in symbols} if total > 0 else None


def _verdict_start(text: str, symbols: Sequence[str]) -> int | None:
    visible = without_thinking(text)
    offset = len(text) - len(visible)
    if verdicts := list(_BRACKETED.finditer(text, offset)):
        return verdicts[-1].start(1) if verdicts[-1][1].strip() in symbols else None
    return offset if visible.strip() in symbols else None


def _symbol_so_far(text: str) -> tuple[str, bool]:
    """The symbol that the text starts, and whether something has ended it."""
    symbol, *rest = re.split(r"[\]\s]", text.lstrip(), maxsplit=1)
    return symbol, bool(rest)


def _longer(start: str, symbols: Sequence[str]) -> list[str]:
    return [symbol for symbol in symbols if symbol != start and symbol.startswith(start)]


def _settle(unfinished: dict[str, float], mass: dict[str, float], symbols: Sequence[str]) -> None:
    """Adds the choices that were not taken, whose next token the server does not show.

    Where digits are single tokens, a "1" beside a written "9" is nearly always the start of "10". So unless "10" was
    seen whole, the two readings share it in proportion to their neighbours on the scale.
    """
    known = {symbol: mass[symbol] + unfinished.get(symbol, 0.0) for symbol in symbols}

    def neighbours(symbol: str) -> float:
        index = symbols.index(symbol)
        return sum(known[other] for other in symbols[max(0, index - 1) : index + 2] if other != symbol)

    for start, probability in unfinished.items():
        if start not in symbols:
            continue
        readings = [start, *(symbol for symbol in _longer(start, symbols) if not known[symbol])]
        weights = {symbol: neighbours(symbol) for symbol in readings}
        if not any(weights.values()):
            weights = {start: 1.0}
        for symbol, weight in weights.items():
            mass[symbol] += probability * weight / sum(weights.values())
