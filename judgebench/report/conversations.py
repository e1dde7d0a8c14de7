"""A whole conversation as one text, for views that have one place for an answer."""

from collections.abc import Iterable

from judgebench.messages import Phrases
from judgebench.records import Answer


def whole_conversation(answers: Iterable[Answer], say: Phrases) -> str:
    return "\n\n".join(say("exchange", asked=a.question, answer=a.error or a.transcript) for a in answers)
