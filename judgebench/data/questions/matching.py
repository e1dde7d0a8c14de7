"""Finds the question that a row of answers or references is about."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from judgebench.data.questions.conversations import Conversation
from judgebench.records import Question


def plain(wording: str) -> str:
    """Normalises the spacing of a text, which often changes when it is copied between files."""
    return " ".join(wording.split())


class QuestionIndex:
    """Looks up questions by id or by wording."""

    def __init__(self, questions: Iterable[Question] = ()) -> None:
        self.by_id: dict[str, Question] = {}
        self._by_wording: dict[str, list[Question]] = defaultdict(list)
        self._taken: dict[Hashable, set[str]] = defaultdict(set)
        for question in questions:
            self.add(question)

    def add(self, question: Question) -> None:
        self.by_id[question.id] = question
        # A log of a case with a fixed history begins with that history.
        for opening in {question.turns[0], question.script[0]}:
            self._by_wording[plain(opening)].append(question)

    def find(self, conversation: Conversation, *, reuse: bool = True) -> Question | None:
        """Finds a row's question by id, else by wording.

        Without `reuse`, a wording that a model answers again is taken for another question.
        """
        if conversation.id is not None:
            return self.by_id.get(conversation.id)
        alike = self._by_wording.get(plain(conversation.asked.get(1, "")), [])
        if len(conversation.asked) > 1:
            alike = [question for question in alike if _later_turns_agree(question, conversation, whole=not reuse)]
        # One instruction often comes with several specs: the other columns decide, and then the order of the rows.
        taken = self._taken[self._speaker(conversation)]
        chosen = max(
            [question for question in alike if question.id not in taken] or (alike if reuse else []),
            key=lambda question: (
                len(question.turns) == len(conversation.asked),
                _shared_cells(question, conversation),
            ),
            default=None,
        )
        if chosen:
            self.take(chosen, conversation)
        return chosen

    def take(self, question: Question, conversation: Conversation) -> None:
        """Records that this row's model has answered the question, so that its next such row prefers another."""
        self._taken[self._speaker(conversation)].add(question.id)

    @staticmethod
    def _speaker(conversation: Conversation) -> Hashable:
        return conversation.row.path, tuple(conversation.answers)


def _later_turns_agree(question: Question, conversation: Conversation, *, whole: bool) -> bool:
    if whole and len(question.script) < len(conversation.asked):
        return False
    return all(plain(conversation.asked.get(turn, text)) == plain(text) for turn, text in enumerate(question.script, 1))


def _shared_cells(question: Question, conversation: Conversation) -> int:
    references = sum(question.reference(turn) == text for turn, text in conversation.references.items())
    return references + len(question.fields.items() & conversation.fields.items())
