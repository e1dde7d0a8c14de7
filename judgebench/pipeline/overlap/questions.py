"""How far one question has got: its conversations, and the cases that they make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from judgebench.generation import Player
from judgebench.judging.cases import Case, pair_cases, single_cases
from judgebench.messages import notes_dropped
from judgebench.models.interface import Request
from judgebench.models.session import Session
from judgebench.records import Answer, Question


@dataclass
class Conversation:
    player: Player
    question: Question
    sample: int
    answers: list[Answer] = field(default_factory=list)

    def next_request(self, session: Session) -> Request | None:
        """Takes the turns whose replies are at hand. None once it has ended."""
        while len(self.answers) < len(self.question.turns):
            reply = None
            if not self.answers or self.answers[-1].status == "ok":
                request = self.player.request(0, self.question, self.answers, self.sample)
                if (reply := session.known(request)) is None:
                    return request
            self.answers.append(self.player.next_answer(self.question, self.answers, self.sample, reply))
        return None


class QuestionState:
    def __init__(self, question: Question, players: Sequence[Player], given: Sequence[Answer]) -> None:
        self.id = question.id
        self.conversations = [Conversation(each, question, n) for each in players for n in each.tries(question)]
        self.calls_awaited = 0
        self.cost = 0.0
        self._given = given
        # For each model or pair, the turns whose cases have been handed out.
        self._handed_out: dict[tuple[str, ...], int] = {}

    def new_cases(self, as_judged: Question, groups: Sequence[tuple[str, ...]]) -> Iterator[list[Case]]:
        """By model or pair, and by turn. A turn waits for all samples, since they decide who meets whom."""
        reached: dict[str, int] = {}
        for each in self.conversations:
            reached[each.player.name] = min(len(each.answers), reached.get(each.player.name, len(each.answers)))
        for group in groups:
            turns = min(reached.get(name, len(as_judged.turns)) for name in group)
            done, self._handed_out[group] = self._handed_out.get(group, 0), turns
            if turns > done:
                cases = self._cases(as_judged, group)
                yield from ([case for case in cases if case.turn == turn] for turn in range(done + 1, turns + 1))

    def _cases(self, question: Question, group: tuple[str, ...]) -> list[Case]:
        answers = [*self._given, *(answer for each in self.conversations for answer in each.answers)]
        own = [answer for answer in answers if answer.model in group]
        with notes_dropped():
            if len(group) == 1:
                return single_cases([question], own)
            return pair_cases([question], own, [(group[0], group[1])])
