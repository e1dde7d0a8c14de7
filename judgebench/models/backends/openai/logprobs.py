"""Computes the probability of each symbol, from the `top_logprobs` at a reply's verdict."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel, SkipValidation

from judgebench.records import blank_reasoning

# Invisible characters and Markdown's escapes do not hide a verdict.
_UNSEEN = r"[\\\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
_BRACKETED = re.compile(rf"[\[［]{_UNSEEN}*+[\[［](?!{_UNSEEN}*+[\[［])([^\[\]［］]*)")


class Alternative(BaseModel):
    # It may be half of a surrogate pair.
    token: SkipValidation[str]
    logprob: float | None = None

    @property
    def chance(self) -> float:
        return 0.0 if self.logprob is None else math.exp(min(self.logprob, 0))


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


def symbol_probabilities(
    tokens: Sequence[Token], symbols: Sequence[str], answer: str | None = None
) -> dict[str, float] | None:
    """Gives the probability of each symbol at a reply's last verdict, or None if that is not one of the symbols.

    The tokens may cover reasoning that `answer` leaves out. It follows the tokens that were written. At each, the other
    choices take their share and the rest carries on, so a symbol that was written in two tokens is read exactly.
    """
    text = "".join(token.token or "" for token in tokens)
    at = text.rfind(answer.strip()) if answer else -1
    shown = " " * at + answer.strip() if answer and at >= 0 else text
    start, verdict = _last_verdict(shown)
    if verdict not in symbols or (answer is not None and verdict != _last_verdict(answer)[1]):
        return None
    mass: dict[str, float] = defaultdict(float)
    unfinished: dict[str, float] = defaultdict(float)
    carried, end = 1.0, 0
    for token in tokens:
        before, end = text[:end], end + len(token.token or "")
        if end <= start:
            continue
        if token.logprob is None or (len(before) <= start and not token.top_logprobs):
            return None
        others = token.top_logprobs or []
        for other in others:
            candidate = before + (other.token or "")
            if other.token != token.token and candidate.startswith(text[:start]):
                symbol, closed = _symbol_so_far(candidate[start:])
                (mass if closed else unfinished)[symbol] += carried * other.chance
        # Two tokens of a vocabulary can have the same text.
        carried *= max(token.chance, sum(other.chance for other in others if other.token == token.token))
        written, closed = _symbol_so_far(text[start:end])
        if closed or (written in symbols and not _longer(written, symbols)):
            break
    mass[written] += carried
    _settle(unfinished, mass, symbols)
    return _shares(mass, symbols)


def one_token_probabilities(token: Token, symbols: Sequence[str]) -> dict[str, float] | None:
    """Gives the probability of each symbol in a reply of one token.

    It ignores which token was drawn, as a sampled one may be none of the symbols. A symbol that is not listed counts as
    0.
    """
    mass: dict[str, float] = defaultdict(float)
    for other in token.top_logprobs or ():
        mass[other.token] += other.chance
    return _shares(mass, symbols)


def _shares(mass: dict[str, float], symbols: Sequence[str]) -> dict[str, float] | None:
    total = sum(mass[symbol] for symbol in symbols)
    return {symbol: mass[symbol] / total for symbol in symbols} if total > 0 else None


def _last_verdict(text: str) -> tuple[int, str]:
    """Gives where the last verdict starts, and what it says. A reply with no brackets may be a bare symbol."""
    visible = blank_reasoning(text)
    if verdicts := list(_BRACKETED.finditer(visible)):
        return verdicts[-1].start(1), _plain(verdicts[-1][1]).strip()
    return len(visible) - len(visible.lstrip()), _plain(visible).strip()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", re.sub(rf"{_UNSEEN}|\*", "", text))


def _symbol_so_far(text: str) -> tuple[str, bool]:
    """Gives the symbol that the text starts, and whether something has ended it."""
    symbol, *rest = re.split(r"[\]\s]", _plain(text).lstrip(), maxsplit=1)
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
