"""Battles: two unnamed models answer a visitor, who then votes."""

import json
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from judgebench.data.labelling.stored_votes import Battle, Choice, player_traits, read_battle, to_json
from judgebench.data.labelling.vote_store import VoteStore
from judgebench.errors import InputError
from judgebench.generation import GenerationSettings
from judgebench.identity import distinct_names
from judgebench.messages import worded
from judgebench.models.interface import Reply, Request
from judgebench.records import Answer, Message, Question, Traits
from judgebench.tasks.arena.guard import RefusedError
from judgebench.tasks.arena.markup import to_html
from judgebench.tasks.arena.self_naming import Names
from judgebench.tasks.arena.streaming import Contender, stream_answer

Event = dict[str, Any]


def _key(name: str, traits: Traits) -> str:
    return json.dumps([name, traits], sort_keys=True)


class Battles:
    """A battle takes a vote only when `ready`. A turn that fails or is left keeps it `answering`, until a retry."""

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

    def begin_turn(self, battle_id: str | None) -> Battle:
        with self._store.transaction() as db:
            if battle_id is None:
                a, b = secrets.SystemRandom().sample(list(self._contenders.values()), 2)
                battle = Battle(f"battle-{secrets.token_hex(12)}", ((a.name, a.traits), (b.name, b.traits)))
                row = battle.id, to_json(battle), time.time()
                db.execute("INSERT INTO battles VALUES (?, 'answering', ?, NULL, ?)", row)
                self._in_play.add(battle.id)
                return battle
            row = db.execute("SELECT battle FROM battles WHERE id = ? AND state != 'voted'", (battle_id,)).fetchone()
            if row is None:
                raise RefusedError(409, "battle_over")
            if battle_id in self._in_play:
                raise RefusedError(409, "battle_busy")
            battle = read_battle(row[0])
            if any(_key(*player) not in self._contenders for player in battle.players):
                raise RefusedError(409, "battle_over")
            db.execute("UPDATE battles SET state = 'answering' WHERE id = ?", (battle_id,))
            self._in_play.add(battle_id)
            return battle

    def play_turn(self, battle: Battle, prompt: str, send: Callable[[Event], None], stop: threading.Event) -> bool:
        """Whether both models answered, so that the battle can go on or take a vote."""
        try:
            return self._play(battle, prompt, send, stop)
        finally:
            self._in_play.discard(battle.id)

    def _play(self, battle: Battle, prompt: str, send: Callable[[Event], None], stop: threading.Event) -> bool:
        with ThreadPoolExecutor(2) as pool:
            a, b = pool.map(lambda side: self._answer(battle, side, prompt, send, stop), (0, 1))
        if a is None or b is None:
            return False
        asked = "\n".join([*battle.question.turns, prompt])
        named = any(self._own_names[_key(s.model, s.traits)].claimed_in(s.visible_text, asked) for s in (a, b))
        battle = replace(battle, turns=(*battle.turns, (a, b)), flagged=battle.flagged or named)
        with self._store.transaction() as db:
            db.execute("UPDATE battles SET state = 'ready', battle = ? WHERE id = ?", (to_json(battle), battle.id))
        return True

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

        reply = stream_answer(contender, request, self._all_names, lambda text: send(shown(text)), stop, self._patience)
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
        send(shown(answer.visible_text) | {"final": True, "truncated": answer.truncated})
        return answer

    def vote(self, battle_id: str, choice: Choice) -> Event:
        """The first vote stands. A repeat gets the same reply, so a client may safely try again."""
        with self._store.transaction() as db:
            db.execute(
                "UPDATE battles SET state = 'voted', vote = ?, at = ? WHERE id = ? AND state = 'ready'",
                (choice, time.time(), battle_id),
            )
            row = db.execute("SELECT battle, vote FROM battles WHERE id = ? AND state = 'voted'", (battle_id,))
            voted = row.fetchone()
        if voted is None:
            raise RefusedError(409, "battle_over")
        battle = read_battle(voted[0])
        a, b = (self.rename(*player) for player in battle.players)
        return {"a": a, "b": b, "vote": voted[1], "flagged": battle.flagged}
