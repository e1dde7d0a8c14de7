"""Sorts failures into kinds: a check's by what it found, and a judge's by having a model read its reasons."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from judgebench.analysis.marks import criterion_in_words
from judgebench.data.tables.rows import BULLET
from judgebench.errors import CallsFailedError
from judgebench.identity import content_hash
from judgebench.judging.reading import last_verdict
from judgebench.judging.settings import JudgeSettings
from judgebench.messages import Phrases, worded
from judgebench.models.caller import Caller
from judgebench.models.client import Client
from judgebench.models.interface import Reply, Request, Sampling
from judgebench.records import Message, without_thinking
from judgebench.tasks.explain.failures import Failed

MOST_KINDS = 10
# In characters: of each reason in the sample, and of one that is assigned.
_LONGEST_SAMPLED_REASON, _LONGEST_ASSIGNED_REASON = 700, 3000
_NAMED = re.compile(r"([^:：]{1,60}?)\s*[:：]\s*(.+)")


@dataclass(frozen=True)
class Kind:
    """A kind of failure."""

    name: str
    # Only a model-labelled kind has one.
    description: str = ""
    # Whether the description is known to name a fault. A user's may name what a good answer does.
    is_fault: bool = False
    # Whether a check found it. A failure that the model could not assign is then known not to be of this kind.
    found_by_check: bool = False


def found_by_code(failure: Failed, say: Phrases) -> Kind | None:
    """Gives the kind of a failure that needs no model to tell."""
    verdict = failure.verdict
    if verdict.finding:
        code, *about = verdict.finding
        return Kind(say(f"kind_{code}", **dict(zip(("subject", "argument"), about, strict=False))), found_by_check=True)
    return Kind(say("kind_check", criterion=verdict.criterion), found_by_check=True) if verdict.is_check else None


class Reader:
    """The model that proposes kinds and assigns failures to them."""

    def __init__(self, model: Client, settings: JudgeSettings, caller: Caller, language: str, seed: int) -> None:
        self._model, self._settings, self._caller, self._seed = model, settings, caller, seed
        self._say = Phrases(language, "prompts")
        model.check(self._request(""))

    def propose(self, failures: Sequence[Failed], sample: int) -> list[Kind]:
        """Has the model name kinds of failure from a sample of the reasons.

        It raises CallsFailedError if it names none.
        """
        notes = {self._note(failure, _LONGEST_SAMPLED_REASON) for failure in failures}
        drawn = sorted(notes, key=lambda note: content_hash([self._seed, note]))[:sample]
        prompt = self._say("propose_kinds", most=MOST_KINDS, notes="\n".join(drawn))
        (reply,) = self._caller.ask_all(self._model, [self._request(prompt)], worded("proposing_kinds"))
        lines = without_thinking(reply.text).replace("**", "").splitlines()[: -1 if reply.truncated else None]
        items = [BULLET.sub("", line.strip()) for line in lines if BULLET.match(line) or re.match(r"\d+[.)．]", line)]
        named = (match.groups() if (match := _NAMED.fullmatch(item)) else (item, item) for item in items if item)
        kinds = {
            name: Kind(name, description, is_fault=True)
            for name, description in named
            if name.casefold() not in ("other", "その他")
        }
        if not kinds:
            raise self._caller.stopped_by or CallsFailedError(
                worded("no_kinds_proposed", cause=reply.error or reply.text[:200])
            )
        return list(kinds.values())[:MOST_KINDS]

    def assign(self, failures: Sequence[Failed], kinds: Sequence[Kind], other: Kind) -> list[Kind | None]:
        """Gives each failure's kind. None where the call failed or its reply cannot be read."""
        choices = {str(number): kind for number, kind in enumerate([other, *kinds])}
        listed = "\n".join(f"{n}. {': '.join(dict.fromkeys([k.name, k.description]))}" for n, k in enumerate(kinds, 1))
        symbols = tuple(choices) if self._settings.verdict == "logprobs" else ()
        prompts = (
            self._say("assign_kind", kinds=listed, note=self._note(failure, _LONGEST_ASSIGNED_REASON))
            for failure in failures
        )
        requests = [replace(self._request(prompt), symbols=symbols) for prompt in prompts]
        replies = self._caller.ask_all(self._model, requests, worded("assigning_kinds"))
        return [choices.get(_number_in(reply)) for reply in replies]

    def _request(self, prompt: str) -> Request:
        sampling = Sampling(max_new_tokens=self._settings.max_new_tokens, temperature=self._settings.temperature)
        return Request(id=0, messages=(Message("user", prompt),), sampling=sampling, seed=self._seed)

    def _note(self, failure: Failed, most: int) -> str:
        """Writes a failure as one line of JSON, in which no text can pass for a part of the prompt."""
        verdict, answer = failure.verdict, failure.answer
        note = {"criterion": verdict.wording or criterion_in_words(verdict)}
        if verdict.opponent:
            note["lost"] = "B" if verdict.winner == "model" else "A"
        # A verdict from token probabilities comes with no reason.
        if len(re.sub(r"\[\[.*?\]\]|\W|Rating|Verdict", "", failure.reason)) < 4 and answer:
            note |= {"question": answer.question[: most // 3], "answer": answer.transcript[:most]}
        else:
            note["reason"] = failure.reason[:most]
        return json.dumps({key: text for key, text in note.items() if text}, ensure_ascii=False)


def _number_in(reply: Reply) -> str:
    if reply.error is not None or reply.truncated:
        return ""
    return (last_verdict(reply.text) or without_thinking(reply.text)).strip(" .\n")
