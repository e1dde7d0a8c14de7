"""Keeps each model supplied with calls, until all are made or the budget is spent."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from math import inf
from queue import SimpleQueue

from judgebench.analysis.estimator import grouped
from judgebench.errors import CallsFailedError
from judgebench.generation import Player
from judgebench.judging.judge import Judge
from judgebench.messages import worded
from judgebench.models.cache import CachedModel
from judgebench.models.caller import Caller
from judgebench.models.interface import Reply, Request
from judgebench.models.progress import Bars, shown_on, step
from judgebench.models.rehearsal import Work, needs_of
from judgebench.models.session import Arrivals, Session, meter_of
from judgebench.pipeline.lineup import Lineup
from judgebench.pipeline.overlap.questions import Conversation, QuestionState
from judgebench.pipeline.overlap.shifts import judges_at_work, shifts
from judgebench.pipeline.prepare import Plan
from judgebench.records import Question

# Under a budget, a question is taken to cost up to this many times the dearest so far.
_COST_MARGIN = 2


def work_ahead(caller: Caller, lineup: Lineup, questions: Sequence[Question], plan: Plan | None) -> None:
    """Without a plan, there is no judge."""
    players = lineup.players
    # A simulated user needs every conversation's last answer, and some back ends take their requests only at once.
    if not players or lineup.user or not all(meter_of(player.model) for player in players):
        return
    judges, in_order = judges_at_work(plan) if plan else [], shifts(players)
    if not judges and len(in_order) == len(players) and all(len(question.turns) == 1 for question in questions):
        return
    given = grouped(lineup.given, lambda answer: answer.question_id)
    states = [QuestionState(question, players, given.get(question.id, ())) for question in questions]
    for shift in in_order:
        if caller.stopped_by is None:
            _Shift(caller, shift, judges, plan).work(states)


class _Shift:
    def __init__(self, caller: Caller, players: Sequence[Player], judges: Sequence[Judge], plan: Plan | None) -> None:
        self._caller, self._plan = caller, plan
        self._as_judged = {question.id: question for question in plan.questions} if plan else {}
        self._arrivals: Arrivals = SimpleQueue()
        self._judges = {judge.name: self._session(judge) for judge in judges}
        self._players = {player.name: self._session(player) for player in players}
        # The judges have the first claim on the budget.
        self._sessions = [*self._judges.values(), *self._players.values()]
        self._unopened: deque[QuestionState] = deque()
        self._open = 0
        self._dearest_question: float | None = None
        self._begun_here: set[str] = set()

    def _session(self, worker: Player | Judge) -> Session:
        assert isinstance(worker.model, CachedModel)
        return Session(worker.model, self._arrivals)

    def work(self, states: Sequence[QuestionState]) -> None:
        needed = {
            state.id: [own.next_request(self._players[own.player.name]) for own in self._own(state)] for state in states
        }
        if not any(map(any, needed.values())):
            return
        with ExitStack() as stack:
            show = self._progress(stack)
            for session in self._sessions:
                stack.callback(session.end)
            for state in states:
                if any(needed[state.id]) and not any(own.answers for own in self._own(state)):
                    self._unopened.append(state)
                else:
                    self._begin(state)
            self._send()
            while any(session.is_running for session in self._sessions):
                show()
                self._take_an_arrival()
        for session in self._players.values():
            # The next model needs the memory.
            session.model.close()

    def _own(self, state: QuestionState) -> list[Conversation]:
        return [each for each in state.conversations if each.player.name in self._players]

    def _progress(self, stack: ExitStack) -> Callable[[], None]:
        if self._caller.show_progress:
            bars = stack.enter_context(Bars())
            stack.enter_context(shown_on(bars.bar))
        labels = [
            *((worded("answering_all", name=name), session) for name, session in self._players.items()),
            *((worded("judging", name=name), session) for name, session in self._judges.items()),
        ]
        reports = [(stack.enter_context(step(label)), session) for label, session in labels]

        def show() -> None:
            for report, session in reports:
                report(session.answered, session.asked)

        return show

    def _take_an_arrival(self) -> None:
        session, arrival = self._arrivals.get()
        if isinstance(arrival, Reply):
            session.receive(arrival)
            self._send()
            session.go_on()
            return
        session.is_running = False
        if arrival is None:
            return
        if not isinstance(arrival, CallsFailedError):
            raise arrival
        if session in self._judges.values():
            # The answers are still worth having, so the failure waits for the step that judges.
            session.model.failure_ahead = arrival
        else:
            self._stop(arrival)
        session.give_up()
        self._send()

    def _send(self) -> None:
        while self._unopened and self._caller.stopped_by is None and self._open < self._most_open():
            self._begun_here.add(self._unopened[0].id)
            self._begin(self._unopened.popleft())
        sessions = [session for session in self._sessions if session.is_open]
        refusals = [refusal for session in sessions if (refusal := session.send())]
        if not any(session.in_flight for session in sessions):
            self._stop(refusals[0] if refusals else None)

    def _stop(self, error: CallsFailedError | None) -> None:
        self._caller.stopped_by = self._caller.stopped_by or error
        for session in self._sessions:
            session.wind_down()

    def _most_open(self) -> float:
        """As many questions as the budget can see through to their verdicts."""
        budget = self._sessions[0].meter.budget
        if budget.limit is None or not any(session.meter.price.of(1, 1) for session in self._players.values()):
            return inf
        if not self._dearest_question:
            return 1
        left = budget.limit - budget.spent - max(session.dearest for session in self._sessions)
        return max(1, left // (_COST_MARGIN * self._dearest_question))

    def _begin(self, state: QuestionState) -> None:
        for conversation in self._own(state):
            self._converse(state, conversation)

    def _converse(self, state: QuestionState, conversation: Conversation) -> None:
        session = self._players[conversation.player.name]
        if request := conversation.next_request(session):
            then = partial(self._converse, state, conversation)
            self._ask(state, [(session, request)], then, first=bool(conversation.answers))
        if plan := self._judges and self._plan:
            groups: Sequence[tuple[str, ...]] = plan.pairs or [(name,) for name in plan.lineup.names]
            for cases in state.new_cases(self._as_judged[state.id], groups):
                for work in plan.judge.rehearsals(cases):
                    self._judge(state, work)

    def _judge(self, state: QuestionState, work: Work) -> None:
        self._ask(state, needs_of(work, [*self._judges.values()]), partial(self._judge, state, work))

    def _ask(
        self,
        state: QuestionState,
        needs: Sequence[tuple[Session, Request]],
        then: Callable[[], None],
        first: bool = False,
    ) -> None:
        """`then` is called once every one has its reply."""
        replies: list[Reply | None] = []

        def arrived(reply: Reply | None) -> None:
            replies.append(reply)
            state.cost += (reply.charged_usd or 0) if reply else 0
            if len(replies) == len(needs) and all(replies):
                then()
            state.calls_awaited -= 1
            self._open -= not state.calls_awaited
            if not state.calls_awaited and state.id in self._begun_here:
                self._dearest_question = max(state.cost, self._dearest_question or 0)

        for session, request in needs:
            self._open += not state.calls_awaited
            state.calls_awaited += 1
            session.ask(request, arrived, first=first)
