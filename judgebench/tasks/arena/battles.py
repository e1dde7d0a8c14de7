"""Runs battles, in which two unnamed models answer a visitor, who then votes."""

import json
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from judgebench.answering.player import GenerationSettings
from judgebench.data.labelling.vote_store import Battle, Choice, VoteStore, player_traits, read_battle, to_json
from judgebench.errors import InputError
from judgebench.identity import content_hash, distinct_names
from judgebench.messages import worded
from judgebench.models.interface import Reply, Request
from judgebench.records import Answer, Message, Question, Traits
from judgebench.tasks.arena.guard import RefusedError
from judgebench.tasks.arena.markup import to_html
from judgebench.tasks.arena.self_naming import Names
from judgebench.tasks.arena.streaming import Contender, stream_answer

Event = dict[str, Any]


def seen_mark(battle: Battle) -> str:
    """Hashes the turns that the visitor has read. The hash gives no clue to who wrote them."""
    return content_hash([[(answer.question, answer.visible_text) for answer in turn] for turn in battle.turns])


def _as_seen(battle: Battle, seen: str | None) -> Battle:
    starts = (replace(battle, turns=battle.turns[:count]) for count in range(len(battle.turns), -1, -1))
    # An empty mark is that of a visitor who has seen no turn end.
    if read := next((start for start in starts if seen in (None, seen_mark(start) if start.turns else "")), None):
        return read
    raise RefusedError(409, "battle_changed")


def _key(name: str, traits: Traits) -> str:
    return json.dumps([name, traits], sort_keys=True)


def _unvoted(db: Connection, battle_id: str) -> Battle | None:
    row = db.execute("SELECT battle FROM battles WHERE id = ? AND state != 'voted'", (battle_id,)).fetchone()
    return read_battle(row[0]) if row else None


