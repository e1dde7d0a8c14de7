import json
from dataclasses import replace

import pytest

from judgebench.models.interface import Request, Sampling
from judgebench.records import Message
from tests.models.asking import build_model, preset, replies, streamed
from tests.real_servers import need

pytestmark = pytest.mark.slow

SCHEMA = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
TINY_JUDGE = """
import json
from dataclasses import replace

from judgebench.judging.modes.base import JudgeMode
from judgebench.records import Grade


class Tiny(JudgeMode):
    kind = "grade"

    def prompt(self):
        return "Is this good? {{ answer }}"

    def request(self, plain, case):
        return replace(plain, json_schema=json.dumps({"enum": ["good", "bad"]}))

    def read(self, reply, case):
        return Grade({"good": 10, "bad": 1}[json.loads(reply)])
"""


def asking(text, tokens=4, **more):
    return Request(id=0, messages=(Message("user", text),), sampling=Sampling(max_new_tokens=tokens), **more)


def on(ollama, name="ollama", **keys):
    return build_model(preset(name, name=ollama.name, base_url=ollama.base_url, **keys), None)


@pytest.mark.parametrize("server", ["ollama", "llama.cpp"])
def test_mt_bench_is_generated_and_judged(judgebench, data_dir, ollama, tmp_path, server):
    """A model this small writes no verdicts, so a schema holds it to one of two words."""
    (tmp_path / "tiny_judge.py").write_text(TINY_JUDGE)
    (tmp_path / "conf/judge").mkdir(parents=True)
    (tmp_path / "conf/judge/tiny.yaml").write_text("mode: tiny_judge.Tiny\nmax_new_tokens: 24\n")
    keys = [*ollama.keys("model"), *ollama.keys("judge_model")]
    if server == "llama.cpp":
        need("llama-server")
        keys = [key for role in ("model", "judge_model") for key in (f"{role}=llama.cpp", f"{role}.name={ollama.gguf}")]
    run = judgebench(*keys, "judge=tiny", "limit=2", "max_turns=1", "generation.max_new_tokens=4", "local_only=true")
    assert run.code == 0, run.err
    assert [bool(row["text"]) for row in run.rows("answers")] == [True, True]
    assert [row["score"] in (1, 10) for row in run.rows("judgments")] == [True, True]


def test_a_prompt_past_the_window_fails_and_says_what_to_set(ollama):
    (reply,) = replies(on(ollama), [asking("word " * 1100)])
    assert ".context_length" in reply.error


def test_ollama_is_recognised_behind_the_openai_preset(ollama):
    short, long = replies(on(ollama, "openai", concurrency=1), [asking("Hi"), replace(asking("word " * 1100), id=1)])
    assert short.text
    assert ".context_length" in long.error


def test_a_stream_gives_the_same_text_in_pieces(ollama):
    *pieces, whole = streamed(on(ollama), asking("Hi"))
    assert len(pieces) > 1
    assert "".join(pieces) == whole.text == replies(on(ollama), [asking("Hi")])[0].text


def test_a_schema_is_enforced_and_probabilities_are_read(ollama):
    (reply,) = replies(on(ollama), [asking("Hi", 30, json_schema=json.dumps(SCHEMA))])
    assert json.loads(reply.text)["ok"] in (True, False)
    verdict = json.dumps({"enum": ["[[A]]", "[[B]]"]})
    (reply,) = replies(on(ollama), [asking("Say [[A]]", 12, json_schema=verdict, symbols=("A", "B"))])
    assert sum(reply.symbol_probabilities.values()) == pytest.approx(1), reply


def test_the_window_is_ours_to_set_and_a_reply_that_fills_it_is_cut(ollama):
    model = on(ollama, context_length=256)
    assert ".context_length" in replies(model, [asking("word " * 300)])[0].error
    long = json.dumps({"enum": ["one two " * 50]})
    (reply,) = replies(model, [asking("word " * 235, 200, json_schema=long)])
    assert reply.prompt_tokens > 235
    assert reply.truncated
    assert reply.completion_tokens < 30
