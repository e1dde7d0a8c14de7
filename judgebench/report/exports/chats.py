"""A run's tries as a trainer sees them: a prompt of chat messages, and a reply."""

from dataclasses import asdict, dataclass

from judgebench.analysis.marks import answer_values
from judgebench.analysis.raters import Rater
from judgebench.judging.cases import as_judged
from judgebench.records import Message
from judgebench.report.result import Evidence


@dataclass(frozen=True)
class Chat:
    prompt: tuple[Message, ...]
    reply: str
    has_calls: bool
    is_cut_off: bool

    @property
    def prompt_messages(self) -> list[dict[str, str]]:
        return [*map(asdict, self.prompt)]

    @property
    def reply_messages(self) -> list[dict[str, str]]:
        return [{"role": "assistant", "content": self.reply}]


def values_to_learn_from(rater: Rater) -> dict[tuple[str | None, int, str, int], float | None]:
    """Gives each answer's value, but for the earlier turns of a try that did not pass as a whole conversation."""
    as_a_whole = (mark for mark in rater.marks if mark.rule and mark.rule.once and not mark.passed)
    doubted = {(mark.question_id, turn, mark.model, mark.sample) for mark in as_a_whole for turn in range(1, mark.turn)}
    return {place: value for place, value in answer_values(rater.verdicts).items() if place not in doubted}


class Chats:
    def __init__(self, result: Evidence) -> None:
        self._questions = {question.id: question for question in result.questions}
        self._answers = {(a.question_id, a.turn, a.model, a.sample): a for a in result.answers if a.status == "ok"}

    def up_to(self, case: str | None, turn: int, model: str, sample: int) -> Chat | None:
        """Gives a try up to its reply in this turn. None unless every turn is at hand."""
        answers = [a for each in range(1, turn + 1) if (a := self._answers.get((case or "", each, model, sample)))]
        if len(answers) < turn:
            return None
        question = self._questions.get(case or "")
        given = question and as_judged(question, answers[:1])
        messages = list(given.context if given else ())
        if given and (greeting := given.fields.get("greeting")):
            messages.append(Message("assistant", greeting))
        for answer in answers:
            messages += [Message("user", answer.question), Message("assistant", answer.visible_text)]
        return Chat(tuple(messages[:-1]), messages[-1].content, any(a.steps for a in answers), answers[-1].truncated)
