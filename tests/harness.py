"""Runs the real command line in process, against loopback models."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from judgebench.records import JudgmentRow

# Made-up inputs, in the shapes that users and other tools give them.
CASES = Path(__file__).parent / "cases"


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def served(role, server, name=None):
    """The overrides that put a role on a loopback server."""
    return [
        f"{role}=openai",
        f"{role}.name={name or role}",
        f"{role}.base_url={server.base_url}",
        f"{role}.max_retries=0",
    ]


def prompt_of(body):
    return body["messages"][-1]["content"]


def shown_pair(body):
    """The two answers in one of our pairwise prompts, in either language."""
    english = r"\[Answer of Assistant \w+\]\n(.*?)\n\[End of Assistant"
    japanese = r"\[アシスタント\w+?(?<!前)の回答\]\n(.*?)\n\[アシスタント\w+の回答ここまで\]"
    return (re.findall(english, prompt_of(body), re.S) or re.findall(japanese, prompt_of(body), re.S))[-2:]


def one_token_a_byte():
    """Makes a tokenizer with one token for each byte, Llama's special tokens and no chat template."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    pieces = ["<unk>", "<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>", bos_token="<s>", eos_token="</s>")


def judgment(**row):
    return JudgmentRow(**row).judgment()


def grade(model, question, score, **more):
    failure = {"status": "failed", "failed_stage": "judging"} if score is None else {}
    values = {"rater": "judge", "mode": "single", "model": model, "question_id": str(question), "score": score}
    return judgment(**values | failure | more)


def vote(model, opponent, question, winner, **more):
    failure = {"status": "failed", "failed_stage": "judging"} if winner is None else {}
    values = {"rater": "judge", "mode": "pairwise", "model": model, "opponent": opponent, "winner": winner}
    return judgment(question_id=None if question is None else str(question), **values | failure | more)


def pick(estimates, name, **by):
    """The one estimate with this name and these `by` values, and no further breakdown."""
    breakdowns = {"turn", "category", "opponent", "criterion", "variant"}
    rows = [e if isinstance(e, dict) else {key: getattr(e, key) for key in e.__slots__} for e in estimates]
    found = [
        row
        for row in rows
        if row["name"] == name and by.items() <= row["by"].items() and not breakdowns & row["by"].keys() - by.keys()
    ]
    assert len(found) == 1, f"{len(found)} estimates match {name} {by}"
    return found[0]


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    folder: Path

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    def estimate(self, name, **by):
        assert (self.folder / "summary.json").exists(), self.err
        return pick(self.summary["estimates"], name, **by)

    def rows(self, name):
        return read_jsonl(self.folder / f"{name}.jsonl")