class Battles:
    """Plays the turns of battles, and stores their votes.

    A vote or a follow-up says which turns it has `seen`, and later ones are dropped. One that does not say is taken
    only when the battle is `ready`: when its last turn did not fail and was not left.
    """

    def __init__(
        self, store: VoteStore, contenders: Sequence[Contender], generation: GenerationSettings, patience: float
    ) -> None:
        self._store, self._generation, self._patience = store, generation, patience
        self._in_play: set[str] = set()
        contenders = [replace(c, traits=player_traits(c.traits)) for c in contenders]
        self._contenders = {_key(c.name, c.traits): c for c in contenders}
        if len(self._contenders) < max(2, len(contenders)):
            raise InputError(worded("arena_needs_two_models"))
        self._own_names = {key: Names(c.aliases) for key, c in self._contenders.items()}
        # Both sides hide the same names, or the gaps would tell them apart.
        self._all_names = Names(name for contender in contenders for name in contender.aliases)
        with store.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO players VALUES (?)", [(key,) for key in self._contenders])
            players = [json.loads(key) for (key,) in db.execute("SELECT player FROM players")]
        self.rename = distinct_names((name, player_traits(traits)) for name, traits in players)

    def begin_turn(self, battle_id: str | None, seen: str | None = None) -> Battle:
        with self._store.transaction() as db:
            battle = None if battle_id is None else _as_seen(self._resumed(db, battle_id), seen)
            # A first turn that failed gets a new pair, unless the visitor now knows one of this one.
            if battle is None or not (battle.turns or battle.flagged):
                a, b = secrets.SystemRandom().sample(list(self._contenders.values()), 2)
                battle = Battle(f"battle-{secrets.token_hex(12)}", ((a.name, a.traits), (b.name, b.traits)))
                row = battle.id, to_json(battle), time.time()
                db.execute("INSERT INTO battles VALUES (?, 'answering', ?, NULL, ?)", row)
            db.execute("UPDATE battles SET state = 'answering' WHERE id = ?", (battle.id,))
            self._in_play.add(battle.id)
            return battle

    def _resumed(self, db: Connection, battle_id: str) -> Battle:
        battle = _unvoted(db, battle_id)
        if battle is None or any(_key(*player) not in self._contenders for player in battle.players):
            raise RefusedError(409, "battle_over")
        if battle_id in self._in_play:
            raise RefusedError(409, "battle_busy")
        return battle

    def play_turn(
        self, battle: Battle, prompt: str, send: Callable[[Event], None], stop: threading.Event
    ) -> Battle | None:
        """Asks both models, and returns the battle with the new turn. None unless both answered."""
        try:
            with ThreadPoolExecutor(2) as pool:
                a, b = pool.map(lambda side: self._answer(battle, side, prompt, send, stop), (0, 1))
            return None if a is None or b is None else self._change(battle.id, turns=(*battle.turns, (a, b)))
        finally:
            self._in_play.discard(battle.id)

    def _change(self, battle_id: str, **changes: Any) -> Battle | None:
        """Stores changes to a battle, and returns it. None if another tab has voted meanwhile."""
        with self._store.transaction() as db:
            if (battle := _unvoted(db, battle_id)) is None:
                return None
            battle = replace(battle, **changes)
            state = "ready" if "turns" in changes else "answering"
            db.execute("UPDATE battles SET state = ?, battle = ? WHERE id = ?", (state, to_json(battle), battle_id))
            return battle

    def _answer(
        self, battle: Battle, side: int, prompt: str, send: Callable[[Event], None], stop: threading.Event
    ) -> Answer | None:
        contender, letter = self._contenders[_key(*battle.players[side])], "ab"[side]
        messages: list[Message] = []
        for turn in battle.turns:
            messages += [Message("user", turn[side].question), Message("assistant", turn[side].visible_text)]
        request = Request(
            id=0,
            messages=(*messages, Message("user", prompt)),
            sampling=self._generation.sampling(Question(id=battle.id, turns=(prompt,))),
            seed=secrets.randbits(31),
            conversation=f"{letter}:{battle.id}",
        )

        def shown(text: str) -> Event:
            return {"side": letter, "html": to_html(text), "text": text}

        def show_draft(text: str) -> None:
            send(shown(text) | {"thinking": not text})

        reply = stream_answer(contender, request, self._all_names, show_draft, stop, self._patience)
        if not isinstance(reply, Reply):
            if reply != "stopped":
                send({"side": letter, "failed": True, "cause": reply})
            # The other side's answer is of no use now.
            stop.set()
            return None
        answer = Answer(
            model=contender.name,
            traits=contender.traits,
            question_id=battle.id,
            turn=len(battle.turns) + 1,
            question=prompt,
            text=reply.text,
            truncated=reply.truncated,
            prompt_tokens=reply.prompt_tokens,
            completion_tokens=reply.completion_tokens,
            sent=reply.sent,
        )
        asked = "\n".join([*battle.question.turns, prompt])
        # Before the visitor can read it, whatever becomes of the turn.
        if self._own_names[_key(*battle.players[side])].claimed_in(answer.visible_text, asked):
            self._change(battle.id, flagged=True)
        send(shown(answer.visible_text) | {"final": True, "truncated": answer.truncated})
        return answer

    def vote(self, battle_id: str, choice: Choice, seen: str | None = None) -> Event:
        """Stores a vote, and returns the models' names. The first vote stands, so a client may safely try again."""
        with self._store.transaction() as db:
            if (unvoted := _unvoted(db, battle_id)) and (read := _as_seen(unvoted, seen)).turns:
                db.execute(
                    "UPDATE battles SET state = 'voted', battle = ?, vote = ?, at = ?"
                    " WHERE id = ? AND (state = 'ready' OR ?)",
                    (to_json(read), choice, time.time(), battle_id, seen is not None),
                )
            row = db.execute("SELECT battle, vote FROM battles WHERE id = ? AND state = 'voted'", (battle_id,))
            voted = row.fetchone()
        if voted is None:
            raise RefusedError(409, "battle_over")
        battle = read_battle(voted[0])
        a, b = (self.rename(*player) for player in battle.players)
        return {"a": a, "b": b, "vote": voted[1], "flagged": battle.flagged}
