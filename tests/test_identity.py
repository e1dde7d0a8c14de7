"""Hashes that caches, run folders and vote stores hold. The values are those of release 0748ec4."""

import json
from dataclasses import make_dataclass
from pathlib import Path

import pytest
from pydantic import create_model

from judgebench.data.labelling.items import LabelItem
from judgebench.identity import content_hash, plain_json
from judgebench.judging.cases import Case
from judgebench.judging.identities import case_identity, prompts_hash
from judgebench.judging.prompts.examples import OwnExample
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.rubric.criterion import Criterion
from judgebench.judging.rubric.files import Rubric
from judgebench.judging.settings import JudgeSettings
from judgebench.models.backends.hf import HfSettings
from judgebench.models.backends.http import HttpSettings
from judgebench.models.backends.openai import OpenAISettings
from judgebench.models.backends.python import PythonSettings
from judgebench.models.cache import request_key
from judgebench.models.client import build_backend
from judgebench.models.interface import Request, Sampling
from judgebench.records import Answer, MarkRule, Message, Question
from judgebench.tasks.arena.judged_run import _fingerprint

URL = "http://127.0.0.1:9/v1"
MODELS = [
    (OpenAISettings, {"name": "m", "base_url": URL, "extra_body": {"a": [1]}}, "70b08fd87b99465b"),
    (HfSettings, {"path": "nobody/nothing", "chat_template": "vicuna"}, "9bc0da017bc7c94a"),
    (HttpSettings, {"url": URL, "version": "1", "context_path": "c"}, "33415f1a0845cad2"),
    (PythonSettings, {"function": "app:ask", "version": "1", "columns": ["a"]}, "a2ef1abafed5ae28"),
]
RUBRIC = "criteria:\n- polite: it's kind\n- {name: depth, scale: 1-5}\n- {name: short, check: max_length, value: 9}"
EXAMPLE = {"question": "なぜ?", "answers": ["It's so."], "marks": {"polite": True}}


def grown(kind):
    """The class as it would be with one more field."""
    if hasattr(kind, "model_fields"):
        return create_model(kind.__name__, __base__=kind, __module__="judgebench.later", added=(int, 0))
    return make_dataclass(kind.__name__, [("added", int, 0)], bases=(kind,), frozen=True, kw_only=True)


today_and_later = pytest.mark.parametrize("shape", [lambda kind: kind, grown], ids=["today", "with a new field"])


@pytest.mark.parametrize("value", [Path("a"), b"a", {1}, Message("user", "a")])
def test_only_plain_json_is_hashed(value):
    with pytest.raises(TypeError):
        content_hash([value])


def test_a_path_becomes_text_and_a_record_of_ours_does_not():
    assert plain_json({"files": (Path("a"), 1)}) == {"files": ["a", 1]}
    with pytest.raises(TypeError, match="Message"):
        plain_json([Message("user", "a")])


@today_and_later
def test_a_requests_key(shape):
    messages = (shape(Message)(role="user", content="Why?"),)
    assert (
        request_key(shape(Request)(id=1, messages=messages, sampling=shape(Sampling)(temperature=1)))
        == "b81078cb2ec60ba8"
    )


@today_and_later
@pytest.mark.parametrize(("kind", "options", "released"), MODELS)
def test_a_models_fingerprint(shape, kind, options, released):

    assert build_backend(shape(kind)(**options)).fingerprint() == released


def test_the_hash_of_prompts_with_a_rubric_and_examples(tmp_path):
    (rubric := tmp_path / "rubric.yaml").write_text(RUBRIC)
    (examples := tmp_path / "examples.jsonl").write_text(json.dumps(EXAMPLE))
    assert (
        PromptSet(JudgeSettings(mode="rubric", rubric=str(rubric), examples=str(examples)), "en").hash
        == "061aa3915dfd269a"
    )


def test_a_new_field_leaves_the_hash_of_prompts_alone():
    def hashed(shape):
        rubric = shape(Rubric).model_construct(criteria=(shape(Criterion)(name="polite"),))
        return prompts_hash(["template"], {"rubric": rubric}, [shape(OwnExample)(**EXAMPLE)])

    assert hashed(grown) == hashed(lambda kind: kind)


@today_and_later
def test_an_audits_written_pair(shape):
    question = shape(Question)(id="1", turns=("It's?",), references=(None,))
    answer = shape(Answer)(model="good", question_id="1", question="It's?", text="はい")
    assert content_hash([case_identity(shape(Case)(question, ((answer,), (answer,))))]) == "c0593afb1141ffdf"


@today_and_later
def test_the_run_that_people_label(shape):
    items, rules = [shape(LabelItem)("rubric", "1", 1, "m")], {"depth": shape(MarkRule)(scale=(1, 5), pass_at=3)}
    assert _fingerprint(items, [("m", "1", 1, "hash")], rules) == "ab98cbc45c72ba60"
